package org.zkfc.gate;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** Milliseconds since the boot. Unlike the JVM's monotonic clock, it counts a suspension. */
public final class BootClock {
  private static final Path UPTIME = Path.of("/proc/uptime");

  /** The uptime is rounded down to 10 ms, so the greatest difference seen is the truest. */
  private static final AtomicLong AHEAD = new AtomicLong(Long.MIN_VALUE);

  private BootClock() {}

  public static long now() {
    String uptime;
    try {
      uptime = Files.readString(UPTIME);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    long booted = Long.parseLong(uptime.substring(0, uptime.indexOf(' ')).replace(".", "")) * 10;
    long monotonic = System.nanoTime() / 1_000_000;
    return monotonic + AHEAD.accumulateAndGet(booted - monotonic, Math::max);
  }
}
