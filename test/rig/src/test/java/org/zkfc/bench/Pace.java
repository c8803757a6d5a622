package org.zkfc.bench;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.zkfc.rig.Child;

/** When a benchmark strikes, and when it looks. */
public final class Pace {
  /** Looking for the outcome takes CPU from the processes that are being timed. */
  private static final Duration HANDS_OFF = ofMillis(300);

  private Pace() {}

  /**
   * Lets start-up work end, and lands at a random point of every period shorter than the spread.
   */
  public static void randomMoment(Duration spread) throws InterruptedException {
    Thread.sleep(1000 + ThreadLocalRandom.current().nextLong(spread.toMillis()));
  }

  /**
   * Sends SIGKILL, and returns when that was. It also times the kernel, which frees a process's
   * memory before it closes its sockets, and so before any controller can know.
   */
  public static Instant kill(Child victim, int port, Failovers trials)
      throws IOException, InterruptedException {
    Instant fault = killUntilClosed(victim, port);
    trials.teardown.add(Samples.millis(fault, Instant.now()));
    handsOff();
    return fault;
  }

  /** Returns as soon as the victim's sockets have closed, with the time of the SIGKILL. */
  static Instant killUntilClosed(Child victim, int port) throws IOException, InterruptedException {
    ProcessHandle process = ProcessHandle.of(victim.pid()).orElseThrow();
    Instant fault;
    try (Socket idle = new Socket(InetAddress.getLoopbackAddress(), port)) {
      idle.setSoTimeout(10_000);
      Thread.sleep(50); // for the victim to accept it
      fault = Instant.now();
      process.destroyForcibly();
      assertThat(idle.getInputStream().read()).isNegative();
    }
    return fault;
  }

  /** Lets a sidecar that has just started finish its warm-up. */
  public static void afterStart() throws InterruptedException {
    Thread.sleep(3000);
  }

  /** Sends SIGSTOP to each, and returns when the first had got it. */
  public static Instant freeze(Child... victims) throws IOException, InterruptedException {
    List<Instant> frozen = new ArrayList<>();
    for (Child victim : victims) {
      victim.freeze();
      frozen.add(Instant.now());
    }
    return frozen.get(0);
  }

  public static void handsOff() throws InterruptedException {
    Thread.sleep(HANDS_OFF.toMillis());
  }

  /** The time of a line that opens with it, in ISO 8601. */
  public static Instant loggedAt(String line) {
    return midMillisecond(OffsetDateTime.parse(line.substring(0, line.indexOf(' '))).toInstant());
  }

  /** The best guess for a time from a log, which drops fractions of a millisecond. */
  public static Instant midMillisecond(Instant logged) {
    return logged.plusNanos(500_000);
  }

  /** The wall clock's time at a reading of {@link System#nanoTime}. */
  static Instant wall(long nanoTime) {
    return Instant.now().plusNanos(nanoTime - System.nanoTime());
  }
}
