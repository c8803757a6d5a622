package org.zkfc.hadoop;

import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.Map;
import org.zkfc.bench.Failovers;
import org.zkfc.bench.Idle;
import org.zkfc.bench.Report;

/** {@code test/bench hdfs}: zkfc and two stock ZKFCs. Its argument is the number of crashes. */
public final class HdfsBench {
  private static final String CRASH = "NameNode, kill -9";
  private static final String HEALTH_TIMEOUT = "ha.health-monitor.rpc-timeout.ms";
  private static final Duration IDLE = ofSeconds(20);
  private static final double LEASE_MILLIS = 3000;

  /** As quick as stock settings go: ZooKeeper's usual tick grants no session under 4 s. */
  private static final Map<String, Object> TUNED =
      Map.of(
          "ha.zookeeper.session-timeout.ms",
          4000,
          "ha.health-monitor.check-interval.ms",
          100,
          "ha.health-monitor.sleep-after-disconnect.ms",
          100,
          "ha.health-monitor.connect-retry-interval.ms",
          100,
          "ha.health-monitor.rpc.connect.max.retries",
          0,
          HEALTH_TIMEOUT,
          3000,
          "ha.failover-controller.graceful-fence.rpc-timeout.ms",
          1000,
          "ipc.client.connect.retry.interval",
          10,
          "dfs.ha.zkfc.nn.http.timeout.ms",
          0);

  private final Failovers crashes = new Failovers();
  private final Failovers first = new Failovers();
  private final Failovers freezes = new Failovers();
  private final Failovers hangs = new Failovers();
  private Idle idle;

  private HdfsBench() {}

  public static void main(String[] args) throws Exception {
    int trials = Integer.parseInt(args[0]);
    Report report = new Report("hdfs");
    HdfsBench ours = new HdfsBench().run(report, "zkfc", Hdfs.Make.OURS, Map.of(), trials);
    HdfsBench tuned = new HdfsBench().run(report, "stock, tuned", Hdfs.Make.STOCK, TUNED, trials);
    HdfsBench stock =
        new HdfsBench().run(report, "stock", Hdfs.Make.STOCK, Map.of(), (trials + 1) / 2);

    double crash = ours.crashes.median();
    report.atLeast("crash, times as fast as stock", stock.crashes.median() / crash, 30);
    // Linux frees a killed NameNode's memory before it closes its sockets. That takes about 29 ms
    // under any controller, which is most of what this target allows.
    report.atLeast("crash, times as fast as tuned", tuned.crashes.median() / crash, 3);
    report.atMost("first failover, as a multiple of later ones", ours.first.median() / crash, 2);
    double frozen = ours.freezes.median();
    report.atMost("frozen host, ms beyond the lease", frozen - LEASE_MILLIS, 300);
    report.atLeast("frozen host, times as fast as tuned", tuned.freezes.median() / frozen, 1.6);
    report.atMost("hung NameNode, ms beyond the health timeout", ours.hangs.median(), 500);
    report.atMost(
        "memory, as a share of stock's", ours.idle.mebibytes() / stock.idle.mebibytes(), 1);
    report.exit();
  }

  private HdfsBench run(
      Report report, String name, Hdfs.Make make, Map<String, Object> settings, int trials)
      throws Exception {
    try (HdfsTrials hdfs = new HdfsTrials(name.replace(", ", "-"), make, settings)) {
      // So that each controller has been through both sides of a failover.
      hdfs.crash(new Failovers());
      hdfs.crash(new Failovers());
      for (int i = 0; i < trials; i++) {
        hdfs.crash(crashes);
      }
      report.bar(CRASH, name, crashes);
      report.times("haadmin -getServiceState: " + name, hdfs.getServiceState(5));
      idle = hdfs.idle(report, IDLE);
      if (make == Hdfs.Make.OURS) {
        for (int i = 0; i < (trials + 1) / 2; i++) {
          hdfs.firstCrash(first);
        }
        report.bar(CRASH, "zkfc, its first failover", first);
      }
      for (int i = 0; i < (trials + 3) / 4; i++) {
        hdfs.freezeHost(freezes);
      }
      report.bar("HDFS host, frozen", name, freezes);
      Duration timeout = Duration.ofMillis((int) settings.getOrDefault(HEALTH_TIMEOUT, 45_000));
      for (int i = 0; i < (trials + 7) / 8; i++) {
        hdfs.hang(hangs, timeout);
      }
      report.bar("NameNode, hung: beyond the health timeout", name, hangs);
    }
    return this;
  }
}
