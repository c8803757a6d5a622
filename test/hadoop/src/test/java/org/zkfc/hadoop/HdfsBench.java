package org.zkfc.hadoop;

import static java.time.Duration.ofSeconds;
import static org.zkfc.bench.Ballast.LARGE;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.assertj.core.api.ThrowingConsumer;
import org.zkfc.bench.Cases;
import org.zkfc.bench.Failovers;
import org.zkfc.bench.Report;
import org.zkfc.bench.Samples;

/**
 * {@code test/bench hdfs}: zkfc and two stock ZKFCs. Its argument is the number of crashes. Stock
 * with its defaults runs only with the case "untuned".
 */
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

  private static final Cases CASES =
      Cases.among(
          "crash",
          "handover",
          "idle",
          "first",
          "frozen",
          "hung",
          "crash" + LARGE,
          "handover" + LARGE,
          "untuned");

  private final Report report = new Report("hdfs");

  /** Each case's figure, under its whole name. */
  private final Map<String, Double> figures = new HashMap<>();

  private HdfsBench() {}

  public static void main(String[] args) throws Exception {
    int trials = Integer.parseInt(args[0]);
    HdfsBench bench = new HdfsBench();
    bench.run("zkfc", Hdfs.Make.OURS, Map.of(), trials);
    bench.run("stock, tuned", Hdfs.Make.STOCK, TUNED, trials);
    if (CASES.has("untuned")) {
      bench.run("stock", Hdfs.Make.STOCK, Map.of(), (trials + 1) / 2);
    }
    bench.judge();
  }

  private void judge() throws IOException {
    faster("crash", "stock", 30);
    faster("crash", "stock, tuned", 4);
    faster("crash" + LARGE, "stock, tuned", 10);
    faster("frozen", "stock, tuned", 1.6);
    ratio("first: zkfc", "crash: zkfc")
        .ifPresent(it -> report.atMost("first failover, as a multiple of later ones", it, 1.5));
    figure("frozen: zkfc")
        .ifPresent(it -> report.atMost("frozen host, ms beyond the lease", it - LEASE_MILLIS, 300));
    figure("hung: zkfc")
        .ifPresent(it -> report.atMost("hung NameNode, ms beyond the health timeout", it, 500));
    ratio("idle: zkfc", "idle: stock")
        .ifPresent(it -> report.atMost("memory, as a share of stock's", it, 1));
    report.exit();
  }

  private void faster(String fault, String peer, double times) {
    ratio(fault + ": " + peer, fault + ": zkfc")
        .ifPresent(it -> report.atLeast(fault + ", times as fast as " + peer, it, times));
  }

  private Optional<Double> ratio(String one, String other) {
    return figure(one).flatMap(above -> figure(other).map(below -> above / below));
  }

  private Optional<Double> figure(String name) {
    return Optional.ofNullable(figures.get(name));
  }

  private void run(String name, Hdfs.Make make, Map<String, Object> settings, int trials)
      throws Exception {
    List<String> cases =
        CASES.chosen().stream()
            .filter(each -> !each.equals("untuned"))
            .filter(each -> make == Hdfs.Make.OURS || !each.equals("first"))
            .toList();
    if (cases.isEmpty()) {
      return;
    }
    Duration timeout = Duration.ofMillis((int) settings.getOrDefault(HEALTH_TIMEOUT, 45_000));
    try (HdfsTrials hdfs = new HdfsTrials(name.replace(", ", "-"), make, settings)) {
      // So that each controller has been through both sides of a failover.
      hdfs.crash(new Failovers());
      hdfs.crash(new Failovers());
      for (String each : cases) {
        if (each.endsWith(LARGE)) {
          hdfs.enlarge();
        }
        double figure =
            switch (each) {
              case "crash" -> crashes(hdfs, "", name, trials);
              case "crash" + LARGE -> crashes(hdfs, LARGE, name, (trials + 1) / 2);
              case "first" ->
                  bar(CRASH, "zkfc, its first failover", (trials + 1) / 2, hdfs::firstCrash);
              case "frozen" -> bar("HDFS host, frozen", name, (trials + 3) / 4, hdfs::freezeHost);
              case "hung" ->
                  bar(
                      "NameNode, hung: beyond the health timeout",
                      name,
                      (trials + 7) / 8,
                      hangs -> hdfs.hang(hangs, timeout));
              case "idle" -> {
                report.times("haadmin -getServiceState: " + name, hdfs.getServiceState(5));
                yield hdfs.idle(report, IDLE).mebibytes();
              }
              default -> handovers(hdfs, each, name, (trials + 1) / 2);
            };
        figures.put(each + ": " + name, figure);
      }
    }
  }

  private double bar(String fault, String name, int count, ThrowingConsumer<Failovers> trial) {
    Failovers trials = new Failovers();
    for (int i = 0; i < count; i++) {
      trial.accept(trials);
    }
    report.bar(fault, name, trials);
    return trials.median();
  }

  private double crashes(HdfsTrials hdfs, String size, String name, int count) {
    Samples plain = new Samples();
    Samples guided = new Samples();
    double median =
        bar(
            size.isEmpty() ? CRASH : CRASH + ", 4 GiB",
            name,
            count,
            trials -> hdfs.crash(trials, plain, guided));
    pauses("crash" + size, name, plain, guided);
    return median;
  }

  private double handovers(HdfsTrials hdfs, String fault, String name, int count) throws Exception {
    Samples plain = new Samples();
    Samples guided = new Samples();
    for (int i = 0; i < count; i++) {
      hdfs.handOver(plain, guided);
    }
    pauses(fault, name, plain, guided);
    return guided.median();
  }

  private void pauses(String fault, String name, Samples plain, Samples guided) {
    report.times(fault + ", default client: " + name, plain);
    report.times(fault + ", the guide's client: " + name, guided);
  }
}
