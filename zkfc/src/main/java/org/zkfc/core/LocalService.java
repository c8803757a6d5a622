package org.zkfc.core;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Health;
import org.zkfc.health.HealthReport;
import org.zkfc.health.Position;
import org.zkfc.health.Processes;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** What is known of this member's own service, and whether it may still be acting. */
final class LocalService {
  /** The service's clock, and when we learned what it read. */
  record Reading(String instance, long clock, long receivedAt) {}

  private final Plan plan;
  private final Agenda agenda;
  private HealthReport report =
      new HealthReport(Health.INITIALIZING, null, null, Agenda.LONG_AGO, "");

  /** A poll that timed out during an activation. It counts once that is given up. */
  private @Nullable HealthReport excused;

  private long silentSince;
  private long floor;
  private @Nullable Reading reading;
  private String instance = "";
  private @Nullable String process;
  private long changedAt = Agenda.LONG_AGO;
  private long pollWantedAt = Agenda.LONG_AGO;

  private @Nullable Suspect debt;
  private long debtEpoch;
  private long released;
  private @Nullable Call<Request.Done> activation;
  private long grantsEndAt = Agenda.LONG_AGO;
  private OptionalLong selfFenceAt = OptionalLong.empty();
  private boolean startedActive;

  LocalService(Plan plan, Agenda agenda) {
    this.plan = plan;
    this.agenda = agenda;
  }

  void polled(HealthReport next) {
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
    if (next.status() != null && next.askedAt() >= changedAt) {
      identified(next.status(), next.process());
    }
  }

  /** Some services answer no health call while they transition. */
  private boolean blockedByActivation(HealthReport next) {
    boolean timedOut = agenda.now() - next.askedAt() >= plan.timing().healthTimeout().toNanos() / 2;
    return timedOut
        && debt != null
        && activation != null
        && (activation.pending() || activation.endedAt() > next.askedAt());
  }

  /** No earlier poll may overrule this. A new one would only compete with the activation. */
  void aboutToActivate(Request.Identity identity) {
    changedAt = agenda.now();
    identified(identity.status(), identity.process());
  }

  private void identified(ServiceStatus status, @Nullable String runningAs) {
    boolean restarted = !instance.isEmpty() && !instance.equals(status.instance());
    startedActive = status.role().mayAct() && (startedActive || restarted);
    instance = status.instance();
    process = runningAs;
    floor = Math.max(floor, ClusterFacts.plausible(status.epoch()));
    Long clock = status.clock();
    reading = clock == null ? null : new Reading(instance, clock, agenda.now());
  }

  /** Reports of polls that were sent before now no longer describe it. */
  void changed() {
    changedAt = agenda.now();
    pollSince(changedAt);
  }

  boolean unchangedSince(long instant) {
    return changedAt < instant;
  }

  /** Whether the report is of a poll sent at or after this instant. If not, one will be. */
  boolean pollSince(long instant) {
    if (report.askedAt() >= instant) {
      return true;
    }
    if (pollWantedAt < instant || pollWantedAt <= report.askedAt()) {
      pollWantedAt = agenda.now();
      agenda.emit(new Effect.PollNow());
    }
    return false;
  }

  /** Whether the report is newer than our last transition. */
  boolean current() {
    return report.health() != Health.INITIALIZING && report.askedAt() >= changedAt;
  }

  HealthReport report() {
    return report;
  }

  @Nullable ServiceStatus status() {
    return report.status();
  }

  @Nullable Role role() {
    ServiceStatus status = status();
    return status == null ? null : status.role();
  }

  @Nullable Position position() {
    ServiceStatus status = status();
    return status == null ? null : status.position();
  }

  boolean mayAct() {
    Role role = role();
    return role != null && role.mayAct() && current();
  }

  boolean healthy() {
    return report.health() == Health.HEALTHY;
  }

  boolean silent() {
    return report.health() == Health.NOT_RESPONDING;
  }

  boolean lockedOut() {
    return report.health() == Health.LOCKED_OUT;
  }

  /** Whether it has restarted, and has been acting ever since, which nobody asked of it. */
  boolean startedActive() {
    return startedActive && mayAct();
  }

  long silentFor() {
    return silent() ? agenda.now() - silentSince : 0;
  }

  long floor() {
    return floor;
  }

  @Nullable Reading reading() {
    return reading;
  }

