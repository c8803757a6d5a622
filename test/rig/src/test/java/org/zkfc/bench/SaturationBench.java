package org.zkfc.bench;

import static java.time.Duration.ofMinutes;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Journal;

/** {@code test/bench saturation}: no false alarm on a busy host. Its argument is in minutes. */
public final class SaturationBench {
  private static final int SPINNERS_PER_CORE = 4;

  private SaturationBench() {}

  public static void main(String[] args) throws Exception {
    Report report = new Report("saturation");
    Duration span = ofMinutes(Integer.parseInt(args[0]));
    int spinners = SPINNERS_PER_CORE * Runtime.getRuntime().availableProcessors();
    try (HttpTrials http = new HttpTrials("saturation", 2)) {
      Cluster cluster = http.cluster;
      Host active = cluster.awaitSteady();
      String epoch = active.status("epoch");
      long start = System.nanoTime();
      for (int i = 0; i < spinners; i++) {
        cluster.rig().start("spinner", Command.of("sh", "-c", "while :; do :; done"));
      }
      Thread.sleep(span.toMillis());
      report.print(
          "%d busy loops for %d minutes; load average %s",
          spinners, span.toMinutes(), Files.readString(Path.of("/proc/loadavg")).split(" ", 2)[0]);
      report.atMost(
          "new epochs",
          Double.parseDouble(cluster.awaitSteady().status("epoch")) - Double.parseDouble(epoch),
          0);
      report.atMost(
          "stops of the service", cluster.journal().since(start, Journal.Kind.STOPPED).size(), 0);
    }
    report.exit();
  }
}
