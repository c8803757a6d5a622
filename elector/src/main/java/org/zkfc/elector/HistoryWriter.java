package org.zkfc.elector;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.zkfc.elector.state.History;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.elector.zookeeper.Znodes.Code;
import org.zkfc.elector.zookeeper.Znodes.Node;

/** Appends to the history, apart from the term, so that it can never hold up a failover. */
final class HistoryWriter {
  private static final int MAX_UNWRITTEN = 16;

  private final Znodes znodes;
  private final ZnodeCache cache;
  private final String path;
  private final Deque<HistoryEntry> unwritten = new ArrayDeque<>();
  private boolean writing;
  private boolean resting;

  HistoryWriter(Znodes znodes, ZnodeCache cache, String path) {
    this.znodes = znodes;
    this.cache = cache;
    this.path = path;
  }

  void add(HistoryEntry entry) {
    if (unwritten.size() == MAX_UNWRITTEN) {
      unwritten.remove();
    }
    unwritten.add(entry);
  }

  void retry() {
    resting = false;
  }

  /** Call only while the cache is settled. */
  void reconcile() {
    if (unwritten.isEmpty() || writing || resting || cache.failure(path) != null) {
      return;
    }
    Node node = cache.node(path);
    History history = History.EMPTY;
    try {
      if (node != null) {
        history = ZnodeCodec.decode(node.data(), History.class);
      }
    } catch (ZnodeCodec.UnreadableException e) {
      if (e.newerFormat()) {
        unwritten.clear();
        return;
      }
    }
    List<HistoryEntry> batch = List.copyOf(unwritten);
    for (HistoryEntry entry : batch) {
      history = history.plus(entry);
    }
    byte[] data = ZnodeCodec.encode(history);
    writing = true;
    znodes.multi(
        List.of(
            node == null
                ? new Znodes.Create(path, data, false)
                : new Znodes.Update(path, data, node.version())),
        code -> {
          writing = false;
          if (code == Code.OK) {
            unwritten.removeAll(batch);
          }
          resting = code != Code.OK && code != Code.BAD_VERSION && code != Code.NODE_EXISTS;
          cache.written(path);
        });
  }
}
