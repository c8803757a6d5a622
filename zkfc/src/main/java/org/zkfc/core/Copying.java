package org.zkfc.core;

import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/**
 * A member that cannot take over has writes that no candidate has. Gets them, and compares again.
 */
final class Copying extends Holding {
  private final String source;
  private final Position goal;
  private final long copyAt;
  private final Reason reason;
  private @Nullable Call<Request.Done> offer;
  private @Nullable PositionQuery query;
  private long queriedAt;

  Copying(Context context, Tenure tenure, String source, Position goal) {
    super(context, tenure);
    this.source = source;
    this.goal = goal;
    // The old active's last writes are most often on their way already.
    boolean followed = source.equals(tenure.term().succession().previous());
    copyAt = startedAt + (followed ? context.timing.eighths(1) / 8 : 0);
    queriedAt = startedAt;
    reason = Why.COPYING.with(source, goal.toString(), context.self());
  }

  @Override
  Phase proceed() {
    ServiceStatus own = context.service.status();
    // A service is unhealthy while it loads a full copy.
    Departure setback = own != null && !own.healthy() ? withdrawn() : setback();
    if (setback == null) {
      setback = overruled();
    }
    if (setback == null && overdue()) {
      setback = Departure.blameless(timedOut("copying from " + source));
    }
    if (setback != null) {
      return new Resigning(context, tenure, setback);
    }
    if (context.service.healthy()
        && (Eligibility.reaches(context.service.position(), goal) || sourceChanged())) {
      tenure.timeline.ended("copy");
      return Comparing.again(context, tenure);
    }
    if (agenda.reached(copyAt)) {
      copy();
    }
    long pause = Math.max(Agenda.nanos(1), (agenda.now() - startedAt) / 16);
    long lookAt = context.service.report().askedAt() + Math.min(pause, context.timing.eighths(1));
    if (agenda.reached(lookAt)) {
      context.service.pollSince(lookAt);
    }
    return this;
  }

  /** Whether it has gone, has lost the writes, or could now take over itself. */
  private boolean sourceChanged() {
    if (query == null && agenda.reached(queriedAt + context.timing.eighths(1))) {
      query = new PositionQuery(context, source, false, context.timing.eighths(8));
    }
    if (query == null || !query.step()) {
      return false;
    }
    boolean changed = query.candidate() || !Eligibility.reaches(query.position(), goal);
    query = null;
    queriedAt = agenda.now();
    return changed;
  }

  private void copy() {
    if (context.plan.traits().reachableByPeers()) {
      boolean sidecarGone = !context.cluster.snapshot().members().containsKey(source);
      if (offer == null
          || (offer.failed()
              && sidecarGone
              && agenda.reached(offer.endedAt() + context.timing.eighths(2)))) {
        offer =
            agenda.start(
                new Request.ServeCopies(
                    source, Follower.copyEpoch(tenure.term()), context.timing.peerTimeout()));
      }
      if (offer.pending()) {
        return;
      }
      // Its own sidecar may reach it where we cannot.
      if (offer.failed() && tenure.term().source() == null) {
        tenure.write(tenure.term().withSource(source));
      }
    }
    context.follower.copyFrom(source, goal.dataEpoch());
  }

  @Override
  public void leave() {
    context.follower.copyFrom(null, 0);
    tenure.note(tenure.term().withSource(null));
  }

  @Override
  public Reason reason() {
    return reason;
  }
}
