package org.zkfc.postgresql;

import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The end of one call, however many steps it takes. */
final class Deadline {
  private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(100);

  private final Duration timeout;
  private final long startedAt = System.nanoTime();

  Deadline(Duration timeout) {
    this.timeout = timeout;
  }

  static Deadline seconds(long seconds) {
    return new Deadline(Duration.ofSeconds(seconds));
  }

  boolean passed() {
    return nanosLeft() <= 0;
  }

  long nanosLeft() {
    return timeout.toNanos() - (System.nanoTime() - startedAt);
  }

  /** Never 0, which to a socket means for ever. */
  int millisLeft() throws SocketTimeoutException {
    if (passed()) {
      throw missed("an answer");
    }
    return (int) Math.min(TimeUnit.NANOSECONDS.toMillis(nanosLeft()) + 1, Integer.MAX_VALUE);
  }

  /** Rests between two looks: for a millisecond at first, and longer as the wait goes on. */
  void pause(String awaited) throws InterruptedIOException {
    if (passed()) {
      throw missed(awaited);
    }
    long waited = System.nanoTime() - startedAt;
    LockSupport.parkNanos(Math.min(Math.max(SHORTEST_PAUSE, waited / 32), LONGEST_PAUSE));
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("cancelled while waiting for " + awaited);
    }
  }

  SocketTimeoutException missed(String awaited) {
    return new SocketTimeoutException("waited " + timeout.toMillis() + " ms for " + awaited);
  }
}
