package org.zkfc.core;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.FailoverOrder;

/** A phase in which this member holds the term, as far as it knows. */
abstract sealed class Holding implements Phase
    permits Proving,
        Comparing,
        Copying,
        Activating,
        Unadopted,
        Serving,
        Releasing,
        Draining,
        Resigning {
  final Context context;
  final Agenda agenda;
  final Tenure tenure;
  final long startedAt;

  Holding(Context context, Tenure tenure) {
    this.context = context;
    this.agenda = context.agenda;
    this.tenure = tenure;
    startedAt = agenda.now();
  }

  /** {@link #advance}, while the term is still ours. */
  abstract Phase proceed();

  @Override
  public final Phase advance() {
    tenure.absorb();
    return tenure.lost() ? lost() : proceed();
  }

  /** Somebody else holds the term now, or it is gone. */
  Phase lost() {
    agenda.emit(new Effect.Explain(Why.DEPOSED.with(context.self(), tenure.epoch())));
    if (ownsService()) {
      context.steering.stopServiceInTime();
    }
    // If a peer told us, our own view of the term is still to catch up.
    return new Standby(
        context, agenda.now() + (tenure.lease.superseded() ? context.timing.eighths(1) : 0));
  }

  /** What ends a takeover before the service has been touched; null if nothing does. */
  final @Nullable Departure setback() {
    Reason ailment = context.service.ailment();
    return ailment != null ? Departure.blameless(ailment) : withdrawn();
  }

  /** As {@link #setback}, whatever the service's health. */
  final @Nullable Departure withdrawn() {
    Reason withdrawal = context.withdrawal();
    if (withdrawal != null) {
      return Departure.blameless(withdrawal);
    }
    return context.cluster.paused() && !tenure.mandate.ordered()
        ? Departure.blameless(Why.PAUSED.with())
        : null;
  }

  /** For a phase that may wait for long: an operator has chosen a member, and accepts the loss. */
  final @Nullable Departure overruled() {
    FailoverOrder order = context.cluster.snapshot().order();
    if (order == null || !order.force() || order.id().equals(context.triedOrder)) {
      return null;
    }
    return new Departure(Why.CHOSEN.with(order.to()), Departure.Kind.OUTRANKED, order.to());
  }

  final boolean overdue() {
    return agenda.reached(startedAt + context.timing.transition().toNanos());
  }

  final Reason timedOut(String doing) {
    return Why.TIMED_OUT.with(context.self(), doing, context.timing.transition().toMillis());
  }
}
