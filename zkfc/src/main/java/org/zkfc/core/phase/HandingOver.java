package org.zkfc.core.phase;

import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.CandidatePoll;
import org.zkfc.core.candidate.CatchUp;
import org.zkfc.core.candidate.Ranking;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/**
 * Gets a target as close as possible while the service is still active, so that a handover which
 * cannot succeed disturbs nothing.
 */
final class HandingOver extends Serving {
  /** The order, and the phase to go back to if it cannot be carried out. */
  private record Ordered(FailoverOrder order, Active active) {}

  private final @Nullable Ordered ordered;
  private final boolean force;
  private @Nullable CandidatePoll poll;
  private String target = "a standby";
  private @Nullable CatchUp catchUp;
  private @Nullable Call<Request.Done> preparation;
  private @Nullable Call<ServiceStatus> pause;

  private HandingOver(WonClaim claim, @Nullable Ordered ordered) {
    super(claim);
    this.ordered = ordered;
    force = ordered != null && ordered.order().force();
  }

  static HandingOver ordered(WonClaim claim, FailoverOrder order, Active active) {
    HandingOver handover = new HandingOver(claim, new Ordered(order, active));
    handover.target = order.to();
    return handover;
  }

  /** For a sidecar that is stopping. */
  static HandingOver toBest(WonClaim claim) {
    HandingOver handover = new HandingOver(claim, null);
    handover.eligibility.noteHandoverTried();
    handover.poll =
        CandidatePoll.start(handover.facts, handover.cluster.snapshot().members()::containsKey);
    return handover;
  }

  @Override
  Phase serve() {
    if (!cluster.reachable()) {
      return callOff("ZooKeeper is out of reach");
    }
    if (troubled()) {
      return callOff("the active has failed");
    }
    String obstacle = force ? null : ownObstacle();
    if (obstacle != null) {
      return callOff("the active could not be demoted, or not come back: " + obstacle);
    }
    if (ordered != null && !ordered.order().equals(cluster.snapshot().order())) {
      return callOff("the order was withdrawn");
    }
    // The signal to stop may have overtaken the news of the pause.
    if (ordered == null && cluster.paused()) {
      return callOff("the cluster is paused");
    }
    if (ordered != null) {
      ordered.active().keepTermCurrent();
    }
    if (overdue()) {
      return callOff("it took too long");
    }
    if (poll != null) {
      if (poll.pending()) {
        return this;
      }
      if (poll.candidates().isEmpty()) {
        return callOff("no standby can take over");
      }
      target = Collections.max(poll.candidates(), Ranking.of(turn.config(), List.of())).id();
      poll = null;
    }
    return cluster.roster().knows(target)
        ? approach()
        : callOff("it is not in the active's configuration, or at another address");
  }

  private @Nullable String ownObstacle() {
    ServiceStatus status = service.status();
    return status == null ? service.report().detail() : status.obstacle();
  }

  private Phase approach() {
    Position position = force ? null : service.position();
    if (catchUp == null) {
      if (pause == null) {
        catchUp = CatchUp.start(facts, target, position, force, turn.timing().maxLag().toNanos());
      } else if (pause.value() != null) {
        catchUp =
            CatchUp.start(
                facts, target, pause.value().position(), force, turn.timing().renewalInterval());
      } else {
        return pause.pending() ? this : callOff("pausing writes failed: " + pause.failure());
      }
    }
    if (!catchUp.step()) {
      return catchUp.failure() == null ? this : callOff(catchUp.failure());
    }
    if (turn.config().traits().quorum() && !stepPreparation()) {
      return this;
    }
    if (position != null && pause == null) {
      catchUp = null;
      pause =
          turn.start(new Request.PauseWrites(turn.timing().lease(), turn.timing().peerTimeout()));
      return this;
    }
    // Stepping down with no way to resign would leave the cluster with no active.
    if (!held.awaitRenewal()) {
      return this;
    }
    stopper.successorIsReady();
    Reason cause =
        ordered == null ? ReasonCode.STOPPING.with(self) : ReasonCode.HANDOVER.with(self, target);
    Resignation.Kind kind = force ? Resignation.Kind.FORCED : Resignation.Kind.PLANNED;
    return new Releasing(claim, new Resignation(cause, kind, target), catchUp.goal);
  }

  /** If it fails, the step-down only takes longer. */
  private boolean stepPreparation() {
    if (preparation == null) {
      preparation =
          turn.start(new Request.PrepareHandover(turn.timing().transition().dividedBy(2)));
    }
    return !preparation.pending();
  }

  private Phase callOff(String why) {
    if (ordered == null) {
      return new Parting(claim, why);
    }
    ordered.active().refuse(ordered.order(), why);
    return ordered.active();
  }

  @Override
  public void leave(Phase next) {
    if ((pause != null || preparation != null)
        && !(next instanceof Releasing)
        && !stopper.stopping()) {
      turn.start(new Request.ResumeWrites(turn.timing().healthTimeout()));
    }
  }

  @Override
  Reason servingReason() {
    return ReasonCode.HANDING_OVER.with(target);
  }
}
