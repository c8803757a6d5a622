package org.zkfc.core.proof;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.lease.HeldTerm;
import org.zkfc.core.local.Facts;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Suspect;

/** Runs a suspect's fence methods in order, and again after a pause if all fail. */
final class FenceRounds {
  private static final int LONGEST_PAUSE_IN_LEASES = 4;

  private final Facts facts;
  private final Turn turn;
  private final HeldTerm held;
  private final Suspect suspect;
  private List<String> methods;
  private final List<String> failures = new ArrayList<>();
  private String lastFailures = "no fence method is configured that a successor could run";
  private @Nullable Call<Request.Done> running;
  private int failedRounds;
  private long nextRoundAt = Turn.LONG_AGO;

  FenceRounds(Facts facts, HeldTerm held, Suspect suspect) {
    this.facts = facts;
    this.turn = facts.turn();
    this.held = held;
    this.suspect = suspect;
    methods = configured();
  }

  /** A first start must not power off a host that is merely slow to boot. */
  private List<String> configured() {
    return suspect.presumed()
        ? List.of()
        : facts.config().fenceMethods().getOrDefault(suspect.member(), List.of());
  }

  /** The name of the method that succeeded, once one has. */
  @Nullable String step() {
    if (running != null && running.pending()) {
      return null;
    }
    if (running != null) {
      if (running.succeeded()) {
        return method();
      }
      failed(running.failure());
    }
    if (!methods.equals(configured())) {
      methods = configured();
      failures.clear();
      failedRounds = 0;
      nextRoundAt = Turn.LONG_AGO;
    }
    // Only the holder may fence, and only a renewal shows that we still are.
    if (!methods.isEmpty() && turn.reached(nextRoundAt) && held.awaitRenewal()) {
      boolean activationInFlight = suspect.unanswered() && facts.config().traits().scripted();
      running =
          turn.start(
              new Request.Fence(
                  failures.size(), suspect, activationInFlight, facts.timing().fenceTimeout()));
    }
    return null;
  }

  private void failed(String why) {
    running = null;
    failures.add(method() + ": " + why);
    if (failures.size() == methods.size()) {
      lastFailures = String.join("; ", failures);
      failures.clear();
      failedRounds++;
      nextRoundAt =
          turn.now()
              + facts.timing().leaseNanos() * Math.min(failedRounds, LONGEST_PAUSE_IN_LEASES);
    }
  }

  boolean failedOnce() {
    return methods.isEmpty() || failedRounds > 0;
  }

  String method() {
    return methods.get(failures.size());
  }

  String failures() {
    return lastFailures;
  }

  void cancel() {
    turn.cancel(running);
  }
}
