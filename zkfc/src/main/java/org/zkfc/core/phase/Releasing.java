package org.zkfc.core.phase;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.CatchUp;
import org.zkfc.core.local.Demotion;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/** Stops our own service, so that the successor need not. If that fails, the suspect stays. */
final class Releasing extends Holding {
  private final Resignation resignation;
  private final @Nullable Position delivered;

  Releasing(WonClaim claim, Resignation resignation) {
    this(claim, resignation, null);
  }

  /** {@code delivered} is a position that a handover's target has just been seen to have. */
  Releasing(WonClaim claim, Resignation resignation, @Nullable Position delivered) {
    super(claim);
    this.delivered = delivered;
    this.resignation = resignation;
  }

  @Override
  public void enter() {
    stopper.stopService(resignation.kind() == Resignation.Kind.PLANNED);
  }

  @Override
  Phase proceed() {
    Suspect own = service.ownSuspect();
    if (own != null && held.mustSelfFence(own)) {
      stopper.stopServiceInTime();
    }
    Reason proof = stopper.proof();
    Demotion demotion = stopper.lastDemotion();
    if (demotion == null) {
      return this;
    }
    Term term = held.term();
    boolean wasActive = term.stage() == Term.Stage.ACTIVE;
    Succession before = term.succession();
    boolean hasTarget = resignation.prefer() != null;
    Succession succession =
        new Succession(
            wasActive ? self : before.previous(),
            resignation.cause().text(),
            resignation.cause().code().name(),
            proof == null ? "" : proof.text(),
            Turn.millis(turn.now() - startedAt),
            null,
            hasTarget ? self : before.returnTo(),
            wasActive ? outage() : before.outage());
    held.note(term.withSuccession(succession));
    if (own != null && !own.presumed() && own.epoch() == held.epoch()) {
      Suspect left = own.abandoned(Turn.millis(service.silentFor()), demotion.processMayRun());
      held.note(held.term().suspecting(left));
    }
    ServiceStatus last = proof == null ? null : demotion.acknowledged();
    boolean planned = resignation.kind() == Resignation.Kind.PLANNED;
    if (last == null || !last.instance().equals(instance(term))) {
      // The last writes are beyond reach, so this is an ordinary failover after all.
      return new Resigning(
          claim, planned ? Resignation.blameless(resignation.cause()) : resignation);
    }
    if (last.position() != null && wasActive && resignation.kind() != Resignation.Kind.FORCED) {
      held.require(last.position());
      if (planned && resignation.prefer() != null && !last.position().equals(delivered)) {
        String target = resignation.prefer();
        CatchUp catchUp =
            CatchUp.start(facts, target, last.position(), true, turn.timing().leaseNanos());
        return new Draining(claim, resignation, target, catchUp);
      }
    }
    return new Resigning(claim, resignation);
  }

  private Succession.@Nullable Outage outage() {
    return service.everServed()
        ? facts.outageSince(Math.min(startedAt, service.stoppedServingAt()))
        : null;
  }

  private String instance(Term term) {
    Suspect own = term.suspect(self);
    return own == null ? "" : own.instance();
  }

  @Override
  public Reason reason() {
    return ReasonCode.RELEASING.with(resignation.cause().text());
  }
}
