package org.zkfc.core;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;

/**
 * Identifies the process, writes it down as the suspect, and only then activates it, once. In that
 * order, a successor always knows of an activation that can still land.
 */
final class Activating extends Holding {
  private final boolean adopting;
  private @Nullable Call<Request.Identity> identify;
  private @Nullable Suspect suspect;
  private @Nullable Call<Request.Done> activation;

  private Activating(Context context, Tenure tenure, boolean adopting) {
    super(context, tenure);
    this.adopting = adopting;
  }

  /** {@code identify} is one that is under way already, if there is one. */
  static Activating elected(
      Context context, Tenure tenure, @Nullable Call<Request.Identity> identify) {
    Activating activating = new Activating(context, tenure, false);
    activating.identify = identify;
    return activating;
  }

  /** The service is expected to be active already. */
  static Activating adopting(Context context, Tenure tenure) {
    return new Activating(context, tenure, true);
  }

  @Override
  Phase proceed() {
    if (suspect != null && activation != null) {
      return awaitAnswer(suspect, activation);
    }
    if (adopting && context.steering.stopping()) {
      return new Releasing(
          context, tenure, Departure.blameless(Why.LEASE_LOST.with(context.self())));
    }
    Departure setback = adopting ? null : setback();
    List<String> unrecorded = context.peers.unrecordedActives(tenure.term());
    if (setback == null && !adopting && !unrecorded.isEmpty()) {
      setback = Departure.blameless(Why.UNRECORDED_ACTIVE.with(unrecorded.get(0)));
    }
    String stray = context.cluster.snapshot().strayBreadcrumb();
    if (setback == null && stray != null) {
      Departure superseded = Departure.blameless(Why.STRAY_BREADCRUMB.with(stray));
      return adopting ? new Releasing(context, tenure, superseded) : abandon(superseded);
    }
    if (setback == null && overdue()) {
      setback = Departure.blameless(timedOut("preparing the activation"));
    }
    if (setback != null) {
      return abandon(setback);
    }
    if (identify == null) {
      if (context.steering.idle()) {
        identify = agenda.start(new Request.Identify(context.timing.healthTimeout()));
      }
    } else if (suspect == null) {
      return identify.pending() ? this : recordSuspect(identify);
    } else if (tenure.written()
        && tenure.lease.valid()
        && (adopting || context.peers.termChecked())) {
      activation =
          agenda.start(
              new Request.Activate(
                  identify.id,
                  tenure.epoch(),
                  tenure.lease.firstGrant(suspect.instance()),
                  context.timing.transition()));
      context.service.activating(activation);
    }
    return this;
  }

  private Phase recordSuspect(Call<Request.Identity> identified) {
    Request.Identity identity = identified.value();
    if (identity == null) {
      return abandon(failure(identified.failure()));
    }
    ServiceStatus status = identity.status();
    if (!status.healthy() || status.role() == Role.OBSERVER || status.role().mayAct() != adopting) {
      return abandon(failure("it is " + (status.healthy() ? status.role().label() : "unhealthy")));
    }
    if (status.obstacle() != null) {
      return abandon(failure(status.obstacle()));
    }
    Reason stale = Eligibility.shortfall(context.self(), status.position(), tenure.term());
    if (stale != null && !tenure.mandate.forced()) {
      return abandon(Departure.blameless(stale));
    }
    context.service.aboutToActivate(identity);
    // What an adopted service was granted before is unknown, until this activation replaces it.
    Suspect.Bound bound = adopting ? Suspect.Bound.NOTHING : Serving.bound(context.plan, status);
    suspect =
        new Suspect(
            context.self(),
            tenure.epoch(),
            false,
            status.instance(),
            // A script activates whichever process is there by then, so only a later poll can tell.
            context.plan.traits().exitIsProof() ? identity.process() : null,
            bound,
            context.timing.lease().toMillis(),
            true,
            0,
            false);
    context.service.owe(suspect);
    FailoverOrder order = context.cluster.orderFor(context.self());
    boolean chosen = order != null && order.force();
    // In an adoption, a service that is still active under the new term clears all the others.
    tenure.write(
        (adopting && !chosen ? tenure.term() : Forks.record(tenure.term(), status))
            .withSuspects(List.of(suspect))
            .withMembers(context.plan.members())
            .withStage(Term.Stage.ACTIVATING));
    return this;
  }

  private Phase awaitAnswer(Suspect activated, Call<Request.Done> call) {
    tenure.renewThroughPeers();
    if (call.pending()) {
      tenure.lease.keepGranting(activated);
      return Serving.mustSelfFence(activated, tenure)
          ? new Releasing(context, tenure, Departure.blameless(Why.LEASE_LOST.with(context.self())))
          : this;
    }
    if (call.failed()) {
      return adopting && mayActivateAgain()
          ? abandon(failure(call.failure()))
          : new Releasing(context, tenure, failure(call.failure()));
    }
    tenure.timeline.ended("activate");
    context.service.changed();
    Suspect answered = activated.answered();
    if (adopting && identify != null && identify.value() != null) {
      answered =
          answered.boundBy(
              Serving.bound(context.plan, identify.value().status()), answered.leaseMillis());
    }
    HistoryEntry.Kind kind = adopting ? HistoryEntry.Kind.ADOPTED : HistoryEntry.Kind.PROMOTED;
    return new Recovering(context, tenure, answered, kind);
  }

  /** A second activation must not hide one that can still land. */
  private boolean mayActivateAgain() {
    Traits traits = context.plan.traits();
    return (activation != null && activation.answered())
        || traits.binding() != Traits.Binding.EXIT
        || traits.storageFences();
  }

  private Departure failure(String why) {
    return Departure.failure(Why.ACTIVATION_FAILED.with(context.self(), why));
  }

  /** Gives up, with the service as it was. */
  private Phase abandon(Departure departure) {
    if (adopting) {
      return new Unadopted(context, tenure, departure);
    }
    takeBack();
    return new Resigning(context, tenure, departure);
  }

  private void takeBack() {
    if (suspect != null) {
      context.service.release(tenure.epoch());
      context.service.changed();
    }
  }

  @Override
  Phase lost() {
    if (activation == null && !adopting) {
      takeBack();
    }
    // A service that was to be adopted stays as it is, until a term says otherwise.
    boolean adoptAgain =
        context.cluster.termMissing() && !tenure.lease.superseded() && mayActivateAgain();
    return adopting && (activation == null || adoptAgain) ? new Standby(context) : super.lost();
  }

  @Override
  public boolean ownsService() {
    return adopting || identify != null;
  }

  @Override
  public boolean holding() {
    return adopting || activation != null;
  }

  @Override
  public Reason reason() {
    return Why.ACTIVATING.with(tenure.epoch());
  }
}
