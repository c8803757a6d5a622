package org.zkfc.bench;

import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.time.Instant;
import org.zkfc.rig.Host;

/** {@code test/bench core}: two HTTP services. Its argument is the number of trials. */
public final class CoreBench {
  private static final Duration IDLE = ofSeconds(30);
  private static final double LEASE_MILLIS = 3000;

  private final Report report = new Report("core");
  private final HttpTrials http;
  private final int trials;

  private CoreBench(HttpTrials http, int trials) {
    this.http = http;
    this.trials = trials;
  }

  public static void main(String[] args) throws Exception {
    CoreBench bench;
    try (HttpTrials http = new HttpTrials("core", 2)) {
      bench = new CoreBench(http, Integer.parseInt(args[0]));
      bench.report.times(
          "ZooKeeper alone: delete, watch, create",
          ZooKeeperLimits.bareElection(http.cluster.zookeeper()));
      bench.crashes();
      bench.handovers();
      bench.frozenHosts();
      bench.status();
      bench.idle();
    }
    bench.report.exit();
  }

  private void crashes() throws Exception {
    Failovers first = new Failovers();
    Failovers later = new Failovers();
    for (int i = 0; i < (trials + 1) / 2; i++) {
      http.firstCrash(first);
    }
    // So that each sidecar has been through both sides of a failover.
    http.crash(new Failovers());
    for (int i = 0; i < trials; i++) {
      http.crash(later);
    }
    report.bar("HTTP service, kill -9", "zkfc", later);
    report.bar("HTTP service, kill -9", "zkfc, its first failover", first);
    report.atMost("crash, median in ms", later.median(), 25);
    report.atMost("crash, p95 in ms", later.p95(), 50);
    report.atMost(
        "first failover, as a multiple of later ones", first.median() / later.median(), 2);
  }

  private void handovers() throws Exception {
    Samples gaps = new Samples();
    for (int i = 0; i < trials; i++) {
      gaps.add(http.handoverGap());
    }
    report.times("handover: time with no active", gaps);
    report.atMost("handover, median in ms", gaps.median(), 20);
  }

  private void frozenHosts() throws Exception {
    Failovers frozen = new Failovers();
    for (int i = 0; i < (trials + 3) / 4; i++) {
      http.freezeHost(frozen);
    }
    report.times("HTTP service, frozen host", frozen);
    report.atMost("frozen host, ms beyond the lease", frozen.median() - LEASE_MILLIS, 300);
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
    report.atMost("haadmin -status, median in ms", millis.median(), 500);
  }

  private void idle() throws Exception {
    Host active = http.cluster.awaitSteady();
    Host standby = http.cluster.other(active);
    Idle idle = Idle.measure(report, IDLE, active.sidecar(), standby.sidecar());
    report.atMost("idle sidecar, MiB", idle.mebibytes(), 80);
    report.atMost("idle sidecar, percent of a core", idle.cpuPercent(), 1);
  }
}
