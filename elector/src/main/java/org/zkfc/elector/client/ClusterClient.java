package org.zkfc.elector.client;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.History;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.NodeNames;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;

/**
 * A cluster's znodes for operators' commands. It is for one thread, but any may {@link #close} it.
 *
 * <p>Every call blocks under one deadline, and within it survives lost replies and races with other
 * writers. Each {@link IOException} has a message for the operator; it is a {@link
 * NoZooKeeperException} if ZooKeeper did not answer.
 */
public final class ClusterClient implements AutoCloseable {
  static final int MAX_MEMBERS = 1000;

  /** A short session suits a running sidecar, but a command's first call includes its start. */
  private static final Duration SHORTEST_DEADLINE = Duration.ofSeconds(3);

  /** Enough to send the request that ends the session. */
  private static final Duration BRIEF_CLOSE = Duration.ofMillis(20);

  private static final Duration FULL_CLOSE = Duration.ofSeconds(2);

  private final Layout layout;
  private final NodeNames names;
  private final BlockingZnodes znodes;
  private volatile boolean ordering;

  private ClusterClient(ZooKeeperSettings settings, boolean waitsForReconnect) {
    layout = settings.layout();
    names = settings.names();
    Duration timeout = Collections.max(List.of(settings.sessionTimeout(), SHORTEST_DEADLINE));
    znodes = new BlockingZnodes(settings, timeout, waitsForReconnect);
  }

  /** Starts to connect. Each call may take the session timeout, and waits for a connection. */
  public static ClusterClient open(ZooKeeperSettings settings) {
    return new ClusterClient(settings, true);
  }

  /** For callers with another source: a call fails as soon as there is no server to be had. */
  public static ClusterClient openImpatient(ZooKeeperSettings settings, Duration timeout) {
    // The client divides the session timeout among the servers, so each gets its turn in time.
    return new ClusterClient(
        new ZooKeeperSettings(
            settings.connect(),
            settings.layout(),
            timeout,
            settings.auth(),
            settings.acl(),
            settings.clientProperties(),
            settings.names()),
        false);
  }

  public ClusterView view() throws IOException {
    znodes.begin();
    return read();
  }

  private ClusterView read() throws IOException {
    Term term = term().value();
    Map<String, MemberRecord> members = new TreeMap<>();
    // A listing does not watch for the creation of a missing znode, but a read does.
    List<String> ids =
        znodes.read(layout.members()) == null ? List.of() : znodes.children(layout.members());
    if (ids.size() > MAX_MEMBERS) {
      throw new IOException(
          "%s has %d children, and the limit is %d"
              .formatted(layout.members(), ids.size(), MAX_MEMBERS));
    }
    for (String id : ids) {
      MemberRecord member = Stored.read(znodes, layout.member(id), MemberRecord.class).value();
      if (member != null) {
        members.put(id, member);
      }
    }
    return new ClusterView(term, members, control().orElse(Control.NONE), order().value());
  }

  /** Null if it is missing or damaged. One request, for a command that watches a failover. */
  public @Nullable Term currentTerm() throws IOException {
    znodes.begin();
    return term().value();
  }

  public History history() throws IOException {
    znodes.begin();
    Stored<History> history = storedHistory().unlessNewer();
    if (history.fault() != null) {
      throw new IOException(
          "cannot use %s: %s. The next event replaces it."
              .formatted(layout.history(), history.fault().getMessage()));
    }
    return history.orElse(History.EMPTY);
  }

  /** Waits until something that was read, or the connection, may have changed, or time is up. */
  public void awaitChange(Duration limit) throws IOException {
    znodes.awaitChange(limit);
  }

  /** Adds to the history. */
  public void append(HistoryEntry entry) throws IOException {
    znodes.begin();
    Stored<History> history;
    do {
      znodes.createBase();
      history = storedHistory().unlessNewer();
    } while (!znodes.commit(
        List.of(history.replaceWith(history.orElse(History.EMPTY).plus(entry)))));
  }

  /** Pauses or resumes, and adds the note to the history in the same transaction. */
  public void setPaused(boolean paused, HistoryEntry note) throws IOException {
    amend(control -> control.pausing(paused), note);
  }

  /**
   * Drains a member, and adds the note to the history in the same transaction.
   *
   * @param others those that could be active in its place
   * @throws IOException also if all of those are drained, as by another operator just now
   */
  public void drain(String member, Set<String> others, HistoryEntry note) throws IOException {
    amend(
        control -> {
          if (others.stream().allMatch(control::drains)) {
            throw new IOException(
                "%s is the last member that could be active, as %s was drained just now"
                    .formatted(member, String.join(", ", others)));
          }
          return control.draining(member, true);
        },
        note);
  }

