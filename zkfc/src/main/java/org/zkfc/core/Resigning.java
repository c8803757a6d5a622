package org.zkfc.core;

import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;

/** Drops the lock. Our own suspect goes with it only if it has been released. */
final class Resigning extends Holding {
  private final Departure departure;
  private final boolean wasActive;

  Resigning(Context context, Tenure tenure, Departure departure) {
    super(context, tenure);
    this.departure = departure;
    Term term = tenure.term();
    wasActive = term.stage() == Term.Stage.ACTIVE;
    Suspect own = term.suspect(context.self());
    if (own != null && context.service.released() >= own.epoch()) {
      term = term.cleared(context.self());
    }
    Succession succession = term.succession().preferring(departure.prefer());
    if (!wasActive
        && succession.returnTo() != null
        && departure.kind() != Departure.Kind.OUTRANKED) {
      succession =
          succession.because(
              Why.HANDOVER_FAILED.with(context.self(), departure.cause().text()).text());
    }
    tenure.write(term.vacated(succession));
  }

  /** Whether it is about to hold back, so that a successor must not give the role back to it. */
  boolean stepsAside() {
    return departure.kind() == Departure.Kind.FAILURE
        || (departure.kind() == Departure.Kind.BLAMELESS && !wasActive);
  }

  @Override
  Phase proceed() {
    return this;
  }

  /** Whether by our own write or by a successor's, the term is no longer ours. */
  @Override
  Phase lost() {
    switch (departure.kind()) {
      case FAILURE -> context.backoff.strike(departure.cause());
      // A former active has the freshest data, so it does not step aside for no fault of its own.
      case BLAMELESS ->
          context.backoff.yieldFor(wasActive ? 0 : context.timing.eighths(1), departure.cause());
      case PLANNED, FORCED, OUTRANKED -> {}
    }
    if (departure.kind() != Departure.Kind.OUTRANKED) {
      HistoryEntry.Kind kind = wasActive ? HistoryEntry.Kind.RESIGNED : HistoryEntry.Kind.GAVE_UP;
      context.remember(kind, tenure.epoch(), departure.cause());
    }
    return new Standby(context);
  }

  @Override
  public Reason reason() {
    return Why.RESIGNING.with(departure.cause().text());
  }
}
