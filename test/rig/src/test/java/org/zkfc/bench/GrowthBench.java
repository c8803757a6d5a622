package org.zkfc.bench;

import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooKeeper;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Host;
import org.zkfc.rig.Rig;
import org.zkfc.rig.ZooKeeperProcess;

/** {@code test/bench growth}: larger clusters, and a long life. Its argument is the trials. */
public final class GrowthBench {
  private static final Duration IDLE = ofSeconds(15);
  private static final int HANDOVERS = 1000;

  /** By then the history is full, and the code is compiled. */
  private static final int SETTLED = 250;

  private record Holdings(Footprint sidecar, int znodes, int znodeBytes) {}

  private GrowthBench() {}

  public static void main(String[] args) throws Exception {
    Cases cases = Cases.among("members", "life", "zookeeper");
    Report report = new Report("growth");
    if (cases.has("members")) {
      int trials = Integer.parseInt(args[0]);
      double two = crashes(report, 2, trials);
      report.atMost("20 members, as a multiple of 2", crashes(report, 20, trials) / two, 2);
    }
    if (cases.has("life")) {
      try (HttpTrials http = new HttpTrials("growth-handovers", 2)) {
        longLife(report, http);
      }
    }
    if (cases.has("zookeeper")) {
      try (Rig rig = new Rig("bench-zookeeper")) {
        ZooKeeperProcess zookeeper = new ZooKeeperProcess(rig);
        zookeeper.configure(ZooKeeperProcess.AS_IN_PRODUCTION);
        report.print(
            "ZooKeeper alone: %.0f writes a second",
            ZooKeeperLimits.writesPerSecond(zookeeper.start()));
      }
    }
    report.exit();
  }

  /** Returns the median. */
  private static double crashes(Report report, int members, int trials) throws Exception {
    try (HttpTrials http = new HttpTrials("growth-" + members, members)) {
      Failovers crashes = new Failovers();
      for (int i = 0; i < trials; i++) {
        http.crash(crashes);
      }
      report.times(members + " members, kill -9", crashes);
      idleLoad(report, http.cluster);
      return crashes.median();
    }
  }

  private static void idleLoad(Report report, Cluster cluster) throws Exception {
    cluster.awaitSteady();
    Pace.handsOff();
    ZooKeeperProcess zookeeper = cluster.zookeeper();
    long writes = zookeeper.count("Zxid");
    long requests = zookeeper.count("Received");
    Thread.sleep(IDLE.toMillis());
    double seconds = IDLE.toMillis() / 1000.0;
    report.print(
        "  idle, each second: %.1f writes to ZooKeeper, of %.1f requests",
        (zookeeper.count("Zxid") - writes) / seconds,
        (zookeeper.count("Received") - requests) / seconds);
  }

  private static void longLife(Report report, HttpTrials http) throws Exception {
    Host active = http.cluster.awaitSteady();
    List<Holdings> seen = new ArrayList<>();
    for (int done = 1; done <= HANDOVERS; done++) {
      active = http.cluster.other(active);
      http.handOverTo(active);
      if (done % SETTLED == 0) {
        http.cluster.awaitSteady();
        Pace.handsOff();
        Holdings now = holdings(http.cluster, active);
        seen.add(now);
        report.print(
            "after %4d handovers: %.1f MiB, %d threads, %d descriptors; %d znodes of %d bytes",
            done,
            now.sidecar().mebibytes(),
            now.sidecar().threads(),
            now.sidecar().descriptors(),
            now.znodes(),
            now.znodeBytes());
      }
    }
    Holdings first = seen.get(0);
    Holdings last = seen.get(seen.size() - 1);
    report.atMost("more MiB", last.sidecar().mebibytes() - first.sidecar().mebibytes(), 4);
    report.atMost("more threads", last.sidecar().threads() - first.sidecar().threads(), 2);
    report.atMost(
        "more descriptors", last.sidecar().descriptors() - first.sidecar().descriptors(), 2);
    report.atMost("more bytes in znodes", last.znodeBytes() - first.znodeBytes(), 200);
  }

  private static Holdings holdings(Cluster cluster, Host host) throws Exception {
    try (ZooKeeper client = cluster.zookeeper().connect()) {
      List<String> paths = ZKUtil.listSubTreeBFS(client, Cluster.BASE);
      int bytes = 0;
      for (String path : paths) {
        bytes += client.exists(path, false).getDataLength();
      }
      return new Holdings(Footprint.of(host.sidecar()), paths.size(), bytes);
    }
  }
}
