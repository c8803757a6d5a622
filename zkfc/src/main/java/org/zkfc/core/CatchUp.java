package org.zkfc.core;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/** Waits for a handover's target to be fit, and to reach a position. */
final class CatchUp {
  private static final long SHORTEST_PAUSE = Agenda.nanos(1);

  final @Nullable Position goal;
  private final Context context;
  private final Agenda agenda;
  private final String target;

  private final boolean force;
  private final long startedAt;
  private final long deadline;
  private Call<StatusReport> question;
  private @Nullable String failure;
  private @Nullable Position lastSeen;
  private long movedAt;

  /** With {@code force}, a target that is not ready will do. */
  CatchUp(Context context, String target, @Nullable Position goal, boolean force, long nanos) {
    this.context = context;
    this.agenda = context.agenda;
    this.target = target;
    this.goal = goal;
    this.force = force;
    startedAt = agenda.now();
    deadline = startedAt + nanos;
    question = ask();
  }

  private Call<StatusReport> ask() {
    return agenda.start(new Request.AskPeer(target, true, context.timing.peerTimeout()));
  }

  /** Whether the target is there. If it never will be, {@link #failure} says why. */
  boolean reached() {
    if (question.pending() || failure != null) {
      return false;
    }
    StatusReport report = question.value();
    String lack = "its sidecar does not answer: " + question.failure();
    if (report != null) {
      failure = objection(report);
      Position has = report.service() == null ? null : report.service().position();
      if (failure != null || goal == null || Eligibility.reaches(has, goal)) {
        return failure == null;
      }
      // One that copies nothing will not get there, however long we wait.
      if (report.replicationFault() != null
          && has != null
          && has.equals(lastSeen)
          && question.endedAt() - movedAt >= context.timing.eighths(4)) {
        failure = "it did not catch up, as it is not replicating: " + report.replicationFault();
        return false;
      }
      if (!Objects.equals(has, lastSeen)) {
        lastSeen = has;
        movedAt = question.endedAt();
      }
      lack = "it did not catch up: it has " + (has == null ? "no position" : has) + ", not " + goal;
    }
    long waited = question.endedAt() - startedAt;
    if (question.endedAt() >= deadline || (report == null && waited >= context.timing.eighths(4))) {
      failure = lack;
    } else if (agenda.reached(question.endedAt() + Math.max(SHORTEST_PAUSE, waited / 8))) {
      question = ask();
    }
    return false;
  }

  private @Nullable String objection(StatusReport report) {
    if (report.unfit() != null) {
      return report.unfit();
    }
    if (!report.zookeeper()) {
      return "its sidecar does not reach ZooKeeper";
    }
    ServiceStatus service = report.service();
    return service != null && !service.ready() && !force
        ? "it is not ready (" + service.detail() + "); --forceactive overrides this"
        : null;
  }

  @Nullable String failure() {
    return failure;
  }
}
