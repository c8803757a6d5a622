package org.zkfc.redis;

import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The end of one call, however many round trips it takes. */
final class Deadline {
  private final Duration timeout;
  private final long endsAt;

  Deadline(Duration timeout) {
    this(timeout, System.nanoTime() + timeout.toNanos());
  }

  private Deadline(Duration timeout, long endsAt) {
    this.timeout = timeout;
    this.endsAt = endsAt;
  }

  /** Ends a tenth of the timeout sooner, which leaves time for one more step. */
  Deadline early() {
    return new Deadline(timeout, endsAt - timeout.toNanos() / 10);
  }

  /** Never 0, which to a socket means for ever. */
  int millisLeft() throws SocketTimeoutException {
    long left = TimeUnit.NANOSECONDS.toMillis(endsAt - System.nanoTime());
    if (left <= 0) {
      throw passed();
    }
    return (int) Math.min(left, Integer.MAX_VALUE);
  }

  SocketTimeoutException passed() {
    return new SocketTimeoutException("no answer within " + timeout.toMillis() + " ms");
  }
}
