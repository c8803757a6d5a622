package org.zkfc.core;

import java.time.Duration;
import org.zkfc.elector.state.Suspect;

/** The sidecar stops and leaves its service active, for the next run to adopt. */
final class Parting extends Serving {
  /** How long a paused service that enforces the lease may go without a sidecar. */
  private static final Duration RESTART_ALLOWANCE = Duration.ofSeconds(30);

  private final Reason reason;
  private final boolean extending;
  private boolean exited;

  Parting(Context context, Tenure tenure, String why) {
    super(context, tenure);
    reason = Why.LEFT_ACTIVE.with(why);
    Suspect own = own();
    extending =
        context.cluster.paused()
            && own.bound() == Suspect.Bound.SERVICE
            && own.leaseMillis() <= RESTART_ALLOWANCE.toMillis();
    if (extending) {
      describe(own.boundBy(own.bound(), RESTART_ALLOWANCE.toMillis()));
      tenure.grantFor(RESTART_ALLOWANCE);
    } else if (own.bound() == Suspect.Bound.SIDECAR) {
      // Until this is written, a successor still counts on us to fence ourselves.
      tenure.note(tenure.term().suspecting(own.boundBy(Suspect.Bound.NOTHING, own.leaseMillis())));
    }
    tenure.write(tenure.term());
  }

  @Override
  Phase serve() {
    boolean done = tenure.written() && (!extending || troubled() || tenure.lease.delivered());
    if (exited || !(done || agenda.reached(startedAt + context.timing.eighths(8)))) {
      return this;
    }
    if (!tenure.written() && own().bound() == Suspect.Bound.SIDECAR) {
      return new Releasing(context, tenure, Departure.blameless(Why.STOPPING.with(context.self())));
    }
    exited = true;
    agenda.emit(new Effect.Exit(false, reason));
    return this;
  }

  @Override
  Reason servingReason() {
    return reason;
  }
}
