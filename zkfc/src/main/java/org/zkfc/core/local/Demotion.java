package org.zkfc.core.local;

import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.local.StepDownEvidence.Fate;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.ProcessState;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** One attempt to stop this member's own service, and to know that it has stopped. */
public final class Demotion {

  private final Turn turn;
  private final LocalService service;

  /** There was a suspect when this began. If there is none now, a successor has cleared it. */
  private final boolean wasSuspect;

  /** Success releases the activations up to this epoch, and none that came later. */
  private final long releasesEpoch;

  private final long epoch;
  private final @Nullable String process;
  private final boolean patient;
  private final long startedAt;
  private final BooleanSupplier successorWaits;
  private OptionalLong graceEndsAt = OptionalLong.empty();
  private @Nullable Call<ServiceStatus> stepDown;
  private @Nullable Call<ProcessState> exit;
  private @Nullable Call<Boolean> kill;
  private @Nullable ServiceStatus acknowledged;
  private boolean hurried;
  private boolean askedAgain;
  private boolean stuck;

  /**
   * @param epoch high enough to be accepted, and below any that this member will claim
   * @param patient the service was well, so it may take its time even if it answers nothing else
   * @param successorWaits whether another member could take over, were the service killed
   */
  Demotion(Facts facts, long epoch, boolean patient, BooleanSupplier successorWaits) {
    turn = facts.turn();
    service = facts.service();
    this.epoch = epoch;
    wasSuspect = service.ownSuspect() != null;
    releasesEpoch = service.suspectEpoch();
    process = service.suspectProcess();
    this.patient = patient;
    this.successorWaits = successorWaits;
    startedAt = turn.now();
    if (service.silent()) {
      giveGrace();
    }
  }

  private void giveGrace() {
    graceEndsAt = OptionalLong.of(turn.after(turn.timing().fenceGrace()) - service.silentFor());
  }

  /** An earlier attempt has had all the time that a step-down gets. */
  void cutShort() {
    if (graceEndsAt.isEmpty()) {
      giveGrace();
    }
  }

  /** Under selffence a successor goes ahead after the grace, so the kill must come within it. */
  void hurry() {
    long latest = turn.now() + turn.timing().fenceGrace().toNanos() * 3 / 4;
    hurried = true;
    if (countedOn()) {
      graceEndsAt = OptionalLong.of(Math.min(latest, graceEndsAt.orElse(latest)));
    }
  }

  /** The proof that the service has stopped, once there is one. */
  @Nullable Reason step() {
    service.address().stepDrop();
    if (stepDown == null
        && (!turn.config().traits().onlyAnExitEndsActivation() || !service.activating())) {
      ask();
    }
    Reason proof = proof();
    if (proof == null && stepDown != null) {
      proof = escalate(stepDown);
    }
    // Whatever became of the service, its floating IP answers until it is dropped or lapses.
    if (proof != null && !service.address().gone() && !(wasSuspect && service.grantsExpired())) {
      return null;
    }
    if (proof != null) {
      cancel();
      service.release(releasesEpoch);
      service.changed();
    }
    return proof;
  }

  private void ask() {
    stepDown =
        turn.start(
            new Request.StepDown(turn.config().self(), epoch, null, turn.timing().stepDown()));
  }

  private @Nullable Reason proof() {
    acknowledged = stepAcknowledgement();
    if (acknowledged != null) {
      return ReasonCode.STOOD_BY.with(turn.config().self());
    }
    if (gone() == null || !(turn.config().traits().exitIsProof() || leftNothingBehind())) {
      return null;
    }
    return (kill != null && Boolean.TRUE.equals(kill.value())
            ? ReasonCode.KILLED
            : ReasonCode.EXITED)
        .with(turn.config().self());
  }

  /** The call that showed the process to be gone; null if none has. */
  private @Nullable Call<?> gone() {
    if (kill != null && !kill.failed()) {
      return kill.pending() ? null : kill;
    }
    return processState() == ProcessState.EXITED ? exit : null;
  }

  /** An address or a mount may outlive a script's process, which only its status can tell. */
  private boolean leftNothingBehind() {
    // It must be the process that was seen active, and no script may be left to start another.
    Suspect own = service.ownSuspect();
    boolean known =
        own != null && !own.unanswered() && process != null && process.equals(own.process());
    return turn.config().kills()
        && known
        && !awaitingVerdictOnExit()
        && service.role() == Role.STANDBY;
  }

  /** The service's status after a step-down that settles the suspect; null if there was none. */
  public @Nullable ServiceStatus acknowledged() {
    return acknowledged;
  }

  private @Nullable ServiceStatus stepAcknowledgement() {
    ServiceStatus after = stepDown == null ? null : stepDown.value();
    Suspect own = service.ownSuspect();
    if (after == null || after.role().mayAct()) {
      return null;
    }
    if (own == null) {
      return after;
    }
    Fate fate = fate();
    boolean sameProcess =
        own.instance().isEmpty()
            ? fate != Fate.EXITED && sameByPort()
            : own.instance().equals(after.instance());
    return new StepDownEvidence(after.role(), sameProcess, fate).flaw(own, turn.config().traits())
            == null
        ? after
        : null;
  }