  /** Why it is not healthy; null if it is. */
  @Nullable Reason ailment() {
    return switch (report.health()) {
      case HEALTHY -> null;
      case INITIALIZING -> Why.STARTING.with();
      case UNHEALTHY -> Why.SERVICE_UNHEALTHY.with(plan.self(), report.detail());
      case LOCKED_OUT -> Why.LOCKED_OUT.with(plan.self(), report.detail());
      case NOT_RESPONDING -> Why.SERVICE_SILENT.with(plan.self(), report.detail());
      case MONITOR_FAILED -> Why.MONITOR_FAILED.with(report.detail());
    };
  }

  /** Why the process that was activated no longer does its job; null while it does. */
  @Nullable Reason failure(Suspect activated) {
    ServiceStatus status = status();
    // One that locks us out serves on, unless it needs our grants.
    if (!current() || (lockedOut() && activated.bound() != Suspect.Bound.SERVICE)) {
      return null;
    }
    if (status == null || !healthy()) {
      return ailment();
    }
    if (replaced(activated, status)) {
      return Why.SERVICE_RESTARTED.with(plan.self());
    }
    return status.role().mayAct()
        ? null
        : Why.SERVICE_DEMOTED.with(
            plan.self(),
            status.role().label(),
            activated.bound() == Suspect.Bound.SERVICE
                ? ", perhaps as it was too slow to take its lease"
                : "");
  }

  /** Whether, for all that the last poll shows, the process that was activated is still active. */
  boolean mayStillServe(Suspect activated) {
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

  /** Under selffence, the lease of a term that was lost still has to be kept. */
  void selfFenceBy(long instant) {
    selfFenceAt = OptionalLong.of(instant);
  }

  boolean selfFenceDue() {
    return debt != null
        && debt.bound() == Suspect.Bound.SIDECAR
        && selfFenceAt.isPresent()
        && agenda.reached(selfFenceAt.getAsLong());
  }

  /** Whether the last poll was answered by this process. */
  boolean answeredBy(String named) {
    return report.process() != null && Processes.same(named, report.process());
  }

  /** The activation of this member that has not been released; null if there is none. */
  @Nullable Suspect debt() {
    if (debt != null && debt.unanswered() && activation != null && activation.answered()) {
      debt = debt.answered();
    }
    return debt;
  }

  /** The epoch that a release would cover. */
  long debtEpoch() {
    return debtEpoch;
  }

  /** The process that the debt is about, as far as it is known. */
  @Nullable String indebtedProcess() {
    if (debt != null && debt.process() != null) {
      return debt.process();
    }
    return debt == null || debt.instance().isEmpty() || debt.instance().equals(instance)
        ? process
        : null;
  }

  /** Records what this sidecar itself is about to write, or has learned. */
  void owe(Suspect suspect) {
    if (debt == null || debt.epoch() != suspect.epoch() || suspect.unanswered()) {
      selfFenceAt = OptionalLong.empty();
      activation = null;
    }
    debt = suspect;
    debtEpoch = Math.max(debtEpoch, suspect.epoch());
  }

  /** Takes on what the term says of this member, and drops a debt that a successor has settled. */
  void reconcile(Term term) {
    Suspect named = term.suspect(plan.self());
    if (named == null) {
      if (debt != null && term.epoch() > debtEpoch && !activating()) {
        dropDebt();
      }
    } else if (named.epoch() > released && term.stage() != Term.Stage.ADOPTING) {
      if (debt == null) {
        // Whatever an earlier sidecar granted, it granted before this one started.
        grantsEndAt = Math.max(grantsEndAt, agenda.now() + Agenda.nanos(named.leaseMillis()));
        // A presumed activation in flight would be this sidecar's own, and it knows of none.
        owe(named.presumed() ? named.answered() : named);
      }
      debtEpoch = Math.max(debtEpoch, named.epoch());
    }
  }

  void release(long epoch) {
    released = Math.max(released, epoch);
    if (epoch >= debtEpoch) {
      dropDebt();
    }
  }

  private void dropDebt() {
    debt = null;
    if (excused != null) {
      polled(excused);
    }
  }

  /** No activation of this member, in this epoch or before, can still act. */
  long released() {
    return debt == null ? released : 0;
  }

  void activating(Call<Request.Done> call) {
    activation = call;
  }

  boolean activating() {
    return activation != null && activation.pending();
  }

  void granted(long endsAt) {
    grantsEndAt = Math.max(grantsEndAt, endsAt);
  }

  boolean grantsExpired() {
    return agenda.reached(grantsEndAt);
  }
}
