package org.zkfc.core.local;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.ClusterFacts;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Detached;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Health;
import org.zkfc.health.HealthReport;
import org.zkfc.health.Position;
import org.zkfc.health.Processes;
import org.zkfc.health.QuorumStatus;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** What is known of this member's own service, and whether it may still be acting. */
public final class LocalService {
  /** The service's clock, and when we learned what it read. */
  public record Reading(String instance, long clock, long receivedAt) {}

  private final Turn turn;
  private final LocalAddress address;
  private HealthReport report =
      new HealthReport(Health.INITIALIZING, null, null, Turn.LONG_AGO, "");

  /** A poll that timed out during an activation. It counts once that is given up. */
  private @Nullable HealthReport excused;

  private long silentSince;
  private long stoppedServingAt = Long.MAX_VALUE;
  private boolean everServed;
  private long floor;
  private @Nullable Reading reading;
  private @Nullable Reading gateReading;
  private boolean gated;
  private boolean everAnswered;
  private String instance = "";
  private @Nullable Position lastPosition;
  private @Nullable String process;
  private long changedAt = Turn.LONG_AGO;
  private long pollWantedAt = Turn.LONG_AGO;

  private @Nullable Suspect ownSuspect;
  private long suspectEpoch;
  private long released;
  private @Nullable Call<Request.Done> activation;
  private long grantsEndAt = Turn.LONG_AGO;
  private boolean startedActive;

  public LocalService(Turn turn) {
    this.turn = turn;
    address = new LocalAddress(turn);
  }

  public LocalAddress address() {
    return address;
  }

  public void holdAddress(long until) {
    if (address.stepHold(until)) {
      granted(until);
    }
  }

  public void polled(HealthReport next) {
    if (next.health() == Health.NOT_RESPONDING) {
      if (blockedByActivation(next)) {
        excused = next;
        return;
      }
      if (!silent()) {
        silentSince = next.askedAt();
      }
    }
    report = next;
    excused = null;
    boolean serves = lockedOut() || role() == Role.ACTIVE;
    everServed |= serves;
    stoppedServingAt = serves ? Long.MAX_VALUE : Math.min(stoppedServingAt, next.askedAt());
    if (next.status() != null && next.askedAt() >= changedAt) {
      identified(next.status(), next.process());
    }
  }

  /** Some services answer no health call while they transition. */
  private boolean blockedByActivation(HealthReport next) {
    boolean timedOut = turn.now() - next.askedAt() >= turn.timing().healthTimeout().toNanos() / 2;
    return timedOut
        && ownSuspect != null
        && activation != null
        && (activation.pending() || activation.endedAt() > next.askedAt());
  }

  /** No earlier poll may overrule this. A new one would only compete with the activation. */
  public void aboutToActivate(Request.Identity identity) {
    changedAt = turn.now();
    identified(identity.status(), identity.process());
  }

  private void identified(ServiceStatus status, @Nullable String runningAs) {
    boolean restarted = !instance.isEmpty() && !instance.equals(status.instance());
    startedActive = status.role().mayAct() && (startedActive || restarted);
    everAnswered = true;
    instance = status.instance();
    lastPosition = status.position();
    process = runningAs;
    floor = Math.max(floor, ClusterFacts.plausible(status.epoch()));
    Long clock = status.clock();
    reading = clock == null ? null : new Reading(instance, clock, turn.now());
  }

  /** Reports of polls that were sent before now no longer describe it. */
  public void changed() {
    changedAt = turn.now();
    awaitPoll(changedAt);
  }

  public boolean unchangedSince(long instant) {
    return changedAt < instant;
  }

  /** Whether the report is of a poll sent at or after this instant. If not, one will be. */
  public boolean awaitPoll(long instant) {
    if (report.askedAt() >= instant) {
      return true;
    }
    if (pollWantedAt < instant || pollWantedAt <= report.askedAt()) {
      pollWantedAt = turn.now();
      turn.emit(new Effect.PollNow());
    }
    return false;
  }

  /** Whether the report is newer than our last transition. */
  public boolean current() {
    return report.health() != Health.INITIALIZING && report.askedAt() >= changedAt;
  }

