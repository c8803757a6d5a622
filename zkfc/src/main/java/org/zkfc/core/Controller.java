package org.zkfc.core;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Term;

/**
 * The decisions of one sidecar. One thread gives it each event, starts the effects that come back,
 * and gives it a {@link Event.Tick} at {@link #wakeAt} if nothing else has happened by then.
 */
public final class Controller {
  /** More changes of phase than one event can cause, unless there is a bug. */
  private static final int MAX_PHASES_PER_TURN = 16;

  private final Context context;
  private final Agenda agenda;
  private final Reporter reporter;
  private final Lifespan lifespan;
  private Phase phase;
  private @Nullable Standing standing;

  public Controller(Plan plan) {
    context = new Context(plan);
    agenda = context.agenda;
    reporter = new Reporter(context);
    lifespan = new Lifespan(context);
    phase = new Standby(context);
  }

  /**
   * Takes one event.
   *
   * @param now the monotonic clock in nanoseconds, read after the event came about
   */
  public List<Effect> on(Event event, long now, long wallMillis) {
    agenda.begin(now, wallMillis, now + context.timing.eighths(2));
    absorb(event);
    context.peers.step();
    context.holderWatch.step();
    context.follower.inspect(context.upstreamWorks());
    advance();
    if (phase instanceof Holding holder) {
      holder.tenure.flush();
    }
    standing = reporter.report(phase);
    Effect.Exit exit = lifespan.exit(phase);
    if (exit != null) {
      agenda.emit(exit);
    }
    return agenda.effects();
  }

  public long wakeAt() {
    return agenda.wakeAt();
  }

  /** Available from the first event on. */
  public Standing standing() {
    return requireNonNull(standing);
  }

  private void absorb(Event event) {
    if (event instanceof Event.Completed completed) {
      agenda.complete(completed.id(), completed.outcome());
    } else if (event instanceof Event.Polled polled) {
      context.service.polled(polled.report());
    } else if (event instanceof Event.Observed observed) {
      context.cluster.observe(observed.snapshot());
    } else if (event instanceof Event.Cede cede) {
      context.cededUntil = agenda.after(cede.time());
    } else if (event instanceof Event.Shutdown) {
      lifespan.stop();
    }
  }

  private void advance() {
    for (int i = 0; i < MAX_PHASES_PER_TURN; i++) {
      if (!(phase instanceof Holding) && context.service.selfFenceDue()) {
        context.steering.stopServiceInTime();
      }
      if (!phase.ownsService()) {
        Term term = context.cluster.term();
        if (term != null) {
          context.service.reconcile(term);
        }
        context.steering.step();
      }
      Phase next = phase.advance();
      if (next == phase) {
        return;
      }
      phase.leave();
      phase = next;
    }
    throw new IllegalStateException("the phases go round in circles: " + phase.reason().text());
  }
}
