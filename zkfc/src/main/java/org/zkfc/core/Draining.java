package org.zkfc.core;

import org.zkfc.health.Position;

/** The old active has stopped. Its target gets the role only once it has every write. */
final class Draining extends Holding {
  private final Departure departure;
  private final String target;
  private final CatchUp catchUp;

  Draining(Context context, Tenure tenure, Departure departure, String target, Position last) {
    super(context, tenure);
    this.departure = departure;
    this.target = target;
    catchUp = new CatchUp(context, target, last, true, context.timing.eighths(8));
  }

  @Override
  Phase proceed() {
    if (catchUp.reached()) {
      return new Resigning(context, tenure, departure);
    }
    if (catchUp.failure() == null) {
      return this;
    }
    Reason failure = Why.HANDOVER_FAILED.with(target, catchUp.failure());
    tenure.note(tenure.term().withSuccession(tenure.term().succession().because(failure.text())));
    return new Resigning(
        context, tenure, new Departure(failure, Departure.Kind.PLANNED, context.self()));
  }

  @Override
  public Reason reason() {
    return Why.DRAINING.with(target);
  }
}
