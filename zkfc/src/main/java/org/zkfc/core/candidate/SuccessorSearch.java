package org.zkfc.core.candidate;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.cluster.RecentPosition;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.LocalService;
import org.zkfc.core.local.ServiceStopper;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.ProcessState;
import org.zkfc.health.ServiceStatus;

/**
 * Decides whether an active that ails is to be stopped. It may still be of use, and may hold the
 * only copy of the data, so it is left alone until it has exited or a standby could take over.
 */
public final class SuccessorSearch {
  private static final String LAGS = "it has not caught up";

  private final Facts facts;
  private final Turn turn;
  private final LocalService service;
  private final ServiceStopper stopper;

  /** What each standby must reach. It is kept only for one that lacks nothing else. */
  private final Map<String, RecentPosition> goals = new HashMap<>();

  private @Nullable Call<ProcessState> exit;
  private @Nullable CandidatePoll poll;
  private @Nullable Call<Boolean> remedy;
  private long nextRoundAt = Turn.LONG_AGO;
  private long polledAt;
  private long pause;
  private OptionalLong foundAt = OptionalLong.empty();
  private boolean remedied;
  private boolean running;
  private @Nullable String obstacle;

  public SuccessorSearch(Facts facts, ServiceStopper stopper) {
    this.stopper = stopper;
    this.facts = facts;
    this.turn = facts.turn();
    this.service = facts.service();

    pause = facts.timing().retryInterval() / 32;
  }

  /**
   * Whether the service is to be released now.
   *
   * @param followed the standbys replicate from it, so that one of them can catch up
   * @param only the one member that will do; null if any will
   */
  public boolean step(boolean followed, @Nullable String only) {
    if (remedy != null && Boolean.TRUE.equals(remedy.value()) && !remedied) {
      remedied = true;
      turn.emit(new Effect.Explain(ReasonCode.UNBLOCKED.with(facts.self())));
      service.awaitPoll(turn.now());
      endRound(facts.timing().leaseNanos());
    }
    // Answers that waited while this sidecar stood still show nothing.
    if (poll != null && turn.now() - polledAt > facts.timing().leaseNanos()) {
      endRound(0);
    }
    if (poll == null) {
      if (!turn.reached(nextRoundAt) || !stepExitCheck()) {
        return false;
      }
      if (exit != null && exit.value() == ProcessState.EXITED) {
        return true;
      }
      running = exit != null && exit.value() == ProcessState.RUNNING;
      exit = null;
      // A process that hangs still has its writes, so a standby must have all that we know of.
      Position goal = !followed ? null : running ? service.lastPosition() : service.position();
      for (String peer : facts.config().peers()) {
        goals.computeIfAbsent(peer, id -> new RecentPosition(turn)).activeAt(goal);
      }
      polledAt = turn.now();
      poll = CandidatePoll.start(facts, peer -> only == null || only.equals(peer));
    }
    if (!poll.having(null, this::shortcoming).isEmpty()) {
      return stepLastLook();
    }
    if (!poll.pending()) {
      // With nobody to take over, a slow command gets far longer, but not for ever.
      if (service.silentFor() > facts.timing().transition().toNanos()) {
        tryRemedy();
      }
      obstacle = poll.objections(this::shortcoming);
      goals.keySet().retainAll(poll.having(LAGS, this::shortcoming));
      endRound(pause);
      pause = Math.min(2 * pause, facts.timing().retryInterval());
    }
    return false;
  }

  private boolean stepExitCheck() {
    String process = service.suspectProcess();
    if (exit == null
        && service.silent()
        && process != null
        && facts.config().traits().exitIsProof()) {
      // A dying process closes its sockets a moment before it is gone.
      Duration lag = Duration.ofNanos(facts.timing().retryInterval() / 32);
      exit = turn.start(new Request.AwaitExit(process, lag));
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
    // It has judged itself by the term as it last read it, which may be long ago.
    Term term = facts.cluster().term();
    if (term != null && !Freshness.suffices(status.position(), term)) {
      return LAGS;
    }
    RecentPosition goal = goals.get(standby.id());
    return goal != null && goal.reachedBy(status.position()) ? null : LAGS;
  }

  /** Before a failover come the gentle remedy, which is tried once, and a last look. */
  private boolean stepLastLook() {
    tryRemedy();
    foundAt = OptionalLong.of(foundAt.orElse(turn.now()));
    boolean looked =
        !service.silent()
            || service.awaitPoll(foundAt.getAsLong())
            || turn.reached(foundAt.getAsLong() + facts.timing().moment());
    if (!looked || (remedy != null && remedy.pending())) {
      return false;
    }
    stopper.successorIsReady();
    return true;
  }

  private void tryRemedy() {
    if (remedy == null && service.silent()) {
      remedy =
          turn.start(new Request.Unblock(Duration.ofNanos(facts.timing().retryInterval() / 2)));
    }
  }

  private void endRound(long rest) {
    poll = null;
    foundAt = OptionalLong.empty();
    nextRoundAt = turn.now() + rest;
    turn.wakeBy(nextRoundAt);
  }

  /** Why nobody could take over; null until all have been asked. */
  public @Nullable String obstacle() {
    return obstacle;
  }

  /** {@code healthProblem} is what is wrong with the service. */
  public Reason reason(Reason healthProblem) {
    if (obstacle == null) {
      return ReasonCode.SEEKING_SUCCESSOR.with(healthProblem.text());
    }
    ReasonCode why =
        running || !service.silent() ? ReasonCode.ACTIVE_DESPITE : ReasonCode.AWAITING_SUCCESSOR;
    return why.with(healthProblem.text(), "nobody could take over (" + obstacle + ")");
  }
}
