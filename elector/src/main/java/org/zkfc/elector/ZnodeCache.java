package org.zkfc.elector;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.elector.zookeeper.Znodes.Code;
import org.zkfc.elector.zookeeper.Znodes.Node;

/**
 * A copy of a set of znodes, kept fresh by watches.
 *
 * <p>ZooKeeper reports a watch before any answer that reflects its change. So whenever no read is
 * in flight, the copy shows each transaction either whole or not at all.
 */
final class ZnodeCache {
  private static final class Entry {
    @Nullable Node node;
    Code code = Code.UNKNOWN;
    int inFlight;
    boolean changedMeanwhile;
  }

  private final Znodes znodes;
  private final String parent;
  private final Runnable onSettled;
  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private List<String> children = List.of();
  private int inFlight;

  /** The children were listed, and their watch has not fired. */
  private boolean listed;

  /** Also keeps the names of the children of {@code parent}, which is one of the paths. */
  ZnodeCache(Znodes znodes, List<String> paths, String parent, Runnable onSettled) {
    this.znodes = znodes;
    this.parent = parent;
    this.onSettled = onSettled;
    paths.forEach(path -> entries.put(path, new Entry()));
  }

  /** It counts as unread until it is {@link #changed}. False if it is kept already. */
  boolean add(String path) {
    return entries.putIfAbsent(path, new Entry()) == null;
  }

  void remove(String path) {
    entries.remove(path);
  }

  boolean settled() {
    return inFlight == 0;
  }

  /** Null if the znode is missing or could not be read. */
  @Nullable Node node(String path) {
    return entry(path).node;
  }

  /** Why the last read told nothing, or null if it found the znode or found it missing. */
  @Nullable Code failure(String path) {
    Code code = entry(path).code;
    return code == Code.OK || code == Code.NO_NODE ? null : code;
  }

  List<String> children() {
    return children;
  }

  void changed(String path) {
    Entry entry = entries.get(path);
    if (entry == null) {
      return;
    }
    if (entry.inFlight > 0) {
      entry.changedMeanwhile = true;
    } else {
      read(path, entry);
    }
  }

  void childrenChanged(String path) {
    if (path.equals(parent)) {
      listed = false;
      changed(path);
    }
  }

  /**
   * Shows a transaction of this session that was just acknowledged. Answers keep their order, so
   * the copy holds nothing newer, and the reads in flight will bring nothing older.
   */
  void applied(List<Znodes.Op> ops, long session) {
    for (Znodes.Op op : ops) {
      Entry entry = entries.get(op.path());
      if (entry == null || op instanceof Znodes.Check) {
        continue;
      }
      if (op instanceof Znodes.Create create) {
        entry.node = new Node(create.data(), 0, create.ephemeral() ? session : 0);
      } else if (op instanceof Znodes.Update update) {
        long owner = entry.node == null ? 0 : entry.node.owner();
        entry.node = new Node(update.data(), update.version() + 1, owner);
      } else {
        entry.node = null;
      }
    }
  }

  /** For the end of a write: answers keep their order, so a read still in flight will show it. */
  void written(String path) {
    Entry entry = entry(path);
    if (entry.inFlight == 0) {
      read(path, entry);
    }
  }

  void readAll() {
    listed = false;
    entries.keySet().forEach(this::changed);
  }

  /** A read that failed has left no watch behind. */
  void retryFailed() {
    for (String path : entries.keySet()) {
      if (failure(path) != null) {
        written(path);
      }
    }
  }

  private Entry entry(String path) {
    return requireNonNull(entries.get(path), path);
  }

  private void read(String path, Entry entry) {
    int reads = path.equals(parent) && !listed ? 2 : 1;
    entry.inFlight += reads;
    inFlight += reads;
    znodes.read(
        path,
        answer -> {
          entry.node = answer.value();
          entry.code = answer.code();
          answered(path, entry);
        });
    if (reads == 2) {
      znodes.children(
          path,
          answer -> {
            children = List.copyOf(requireNonNullElse(answer.value(), List.of()));
            // A parent with no children can be deleted and made again without a word of them.
            listed = !children.isEmpty() && !entry.changedMeanwhile;
            if (answer.code() != Code.OK && answer.code() != Code.NO_NODE) {
              entry.code = answer.code();
            }
            answered(path, entry);
          });
    }
  }

  private void answered(String path, Entry entry) {
    inFlight--;
    if (--entry.inFlight == 0 && entry.changedMeanwhile) {
      entry.changedMeanwhile = false;
      read(path, entry);
    }
    if (settled()) {
      onSettled.run();
    }
  }
}
