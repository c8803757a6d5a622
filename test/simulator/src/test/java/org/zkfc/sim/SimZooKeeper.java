package org.zkfc.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.zkfc.elector.zookeeper.ZnodeTree;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.elector.zookeeper.Znodes.Code;
import org.zkfc.elector.zookeeper.Znodes.Op;

/** The ensemble: the latest data, the sessions, and the connections that hear of changes. */
final class SimZooKeeper {
  final Trouble trouble;
  final long sessionTimeout;
  private final World world;
  private final Map<Long, Long> lastHeard = new TreeMap<>();
  private final List<ZooKeeperConnection> connections = new ArrayList<>();
  private Runnable onChange = () -> {};
  private ZnodeTree tree = new ZnodeTree();
  private long lastSession;
  private int outages;
  private int stalls;

  SimZooKeeper(World world, long sessionTimeout) {
    this.world = world;
    this.sessionTimeout = sessionTimeout;
    trouble = new Trouble(world);
    world.every(sessionTimeout / 5, this::expireSilentSessions);
  }

  void onChange(Runnable listener) {
    onChange = listener;
  }

  ZnodeTree tree() {
    return tree;
  }

  boolean serving() {
    return outages == 0 && stalls == 0;
  }

  long openSession() {
    lastHeard.put(++lastSession, world.now());
    return lastSession;
  }

  boolean alive(long session) {
    return lastHeard.containsKey(session);
  }

  void heardFrom(long session) {
    lastHeard.replace(session, world.now());
  }

  void attach(ZooKeeperConnection connection) {
    connections.add(connection);
  }

  void detach(ZooKeeperConnection connection) {
    connections.remove(connection);
  }

  Code apply(List<Op> ops, long session) {
    ZnodeTree.Result result = tree.apply(ops, session);
    if (result.code() == Code.OK) {
      tree = result.tree();
      onChange.run();
      connections.forEach(connection -> connection.committed(result));
    }
    return result.code();
  }

  /** As by hand: these znodes, with everything below them. */
  void delete(String... roots) {
    deleteAll(path -> Stream.of(roots).anyMatch(root -> (path + "/").startsWith(root + "/")));
  }

  void expire(long session) {
    if (lastHeard.remove(session) == null) {
      return;
    }
    List.copyOf(connections).stream()
        .filter(connection -> connection.session == session)
        .forEach(ZooKeeperConnection::drop);
    deleteAll(path -> tree.node(path).owner() == session);
  }

  /** The servers are down, and clients know at once. Returns what undoes it. */
  Runnable stop() {
    outages++;
    trouble.begin();
    dropConnections();
    return () -> {
      outages--;
      recover();
    };
  }

  /** The leader is frozen, and clients find out only by their timeouts. Returns what undoes it. */
  Runnable stall() {
    stalls++;
    trouble.begin();
    return () -> {
      stalls--;
      recover();
    };
  }

  void wipe() {
    restore(new ZnodeTree());
  }

  /** No client gets its session back. Those in the copy keep their znodes until they time out. */
  void restore(ZnodeTree copy) {
    dropConnections();
    lastHeard.clear();
    tree = copy;
    long ended = lastSession;
    world.after(
        sessionTimeout,
        () -> deleteAll(path -> tree.node(path).owner() > 0 && tree.node(path).owner() <= ended));
    onChange.run();
  }

  private void recover() {
    trouble.end();
    lastHeard.replaceAll((session, at) -> world.now());
  }

  private void dropConnections() {
    List.copyOf(connections).forEach(ZooKeeperConnection::drop);
  }

  private void deleteAll(Predicate<String> doomed) {
    List<Op> ops = new ArrayList<>();
    tree.paths(doomed).forEach(path -> ops.add(new Znodes.Delete(path, -1)));
    if (!ops.isEmpty()) {
      apply(ops, 0);
    }
  }

  private void expireSilentSessions() {
    for (Long session : List.copyOf(lastHeard.keySet())) {
      if (serving() && world.now() - lastHeard.get(session) > sessionTimeout) {
        world.log("zookeeper", "session " + session + " expired");
        expire(session);
      }
    }
  }
}
