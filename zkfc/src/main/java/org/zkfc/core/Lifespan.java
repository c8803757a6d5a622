package org.zkfc.core;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.Eligibility;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.ServiceStopper;
import org.zkfc.core.phase.Claiming;
import org.zkfc.core.phase.Holding;
import org.zkfc.core.phase.Phase;
import org.zkfc.core.phase.Resigning;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Health;

/** Decides when the sidecar ends. */
final class Lifespan {
  private final Facts facts;
  private final Turn turn;
  private final Eligibility eligibility;
  private final ServiceStopper stopper;
  private OptionalLong rivalSince = OptionalLong.empty();
  private long stopAskedAt;
  private long heldAt = Turn.LONG_AGO;

  Lifespan(Facts facts, Eligibility eligibility, ServiceStopper stopper) {
    this.eligibility = eligibility;
    this.stopper = stopper;
    this.facts = facts;
    this.turn = facts.turn();
  }

  void stop() {
    if (!eligibility.shuttingDown()) {
      eligibility.shutDown();
      stopAskedAt = turn.now();
    }
  }

  /** Null while the sidecar goes on. */
  Effect.@Nullable Exit exit(Phase phase) {
    if (facts.service().report().health() == Health.MONITOR_FAILED) {
      return new Effect.Exit(
          true, ReasonCode.MONITOR_FAILED.with(facts.service().report().detail()));
    }
    String rival = facts.cluster().snapshot().rival();
    rivalSince =
        rival == null ? OptionalLong.empty() : OptionalLong.of(rivalSince.orElse(turn.now()));
    // The znode of a sidecar that has died or moved is gone within a session and a server's tick.
    long patience = facts.timing().session().toNanos() * 3 / 2;
    if (rival != null
        && !phase.keepsPeersWaiting()
        && turn.reached(rivalSince.getAsLong() + patience)) {
      return new Effect.Exit(true, ReasonCode.ID_IN_USE.with(facts.self(), rival));
    }
    return eligibility.shuttingDown() && finished(phase)
        ? new Effect.Exit(false, ReasonCode.STOPPED.with())
        : null;
  }

  private boolean finished(Phase phase) {
    if (turn.reached(stopAskedAt + facts.timing().transition().toNanos())) {
      return true;
    }
    if (phase instanceof Holding && !(phase instanceof Resigning)) {
      heldAt = turn.now();
      return false;
    }
    if (eligibility.mayHaveToComeBack()) {
      heldAt = turn.now();
      return false;
    }
    long lease = facts.timing().leaseNanos();
    if (phase instanceof Resigning || phase instanceof Claiming) {
      return turn.reached(Math.max(heldAt, stopAskedAt) + lease);
    }
    if (stopper.stopping() && stopper.lastDemotion() == null) {
      return false;
    }
    // After a handover, stay a moment to point our service at the new active.
    Term term = facts.cluster().term();
    boolean settled =
        term != null && term.active() != null && facts.service().current() && stopper.idle();
    return settled || turn.reached(heldAt + lease);
  }
}
