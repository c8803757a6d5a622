package org.zkfc.core.phase;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.SuccessorSearch;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;

/**
 * An adoption has failed. The service was working before we came, so it stays, and we try again.
 */
final class Unadopted extends Holding {
  private final Resignation resignation;
  private @Nullable SuccessorSearch search;

  Unadopted(WonClaim claim, Resignation resignation) {
    super(claim);
    this.resignation = resignation;
  }

  @Override
  public void enter() {
    // A sidecar that restarts and finds an activation under way would undo it.
    held.write(held.term().withStage(Term.Stage.ADOPTING));
  }

  @Override
  Phase proceed() {
    held.renewThroughPeers();
    held.lease.keepGrantingUntilAdopted();
    if (!service.awaitPoll(startedAt)) {
      return this;
    }
    Role role = service.role();
    if (role != null && !role.mayAct()) {
      return new Releasing(claim, resignation);
    }
    if (eligibility.shuttingDown()) {
      turn.emit(new Effect.Exit(false, ReasonCode.LEFT_ACTIVE.with(resignation.cause().text())));
      return this;
    }
    Resignation overruled = overruled();
    if (overruled != null && !self.equals(overruled.prefer())) {
      stopper.successorIsReady();
      return new Releasing(claim, Resignation.blameless(overruled.cause()));
    }
    Reason healthProblem = service.lockedOut() ? null : service.healthProblem();
    if (healthProblem != null) {
      search = search == null ? new SuccessorSearch(facts, stopper) : search;
      return !cluster.paused() && search.step(true, null)
          ? new Releasing(claim, Resignation.failure(healthProblem))
          : this;
    }
    search = null;
    // A service refuses every activation below its floor, so that takes a new term.
    cluster.knownToHaveBegun(service.floor());
    return service.healthy() && turn.reached(startedAt + turn.timing().leaseNanos())
        ? Activating.adopting(claim)
        : this;
  }

  @Override
  Phase lost() {
    return phases.standby();
  }

  @Override
  public boolean ownsService() {
    return true;
  }

  @Override
  public boolean keepsPeersWaiting() {
    return true;
  }

  @Override
  public Reason reason() {
    return ReasonCode.NOT_ADOPTED.with(self, resignation.cause().text());
  }
}
