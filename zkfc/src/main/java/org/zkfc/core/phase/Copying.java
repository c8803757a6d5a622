package org.zkfc.core.phase;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.PositionQuery;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.local.UpstreamFollower;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/**
 * A member that cannot take over has writes that no candidate has. Gets them, and compares again.
 */
final class Copying extends Holding {
  private final UpstreamFollower follower;
  private final String source;
  private final Position goal;
  private final long copyAt;
  private final Reason reason;
  private @Nullable Call<Request.Done> offer;
  private @Nullable PositionQuery query;
  private long queriedAt;

  /** When the last question went out to which the source said that it has the writes. */
  private long checkedAt = Turn.LONG_AGO;

  private long checkEndedAt = Turn.LONG_AGO;

  Copying(WonClaim claim, UpstreamFollower follower, String source, Position goal) {
    super(claim);
    this.follower = follower;
    this.source = source;
    this.goal = goal;
    // The old active's last writes are most often on their way already.
    boolean followed = source.equals(held.term().succession().previous());
    copyAt = startedAt + (followed ? turn.timing().moment() : 0);
    queriedAt = startedAt;
    reason = ReasonCode.COPYING.with(source, goal.toString(), self);
  }

  @Override
  Phase proceed() {
    ServiceStatus own = service.status();
    // A service is unhealthy while it loads a full copy.
    Resignation setback = own != null && !own.healthy() ? withdrawn() : setback();
    if (setback == null) {
      setback = overruled();
    }
    if (setback == null && overdue()) {
      setback = Resignation.blameless(timedOut("copying from " + source));
    }
    if (setback != null) {
      return new Resigning(claim, setback);
    }
    if (service.healthy() && (Freshness.reaches(service.position(), goal) || stepSourceCheck())) {
      claim.timeline().ended("copy");
      return held.term().quorum() == null ? Comparing.again(claim) : new Gathering(claim);
    }
    if (turn.reached(copyAt)) {
      copy();
    }
    long pause = Math.max(Turn.nanos(1), (turn.now() - startedAt) / 16);
    long lookAt = service.report().askedAt() + Math.min(pause, turn.timing().retryInterval());
    if (turn.reached(lookAt)) {
      service.awaitPoll(lookAt);
    }
    return this;
  }

  /** Whether it has gone, has lost the writes, or could now take over itself. */
  private boolean stepSourceCheck() {
    boolean unchecked = offer != null && !offer.pending() && checkedAt < offer.endedAt();
    if (query == null && (unchecked || turn.reached(queriedAt + turn.timing().retryInterval()))) {
      query = PositionQuery.start(facts, source, false, turn.timing().leaseNanos());
      queriedAt = turn.now();
    }
    if (query == null || !query.step()) {
      return false;
    }
    boolean changed = query.candidate() || !Freshness.reaches(query.position(), goal);
    query = null;
    checkedAt = queriedAt;
    checkEndedAt = turn.now();
    turn.wakeBy(queriedAt + turn.timing().retryInterval());
    return changed;
  }

  private void copy() {
    if (turn.config().traits().reachableByPeers()) {
      if (offer == null || offerAgain(offer)) {
        long epoch = UpstreamFollower.copyEpoch(held.term());
        offer =
            turn.start(new Request.ServeCopies(source, epoch, goal, turn.timing().peerTimeout()));
      }
      // A copy erases what we have, and the source may have restarted empty since the comparison.
      if (offer.pending() || checkedAt < offer.endedAt()) {
        return;
      }
      // Its own sidecar may reach it where we cannot.
      if (offer.failed() && held.term().source() == null) {
        held.write(held.term().withSource(new Term.Source(source, Freshness.needs(goal))));
      }
    }
    follower.copyFrom(source, goal.dataEpoch());
  }

  /** With no sidecar there to help, we try again, each time just after a look at the source. */
  private boolean offerAgain(Call<Request.Done> last) {
    return last.failed()
        && !cluster.snapshot().members().containsKey(source)
        && checkedAt >= last.endedAt() + turn.timing().renewalInterval()
        && checkEndedAt == turn.now();
  }

  @Override
  public void leave(Phase next) {
    follower.copyFrom(null, 0);
    held.note(held.term().withSource(null));
  }

  @Override
  public Reason reason() {
    return cluster.roster().knows(source)
        ? reason
        : ReasonCode.SOURCE_UNLISTED.with(source, cluster.roster().howUnknown(source));
  }
}