  public void undrain(String member, HistoryEntry note) throws IOException {
    amend(control -> control.draining(member, false), note);
  }

  /** An order to reload, not yet placed. It lasts until this client is closed. */
  public Reloads reload() {
    ordering = true;
    return new Reloads(znodes, layout.reload());
  }

  /**
   * Records that a member is down, and adds the note to the history in the same transaction.
   *
   * @param epoch of the suspect that the operator meant, or {@link Control#NO_TERM}
   * @throws IOException also if the term no longer fits {@code epoch}
   */
  public void confirmFenced(String member, long epoch, HistoryEntry note) throws IOException {
    amend(
        control -> {
          ClusterView view = read();
          Term term = view.credibleTerm();
          Suspect suspect = term == null ? null : term.suspect(member);
          boolean sameSuspect = suspect != null && suspect.epoch() == epoch;
          if (term == null ? epoch != Control.NO_TERM : !sameSuspect) {
            throw new IOException(
                "the cluster has moved on meanwhile, so nothing was recorded for " + member);
          }
          return control.confirming(member, epoch, view.highestEpoch());
        },
        note);
  }

  /**
   * Places an order, which lasts until {@link #withdraw} or the end of this client's session.
   *
   * @throws IOException also if another order is in progress
   */
  public void place(FailoverOrder order) throws IOException {
    znodes.begin();
    ordering = true;
    while (true) {
      Stored<FailoverOrder> stored = order().unlessNewer();
      FailoverOrder present = stored.value();
      if (order.equals(present)) {
        return;
      }
      if (present != null) {
        throw new IOException(
            ("a failover to %s is in progress. Wait for its command to end; if that was killed,"
                    + " for its ZooKeeper session to expire.")
                .formatted(present.to()));
      }
      znodes.createBase();
      List<Znodes.Op> ops = new ArrayList<>();
      Stored<Control> control = control();
      if (!control.exists()) {
        ops.add(control.replaceWith(Control.NONE));
      }
      if (stored.exists()) {
        ops.add(new Znodes.Delete(layout.order(), stored.version()));
      }
      ops.add(new Znodes.Create(layout.order(), ZnodeCodec.encode(order), true));
      if (znodes.commit(ops)) {
        return;
      }
    }
  }

  /** Removes this order, if it is still there. */
  public void withdraw(FailoverOrder order) throws IOException {
    znodes.begin();
    while (order.equals(order().value())) {
      znodes.commit(List.of(new Znodes.Delete(layout.order(), -1)));
    }
    ordering = false;
  }

  /**
   * Whether there is anything to format.
   *
   * @throws IOException also if a controller is live, so that {@link #format} would refuse
   */
  public boolean checkFormat() throws IOException {
    znodes.begin();
    new Format(znodes, layout, names).refuseIfLive();
    return znodes.read(layout.base()) != null;
  }

  /**
   * Deletes all of the cluster's znodes but its history, in one transaction that fails if a
   * controller has started. The epoch of the note counts among those known.
   *
   * @param inactive the members that the operator declares not to be active
   */
  public void format(Set<String> inactive, HistoryEntry note) throws IOException {
    znodes.begin();
    new Format(znodes, layout, names).run(inactive, note);
  }

  /** Ends the session, and waits for that only if an order would otherwise linger. */
  @Override
  public void close() {
    znodes.close(ordering ? FULL_CLOSE : BRIEF_CLOSE);
  }

  private interface Amendment {
    Control apply(Control control) throws IOException;
  }

  private void amend(Amendment amendment, HistoryEntry note) throws IOException {
    znodes.begin();
    List<Znodes.Op> ops = new ArrayList<>();
    do {
      znodes.createBase();
      Stored<History> history = storedHistory();
      if (history.orElse(History.EMPTY).entries().contains(note)) {
        return; // the reply was lost
      }
      Stored<Control> control = control();
      ops.clear();
      ops.add(control.replaceWith(amendment.apply(control.orElse(Control.NONE))));
      if (!history.newerFormat()) {
        ops.add(history.replaceWith(history.orElse(History.EMPTY).plus(note)));
      }
    } while (!znodes.commit(ops));
  }

  private Stored<Term> term() throws IOException {
    return Stored.read(znodes, layout.term(), Term.class).unlessNewer();
  }

  private Stored<Control> control() throws IOException {
    return Stored.read(znodes, layout.control(), Control.class).unlessNewer();
  }

  private Stored<FailoverOrder> order() throws IOException {
    return Stored.read(znodes, layout.order(), FailoverOrder.class);
  }

  private Stored<History> storedHistory() throws IOException {
    return Stored.read(znodes, layout.history(), History.class);
  }
}
