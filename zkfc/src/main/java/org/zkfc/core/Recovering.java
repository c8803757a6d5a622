package org.zkfc.core;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** The service has accepted the role. Clients are pointed here only once it says it is active. */
final class Recovering extends Serving {
  private final HistoryEntry.@Nullable Kind news;
  private String progress = "";
  private long progressAt;

  /** {@code news} is how to record the takeover, or null if the service has been active before. */
  Recovering(Context context, Tenure tenure, Suspect own, HistoryEntry.@Nullable Kind news) {
    super(context, tenure);
    this.news = news;
    progressAt = startedAt;
    describe(own);
  }

  @Override
  Phase serve() {
    ServiceStatus status = context.service.status();
    if (status != null && context.service.current() && !troubled()) {
      if (status.role() == Role.ACTIVE) {
        announce();
        return Active.promoted(context, tenure);
      }
      if (!status.detail().equals(progress)) {
        progress = status.detail();
        progressAt = agenda.now();
      }
      // Nobody is being served meanwhile, so look more often than a health check would.
      long lookAt = context.service.report().askedAt() + context.timing.eighths(1) / 16;
      if (agenda.reached(lookAt)) {
        context.service.pollSince(lookAt);
      }
    }
    Reason withdrawal = context.withdrawal();
    if (heldByPause()) {
      return context.stopping ? new Parting(context, tenure, "the cluster is paused") : this;
    }
    if (withdrawal != null && context.service.current()) {
      return new Releasing(context, tenure, Departure.blameless(withdrawal));
    }
    return agenda.reached(progressAt + context.timing.transition().toNanos())
        ? new Releasing(context, tenure, Departure.failure(timedOut("recovering")))
        : this;
  }

  /** An operator's handover runs to its end. */
  @Override
  boolean heldByPause() {
    return super.heldByPause() && !(news != null && tenure.mandate.ordered());
  }

  private void announce() {
    if (news == null) {
      return;
    }
    tenure.timeline.ended("recover");
    Succession succession = tenure.term().succession();
    agenda.emit(
        new Effect.Remember(
            new HistoryEntry(
                agenda.wallMillis(),
                tenure.epoch(),
                news,
                context.self(),
                succession.previous(),
                succession.cause(),
                succession.proof(),
                tenure.timeline.spans())));
  }

  @Override
  Reason servingReason() {
    return context.service.role() == Role.RECOVERING
        ? Why.RECOVERING.with(progress.isEmpty() ? "" : ": " + progress)
        : Why.ACTIVATING.with(tenure.epoch());
  }
}
