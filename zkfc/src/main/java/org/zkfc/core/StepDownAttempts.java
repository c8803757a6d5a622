package org.zkfc.core;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.ServiceStatus;

/** Asks a suspect's service to step down, again and again, as soon as it shows life. */
final class StepDownAttempts {
  private final Context context;
  private final Agenda agenda;
  private final Tenure tenure;
  private final Suspect suspect;
  private final long graceEndsAt;
  private @Nullable Call<ServiceStatus> probe;
  private @Nullable Call<ServiceStatus> stepDown;
  private long retryAt = Agenda.LONG_AGO;
  private boolean hadItsChance;
  private String failure = "no answer";

  StepDownAttempts(Context context, Tenure tenure, Suspect suspect) {
    this.context = context;
    this.agenda = context.agenda;
    this.tenure = tenure;
    this.suspect = suspect;
    long silent =
        Math.max(
            Agenda.nanos(suspect.silentMillis()), context.holderWatch.silence(suspect.member()));
    graceEndsAt = agenda.after(context.timing.fenceGrace()) - silent;
    if (!context.plan.traits().reachableByPeers()) {
      failure = "only its own sidecar can stop it";
      // That sidecar, if it lives, is doing so now.
      retryAt = Long.MAX_VALUE;
    }
  }

  /** Whether the suspect has stepped down in a way that proves it stopped. */
  boolean step() {
    if (stepDown != null && !stepDown.pending()) {
      String flaw = flaw(stepDown);
      if (flaw == null) {
        context.peers.answered(suspect.member());
        requireItsWrites(requireNonNull(stepDown.value()));
        return true;
      }
      failed(flaw);
    }
    if (probe != null && probe.failed() && !probe.answered()) {
      failed(probe.failure());
    }
    // A holder whose lease has run out may be deposed, and must not disturb its successor's active.
    if (tenure.lease.valid()) {
      if (probe == null && agenda.reached(retryAt)) {
        probe = agenda.start(new Request.Probe(suspect.member(), context.timing.healthTimeout()));
      } else if (probe != null && probe.answered() && stepDown == null) {
        stepDown =
            agenda.start(
                new Request.StepDown(
                    suspect.member(), tenure.epoch(), null, context.timing.stepDown()));
      }
    }
    hadItsChance |= stepDown == null && agenda.reached(graceEndsAt);
    return false;
  }

  /** It may have served for long since its sidecar last said what a successor needs. */
  private void requireItsWrites(ServiceStatus stopped) {
    boolean wasActive = suspect.member().equals(tenure.term().succession().previous());
    if (wasActive && !suspect.presumed() && stopped.position() != null) {
      tenure.require(stopped.position());
    }
  }

  private @Nullable String flaw(Call<ServiceStatus> ended) {
    ServiceStatus after = ended.value();
    if (after == null) {
      return ended.failure();
    }
    if (after.role().mayAct()) {
      return "it is still " + after.role().label();
    }
    if (suspect.unanswered() && !context.plan.traits().stepDownEndsActivation()) {
      return "an activation may still be in flight";
    }
    // A lease settles it soon enough, wherever the old process may be.
    boolean doubt = suspect.outlived() || suspect.bound() == Suspect.Bound.SERVICE;
    return doubt && (suspect.instance().isEmpty() || !after.instance().equals(suspect.instance()))
        ? "its answer may not be that of the process that was active"
        : null;
  }

  private void failed(String why) {
    failure = why;
    hadItsChance = true;
    probe = null;
    stepDown = null;
    retryAt = agenda.now() + context.timing.eighths(1);
  }

  /** Whether fencing may begin. */
  boolean hadItsChance() {
    return hadItsChance;
  }

  String failure() {
    return failure;
  }
}
