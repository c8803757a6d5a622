package org.zkfc.core.proof;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.lease.HeldTerm;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.StepDownEvidence;
import org.zkfc.core.local.StepDownEvidence.Fate;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.ServiceStatus;

/** Asks a suspect's service to step down, again and again, as soon as it shows life. */
final class StepDownAttempts {
  private final Facts facts;
  private final Turn turn;
  private final HeldTerm held;
  private final Suspect suspect;
  private final long graceEndsAt;
  private @Nullable Call<ServiceStatus> probe;
  private @Nullable Call<ServiceStatus> stepDown;
  private long retryAt = Turn.LONG_AGO;
  private boolean hadItsChance;
  private String failure = "no answer";

  /** {@code silence} is how long its service had been silent to this member before the claim. */
  StepDownAttempts(Facts facts, HeldTerm held, Suspect suspect, long silence) {
    this.facts = facts;
    this.turn = facts.turn();
    this.held = held;
    this.suspect = suspect;
    long silent = Math.max(Turn.nanos(suspect.silentMillis()), silence);
    graceEndsAt = turn.after(facts.timing().fenceGrace()) - silent;
    if (!facts.config().traits().reachableByPeers() || facts.config().traits().quorum()) {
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
        facts.peers().answered(suspect.member());
        requireItsWrites(requireNonNull(stepDown.value()));
        return true;
      }
      failed(flaw);
    }
    if (probe != null && probe.failed() && !probe.answered()) {
      failed(probe.failure());
    }
    // A holder whose lease has run out may be deposed, and must not disturb its successor's active.
    if (held.lease.valid()) {
      if (probe == null && turn.reached(retryAt)) {
        probe = turn.start(new Request.Probe(suspect.member(), facts.timing().healthTimeout()));
      } else if (probe != null && probe.answered() && stepDown == null) {
        stepDown =
            turn.start(
                new Request.StepDown(
                    suspect.member(), held.epoch(), null, facts.timing().stepDown()));
      }
    }
    hadItsChance |= stepDown == null && turn.reached(graceEndsAt);
    return false;
  }

  /** It may have served for long since its sidecar last said what a successor needs. */
  private void requireItsWrites(ServiceStatus stopped) {
    boolean wasActive = suspect.member().equals(held.term().succession().previous());
    if (wasActive && !suspect.presumed() && stopped.position() != null) {
      held.require(stopped.position());
    }
  }

  private @Nullable String flaw(Call<ServiceStatus> ended) {
    ServiceStatus after = ended.value();
    if (after == null) {
      return ended.failure();
    }
    boolean sameProcess =
        !suspect.instance().isEmpty() && suspect.instance().equals(after.instance());
    Fate fate = suspect.outlived() ? Fate.MAY_RUN : Fate.UNWATCHED;
    return new StepDownEvidence(after.role(), sameProcess, fate)
        .flaw(suspect, facts.config().traits());
  }

  private void failed(String why) {
    failure = why;
    hadItsChance = true;
    probe = null;
    stepDown = null;
    retryAt = turn.now() + facts.timing().retryInterval();
  }

  /** Whether fencing may begin. */
  boolean hadItsChance() {
    return hadItsChance;
  }

  String failure() {
    return failure;
  }
}
