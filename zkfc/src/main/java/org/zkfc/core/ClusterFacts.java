package org.zkfc.core;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;

/** The latest snapshot, and what is remembered of earlier ones. */
final class ClusterFacts {
  /** A higher epoch is nonsense from a service or a znode, and counting on would overflow. */
  private static final long MAX_EPOCH = 1L << 52;

  private final Plan plan;
  private final Agenda agenda;
  private final Wait wait;
  private Snapshot snapshot = Snapshot.CONNECTING;
  private @Nullable Term term;
  private @Nullable Term lastTerm;
  private @Nullable String lastHolder;
  private Snapshot.Basis lastBasis = snapshot.basis();
  private long writeSeenAt = Agenda.LONG_AGO;
  private long highestEpoch;
  private long begunEpoch;
  private long connections;
  private boolean paused;
  private boolean stockSeen;

  ClusterFacts(Plan plan, Agenda agenda, Wait wait) {
    this.plan = plan;
    this.agenda = agenda;
    this.wait = wait;
  }

  static long plausible(long epoch) {
    return epoch < MAX_EPOCH ? epoch : 0;
  }

  void observe(Snapshot next) {
    boolean reconnected = !reachable();
    snapshot = next;
    term = credible(next);
    if (!reachable()) {
      return;
    }
    connections += reconnected ? 1 : 0;
    stockSeen |= next.stockLock() != null;
    if (next.control() != null) {
      paused = control().paused();
    }
    heardOf(control().epochFloor());
    next.members().values().forEach(member -> heardOf(member.epoch()));
    if (term == null) {
      return;
    }
    highestEpoch = Math.max(highestEpoch, term.epoch());
    boolean written = !sameLineage(next) || next.basis().termVersion() != lastBasis.termVersion();
    // After an outage the holder needs a whole lease to reconnect, as we did.
    if (reconnected || (written && !plan.holder().equals(term.holder()))) {
      wait.restart(term.longestLeaseMillis());
      writeSeenAt = agenda.now();
    }
    if (term.holder() != null) {
      lastHolder = term.holder().member();
    }
    lastTerm = term;
    lastBasis = next.basis();
  }

  /** A term that has gone backwards was restored from a backup, and says as little as none. */
  private @Nullable Term credible(Snapshot next) {
    Term seen = next.term();
    if (seen == null || seen.epoch() >= 2 * MAX_EPOCH) {
      return null;
    }
    boolean rolledBack = lastTerm != null && seen.epoch() < lastTerm.epoch();
    return rolledBack || seen.epoch() < begunEpoch || predatesUs(next, seen) ? null : seen;
  }

  /** Whether it is from before this run of the sidecar took up the epoch that it holds. */
  private boolean predatesUs(Snapshot next, Term seen) {
    return lastTerm != null
        && seen.epoch() == lastTerm.epoch()
        && plan.holder().equals(lastTerm.holder())
        && !plan.holder().equals(seen.holder())
        && sameLineage(next)
        && next.basis().termVersion() < lastBasis.termVersion();
  }

  /** Some member has seen this epoch. An earlier term is a stale reading, or a restored one. */
  void knownToHaveBegun(long epoch) {
    heardOf(epoch);
    begunEpoch = Math.max(begunEpoch, plausible(epoch));
    term = credible(snapshot);
  }

  private boolean sameLineage(Snapshot next) {
    return next.basis().tokens().equals(lastBasis.tokens());
  }

  void heardOf(long epoch) {
    highestEpoch = Math.max(highestEpoch, plausible(epoch));
  }

  Snapshot snapshot() {
    return snapshot;
  }

  boolean reachable() {
    return snapshot.obstacle() == null;
  }

  /** Null if ZooKeeper is out of reach, or has no usable term. */
  @Nullable Term term() {
    return term;
  }

  boolean termMissing() {
    return reachable() && term == null && snapshot.stockLock() == null;
  }

  /** The newest term that was ever read. */
  @Nullable Term lastTerm() {
    return lastTerm;
  }

  @Nullable String lastHolder() {
    return lastHolder;
  }

  /** When another member was last seen to write the term, or ZooKeeper came back. */
  long writeSeenAt() {
    return writeSeenAt;
  }

  /** Grows each time that ZooKeeper comes into reach. */
  long connections() {
    return connections;
  }

  /** Whether there is an active with nothing wrong, so that a standby ought to be replicating. */
  boolean activeIsWell() {
    String active = lastTerm == null ? null : lastTerm.active();
    if (active == null || !reachable()) {
      return active != null;
    }
    MemberRecord said = snapshot.members().get(active);
    return said != null && said.healthy() && agenda.now() - writeSeenAt < plan.timing().eighths(4);
  }

  long highestEpoch() {
    return highestEpoch;
  }

  /** Remembered while ZooKeeper is down or empty. */
  boolean paused() {
    return paused;
  }

  boolean stockSeen() {
    return stockSeen;
  }

  Control control() {
    return requireNonNullElse(snapshot.control(), Control.NONE);
  }

  /** The operator's order that names this member, if there is one. */
  @Nullable FailoverOrder orderFor(String member) {
    FailoverOrder order = snapshot.order();
    return order != null && order.to().equals(member) ? order : null;
  }
}
