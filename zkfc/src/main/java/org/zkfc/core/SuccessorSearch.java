package org.zkfc.core;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Term;
import org.zkfc.health.ProcessState;
import org.zkfc.health.ServiceStatus;

/**
 * Decides whether an active that ails is to be stopped. It may still be of use, and may hold the
 * only copy of the data, so it is left alone until it has exited or a standby could take over.
 */
final class SuccessorSearch {
  private final Context context;
  private final Agenda agenda;
  private final LocalService service;
  private final RecentPosition recent;
  private @Nullable Call<ProcessState> exit;
  private @Nullable Canvass canvass;
  private @Nullable Call<Boolean> remedy;
  private long nextRoundAt = Agenda.LONG_AGO;
  private long pause;
  private boolean remedied;
  private boolean running;
  private @Nullable String obstacle;

  SuccessorSearch(Context context) {
    this.context = context;
    this.agenda = context.agenda;
    this.service = context.service;
    recent = new RecentPosition(context.timing, agenda);
    pause = context.timing.eighths(1) / 32;
  }

  /**
   * Whether the service is to be released now.
   *
   * @param only the one member that will do; null if any will
   */
  boolean step(Term term, @Nullable String only) {
    if (remedy != null && Boolean.TRUE.equals(remedy.value()) && !remedied) {
      remedied = true;
      agenda.emit(new Effect.Explain(Why.UNBLOCKED.with(context.self())));
      service.pollSince(agenda.now());
      endRound(context.timing.eighths(8));
    }
    if (canvass == null) {
      if (!agenda.reached(nextRoundAt) || !lookedForExit()) {
        return false;
      }
      if (exit != null && exit.value() == ProcessState.EXITED) {
        return true;
      }
      running = exit != null && exit.value() == ProcessState.RUNNING;
      exit = null;
      // Standbys follow only an active that the term names.
      recent.activeAt(term.active() == null ? null : service.position());
      canvass = new Canvass(context, peer -> only == null || only.equals(peer));
    }
    if (canvass.anyWithout(this::shortcoming)) {
      return remedyFailed();
    }
    if (!canvass.pending()) {
      // With nobody to take over, a slow command gets far longer, but not for ever.
      if (service.silentFor() > context.timing.transition().toNanos()) {
        tryRemedy();
      }
      obstacle = canvass.objections(this::shortcoming);
      endRound(pause);
      pause = Math.min(2 * pause, context.timing.eighths(1));
    }
    return false;
  }

  private boolean lookedForExit() {
    String process = service.indebtedProcess();
    if (exit == null
        && service.silent()
        && process != null
        && context.plan.traits().exitIsProof()) {
      // A dying process closes its sockets a moment before it is gone.
      Duration moment = Duration.ofNanos(context.timing.eighths(1) / 32);
      exit = agenda.start(new Request.AwaitExit(process, moment));
    }
    return exit == null || !exit.pending();
  }

  private @Nullable String shortcoming(StatusReport standby) {
    ServiceStatus status = standby.service();
    if (!standby.candidate() || status == null) {
      return requireNonNullElse(standby.whyNotCandidate(), standby.reason());
    }
    // One that is not ready is still better than one that does not answer.
    if (!status.ready() && !service.silent()) {
      return "it is not ready (" + status.detail() + ")";
    }
    return recent.reachedBy(status.position()) ? null : "it has not caught up";
  }

  /** The gentle remedy comes last before a failover, and is tried once. */
  private boolean remedyFailed() {
    tryRemedy();
    if (remedy != null && remedy.pending()) {
      return false;
    }
    context.steering.successorIsReady();
    return true;
  }

  private void tryRemedy() {
    if (remedy == null && service.silent()) {
      remedy = agenda.start(new Request.Unblock(Duration.ofNanos(context.timing.eighths(1) / 2)));
    }
  }

  private void endRound(long rest) {
    canvass = null;
    nextRoundAt = agenda.now() + rest;
    agenda.reached(nextRoundAt);
  }

  /** Why nobody could take over; null until all have been asked. */
  @Nullable String obstacle() {
    return obstacle;
  }

  /** {@code ailment} is what is wrong with the service. */
  Reason reason(Reason ailment) {
    if (obstacle == null) {
      return Why.SEEKING_SUCCESSOR.with(ailment.text());
    }
    Why why = running || !service.silent() ? Why.ACTIVE_DESPITE : Why.AWAITING_SUCCESSOR;
    return why.with(ailment.text(), "nobody could take over (" + obstacle + ")");
  }
}
