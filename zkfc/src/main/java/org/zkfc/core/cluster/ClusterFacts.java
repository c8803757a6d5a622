package org.zkfc.core.cluster;

import static java.util.Objects.requireNonNullElse;

import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;

/** The latest snapshot, and what is remembered of earlier ones. */
public final class ClusterFacts {
  /** A higher epoch is nonsense from a service or a znode, and counting on would overflow. */
  private static final long MAX_EPOCH = 1L << 52;

  private final Turn turn;
  private final Roster roster;
  private Snapshot snapshot = Snapshot.CONNECTING;
  private @Nullable Term term;
  private @Nullable Term lastTerm;
  private @Nullable String lastHolder;
  private long lastActiveEpoch;
  private @Nullable MemberRecord published;
  private long unechoedSince;
  private OptionalLong activeSeenAt = OptionalLong.empty();
  private Snapshot.Basis lastBasis = snapshot.basis();
  private long writeSeenAt = Turn.LONG_AGO;
  private long highestEpoch;
  private long begunEpoch;
  private long connections;
  private boolean paused;
  private Control lastControl = Control.NONE;
  private StockControllers stock = StockControllers.NONE;

  public ClusterFacts(Turn turn) {
    this.turn = turn;
    roster = new Roster(turn);
  }

  public static long plausible(long epoch) {
    return epoch < MAX_EPOCH ? epoch : 0;
  }

  /** Returns whether the holder is owed a whole lease from now. */
  public boolean observe(Snapshot next) {
    boolean reconnected = !reachable();
    if (!Objects.equals(ownRecord(snapshot), ownRecord(next))) {
      unechoedSince = turn.now();
    }
    snapshot = next;
    stock = stock.after(next);
    term = credible(next);
    if (!reachable()) {
      return false;
    }
    connections += reconnected ? 1 : 0;
    roster.observe(next.members());
    lastControl = control();

    if (next.control() != null) {
      paused = control().paused();
    }
    heardOf(control().epochFloor());
    next.members().values().forEach(member -> heardOf(member.epoch()));
    if (term == null) {
      return false;
    }
    highestEpoch = Math.max(highestEpoch, term.epoch());
    boolean written = !sameLineage(next) || next.basis().termVersion() != lastBasis.termVersion();
    // After an outage the holder needs a whole lease to reconnect, as we did.
    boolean renewed = reconnected || (written && !turn.config().holder().equals(term.holder()));
    if (renewed) {
      writeSeenAt = turn.now();
    }
    if (term.holder() != null) {
      lastHolder = term.holder().member();
    }
    noteActive(term, reconnected, written);
    lastActiveEpoch = term.active() == null ? lastActiveEpoch : term.epoch();
    lastTerm = term;
    lastBasis = next.basis();
    return renewed;
  }

  private void noteActive(Term seen, boolean reconnected, boolean written) {
    boolean roleEnded = seen.active() == null && lastTerm != null && lastTerm.active() != null;
    // After a gap in the renewals, the news of the end may be as late as they were.
    boolean late = turn.now() - activeSeenAt.orElse(Turn.LONG_AGO) >= turn.timing().halfLease();
    if (reconnected || (roleEnded && late)) {
      activeSeenAt = OptionalLong.empty();
    } else if (roleEnded || (written && seen.active() != null)) {
      activeSeenAt = OptionalLong.of(turn.now());
    }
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
        && turn.config().holder().equals(lastTerm.holder())
        && !turn.config().holder().equals(seen.holder())
        && sameLineage(next)
        && next.basis().termVersion() < lastBasis.termVersion();
  }

  /** Some member has seen this epoch. An earlier term is a stale reading, or a restored one. */
  public void knownToHaveBegun(long epoch) {
    heardOf(epoch);
    begunEpoch = Math.max(begunEpoch, plausible(epoch));
    term = credible(snapshot);
  }

  private boolean sameLineage(Snapshot next) {
    return next.basis().tokens().equals(lastBasis.tokens());
  }

  public void heardOf(long epoch) {
    highestEpoch = Math.max(highestEpoch, plausible(epoch));
  }

  private @Nullable MemberRecord ownRecord(Snapshot seen) {
    return seen.members().get(turn.config().self());
  }

  public void publishing(MemberRecord own) {
    if (published == null || published.equals(ownRecord(snapshot))) {
      unechoedSince = turn.now();
    }
    published = own;
  }

  /** Whether what we publish does not come back. The client takes far longer to notice a cut. */
  public boolean unresponsive() {
    return published != null
        && !Objects.equals(published, ownRecord(snapshot))
        && turn.reached(unechoedSince + turn.timing().renewalInterval());
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  public boolean reachable() {
    return snapshot.obstacle() == null;
  }

  /** Null if ZooKeeper is out of reach, or has no usable term. */
  public @Nullable Term term() {
    return term;
  }

  public boolean termMissing() {
    return reachable() && term == null && !stock.holdLock();
  }

  /** The newest term that was ever read. */
  public @Nullable Term lastTerm() {
    return lastTerm;
  }

  public @Nullable String lastHolder() {
    return lastHolder;
  }

  /** Whether the holder of this epoch was seen to be the active. */
  public boolean sawActiveIn(long epoch) {
    return lastActiveEpoch == epoch;
  }

  /** When we saw the last active renew, or its role end. Empty if we were not there to see it. */
  public OptionalLong activeSeenAt() {
    return activeSeenAt;
  }

  /** When another member was last seen to write the term, or ZooKeeper came back. */
  public long writeSeenAt() {
    return writeSeenAt;
  }

  /** Grows each time that ZooKeeper comes into reach. */
  long connections() {
    return connections;
  }

  /** Whether there is an active with nothing wrong, so that a standby ought to be replicating. */
  public boolean activeIsWell() {
    String active = lastTerm == null ? null : lastTerm.active();
    if (active == null || !reachable()) {
      return active != null;
    }
    MemberRecord said = snapshot.members().get(active);
    return said != null && said.healthy() && turn.now() - writeSeenAt < turn.timing().halfLease();
  }

  public long highestEpoch() {
    return highestEpoch;
  }

  /** Remembered while ZooKeeper is down or empty. */
  public boolean paused() {
    return paused;
  }

  /** Remembered while ZooKeeper is down. */
  public boolean drained(String member) {
    return lastControl.drains(member);
  }

  public Roster roster() {
    return roster;
  }

  public StockControllers stock() {
    return stock;
  }

  /** Whether an operator has said so of the suspect of this epoch. */
  public boolean confirmedDown(String member, long epoch) {
    return control().confirms(member, epoch, highestEpoch);
  }

  /** Whether an operator said so with no term, and a later epoch has become known. */
  public boolean confirmationOutdated(String member) {
    return control().confirmed().containsKey(member) && !confirmedDown(member, Control.NO_TERM);
  }

  private Control control() {
    return requireNonNullElse(snapshot.control(), Control.NONE);
  }

  /** The operator's order that names this member, if there is one. */
  public @Nullable FailoverOrder orderFor(String member) {
    FailoverOrder order = snapshot.order();
    return order != null && order.to().equals(member) ? order : null;
  }
}
