package org.zkfc.bench;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Journal;

/**
 * {@code test/bench alarms}: the manual's times for a fast network raise no false alarm on a busy
 * host with a poor one. Its argument is in minutes, and {@code BUSY_LOOPS} sets the load.
 */
public final class AlarmsBench {
  private static final int LOOPS_PER_CORE = 4;
  private static final Duration DELAY = ofMillis(20);
  private static final double LOSS_PERCENT = 1;
  private static final Duration LOAD_PERIOD = ofSeconds(5);

  private AlarmsBench() {}

  public static void main(String[] args) throws Exception {
    Report report = new Report("alarms");
    Duration span = ofMinutes(Integer.parseInt(args[0]));
    int usual = LOOPS_PER_CORE * Runtime.getRuntime().availableProcessors();
    int loops =
        Integer.parseInt(Objects.requireNonNullElse(System.getenv("BUSY_LOOPS"), "" + usual));
    PoorLink.prepareNetwork();
    try (HttpTrials http = new HttpTrials("alarms", 3, AlarmsBench::setUp)) {
      Cluster cluster = http.cluster;
      PoorLink link = new PoorLink(cluster.rig(), DELAY, LOSS_PERCENT, remotePorts(cluster));
      Pace.afterStart();
      long epoch = Long.parseLong(cluster.awaitSteady().status("epoch"));
      long start = System.nanoTime();
      for (int i = 0; i < loops; i++) {
        cluster.rig().start("loop", Command.of("sh", "-c", "while :; do :; done"));
      }
      DoubleSummaryStatistics load = watchLoad(span);
      PoorLink.Tally tally = link.tally();
      report.print(
          "%d minutes with %d busy loops; the load's mean was %.1f, and its peak %.1f",
          span.toMinutes(), loops, load.getAverage(), load.getMax());
      report.print(
          "%d packets, of which %.2f%% were lost; the others took %.1f ms each way, and at most %.0f",
          tally.packets(), tally.lossPercent(), tally.delayMillis(), tally.longestMillis());
      report.atMost(
          "stops of the service", cluster.journal().since(start, Journal.Kind.STOPPED).size(), 0);
      long epochs = Long.parseLong(cluster.awaitSteady().status("epoch")) - epoch;
      report.atMost("new epochs", (double) epochs, 0);
    }
    report.exit();
  }

  private static void setUp(Cluster cluster) {
    HttpTrials.withFastTimes(cluster);
    // Else three hosts, ZooKeeper and the network would all compete as one program.
    cluster.rig().scheduleSeparately();
  }

  /** A service is on its sidecar's host, so only ZooKeeper and the sidecars are far away. */
  private static List<Integer> remotePorts(Cluster cluster) {
    List<Integer> ports = new ArrayList<>(List.of(cluster.zookeeper().port()));
    cluster.hosts().stream().map(Host::statusPort).forEach(ports::add);
    return ports;
  }

  private static DoubleSummaryStatistics watchLoad(Duration span)
      throws IOException, InterruptedException {
    DoubleSummaryStatistics load = new DoubleSummaryStatistics();
    for (long end = System.nanoTime() + span.toNanos(); System.nanoTime() - end < 0; ) {
      Thread.sleep(LOAD_PERIOD.toMillis());
      load.accept(Double.parseDouble(Files.readString(Path.of("/proc/loadavg")).split(" ", 2)[0]));
    }
    return load;
  }
}
