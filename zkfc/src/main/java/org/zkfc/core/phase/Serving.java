package org.zkfc.core.phase;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.SuccessorSearch;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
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

  Serving(WonClaim claim) {
    super(claim);
  }

  static Suspect.Bound bound(ControllerConfig config, ServiceStatus status) {
    if (status.clock() != null || config.traits().addressIsTheRole()) {
      return Suspect.Bound.SERVICE;
    }
    return config.selfFences() ? Suspect.Bound.SIDECAR : Suspect.Bound.NOTHING;
  }

  /** {@link #proceed}, while the service does its job or the cluster is paused. */
  abstract Phase serve();

  abstract Reason servingReason();

  /** Whether nothing may be decided about the service for now. */
  boolean heldByPause() {
    return cluster.paused();
  }

  /** An operator's order that this phase has yet to answer. */
  @Nullable FailoverOrder order() {
    return null;
  }

  /** Whether the standbys replicate from the service, so that one of them can catch up. */
  boolean followed() {
    return held.term().active() != null;
  }

  final Suspect own() {
    return requireNonNull(service.ownSuspect());
  }

  /** Changes what the next write says of our own service. */
  final void describe(Suspect own) {
    service.suspect(own);
    held.note(held.term().suspecting(own));
  }

  @Override
  final Phase proceed() {
    held.renewThroughPeers();
    if (held.mustSelfFence(own()) || held.quorum.deserted()) {
      return leaseLost();
    }
    held.quorum.step();
    Resignation resignation = stepChecks();
    trouble = resignation == null ? null : resignation.cause();
    FailoverOrder order = order();
    if (resignation != null && ailing(resignation) && (!heldByPause() || order != null)) {
      search = search == null ? new SuccessorSearch(facts, stopper) : search;
      if (search.step(followed(), order == null ? null : order.to())) {
        return new Releasing(claim, resignation);
      }
    } else if (resignation != null && !heldByPause()) {
      return new Releasing(claim, resignation);
    } else {
      search = null;
    }
    held.lease.keepGranting(own());
    return serve();
  }

  /** Whether the service is unwell, yet may be doing some of its job. */
  private boolean ailing(Resignation resignation) {
    return resignation.cause().equals(service.healthProblem()) && service.mayStillServe(own());
  }

  /** Why the role is to be given up; null if all is well. */
  private @Nullable Resignation stepChecks() {
    String stray = cluster.stock().strayActive();
    if (stray != null && !stray.equals(self)) {
      return Resignation.blameless(ReasonCode.STRAY_BREADCRUMB.with(stray));
    }
    Reason failure = service.failure(own());
    if (stepExitCheck()) {
      failure = ReasonCode.SERVICE_RESTARTED.with(self);
    }
    if (failure == null) {
      return held.lease.refused()
          ? Resignation.failure(ReasonCode.GRANTS_REFUSED.with(self))
          : null;
    }
    boolean lapsed =
        failure.code() == ReasonCode.SERVICE_DEMOTED
            && own().bound() == Suspect.Bound.SERVICE
            && !held.lease.valid();
    return lapsed
        ? Resignation.blameless(ReasonCode.LEASE_LOST.with(self))
        : Resignation.failure(failure);
  }

  /** What locks us out may be a new process, started with another password. */
  private boolean stepExitCheck() {
    String process = own().process();
    if (!service.lockedOut() || process == null || !turn.config().traits().exitIsProof()) {
      return false;
    }
    if (exit != null && exit.value() == ProcessState.EXITED) {
      return true;
    }
    if (exit == null || (!exit.pending() && exit.startedAt < service.report().askedAt())) {
      exit = turn.start(new Request.AwaitExit(process, Duration.ZERO));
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
    if (cluster.termMissing() && !held.lease.superseded()) {
      return phases.standbyWithNoTerm(held);
    }
    return super.lost();
  }

  @Override
  public final boolean ownsService() {
    return true;
  }

  @Override
  public final boolean keepsPeersWaiting() {
    return trouble == null || search != null;
  }

  @Override
  public final Reason reason() {
    if (trouble == null) {
      return servingReason();
    }
    // It serves nobody meanwhile, though the next renewal brings the address back.
    if (turn.config().traits().addressIsTheRole() && !held.lease.valid()) {
      return ReasonCode.LEASE_LOST.with(self);
    }
    return search == null ? ReasonCode.PAUSED_DESPITE.with(trouble.text()) : search.reason(trouble);
  }
}
