package org.zkfc.core.turn;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.HistoryEntry;

/** One turn's settings, time and effects, the calls in flight, and when the next turn is due. */
public final class Turn {
  /** Far enough back to be before everything, and safe to add a duration to. */
  public static final long LONG_AGO = Long.MIN_VALUE / 2;

  private final Map<Long, Call<?>> inFlight = new HashMap<>();
  private List<Effect> effects = new ArrayList<>();
  private final List<HistoryEntry> notes = new ArrayList<>();
  private long lastId;
  private long now;
  private long wallMillis;
  private long wakeAt;
  private ControllerConfig config;
  private Timing timing;

  public Turn(ControllerConfig config) {
    this.config = config;
    timing = config.timing();
  }

  /** Nothing else in the core keeps the settings, so each decision sees those of its own turn. */
  public ControllerConfig config() {
    return config;
  }

  public void configure(ControllerConfig next) {
    config = next;
    timing = next.timing().withLease(timing.lease());
  }

  /** The configured times, with the lease that is in force. */
  public Timing timing() {
    return timing;
  }

  public void keepTimeBy(long leaseMillis) {
    if (leaseMillis != timing.lease().toMillis()) {
      timing = timing.withLease(Duration.ofMillis(leaseMillis));
    }
    wakeBy(now + timing.renewalInterval());
  }

  public static long nanos(long millis) {
    return millis * 1_000_000;
  }

  public static long millis(long nanos) {
    return nanos / 1_000_000;
  }

  public void begin(long monotonic, long wall, long latestWake) {
    now = monotonic;
    wallMillis = wall;
    wakeAt = latestWake;
    effects = new ArrayList<>();
  }

  public long now() {
    return now;
  }

  /** For the first epoch and for people. No timer uses it. */
  public long wallMillis() {
    return wallMillis;
  }

  public long after(Duration duration) {
    return now + duration.toNanos();
  }

  /**
   * Whether this instant has come. If not, there will be a turn when it does: to read a timer is to
   * set it, and that is the one effect that a question may have.
   */
  public boolean reached(long instant) {
    if (now >= instant) {
      return true;
    }
    wakeBy(instant);
    return false;
  }

  /** Asks for a turn at this instant, if that is still to come. */
  public void wakeBy(long instant) {
    wakeAt = instant > now ? Math.min(wakeAt, instant) : wakeAt;
  }

  public <R> Call<R> start(Request<R> request) {
    Call<R> call = new Call<>(++lastId, now);
    inFlight.put(call.id, call);
    effects.add(new Effect.Start(call.id, request));
    return call;
  }

  public void cancel(@Nullable Call<?> call) {
    if (call != null && inFlight.remove(call.id) != null) {
      effects.add(new Effect.Cancel(call.id));
    }
  }

  public void complete(long id, Outcome<?> outcome) {
    Call<?> call = inFlight.remove(id);
    if (call != null) {
      call.end(outcome, now);
    }
  }

  public void emit(Effect effect) {
    effects.add(effect);
  }

  /** Lines for the history that have yet to be sent. They wait, so as not to delay a failover. */
  public List<HistoryEntry> notes() {
    return notes;
  }

  public List<Effect> effects() {
    return effects;
  }

  public long wakeAt() {
    return wakeAt;
  }
}