  public HealthReport report() {
    return report;
  }

  public @Nullable ServiceStatus status() {
    return report.status();
  }

  public @Nullable Role role() {
    ServiceStatus status = status();
    return status == null ? null : status.role();
  }

  public @Nullable Position position() {
    ServiceStatus status = status();
    return status == null ? null : status.position();
  }

  /**
   * Its promise to confirm no more, as of a poll since its last transition; null if it has none.
   */
  public @Nullable Detached detached() {
    ServiceStatus status = status();
    QuorumStatus quorum = status == null ? null : status.quorum();
    Position has = position();
    return quorum == null || quorum.detached() == 0 || has == null || !current()
        ? null
        : new Detached(quorum.detached(), has.dataEpoch(), has.offset(), quorum.whole());
  }

  /** As of its last answer, however long ago that was. */
  public @Nullable Position lastPosition() {
    return lastPosition;
  }

  public boolean mayAct() {
    Role role = role();
    return role != null && role.mayAct() && current();
  }

  /**
   * A clause on why it would not serve a new client at once; empty if it would, or does not say.
   */
  public String unreadiness() {
    ServiceStatus status = status();
    return status == null || status.ready() || status.detail().isEmpty()
        ? ""
        : " (not ready: " + status.detail() + ")";
  }

  public boolean healthy() {
    return report.health() == Health.HEALTHY;
  }

  public boolean silent() {
    return report.health() == Health.NOT_RESPONDING;
  }

  public boolean lockedOut() {
    return report.health() == Health.LOCKED_OUT;
  }

  /** Whether it has restarted, and has been acting ever since, which nobody asked of it. */
  boolean startedActive() {
    return startedActive && mayAct();
  }

  public long silentFor() {
    return silent() ? turn.now() - silentSince : 0;
  }

  /** When the first poll was sent that found it not active; far ahead while it is. */
  public long stoppedServingAt() {
    return stoppedServingAt;
  }

  /** If not, it stopped before this sidecar started, and nobody knows when. */
  public boolean everServed() {
    return everServed;
  }

  public long floor() {
    return floor;
  }

  /** See {@link org.zkfc.core.Controller#gateClock}. */
  public void gateClock(OptionalLong clock, long now) {
    gated = true;
    gateReading = clock.isPresent() ? new Reading("", clock.getAsLong(), now) : null;
  }

  /** Whether it has a gate, and so the other members' services presumably have too. */
  public boolean gated() {
    return gated;
  }

  /** Null unless it enforces the lease. Behind a gate, that takes no answer from the service. */
  public @Nullable Reading reading() {
    String leased = reading == null ? null : reading.instance();
    // It has turned this sidecar away from the start, so only the term tells who it is.
    if (!everAnswered && ownSuspect != null && ownSuspect.bound() == Suspect.Bound.SERVICE) {
      leased = ownSuspect.instance();
    }
    return gateReading == null || leased == null
        ? reading
        : new Reading(leased, gateReading.clock(), gateReading.receivedAt());
  }

  /** A clause on why its gate is no proof; empty if it is, or there is none. */
  public String gateFlaw() {
    ServiceStatus status = status();
    return gateReading == null
            || status == null
            || status.clock() != null
            || status.detail().isEmpty()
        ? ""
        : " (" + status.detail() + ")";
  }

  /** Why it is not healthy; null if it is. */
  public @Nullable Reason healthProblem() {
    return switch (report.health()) {
      case HEALTHY -> null;
      case INITIALIZING -> ReasonCode.STARTING.with();
      case UNHEALTHY -> ReasonCode.SERVICE_UNHEALTHY.with(turn.config().self(), report.detail());
      case LOCKED_OUT -> ReasonCode.LOCKED_OUT.with(turn.config().self(), report.detail());
      case NOT_RESPONDING -> ReasonCode.SERVICE_SILENT.with(turn.config().self(), report.detail());
      case MONITOR_FAILED -> ReasonCode.MONITOR_FAILED.with(report.detail());
    };
  }

