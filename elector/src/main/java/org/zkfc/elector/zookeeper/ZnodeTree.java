package org.zkfc.elector.zookeeper;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.zookeeper.Znodes.Code;
import org.zkfc.elector.zookeeper.Znodes.Node;
import org.zkfc.elector.zookeeper.Znodes.Op;

/**
 * ZooKeeper's data after one transaction, for elections that are only played. Immutable, so that a
 * simulated server can lag.
 */
public final class ZnodeTree {
  /** How a transaction ended, and which watches it sets off. */
  public record Result(
      Code code, ZnodeTree tree, List<String> changed, List<String> childrenChanged) {}

  private final Map<String, Node> nodes;

  public ZnodeTree() {
    this(Map.of("/", new Node(new byte[0], 0, 0)));
  }

  private ZnodeTree(Map<String, Node> nodes) {
    this.nodes = nodes;
  }

  public @Nullable Node node(String path) {
    return nodes.get(path);
  }

  public List<String> children(String path) {
    return childrenIn(nodes, path);
  }

  /** These paths and all below them, the deepest first. */
  public List<String> paths(Predicate<String> wanted) {
    return nodes.keySet().stream().filter(wanted).sorted(Comparator.reverseOrder()).toList();
  }

  public Result apply(List<Op> ops, long session) {
    Map<String, Node> next = new HashMap<>(nodes);
    List<String> changed = new ArrayList<>();
    List<String> childrenChanged = new ArrayList<>();
    for (Op op : ops) {
      Code code = apply(next, op, session);
      if (code != Code.OK) {
        return new Result(code, this, List.of(), List.of());
      }
      if (!(op instanceof Znodes.Check)) {
        changed.add(op.path());
      }
      if (op instanceof Znodes.Create || op instanceof Znodes.Delete) {
        childrenChanged.add(parent(op.path()));
        childrenChanged.add(op.path());
      }
    }
    return new Result(Code.OK, new ZnodeTree(next), changed, childrenChanged);
  }

  private Code apply(Map<String, Node> next, Op op, long session) {
    String path = op.path();
    Node node = next.get(path);
    if (op instanceof Znodes.Create create) {
      if (node != null || !next.containsKey(parent(path))) {
        return node != null ? Code.NODE_EXISTS : Code.NO_NODE;
      }
      next.put(path, new Node(create.data(), 0, create.ephemeral() ? session : 0));
      return Code.OK;
    }
    int version =
        op instanceof Znodes.Update update
            ? update.version()
            : op instanceof Znodes.Delete delete ? delete.version() : ((Znodes.Check) op).version();
    if (node == null || (version != -1 && version != node.version())) {
      return node == null ? Code.NO_NODE : Code.BAD_VERSION;
    }
    if (op instanceof Znodes.Update update) {
      next.put(path, new Node(update.data(), node.version() + 1, node.owner()));
    } else if (op instanceof Znodes.Delete) {
      if (!childrenIn(next, path).isEmpty()) {
        return Code.NOT_EMPTY;
      }
      next.remove(path);
    }
    return Code.OK;
  }

  private static List<String> childrenIn(Map<String, Node> nodes, String path) {
    List<String> names = new ArrayList<>();
    int length = path.length();
    for (String other : nodes.keySet()) {
      if (other.lastIndexOf('/') == length && other.startsWith(path)) {
        names.add(other.substring(length + 1));
      }
    }
    Collections.sort(names);
    return names;
  }

  private static String parent(String path) {
    return path.substring(0, Math.max(1, path.lastIndexOf('/')));
  }
}
