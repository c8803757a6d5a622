package org.zkfc.core;

import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.ProcessState;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;

/** One attempt to stop this member's own service, and to know that it has stopped. */
final class Demotion {

  private final Plan plan;
  private final Agenda agenda;
  private final LocalService service;
  private final boolean indebted;
  private final long covers;
  private final long epoch;
  private final @Nullable String process;
  private final boolean patient;
  private final long startedAt;
  private final BooleanSupplier successorWaits;
  private OptionalLong graceEndsAt = OptionalLong.empty();
  private @Nullable Call<ServiceStatus> stepDown;
  private @Nullable Call<ProcessState> exit;
  private @Nullable Call<Request.Done> kill;
  private boolean hurried;
  private boolean askedAgain;
  private boolean stuck;

  /**
   * Starts the attempt.
   *
   * @param epoch high enough to be accepted, and below any that this member will claim
   * @param patient the service was well, so it may take its time even if it answers nothing else
   * @param successorWaits whether another member could take over, were the service killed
   */
  Demotion(
      Plan plan,
      Agenda agenda,
      LocalService service,
      long epoch,
      boolean patient,
      BooleanSupplier successorWaits) {
    this.plan = plan;
    this.agenda = agenda;
    this.service = service;
    this.epoch = epoch;
    indebted = service.debt() != null;
    covers = service.debtEpoch();
    process = service.indebtedProcess();
    this.patient = patient;
    this.successorWaits = successorWaits;
    startedAt = agenda.now();
    if (service.silent()) {
      giveGrace();
    }
  }

  private void giveGrace() {
    graceEndsAt = OptionalLong.of(agenda.after(plan.timing().fenceGrace()) - service.silentFor());
  }

  /** An earlier attempt has had all the time that a step-down gets. */
  void cutShort() {
    if (graceEndsAt.isEmpty()) {
      giveGrace();
    }
  }

  /** Under selffence a successor goes ahead after the grace, so the kill must come within it. */
  void hurry() {
    long latest = agenda.now() + plan.timing().fenceGrace().toNanos() * 3 / 4;
    hurried = true;
    if (countedOn()) {
      graceEndsAt = OptionalLong.of(Math.min(latest, graceEndsAt.orElse(latest)));
    }
  }

  /** The proof that the service has stopped, once there is one. */
  @Nullable Reason step() {
    if (stepDown == null && (!onlyAnExitEndsActivations() || !service.activating())) {
      ask();
    }
    Reason proof = proof();
    if (proof == null && stepDown != null) {
      proof = escalate(stepDown);
    }
    if (proof != null) {
      cancel();
      service.release(covers);
      service.changed();
    }
    return proof;
  }

  private void ask() {
    stepDown =
        agenda.start(new Request.StepDown(plan.self(), epoch, null, plan.timing().stepDown()));
  }

  private @Nullable Reason proof() {
    if (acknowledged() != null) {
      return Why.STOOD_BY.with(plan.self());
    }
    if (gone() == null || !(plan.traits().exitIsProof() || leftNothingBehind())) {
      return null;
    }
    return (kill == null || kill.failed() ? Why.EXITED : Why.KILLED).with(plan.self());
  }

  /** The call that showed the process to be gone; null if none has. */
  private @Nullable Call<?> gone() {
    if (kill != null && kill.succeeded()) {
      return kill;
    }
    return processState() == ProcessState.EXITED ? exit : null;
  }

  /** An address or a mount may outlive a script's process, which only its status can tell. */
  private boolean leftNothingBehind() {
    // It must be the process that was seen active, and no script may be left to start another.
    Suspect debt = service.debt();
    boolean known =
        debt != null && !debt.unanswered() && process != null && process.equals(debt.process());
    return plan.kills() && known && !awaitingVerdictOnExit() && service.role() == Role.STANDBY;
  }

  /** The service's status after a step-down that settles the debt; null if there was none. */
  @Nullable ServiceStatus acknowledged() {
    ServiceStatus after = stepDown == null ? null : stepDown.value();
    if (after == null || after.role().mayAct()) {
      return null;
    }
    Suspect debt = service.debt();
    ProcessState state = processState();
    if (debt == null || state == ProcessState.EXITED) {
      return after;
    }
    boolean sameProcess =
        debt.instance().isEmpty() ? sameByPort() : debt.instance().equals(after.instance());
    if (!sameProcess && debt.bound() == Suspect.Bound.SERVICE) {
      // The old process may be out of our sight, and its lease settles it soon enough.
      return null;
    }
    if (state == ProcessState.UNKNOWN) {
      return after;
    }
    if (unanswered() && onlyAnExitEndsActivations()) {
      return null;
    }
    // Another process may have taken the port from one that still works.
    return sameProcess || process == null ? after : null;
  }

  private boolean onlyAnExitEndsActivations() {
    return plan.traits().binding() == Traits.Binding.EXIT && !plan.traits().storageFences();
  }

  private boolean awaitingVerdictOnExit() {
    Call<?> gone = gone();
    return gone != null && !service.pollSince(gone.endedAt());
  }

  /** For a service that names no instance: who holds the port now held it for the step-down. */
  private boolean sameByPort() {
    return process == null || (!awaitingPoll() && service.answeredBy(process));
  }

