package org.zkfc.core;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;

/**
 * An adoption has failed. The service was working before we came, so it stays, and we try again.
 */
final class Unadopted extends Holding {
  private final Departure departure;
  private @Nullable SuccessorSearch search;

  Unadopted(Context context, Tenure tenure, Departure departure) {
    super(context, tenure);
    this.departure = departure;
    // A sidecar that restarts and finds an activation under way would undo it.
    tenure.write(tenure.term().withStage(Term.Stage.ADOPTING));
  }

  @Override
  Phase proceed() {
    tenure.renewThroughPeers();
    LocalService service = context.service;
    if (!service.pollSince(startedAt)) {
      return this;
    }
    Role role = service.role();
    if (role != null && !role.mayAct()) {
      return new Releasing(context, tenure, departure);
    }
    if (context.stopping) {
      agenda.emit(new Effect.Exit(false, Why.LEFT_ACTIVE.with(departure.cause().text())));
      return this;
    }
    Departure overruled = overruled();
    if (overruled != null && !context.self().equals(overruled.prefer())) {
      context.steering.successorIsReady();
      return new Releasing(context, tenure, Departure.blameless(overruled.cause()));
    }
    Reason ailment = service.lockedOut() ? null : service.ailment();
    if (ailment != null) {
      search = search == null ? new SuccessorSearch(context) : search;
      return !context.cluster.paused() && search.step(tenure.term(), null)
          ? new Releasing(context, tenure, Departure.failure(ailment))
          : this;
    }
    search = null;
    // A service refuses every activation below its floor, so that takes a new term.
    context.cluster.knownToHaveBegun(service.floor());
    // A service that enforces the lease gets no grants until it is adopted.
    long pause = service.reading() == null ? context.timing.eighths(8) : context.timing.eighths(1);
    return service.healthy() && agenda.reached(startedAt + pause)
        ? Activating.adopting(context, tenure)
        : this;
  }

  @Override
  Phase lost() {
    return new Standby(context);
  }

  @Override
  public boolean ownsService() {
    return true;
  }

  @Override
  public boolean holding() {
    return true;
  }

  @Override
  public Reason reason() {
    return Why.NOT_ADOPTED.with(context.self(), departure.cause().text());
  }
}
