package org.zkfc.sdk;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The rules of the protocol: floor, instance and lease. Its methods only change state and queue
 * callbacks, so none of them waits for the service.
 */
final class Lifecycle {
  enum State {
    STANDBY,
    RECOVERING,
    ACTIVE
  }

  /**
   * The state at one moment.
   *
   * @param stopping it has lost the right to act, but {@code becomeStandby} has not returned
   * @param stuck {@code becomeStandby} threw
   * @param note why it last stopped, or cannot; empty if it was asked to
   * @param progress how far its recovery has got; empty unless it is recovering
   */
  record View(
      State state, long floor, boolean stopping, boolean stuck, String note, String progress) {}

  /** A timer stands still while the host is suspended, and the lease does not. */
  private static final long LONGEST_ALARM_MILLIS = 250;

  private final String instance = UUID.randomUUID().toString();
  private final Transitions transitions;
  private final LongSupplier clock;
  private final ScheduledExecutorService timer;

  private long floor;
  private State state = State.STANDBY;
  private @Nullable Lease lease;
  private boolean stuck;
  private boolean closed;
  private String note = "";
  private Future<?> starting = completedFuture(null);
  private Future<?> stopping = completedFuture(null);
  private Future<?> alarm = completedFuture(null);

  Lifecycle(Transitions transitions, LongSupplier clock, ScheduledExecutorService timer) {
    this.transitions = transitions;
    this.clock = clock;
    this.timer = timer;
  }

  String instance() {
    return instance;
  }

  synchronized View view() {
    Lease held = liveLease();
    String progress = held != null && state == State.RECOVERING ? held.progress() : "";
    return new View(state, floor, held == null && state != State.STANDBY, stuck, note, progress);
  }

  /** Returns the callback that makes the service active in {@code epoch}. */
  synchronized Future<?> activate(long epoch, String forInstance, long until) throws Refusal {
    requireInstance(forInstance);
    Lease held = liveLease();
    if (held != null && epoch == floor) {
      held.replace(epoch, Math.max(held.until(), until));
      return starting;
    }
    if (epoch <= floor) {
      throw new Refusal(409, "epoch " + epoch + " is not above the floor, " + floor);
    }
    if (closed || (held == null && state != State.STANDBY)) {
      throw new Refusal(409, closed ? "it is shutting down" : "it has not yet become standby");
    }
    floor = epoch;
    if (until <= clock.getAsLong()) {
      String late = "the lease of epoch " + epoch + " had run out when it arrived";
      stop(late);
      throw new Refusal(409, late);
    }
    if (held != null) {
      held.replace(epoch, until);
      watchLease();
      return step(held, () -> transitions.epochRaised(epoch));
    }
    Lease granted = new Lease(clock, epoch, until);
    lease = granted;
    state = State.RECOVERING;
    note = "";
    starting = step(granted, () -> start(granted));
    watchLease();
    return starting;
  }

  synchronized void extend(long epoch, String forInstance, long until) throws Refusal {
    requireInstance(forInstance);
    Lease held = liveLease();
    if (held == null || epoch != floor) {
      throw new Refusal(409, "it is not active in epoch " + epoch + "; its floor is " + floor);
    }
    held.replace(epoch, Math.max(held.until(), until));
  }

  /** Returns the callback at whose end the service has stopped acting. */
  synchronized Future<?> standby(long epoch) throws Refusal {
    if (epoch < floor) {
      throw new Refusal(409, "epoch " + epoch + " is below the floor, " + floor);
    }
    liveLease();
    floor = epoch;
    return stopOrRetry();
  }

  /** Refuses activations from now on. Returns as {@link #standby} does. */
  synchronized Future<?> close() {
    if (!closed) {
      stopping = stopOrRetry();
      closed = true;
      transitions.close();
    }
    return stopping;
  }

  private void requireInstance(String expected) throws Refusal {
    if (!instance.equals(expected)) {
      throw new Refusal(409, "the call is for another process; this is instance " + instance);
    }
  }

  /** The lease, unless it has ended. Noticing that it has run out stops the service. */
  private @Nullable Lease liveLease() {
    if (lease != null && lease.actingEpoch().isEmpty()) {
      long epoch = floor;
      Future<?> unused = transitions.queue(() -> transitions.leaseLapsed(epoch));
      stop("the lease of epoch " + epoch + " ran out");
    }
    return lease;
  }

  private synchronized void watchLease() {
    alarm.cancel(false);
    Lease held = liveLease();
    if (held != null) {
      long wait = Math.min(held.until() - clock.getAsLong(), LONGEST_ALARM_MILLIS);
      alarm = timer.schedule(this::watchLease, wait, MILLISECONDS);
    }
  }

  private Future<?> stopOrRetry() {
    if (stuck && stopping.isDone() && !closed) {
      stopping = transitions.queue(this::halt);
    }
    stop("");
    return stopping;
  }

  private void stop(String why) {
    if (lease != null) {
      lease.end();
      lease = null;
      note = why;
      alarm.cancel(false);
      starting.cancel(true);
      stopping = transitions.queue(this::halt);
    }
  }

  /** Queues a callback of an active service. If it fails, the service becomes standby. */
  private Future<?> step(Lease owner, Transitions.Step callback) {
    return transitions.queue(
        () -> {
          try {
            if (owner.actingEpoch().isEmpty()) {
              throw new Refusal(409, "its lease ended first");
            }
            callback.run();
          } catch (Refusal failure) {
            abandon(owner, failure.reason());
            throw failure;
          }
        });
  }

  private synchronized void abandon(Lease owner, String why) {
    if (lease == owner) {
      // This is the callbacks' thread, which has nothing left to interrupt.
      starting = completedFuture(null);
      stop(why);
    }
  }

  private void start(Lease owner) throws Refusal {
    transitions.becomeActive(owner);
    synchronized (this) {
      if (lease == owner) {
        state = State.ACTIVE;
      }
    }
  }

  private void halt() throws Refusal {
    try {
      transitions.becomeStandby();
    } catch (Refusal failure) {
      synchronized (this) {
        stuck = true;
        note = failure.reason();
      }
      throw failure;
    }
    synchronized (this) {
      state = State.STANDBY;
      note = stuck ? "" : note;
      stuck = false;
    }
  }
}