  private Fate fate() {
    if (processState() == ProcessState.EXITED) {
      return Fate.EXITED;
    }
    if (processState() == ProcessState.UNKNOWN) {
      return Fate.OUT_OF_SIGHT;
    }
    return process == null ? Fate.UNWATCHED : Fate.MAY_RUN;
  }

  private boolean awaitingVerdictOnExit() {
    Call<?> gone = gone();
    return gone != null && !service.awaitPoll(gone.endedAt());
  }

  /** For a service that names no instance: who holds the port now held it for the step-down. */
  private boolean sameByPort() {
    return process == null || (!awaitingPoll() && service.answeredBy(process));
  }

  private boolean awaitingPoll() {
    return process != null
        && stepDown != null
        && stepDown.succeeded()
        && !service.awaitPoll(stepDown.endedAt());
  }

  private @Nullable Reason escalate(Call<ServiceStatus> asked) {
    if (awaitingPoll()) {
      return null;
    }
    Suspect own = service.ownSuspect();
    boolean leased = own != null && own.bound() == Suspect.Bound.SERVICE;
    if (service.silent() && !patient && graceEndsAt.isEmpty()) {
      giveGrace();
    }
    boolean outOfTime = leased && !patient && turn.reached(startedAt + turn.timing().leaseNanos());
    if (asked.pending() && graceEndsAt.isEmpty() && !outOfTime) {
      return null;
    }
    if (!outOfTime && mayHaveBeenBusy(asked)) {
      if (service.awaitPoll(asked.endedAt())) {
        askedAgain = true;
        ask();
      }
      return null;
    }
    if (process != null && exit == null) {
      exit = turn.start(new Request.AwaitExit(process, turn.timing().fenceGrace()));
    }
    boolean graceOver = graceEndsAt.isPresent() && turn.reached(graceEndsAt.getAsLong());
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
    if (turn.config().kills()
        && process != null
        && kill == null
        && processMayRun()
        && !cleared()
        && killHelps(asked)) {
      turn.emit(new Effect.Explain(ReasonCode.KILLING.with(failure())));
      kill = turn.start(new Request.Kill(process, turn.timing().fenceTimeout()));
    }
    if ((kill != null && kill.pending()) || awaitingVerdictOnExit()) {
      return null;
    }
    if (leased && !service.mayAct() && service.grantsExpired()) {
      return ReasonCode.LEASE_EXPIRED.with(turn.config().self());
    }
    stuck = true;
    return null;
  }

  /** A busy service fails the call at once. It gets the health timeout, and then a second call. */
  private boolean mayHaveBeenBusy(Call<ServiceStatus> asked) {
    return asked.failed()
        && (asked.busy() || !asked.answered())
        && asked.endedAt() - asked.startedAt < turn.timing().stepDown().toNanos() / 2
        && !service.silent()
        && !askedAgain
        && !(hurried && countedOn())
        && kill == null;
  }

  /** The process may hold the only copy of the data, so it is never killed for nobody. */
  private boolean killHelps(Call<ServiceStatus> asked) {
    Suspect own = service.ownSuspect();
    // Its lease stops one that is only busy, or turns us away, and so no successor waits for a
    // kill.
    boolean lives = asked.lockedOut() || (asked.busy() && !service.silent());
    if (lives && own != null && own.bound() == Suspect.Bound.SERVICE) {
      return false;
    }
    boolean succeededHere = service.healthy() && process != null && !service.answeredBy(process);
    return (countedOn() && hurried)
        || (unanswered() && turn.config().traits().onlyAnExitEndsActivation())
        || succeededHere
        || successorWaits.getAsBoolean();
  }

  /** Only the next poll tells a service that cannot stop from one that was {@link #overtaken}. */
  private boolean awaitingFloor(Call<ServiceStatus> asked) {
    return refused()
        && !countedOn()
        && !service.awaitPoll(asked.endedAt())
        && !turn.reached(asked.endedAt() + turn.timing().leaseNanos());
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
    Suspect own = service.ownSuspect();
    return own != null && own.bound() == Suspect.Bound.SIDECAR;
  }

  /** A successor's step-down got there first, in a higher epoch, so ours was rightly refused. */
  boolean overtaken() {
    return refused() && service.floor() > epoch && (!countedOn() || service.role() == Role.STANDBY);
  }

  void cancel() {
    turn.cancel(exit);
  }

  /** A successor has proved meanwhile that it stopped, and it agrees. */
  private boolean cleared() {
    return wasSuspect && service.ownSuspect() == null && service.role() == Role.STANDBY;
  }

  private boolean unanswered() {
    Suspect own = service.ownSuspect();
    return own != null && own.unanswered();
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

  public boolean processMayRun() {
    return process != null && processState() != ProcessState.EXITED;
  }

  String failure() {
    String standby =
        stepDown != null && stepDown.succeeded()
            ? "it says that it is standby, but the process that was active may still be running"
            : stepDown == null ? "an activation is in flight" : stepDown.failure();
    return "standby: "
        + standby
        + (kill != null && kill.failed() ? "; kill: " + kill.failure() : "");
  }
}
