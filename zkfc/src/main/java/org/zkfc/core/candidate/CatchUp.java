package org.zkfc.core.candidate;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.local.Facts;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Turn;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/** Waits for a handover's target to be fit, and to reach a position. */
public final class CatchUp {
  private static final long SHORTEST_PAUSE = Turn.nanos(1);

  public final @Nullable Position goal;
  private final Facts facts;
  private final Turn turn;
  private final String target;

  private final boolean force;
  private final long startedAt;
  private final long deadline;
  private Call<StatusReport> question;
  private @Nullable String failure;
  private @Nullable Position lastSeen;
  private long movedAt;

  private CatchUp(
      Facts facts,
      String target,
      @Nullable Position goal,
      boolean force,
      long nanos,
      Call<StatusReport> question) {
    this.facts = facts;
    this.turn = facts.turn();
    this.target = target;
    this.goal = goal;
    this.force = force;
    startedAt = turn.now();
    deadline = startedAt + nanos;
    this.question = question;
  }

  /** With {@code force}, a target that is not ready will do. */
  public static CatchUp start(
      Facts facts, String target, @Nullable Position goal, boolean force, long nanos) {
    return new CatchUp(facts, target, goal, force, nanos, ask(facts, target));
  }

  private static Call<StatusReport> ask(Facts facts, String target) {
    return facts.turn().start(new Request.AskPeer(target, true, facts.timing().peerTimeout()));
  }

  /** Whether the target is there. If it never will be, {@link #failure} says why. */
  public boolean step() {
    if (question.pending() || failure != null) {
      return false;
    }
    // An answer that waited while this sidecar stood still shows nothing.
    if (turn.now() - question.startedAt > facts.timing().leaseNanos()) {
      question = ask(facts, target);
      return false;
    }
    StatusReport report = question.value();
    String lack = "its sidecar or its service does not answer: " + question.failure();
    if (report != null) {
      failure = objection(report);
      Position has = report.service() == null ? null : report.service().position();
      if (failure != null || goal == null || Freshness.reaches(has, goal)) {
        return failure == null;
      }
      // One that copies nothing will not get there, however long we wait.
      if (report.replicationFault() != null
          && has != null
          && has.equals(lastSeen)
          && question.endedAt() - movedAt >= facts.timing().halfLease()) {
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
    if (question.endedAt() >= deadline
        || (report == null && waited >= facts.timing().halfLease())) {
      failure = lack;
    } else if (turn.reached(question.endedAt() + Math.max(SHORTEST_PAUSE, waited / 8))) {
      question = ask(facts, target);
    }
    return false;
  }

  private @Nullable String objection(StatusReport report) {
    if (report.unfit() != null) {
      return report.unfit();
    }
    if (report.holding()) {
      return "it has yet to learn that it is no longer the active";
    }
    if (!report.zookeeper()) {
      return "its sidecar does not reach ZooKeeper";
    }
    ServiceStatus service = report.service();
    return service != null && !service.ready() && !force
        ? "it is not ready (" + service.detail() + "); --forceactive overrides this"
        : null;
  }

  public @Nullable String failure() {
    return failure;
  }
}
