package org.zkfc.core.phase;

import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;

/** Drops the lock. Our own suspect goes with it only if it has been released. */
public final class Resigning extends Holding {
  private final Resignation resignation;
  private final boolean wasActive;

  Resigning(WonClaim claim, Resignation resignation) {
    super(claim);
    this.resignation = resignation;
    wasActive = held.term().stage() == Term.Stage.ACTIVE;
  }

  @Override
  public void enter() {
    Term term = held.term();
    Suspect own = term.suspect(self);
    if (own != null && service.released() >= own.epoch()) {
      term = term.cleared(self);
    }
    Succession succession = term.succession().preferring(resignation.prefer());
    if (!wasActive
        && succession.returnTo() != null
        && resignation.kind() != Resignation.Kind.OUTRANKED) {
      succession =
          succession.because(
              ReasonCode.HANDOVER_FAILED.with(self, resignation.cause().text()).asCause());
    }
    held.write(term.vacated(succession));
  }

  /** Whether it is about to hold back, so that a successor must not give the role back to it. */
  public boolean stepsAside() {
    return resignation.kind() == Resignation.Kind.FAILURE
        || (resignation.kind() == Resignation.Kind.BLAMELESS && !wasActive);
  }

  @Override
  Phase proceed() {
    return this;
  }

  /** This phase's goal: by our own write or by a successor's, the term is no longer ours. */
  @Override
  Phase lost() {
    switch (resignation.kind()) {
      case FAILURE -> eligibility.backoff.strike(resignation.cause());
      // A former active has the freshest data, so it does not step aside for no fault of its own.
      case BLAMELESS ->
          eligibility.backoff.yieldFor(
              wasActive ? 0 : turn.timing().retryInterval(), resignation.cause());
      case PLANNED, FORCED, OUTRANKED -> {}
    }
    if (resignation.kind() != Resignation.Kind.OUTRANKED) {
      HistoryEntry.Kind kind = wasActive ? HistoryEntry.Kind.RESIGNED : HistoryEntry.Kind.GAVE_UP;
      facts.remember(kind, held.epoch(), resignation.cause());
    }
    return phases.standby();
  }

  @Override
  public Reason reason() {
    return ReasonCode.RESIGNING.with(resignation.cause().text());
  }
}
