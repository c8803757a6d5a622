package org.zkfc.core.phase;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.lease.HeldTerm;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.elector.state.FailoverOrder;

/** A phase in which this member holds the term, as far as it knows. */
public abstract sealed class Holding extends Phase
    permits Gathering,
        Proving,
        Comparing,
        Copying,
        Activating,
        Unadopted,
        Serving,
        Releasing,
        Draining,
        Resigning {
  final WonClaim claim;
  final HeldTerm held;

  Holding(WonClaim claim) {
    super(claim.phases());
    this.claim = claim;
    held = claim.held();
  }

  /** {@link #advance}, while the term is still ours. */
  abstract Phase proceed();

  @Override
  public final Phase advance() {
    held.absorb();
    return held.lost() ? lost() : proceed();
  }

  /** Ends a turn: sends what the phases have written into the term, or a renewal that is due. */
  public final void flush() {
    held.flush();
  }

  public final long shortestLeaseMillis() {
    return held.shortestLeaseMillis();
  }

  public final long leaseEndsAt() {
    return held.lease.validUntil();
  }

  @Override
  public boolean keepsPeersWaiting() {
    return false;
  }

  /** Somebody else holds the term now, or it is gone. */
  Phase lost() {
    turn.emit(new Effect.Explain(ReasonCode.DEPOSED.with(self, held.epoch())));
    if (ownsService()) {
      stopper.stopServiceInTime();
    }
    // If a peer told us, our own view of the term is still to catch up.
    return phases.standby(
        turn.now() + (held.lease.superseded() ? turn.timing().retryInterval() : 0));
  }

  final Phase leaseLost() {
    return new Releasing(claim, Resignation.blameless(ReasonCode.LEASE_LOST.with(self)));
  }

  /** What ends a takeover before the service has been touched; null if nothing does. */
  final @Nullable Resignation setback() {
    Reason healthProblem = service.healthProblem();
    return healthProblem != null ? Resignation.blameless(healthProblem) : withdrawn();
  }

  /** As {@link #setback}, whatever the service's health. */
  final @Nullable Resignation withdrawn() {
    Reason withdrawal = eligibility.withdrawal();
    if (withdrawal != null) {
      return Resignation.blameless(withdrawal);
    }
    if (eligibility.drained()) {
      return Resignation.blameless(ReasonCode.DRAINED.with(self, ""));
    }
    return cluster.paused() && !claim.grounds().ordered()
        ? Resignation.blameless(ReasonCode.PAUSED.with())
        : null;
  }

  /** For a phase that may wait for long: an operator has chosen a member, and accepts the loss. */
  final @Nullable Resignation overruled() {
    FailoverOrder order = cluster.snapshot().order();
    if (order == null || !order.force() || eligibility.hasClaimedFor(order)) {
      return null;
    }
    return new Resignation(
        ReasonCode.CHOSEN.with(order.to()), Resignation.Kind.OUTRANKED, order.to());
  }

  final boolean overdue() {
    return turn.reached(startedAt + turn.timing().transition().toNanos());
  }

  final Reason timedOut(String doing) {
    return ReasonCode.TIMED_OUT.with(self, doing, turn.timing().transition().toMillis());
  }
}
