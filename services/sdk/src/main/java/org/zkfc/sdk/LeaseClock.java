package org.zkfc.sdk;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Milliseconds that never go back, and go on while the host is suspended.
 *
 * <p>The monotonic clock stops in a suspension, and the boot clock costs a file read. So a reading
 * only compares the monotonic clock with the wall clock, and at most once a millisecond. If they
 * have moved apart, the boot clock tells a suspension from a step of the wall clock. Without one, a
 * step forward counts as time.
 */
final class LeaseClock implements LongSupplier {
  /** Above the resolution of all three clocks, and below the margin of the shortest lease. */
  private static final long NOISE_MILLIS = 25;

  private static final long STEADY_MILLIS = 2;
  private static final int MAX_TRIES = 10;

  /** How far the other two clocks were ahead of the monotonic one. */
  private record Leads(long wall, OptionalLong boot) {}

  private record Comparison(Leads leads, long suspended) {}

  private final LongSupplier monotonic;
  private final LongSupplier wall;
  private final Supplier<OptionalLong> boot;
  private volatile Comparison last;
  private volatile long agreedAt = Long.MIN_VALUE;

  LeaseClock(LongSupplier monotonic, LongSupplier wall, Supplier<OptionalLong> boot) {
    this.monotonic = monotonic;
    this.wall = wall;
    this.boot = boot;
    last = new Comparison(measure(), 0);
  }

  /** It starts at 0: a negative reading would overflow the time left of an endless lease. */
  static LeaseClock ofThisHost() {
    long origin = System.nanoTime();
    return new LeaseClock(
        () -> (System.nanoTime() - origin) / 1_000_000,
        System::currentTimeMillis,
        LeaseClock::uptime);
  }

  @Override
  public long getAsLong() {
    long now = monotonic.getAsLong();
    // Going to sleep and waking take longer than a millisecond of the monotonic clock.
    if (now == agreedAt) {
      return now + last.suspended();
    }
    Comparison known = last;
    if (Math.abs(wall.getAsLong() - now - known.leads().wall()) <= NOISE_MILLIS) {
      agreedAt = now;
      return now + known.suspended();
    }
    compare();
    return monotonic.getAsLong() + last.suspended();
  }

  /** Asks the boot clock now. That finds a suspension which the wall clock does not show. */
  synchronized void compare() {
    Leads before = last.leads();
    Leads now = measure();
    long gap =
        before.boot().isPresent() && now.boot().isPresent()
            ? now.boot().getAsLong() - before.boot().getAsLong()
            : now.wall() - before.wall();
    last = new Comparison(now, last.suspended() + (gap > NOISE_MILLIS ? gap : 0));
  }

  /** A thread that is held up between two readings would take that for a gap, so it tries again. */
  private Leads measure() {
    for (int tries = 1; ; tries++) {
      long start = monotonic.getAsLong();
      long wallLead = wall.getAsLong() - start;
      OptionalLong uptime = boot.get();
      if (monotonic.getAsLong() - start <= STEADY_MILLIS || tries == MAX_TRIES) {
        return new Leads(
            wallLead, uptime.isPresent() ? OptionalLong.of(uptime.getAsLong() - start) : uptime);
      }
    }
  }

  /** Linux's boot clock, in steps of 10 ms. A stream, since an interrupt would close a channel. */
  private static OptionalLong uptime() {
    try (InputStream in = new FileInputStream("/proc/uptime")) {
      String seconds = new String(in.readNBytes(64), US_ASCII).split(" ", 2)[0];
      return OptionalLong.of(Math.round(Double.parseDouble(seconds) * 1000));
    } catch (IOException | NumberFormatException e) {
      return OptionalLong.empty();
    }
  }
}
