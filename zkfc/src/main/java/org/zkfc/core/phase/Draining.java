package org.zkfc.core.phase;

import org.zkfc.core.candidate.CatchUp;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;

/** The old active has stopped. Its target gets the role only once it has every write. */
final class Draining extends Holding {
  private final Resignation resignation;
  private final String target;
  private final CatchUp catchUp;

  Draining(WonClaim claim, Resignation resignation, String target, CatchUp catchUp) {
    super(claim);
    this.resignation = resignation;
    this.target = target;
    this.catchUp = catchUp;
  }

  @Override
  Phase proceed() {
    if (catchUp.step()) {
      return new Resigning(claim, resignation);
    }
    if (catchUp.failure() == null) {
      return this;
    }
    Reason failure = ReasonCode.HANDOVER_FAILED.with(target, catchUp.failure());
    held.note(held.term().withSuccession(held.term().succession().because(failure.asCause())));
    return new Resigning(claim, new Resignation(failure, Resignation.Kind.PLANNED, self));
  }

  @Override
  public Reason reason() {
    return ReasonCode.DRAINING.with(target);
  }
}
