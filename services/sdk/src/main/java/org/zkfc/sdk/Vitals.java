package org.zkfc.sdk;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks the service for its health, position and link, on a thread of its own: they often need a
 * lock that a slow transition holds, and that must not look like a hang.
 */
final class Vitals implements AutoCloseable {
  private static final long PATIENCE_MILLIS = 50;

  record Reading(Health health, @Nullable Position position, @Nullable Link link) {
    Reading unhealthy(String reason) {
      return new Reading(Health.unhealthy(reason), position, link);
    }
  }

  private final ManagedService service;
  private final ThreadPoolExecutor thread = Threads.serial("zkfc-vitals");
  private volatile Reading last = new Reading(Health.OK, null, null);
  private volatile OptionalLong blockedSince = OptionalLong.empty();

  Vitals(ManagedService service) {
    this.service = service;
  }

  /** A new reading, or the last one if the service does not answer while it is {@code excused}. */
  Reading read(BooleanSupplier excused) throws InterruptedException {
    FutureTask<Reading> probe = new FutureTask<>(this::probe);
    thread.execute(probe);
    try {
      while (true) {
        try {
          return probe.get(PATIENCE_MILLIS, MILLISECONDS);
        } catch (TimeoutException e) {
          if (excused.getAsBoolean()) {
            return last;
          }
        }
      }
    } catch (ExecutionException e) {
      throw new IllegalStateException("a probe catches what the service throws", e);
    } finally {
      thread.remove(probe);
    }
  }

  /** For how long the service has left a question unanswered, since it was last excused. */
  long blockedMillis() {
    OptionalLong since = blockedSince;
    return since.isPresent() ? NANOSECONDS.toMillis(System.nanoTime() - since.getAsLong()) : 0;
  }

  /** The time for which it has been blocked so far does not count. */
  synchronized void excuse() {
    setBlocked(blockedSince.isPresent());
  }

  private synchronized void setBlocked(boolean blocked) {
    blockedSince = blocked ? OptionalLong.of(System.nanoTime()) : OptionalLong.empty();
  }

  private Reading probe() {
    setBlocked(true);
    try {
      last =
          new Reading(
              service.health(), service.position().orElse(null), service.link().orElse(null));
    } catch (Exception | Error e) {
      last = last.unhealthy("its check threw " + e);
    }
    setBlocked(false);
    return last;
  }

  @Override
  public void close() {
    thread.shutdown();
  }
}
