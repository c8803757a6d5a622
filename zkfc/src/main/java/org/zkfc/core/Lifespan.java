package org.zkfc.core;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Health;

/** Decides when the sidecar ends. */
final class Lifespan {
  private final Context context;
  private final Agenda agenda;
  private OptionalLong rivalSince = OptionalLong.empty();
  private long stopAskedAt;
  private long heldAt = Agenda.LONG_AGO;

  Lifespan(Context context) {
    this.context = context;
    this.agenda = context.agenda;
  }

  void stop() {
    if (!context.stopping) {
      context.stopping = true;
      stopAskedAt = agenda.now();
    }
  }

  /** Null while the sidecar goes on. */
  Effect.@Nullable Exit exit(Phase phase) {
    if (context.service.report().health() == Health.MONITOR_FAILED) {
      return new Effect.Exit(true, Why.MONITOR_FAILED.with(context.service.report().detail()));
    }
    String rival = context.cluster.snapshot().rival();
    rivalSince =
        rival == null ? OptionalLong.empty() : OptionalLong.of(rivalSince.orElse(agenda.now()));
    // The znode of a sidecar that has died or moved is gone within a session and a server's tick.
    long patience = context.timing.session().toNanos() * 3 / 2;
    if (rival != null && !phase.holding() && agenda.reached(rivalSince.getAsLong() + patience)) {
      return new Effect.Exit(true, Why.ID_IN_USE.with(context.self(), rival));
    }
    return context.stopping && finished(phase) ? new Effect.Exit(false, Why.STOPPED.with()) : null;
  }

  private boolean finished(Phase phase) {
    if (agenda.reached(stopAskedAt + context.timing.transition().toNanos())) {
      return true;
    }
    if (phase instanceof Holding && !(phase instanceof Resigning)) {
      heldAt = agenda.now();
      return false;
    }
    if (context.mayHaveToComeBack()) {
      heldAt = agenda.now();
      return false;
    }
    long lease = context.timing.eighths(8);
    if (phase instanceof Resigning || phase instanceof Claiming) {
      return agenda.reached(Math.max(heldAt, stopAskedAt) + lease);
    }
    if (context.steering.stopping() && context.steering.lastDemotion() == null) {
      return false;
    }
    // After a handover, stay a moment to point our service at the new active.
    Term term = context.cluster.term();
    boolean settled =
        term != null
            && term.active() != null
            && context.service.current()
            && context.steering.idle();
    return settled || agenda.reached(heldAt + lease);
  }
}
