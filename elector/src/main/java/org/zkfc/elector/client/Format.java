package org.zkfc.elector.client;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.History;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.NodeNames;
import org.zkfc.elector.state.Term;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.zookeeper.Znodes.Create;
import org.zkfc.elector.zookeeper.Znodes.Delete;
import org.zkfc.elector.zookeeper.Znodes.Node;
import org.zkfc.elector.zookeeper.Znodes.Op;

/** What {@code -formatZK} does in ZooKeeper. */
final class Format {
  /** Far above what a cluster has, and few enough for one transaction. */
  static final int MAX_ZNODES = 2000;

  private final BlockingZnodes znodes;
  private final Layout layout;
  private final NodeNames names;

  Format(BlockingZnodes znodes, Layout layout, NodeNames names) {
    this.znodes = znodes;
    this.layout = layout;
    this.names = names;
  }

  void refuseIfLive() throws IOException {
    refuseIfLive(doomed());
  }

  void run(Set<String> inactive, HistoryEntry note) throws IOException {
    Map<String, Long> confirmed = new HashMap<>();
    inactive.forEach(member -> confirmed.put(member, Control.NO_TERM));
    List<Op> ops;
    do {
      znodes.createBase();
      Stored<History> history = Stored.read(znodes, layout.history(), History.class);
      if (history.orElse(History.EMPTY).entries().contains(note)) {
        return; // the reply was lost
      }
      NavigableMap<String, Node> doomed = doomed();
      refuseIfLive(doomed);
      // Read after the versions that the deletions name, so no later epoch can be missed.
      long known = Math.max(note.epoch(), highestEpoch(history.orElse(History.EMPTY)));
      // The confirmations must stand against a service that is down now, and knows a higher one.
      long floor = Math.max(known, note.at());
      ops = deletions(doomed);
      ops.add(
          new Create(
              layout.control(), ZnodeCodec.encode(new Control(false, confirmed, floor)), false));
      if (!history.newerFormat()) {
        ops.add(history.replaceWith(history.orElse(History.EMPTY).plus(note)));
      }
    } while (!znodes.commit(ops));
  }

  /** Fails as a whole if a controller has registered, locked or written since the reading. */
  private List<Op> deletions(NavigableMap<String, Node> doomed) {
    List<Op> ops = new ArrayList<>();
    doomed.descendingMap().forEach((path, node) -> ops.add(new Delete(path, node.version())));
    for (String path : List.of(layout.members(), layout.lock(), layout.term())) {
      // ZooKeeper's only way to check that a znode is absent.
      ops.add(new Create(path, new byte[0], false));
      ops.add(new Delete(path, -1));
    }
    return ops;
  }

  private long highestEpoch(History history) throws IOException {
    Term term = Stored.read(znodes, layout.term(), Term.class).value();
    Control control = Stored.read(znodes, layout.control(), Control.class).orElse(Control.NONE);
    long highest = Math.max(term == null ? 0 : term.epoch(), control.epochFloor());
    for (HistoryEntry entry : history.entries()) {
      highest = Math.max(highest, entry.epoch());
    }
    return highest;
  }

  /** Everything under the base but the history. A parent sorts before its children. */
  private NavigableMap<String, Node> doomed() throws IOException {
    NavigableMap<String, Node> found = new TreeMap<>();
    collect(layout.base(), found);
    return found;
  }

  private void collect(String parent, Map<String, Node> found) throws IOException {
    for (String child : znodes.children(parent)) {
      String path = parent + "/" + child;
      Node node = path.equals(layout.history()) ? null : znodes.read(path);
      if (node == null) {
        continue;
      }
      if (found.size() == MAX_ZNODES) {
        throw new IOException(
            ("%s holds more than %d znodes, so it is no cluster of ours. Check the parent znode"
                    + " and the cluster's name.")
                .formatted(layout.base(), MAX_ZNODES));
      }
      found.put(path, node);
      collect(path, found);
    }
  }

  /** A znode that no session owns was made by hand, and would never go away. */
  private void refuseIfLive(Map<String, Node> doomed) throws IOException {
    Map<String, String> live = new TreeMap<>();
    String members = layout.member("");
    doomed.forEach(
        (path, node) -> {
          if (node.owner() != 0 && path.startsWith(members)) {
            live.put(path.substring(members.length()), place(node));
          } else if (node.owner() != 0 && path.equals(layout.lock())) {
            String holder = names.decode(node.data());
            live.putIfAbsent(holder == null ? "an unknown member" : holder, " (it holds the lock)");
          }
        });
    if (!live.isEmpty()) {
      List<String> who = new ArrayList<>();
      live.forEach((member, where) -> who.add(member + where));
      throw new IOException(
          ("a controller is live for %s. Stop every controller first; after one is killed, its"
                  + " ZooKeeper session takes a while to expire.")
              .formatted(String.join(", ", who)));
    }
  }

  private static String place(Node member) {
    try {
      return " (" + ZnodeCodec.decode(member.data(), MemberRecord.class).place() + ")";
    } catch (ZnodeCodec.UnreadableException e) {
      return "";
    }
  }
}