  /** Why the process that was activated no longer does its job; null while it does. */
  public @Nullable Reason failure(Suspect activated) {
    ServiceStatus status = status();
    // One that locks us out serves on, unless our grants must reach it.
    boolean needsUs = activated.bound() == Suspect.Bound.SERVICE && gateReading == null;
    if (!current() || (lockedOut() && !needsUs)) {
      return null;
    }
    if (status == null || !healthy()) {
      return healthProblem();
    }
    if (replaced(activated, status)) {
      return ReasonCode.SERVICE_RESTARTED.with(turn.config().self());
    }
    return status.role().mayAct()
        ? null
        : ReasonCode.SERVICE_DEMOTED.with(
            turn.config().self(),
            status.role().label(),
            activated.bound() == Suspect.Bound.SERVICE
                ? ", perhaps as it was too slow to take its lease"
                : "");
  }

  /** Whether, for all that the last poll shows, the process that was activated is still active. */
  public boolean mayStillServe(Suspect activated) {
    ServiceStatus status = status();
    return status == null || (status.role().mayAct() && !replaced(activated, status));
  }

  private boolean replaced(Suspect activated, ServiceStatus status) {
    String was = activated.process();
    String is = report.process();
    boolean otherProcess =
        status.instance().isEmpty() && was != null && is != null && !Processes.same(was, is);
    return otherProcess || !status.instance().equals(activated.instance());
  }

  /** Whether the last poll was answered by this process. */
  boolean answeredBy(String named) {
    return report.process() != null && Processes.same(named, report.process());
  }

  /** The activation of this member that has not been released; null if there is none. */
  public @Nullable Suspect ownSuspect() {
    boolean answered = activation != null && activation.answered();
    return ownSuspect != null && ownSuspect.unanswered() && answered
        ? ownSuspect.answered()
        : ownSuspect;
  }

  /** The epoch that a release would cover. */
  long suspectEpoch() {
    return suspectEpoch;
  }

  /** The process that the suspect is about, as far as it is known. */
  public @Nullable String suspectProcess() {
    if (ownSuspect != null && ownSuspect.process() != null) {
      return ownSuspect.process();
    }
    return ownSuspect == null
            || ownSuspect.instance().isEmpty()
            || ownSuspect.instance().equals(instance)
        ? process
        : null;
  }

  /** Records what this sidecar itself is about to write, or has learned. */
  public void suspect(Suspect suspect) {
    if (ownSuspect == null || ownSuspect.epoch() != suspect.epoch() || suspect.unanswered()) {
      activation = null;
    }
    ownSuspect = suspect;
    suspectEpoch = Math.max(suspectEpoch, suspect.epoch());
  }

  /**
   * Takes on what the term says of this member, and drops a suspect that a successor has settled.
   */
  public void reconcile(Term term) {
    Suspect named = term.suspect(turn.config().self());
    if (named == null) {
      if (ownSuspect != null && term.epoch() > suspectEpoch && !activating()) {
        forgetSuspect();
      }
    } else if (named.epoch() > released && term.stage() != Term.Stage.ADOPTING) {
      if (ownSuspect == null) {
        // Whatever an earlier sidecar granted, it granted before this one started.
        grantsEndAt = Math.max(grantsEndAt, turn.now() + Turn.nanos(named.leaseMillis()));
        // A presumed activation in flight would be this sidecar's own, and it knows of none.
        suspect(named.presumed() ? named.answered() : named);
      }
      suspectEpoch = Math.max(suspectEpoch, named.epoch());
    }
  }

  public void release(long epoch) {
    released = Math.max(released, epoch);
    if (epoch >= suspectEpoch) {
      forgetSuspect();
    }
  }

  private void forgetSuspect() {
    ownSuspect = null;
    if (excused != null) {
      polled(excused);
    }
  }

  /** No activation of this member, in this epoch or before, can still act. */
  public long released() {
    return ownSuspect == null ? released : 0;
  }

  public void activating(Call<Request.Done> call) {
    activation = call;
  }

  public boolean activating() {
    return activation != null && activation.pending();
  }

  public void granted(long endsAt) {
    grantsEndAt = Math.max(grantsEndAt, endsAt);
  }

  boolean grantsExpired() {
    return turn.reached(grantsEndAt);
  }
}
