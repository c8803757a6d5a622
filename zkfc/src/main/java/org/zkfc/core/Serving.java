package org.zkfc.core;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.ProcessState;
import org.zkfc.health.ServiceStatus;

/** A phase in which this member's service has been activated, and is meant to stay so. */
abstract sealed class Serving extends Holding permits Recovering, Active, HandingOver, Parting {
  private @Nullable Reason trouble;
  private @Nullable Call<ProcessState> exit;

  /** Set while the service ails, and is kept for want of a successor. */
  private @Nullable SuccessorSearch search;

  Serving(Context context, Tenure tenure) {
    super(context, tenure);
  }

  static Suspect.Bound bound(Plan plan, ServiceStatus status) {
    if (status.clock() != null) {
      return Suspect.Bound.SERVICE;
    }
    return plan.selfFences() ? Suspect.Bound.SIDECAR : Suspect.Bound.NOTHING;
  }

  /** A successor counts on this even during a pause, of whose end we may not have heard. */
  static boolean mustSelfFence(Suspect activated, Tenure tenure) {
    return activated.bound() == Suspect.Bound.SIDECAR && !tenure.lease.valid();
  }

  /** {@link #proceed}, while the service does its job or the cluster is paused. */
  abstract Phase serve();

  abstract Reason servingReason();

  /** Whether nothing may be decided about the service for now. */
  boolean heldByPause() {
    return context.cluster.paused();
  }

  /** An operator's order that this phase has yet to answer. */
  @Nullable FailoverOrder order() {
    return null;
  }

  final Suspect own() {
    return requireNonNull(context.service.debt());
  }

  /** Changes what the next write says of our own service. */
  final void describe(Suspect own) {
    context.service.owe(own);
    tenure.note(tenure.term().suspecting(own));
  }

  @Override
  final Phase proceed() {
    tenure.renewThroughPeers();
    if (mustSelfFence(own(), tenure)) {
      return new Releasing(
          context, tenure, Departure.blameless(Why.LEASE_LOST.with(context.self())));
    }
    Departure departure = departure();
    trouble = departure == null ? null : departure.cause();
    FailoverOrder order = order();
    if (departure != null && ailing(departure) && (!heldByPause() || order != null)) {
      search = search == null ? new SuccessorSearch(context) : search;
      if (search.step(tenure.term(), order == null ? null : order.to())) {
        return new Releasing(context, tenure, departure);
      }
    } else if (departure != null && !heldByPause()) {
      return new Releasing(context, tenure, departure);
    } else {
      search = null;
    }
    tenure.lease.keepGranting(own());
    return serve();
  }

  /** Whether the service is unwell, yet may be doing some of its job. */
  private boolean ailing(Departure departure) {
    return departure.cause().equals(context.service.ailment())
        && context.service.mayStillServe(own());
  }

  private @Nullable Departure departure() {
    String stray = context.cluster.snapshot().strayBreadcrumb();
    if (stray != null && !stray.equals(context.self())) {
      return Departure.blameless(Why.STRAY_BREADCRUMB.with(stray));
    }
    Reason failure = context.service.failure(own());
    if (exitedUnseen()) {
      failure = Why.SERVICE_RESTARTED.with(context.self());
    }
    if (failure == null) {
      return tenure.lease.refused()
          ? Departure.failure(Why.GRANTS_REFUSED.with(context.self()))
          : null;
    }
    boolean lapsed =
        failure.why() == Why.SERVICE_DEMOTED
            && own().bound() == Suspect.Bound.SERVICE
            && !tenure.lease.valid();
    return lapsed
        ? Departure.blameless(Why.LEASE_LOST.with(context.self()))
        : Departure.failure(failure);
  }

  /** What locks us out may be a new process, started with another password. */
  private boolean exitedUnseen() {
    String process = own().process();
    if (!context.service.lockedOut() || process == null || !context.plan.traits().exitIsProof()) {
      return false;
    }
    if (exit != null && exit.value() == ProcessState.EXITED) {
      return true;
    }
    if (exit == null || (!exit.pending() && exit.startedAt < context.service.report().askedAt())) {
      exit = agenda.start(new Request.AwaitExit(process, Duration.ZERO));
    }
    return false;
  }

  /** Null unless the service is kept for want of a successor. */
  final @Nullable SuccessorSearch search() {
    return search;
  }

  /** Whether the service has failed, and only the pause or want of a successor keeps it here. */
  final boolean troubled() {
    return trouble != null;
  }

  @Override
  final Phase lost() {
    // With no term at all, a healthy active is adopted into the next one.
    if (context.cluster.termMissing() && !tenure.lease.superseded()) {
      context.service.selfFenceBy(tenure.lease.validUntil());
      return new Standby(context);
    }
    return super.lost();
  }

  @Override
  public final boolean ownsService() {
    return true;
  }

  @Override
  public final boolean holding() {
    return trouble == null || search != null;
  }

  @Override
  public final Reason reason() {
    if (trouble == null) {
      return servingReason();
    }
    return search == null ? Why.PAUSED_DESPITE.with(trouble.text()) : search.reason(trouble);
  }
}
