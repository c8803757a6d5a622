package org.zkfc.spark;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.zkfc.bench.Failovers;
import org.zkfc.bench.Pace;
import org.zkfc.bench.Report;
import org.zkfc.spark.SparkCluster.Mode;

/**
 * {@code test/bench spark}: from kill -9 of the Master until the other is ALIVE, with a worker and
 * a running application. Its argument is the number of trials.
 */
public final class SparkBench {
  private static final String CRASH = "Spark master, kill -9, until the other is ALIVE";
  private static final Duration POLL = ofMillis(20);

  private SparkBench() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    int trials = Integer.parseInt(args[0]);
    Report report = new Report("spark");
    Failovers ours = measure(Mode.ZKFC_ON_ZOOKEEPER, trials);
    report.bar(CRASH, "zkfc", ours);
    Failovers stock = measure(Mode.STOCK, (trials + 1) / 2);
    report.bar(CRASH, "Spark's own election", stock);
    report.atLeast("times as fast as Spark's own", stock.median() / ours.median(), 30);
    report.exit();
  }

  private static Failovers measure(Mode mode, int trials) throws IOException, InterruptedException {
    Failovers crashes = new Failovers();
    try (SparkCluster cluster = new SparkCluster("bench-" + mode, mode)) {
      cluster.syncs = true;
      cluster.start();
      cluster.startApplication();
      for (int trial = 0; trial < trials; trial++) {
        MasterHost active = cluster.awaitSteady();
        crash(cluster, active, mode, crashes);
        if (trial + 1 < trials) {
          cluster.startMaster(active);
        }
      }
    }
    return crashes;
  }

  /** A trial counts only if the worker and the application came along. */
  private static void crash(SparkCluster cluster, MasterHost active, Mode mode, Failovers trials)
      throws IOException, InterruptedException {
    MasterHost next = cluster.other(active);
    MasterHost.View before = active.view();
    ProcessHandle victim = ProcessHandle.of(active.service().pid()).orElseThrow();
    Pace.randomMoment(ofSeconds(2));
    Instant fault = Instant.now();
    victim.destroyForcibly();
    SparkCluster.await(next + " to be ALIVE").pollInterval(POLL).until(() -> next.is("ALIVE"));
    Instant alive = Instant.now();
    if (mode == Mode.STOCK) {
      trials.add(fault, alive);
    } else {
      trials.addRecovered(
          fault, alive, List.of(active.sidecar(), next.sidecar()), next.statusPort());
    }
    cluster.awaitAnotherJob();
    assertThat(next.view()).isEqualTo(before);
  }
}
