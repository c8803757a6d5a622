package org.zkfc.sdk.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Watches every sidecar, each on its own thread so that a silent one delays nothing. */
final class ActiveTracker<T> implements AutoCloseable {
  /** Between requests that bring no news, as when a sidecar is down or holds no more watches. */
  private static final long PACE_NANOS = MILLISECONDS.toNanos(100);

  private final List<Thread> threads = new ArrayList<>();
  private final Map<String, String> reasons = new TreeMap<>();
  private volatile @Nullable Active<T> active;
  private volatile boolean closed;
  private long newestEpoch = 1;

  synchronized void watch(Sidecar sidecar, T target) {
    reasons.put(sidecar.id(), "no answer from " + sidecar + " yet");
    Thread thread = daemon("zkfc-watch-" + sidecar.id(), () -> keepWatching(sidecar, target));
    threads.add(thread);
    thread.start();
  }

  static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }

  @Nullable Active<T> active() {
    return active;
  }

  boolean closed() {
    return closed;
  }

  /** What each sidecar last said. */
  synchronized String reasons() {
    List<String> each = new ArrayList<>();
    reasons.forEach((id, reason) -> each.add(id + ": " + reason));
    return String.join("; ", each);
  }

  /** Returns when the condition holds, at the deadline, or when closed. */
  synchronized void await(BooleanSupplier condition, long deadline) throws InterruptedException {
    while (!condition.getAsBoolean() && !closed && deadline - System.nanoTime() > 0) {
      NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  /** Makes each {@link #await} look at its condition again. */
  synchronized void wake() {
    notifyAll();
  }

  private void keepWatching(Sidecar sidecar, T target) {
    OptionalLong known = OptionalLong.empty();
    try {
      while (!closed) {
        long began = System.nanoTime();
        OptionalLong before = known;
        try {
          Sidecar.Answer answer = sidecar.watch(known);
          known = OptionalLong.of(answer.serving());
          heard(new Active<>(sidecar.id(), answer.serving(), target), answer.reason());
        } catch (IOException e) {
          known = OptionalLong.empty();
          missed(sidecar, e);
        }
        if (known.equals(before)) {
          NANOSECONDS.sleep(began + PACE_NANOS - System.nanoTime());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Epochs only grow, so a sidecar that wakes with an old one is not believed. */
  private synchronized void heard(Active<T> claim, String reason) {
    reasons.put(claim.id(), reason);
    Active<T> current = active;
    if (claim.epoch() >= newestEpoch) {
      newestEpoch = claim.epoch();
      active = claim;
    } else if (current != null && current.id().equals(claim.id())) {
      active = null;
    }
    notifyAll();
  }

  /** The active stays: its service may well outlive a restart of its sidecar. */
  private synchronized void missed(Sidecar sidecar, IOException failure) {
    reasons.put(sidecar.id(), "asking " + sidecar + " failed: " + failure.getMessage());
  }

  @Override
  public synchronized void close() {
    closed = true;
    threads.forEach(Thread::interrupt);
    notifyAll();
  }
}
