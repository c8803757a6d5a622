package org.zkfc.bench;

import static java.time.Duration.ofSeconds;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.zkfc.rig.Host;

/** {@code test/bench core}: two HTTP services. Its argument is the number of trials. */
public final class CoreBench {
  private static final Duration IDLE = ofSeconds(30);
  private static final int BIG_MEBIBYTES = 4096;
  private static final int MANY_SOCKETS = 20_000;

  private final Report report;
  private final HttpTrials http;
  private final int trials;

  private CoreBench(Report report, HttpTrials http, int trials) {
    this.report = report;
    this.http = http;
    this.trials = trials;
  }

  public static void main(String[] args) throws Exception {
    Cases cases =
        Cases.among("crash", "first", "memory", "sockets", "handover", "frozen", "status", "idle");
    Report report = new Report("core");
    int trials = Integer.parseInt(args[0]);
    try (HttpTrials http = new HttpTrials("core", 2)) {
      new CoreBench(report, http, trials).run(cases);
    }
    if (cases.has("frozen")) {
      try (HttpTrials http = new HttpTrials("core-fast", 2, HttpTrials::withFastTimes)) {
        new CoreBench(report, http, trials).frozenHosts((trials + 1) / 2, 0);
      }
    }
    report.exit();
  }

  private void run(Cases cases) throws Exception {
    if (Stream.of("crash", "first", "memory", "sockets").anyMatch(cases::has)) {
      double usual = crashes();
      if (cases.has("first")) {
        firstCrashes(usual);
      }
      if (cases.has("memory")) {
        bigCrashes(BIG_MEBIBYTES + " MiB", "mebibytes=" + BIG_MEBIBYTES, usual);
      }
      if (cases.has("sockets")) {
        long sockets = Math.min(MANY_SOCKETS, descriptorLimit() - 100);
        bigCrashes(sockets + " sockets", "sockets=" + sockets, usual);
      }
    }
    if (cases.has("handover")) {
      handovers();
    }
    if (cases.has("frozen")) {
      frozenHosts((trials + 3) / 4, 300);
    }
    if (cases.has("status")) {
      status();
    }
    if (cases.has("idle")) {
      idle();
    }
  }

  /** Returns the median, by which the other crashes are judged. */
  private double crashes() throws Exception {
    Samples floor = ZooKeeperLimits.bareElection(http.cluster.zookeeper());
    report.times("ZooKeeper alone: delete, watch, create", floor);
    // So that each sidecar has been through both sides of a failover.
    http.crash(new Failovers());
    http.crash(new Failovers());
    Failovers crashes = new Failovers();
    Samples bare = new Samples();
    for (int i = 0; i < trials; i++) {
      http.crash(crashes);
      if (i % 2 == 0) {
        http.cluster.awaitSteady();
        bare.add(http.bareFailover());
      }
    }
    report.times("ZooKeeper alone, after a kill -9", bare);
    report.bar("HTTP service, kill -9", "zkfc", crashes);
    report.atMost("crash, as a multiple of ZooKeeper alone", crashes.median() / floor.median(), 10);
    report.atMost("crash, p95 in ms", crashes.p95(), 50);
    return crashes.median();
  }

  private void firstCrashes(double usual) throws Exception {
    Failovers first = new Failovers();
    for (int i = 0; i < (trials + 1) / 2; i++) {
      http.firstCrash(first);
    }
    report.bar("HTTP service, kill -9", "zkfc, its first failover", first);
    report.atMost("first failover, as a multiple of later ones", first.median() / usual, 1.5);
    http.crash(new Failovers());
  }

  private void bigCrashes(String size, String knob, double usual) throws Exception {
    Failovers big = new Failovers();
    for (int i = 0; i < (trials + 1) / 2; i++) {
      http.crashWith(knob, big);
    }
    report.times("HTTP service with " + size + ", kill -9", big);
    report.atMost("with " + size + ", as a multiple of a small one", big.median() / usual, 2);
  }

  private static long descriptorLimit() {
    return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getMaxFileDescriptorCount();
  }

  private void handovers() throws Exception {
    Samples gaps = new Samples();
    for (int i = 0; i < trials; i++) {
      gaps.add(http.handoverGap());
    }
    report.times("handover: time with no active", gaps);
    report.atMost("handover, median in ms", gaps.median(), 20);
  }

  private void frozenHosts(int count, double allowedMillis) throws Exception {
    Failovers frozen = new Failovers();
    for (int i = 0; i < count; i++) {
      http.freezeHost(frozen);
    }
    long lease = http.lease().toMillis();
    report.times("HTTP service, frozen host, lease of " + lease + " ms", frozen);
    report.atMost("frozen host, ms beyond the lease", frozen.median() - lease, allowedMillis);
  }

  private void status() throws Exception {
    http.cluster.awaitSteady();
    Samples millis = new Samples();
    for (int i = 0; i < trials; i++) {
      Instant start = Instant.now();
      http.cluster.haadmin("-status").output();
      millis.add(Samples.millis(start, Instant.now()));
    }
    report.times("haadmin -status", millis);
    report.atMost("haadmin -status, median in ms", millis.median(), 150);
  }

  private void idle() throws Exception {
    Host active = http.cluster.awaitSteady();
    Host standby = http.cluster.other(active);
    // Large enough for its sidecar to watch for its exit as closely as it ever does.
    active.turn("mebibytes=1024");
    Pace.afterStart();
    Idle idle = Idle.measure(report, IDLE, active.sidecar(), standby.sidecar());
    report.atMost("idle sidecar, MiB", idle.mebibytes(), 65);
    report.atMost("idle sidecar, percent of a core", idle.cpuPercent(), 0.7);
  }
}
