package org.zkfc.core.phase;

import java.time.Duration;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.elector.state.Suspect;

/** The sidecar stops and leaves its service active, for the next run to adopt. */
final class Parting extends Serving {
  /** How long a paused service that enforces the lease may go without a sidecar. */
  private static final Duration RESTART_ALLOWANCE = Duration.ofSeconds(30);

  private final Reason reason;
  private final boolean extending;
  private boolean exited;

  Parting(WonClaim claim, String why) {
    super(claim);
    reason = ReasonCode.LEFT_ACTIVE.with(why);
    Suspect own = own();
    extending =
        cluster.paused()
            && (own.bound() == Suspect.Bound.SERVICE || turn.config().traits().hasFloatingIp())
            && own.leaseMillis() <= RESTART_ALLOWANCE.toMillis();
  }

  @Override
  public void enter() {
    Suspect own = own();
    if (extending) {
      Suspect.Bound left =
          own.bound() == Suspect.Bound.SIDECAR ? Suspect.Bound.NOTHING : own.bound();
      describe(own.boundBy(left, RESTART_ALLOWANCE.toMillis()));
      held.grantFor(RESTART_ALLOWANCE);
    } else if (own.bound() == Suspect.Bound.SIDECAR) {
      // Until this is written, a successor still counts on us to fence ourselves.
      held.note(held.term().suspecting(own.boundBy(Suspect.Bound.NOTHING, own.leaseMillis())));
    }
    held.write(held.term());
  }

  @Override
  Phase serve() {
    boolean done = held.written() && (!extending || troubled() || held.lease.deliveredToAll());
    if (exited || !(done || turn.reached(startedAt + turn.timing().leaseNanos()))) {
      return this;
    }
    if (!held.written() && own().bound() == Suspect.Bound.SIDECAR) {
      return new Releasing(claim, Resignation.blameless(ReasonCode.STOPPING.with(self)));
    }
    exited = true;
    turn.emit(new Effect.Exit(false, reason));
    return this;
  }

  @Override
  Reason servingReason() {
    return reason;
  }
}
