package org.zkfc.core;

import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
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
  private @Nullable Canvass canvass;
  private String target = "a standby";
  private @Nullable CatchUp catchUp;
  private @Nullable Call<ServiceStatus> pause;
  private boolean steppingDown;

  private HandingOver(Context context, Tenure tenure, @Nullable Ordered ordered) {
    super(context, tenure);
    this.ordered = ordered;
    force = ordered != null && ordered.order().force();
  }

  static HandingOver ordered(Context context, Tenure tenure, FailoverOrder order, Active active) {
    HandingOver handover = new HandingOver(context, tenure, new Ordered(order, active));
    handover.target = order.to();
    return handover;
  }

  /** For a sidecar that is stopping. */
  static HandingOver toBest(Context context, Tenure tenure) {
    HandingOver handover = new HandingOver(context, tenure, null);
    context.triedToHandOver = true;
    handover.canvass = new Canvass(context, context.cluster.snapshot().members()::containsKey);
    return handover;
  }

  @Override
  Phase serve() {
    if (!context.cluster.reachable()) {
      return callOff("ZooKeeper is out of reach");
    }
    if (troubled()) {
      return callOff("the active has failed");
    }
    String obstacle = force ? null : ownObstacle();
    if (obstacle != null) {
      return callOff("the active could not be demoted, or not come back: " + obstacle);
    }
    if (ordered != null && !ordered.order().equals(context.cluster.snapshot().order())) {
      return callOff("the order was withdrawn");
    }
    if (overdue()) {
      return callOff("it took too long");
    }
    if (canvass != null) {
      if (canvass.pending()) {
        return this;
      }
      if (canvass.candidates().isEmpty()) {
        return callOff("no standby can take over");
      }
      target = Collections.max(canvass.candidates(), Ranking.of(context.plan, List.of())).id();
      canvass = null;
    }
    return context.plan.knows(target)
        ? approach()
        : callOff("it is not in the active's configuration");
  }

  private @Nullable String ownObstacle() {
    ServiceStatus status = context.service.status();
    return status == null ? context.service.report().detail() : status.obstacle();
  }

  private Phase approach() {
    Position position = force ? null : context.service.position();
    Timing timing = context.timing;
    if (catchUp == null) {
      if (pause == null) {
        catchUp = new CatchUp(context, target, position, force, timing.maxLag().toNanos());
      } else if (pause.value() != null) {
        catchUp = new CatchUp(context, target, pause.value().position(), force, timing.eighths(2));
      } else {
        return pause.pending() ? this : callOff("pausing writes failed: " + pause.failure());
      }
    }
    if (!catchUp.reached()) {
      return catchUp.failure() == null ? this : callOff(catchUp.failure());
    }
    if (position != null && pause == null) {
      catchUp = null;
      pause = agenda.start(new Request.PauseWrites(timing.lease(), timing.peerTimeout()));
      return this;
    }
    // Stepping down with no way to resign would leave the cluster with no active.
    if (!tenure.justRenewed()) {
      return this;
    }
    steppingDown = true;
    context.steering.successorIsReady();
    Reason cause =
        ordered == null
            ? Why.STOPPING.with(context.self())
            : Why.HANDOVER.with(context.self(), target);
    Departure.Kind kind = force ? Departure.Kind.FORCED : Departure.Kind.PLANNED;
    return new Releasing(context, tenure, new Departure(cause, kind, target), catchUp.goal);
  }

  private Phase callOff(String why) {
    if (ordered == null) {
      return new Parting(context, tenure, why);
    }
    ordered.active().refuse(ordered.order(), why);
    return ordered.active();
  }

  @Override
  public void leave() {
    if (pause != null && !steppingDown && !context.steering.stopping()) {
      agenda.start(new Request.ResumeWrites(context.timing.healthTimeout()));
    }
  }

  @Override
  Reason servingReason() {
    return Why.HANDING_OVER.with(target);
  }
}