  private boolean awaitingPoll() {
    return process != null
        && stepDown != null
        && stepDown.succeeded()
        && !service.pollSince(stepDown.endedAt());
  }

  private @Nullable Reason escalate(Call<ServiceStatus> asked) {
    if (awaitingPoll()) {
      return null;
    }
    Suspect debt = service.debt();
    boolean leased = debt != null && debt.bound() == Suspect.Bound.SERVICE;
    if (service.silent() && !patient && graceEndsAt.isEmpty()) {
      giveGrace();
    }
    boolean outOfTime = leased && !patient && agenda.reached(startedAt + plan.timing().eighths(8));
    if (asked.pending() && graceEndsAt.isEmpty() && !outOfTime) {
      return null;
    }
    if (!outOfTime && mayHaveBeenBusy(asked)) {
      if (service.pollSince(asked.endedAt())) {
        askedAgain = true;
        ask();
      }
      return null;
    }
    if (process != null && exit == null) {
      exit = agenda.start(new Request.AwaitExit(process, plan.timing().fenceGrace()));
    }
    boolean graceOver = graceEndsAt.isPresent() && agenda.reached(graceEndsAt.getAsLong());
    if (asked.pending() && !graceOver && !outOfTime) {
      return null;
    }
    // A process that has closed its port may be on its way out, and gets its grace to finish.
    if (exit != null && exit.pending() && !graceOver) {
      return null;
    }
    if (awaitingFloor(asked)) {
      return null;
    }
    if (plan.kills()
        && process != null
        && kill == null
        && processMayRun()
        && !cleared()
        && killHelps(asked)) {
      agenda.emit(new Effect.Explain(Why.KILLING.with(failure())));
      kill = agenda.start(new Request.Kill(process, plan.timing().fenceTimeout()));
    }
    if ((kill != null && kill.pending()) || awaitingVerdictOnExit()) {
      return null;
    }
    if (leased && !service.mayAct() && service.grantsExpired()) {
      return Why.LEASE_EXPIRED.with(plan.self());
    }
    stuck = true;
    return null;
  }

  /** A busy service fails the call at once. It gets the health timeout, and then a second call. */
  private boolean mayHaveBeenBusy(Call<ServiceStatus> asked) {
    return asked.failed()
        && (asked.busy() || !asked.answered())
        && asked.endedAt() - asked.startedAt < plan.timing().stepDown().toNanos() / 2
        && !service.silent()
        && !askedAgain
        && !(hurried && countedOn())
        && kill == null;
  }

  /** The process may hold the only copy of the data, so it is never killed for nobody. */
  private boolean killHelps(Call<ServiceStatus> asked) {
    Suspect debt = service.debt();
    if (asked.lockedOut() && debt != null && debt.bound() == Suspect.Bound.SERVICE) {
      return false;
    }
    boolean succeededHere = service.healthy() && process != null && !service.answeredBy(process);
    return (countedOn() && hurried)
        || (unanswered() && onlyAnExitEndsActivations())
        || succeededHere
        || successorWaits.getAsBoolean();
  }

  /** Only the next poll tells a service that cannot stop from one that was {@link #overtaken}. */
  private boolean awaitingFloor(Call<ServiceStatus> asked) {
    return refused()
        && !countedOn()
        && !service.pollSince(asked.endedAt())
        && !agenda.reached(asked.endedAt() + plan.timing().eighths(8));
  }

  /** The step-down was refused, and no kill has followed yet. */
  private boolean refused() {
    return stepDown != null
        && stepDown.failed()
        && stepDown.answered()
        && !stepDown.busy()
        && kill == null;
  }

  /** Under selffence a successor goes ahead after the grace, so nothing may put the kill off. */
  private boolean countedOn() {
    Suspect debt = service.debt();
    return debt != null && debt.bound() == Suspect.Bound.SIDECAR;
  }

  /** A successor's step-down got there first, in a higher epoch, so ours was rightly refused. */
  boolean overtaken() {
    return refused() && service.floor() > epoch && (!countedOn() || service.role() == Role.STANDBY);
  }

  void cancel() {
    agenda.cancel(exit);
  }

  /** A successor has proved meanwhile that it stopped, and it agrees. */
  private boolean cleared() {
    return indebted && service.debt() == null && service.role() == Role.STANDBY;
  }

  private boolean unanswered() {
    Suspect debt = service.debt();
    return debt != null && debt.unanswered();
  }

  private @Nullable ProcessState processState() {
    return exit == null ? null : exit.value();
  }

  /** Everything has been tried, though a call that is still out may yet succeed. */
  boolean stuck() {
    return stuck;
  }

  /** Stuck, and no call is out. */
  boolean spent() {
    return stuck && stepDown != null && !stepDown.pending() && (exit == null || !exit.pending());
  }

  boolean processMayRun() {
    return process != null && processState() != ProcessState.EXITED;
  }

  String failure() {
    String standby =
        stepDown != null && stepDown.succeeded()
            ? "its answer does not speak for what was activated"
            : stepDown == null ? "an activation is in flight" : stepDown.failure();
    return "standby: "
        + standby
        + (kill != null && kill.failed() ? "; kill: " + kill.failure() : "");
  }
}
