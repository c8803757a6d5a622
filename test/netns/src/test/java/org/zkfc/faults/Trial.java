package org.zkfc.faults;

import java.io.IOException;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.awaitility.core.ConditionTimeoutException;
import org.zkfc.faults.history.Episode;
import org.zkfc.faults.history.History;
import org.zkfc.faults.history.Outage;
import org.zkfc.faults.history.Promises;

/** Takes one cluster through faults, and checks its history after each. */
final class Trial {
  private final Cluster cluster;
  private final Tally tally;
  private final Promises promises;
  private long settledAt = System.nanoTime();
  private Member active;

  /** Waits for the first active. */
  Trial(Cluster cluster, Tally tally) throws IOException, InterruptedException {
    this.cluster = cluster;
    this.tally = tally;
    promises = cluster.startServers();
    judge(Episode.START, 1, List::of, () -> {});
  }

  void run(Schedule.Step step) throws IOException, InterruptedException {
    Fault fault = step.fault();
    Scene scene = new Scene(cluster, active, step);
    System.out.printf(
        "%tT.%<tL %-9s %-44s active %s, standby %s: ",
        LocalTime.now(ZoneId.systemDefault()),
        cluster.setup.name(),
        fault.name(),
        active.id(),
        scene.standby.id());
    History history =
        judge(
            fault.name(),
            fault.outcome().promotions,
            scene::outages,
            () -> {
              fault.injection().inject(scene);
              if (step.awaitsFailover()) {
                System.out.printf("replaced within %d ms, ", scene.awaitSuccessor().toMillis());
              }
              Thread.sleep(step.lasts().toMillis());
              System.out.printf("healed at %d ms, ", scene.elapsed().toMillis());
              scene.heal();
            });
    tally.add(history);
    System.out.printf(
        "%s %s%s%n",
        active.id(),
        history.promotions().isEmpty() ? "stayed" : "promoted",
        history.lost().isEmpty() ? "" : ", unsent tail of " + history.lost().size());
  }

  /** A fault that goes wrong, or a cluster that never settles, is checked too: that says why. */
  private History judge(
      String name, int allowed, Supplier<List<Outage>> outages, Scene.Action fault)
      throws IOException, InterruptedException {
    List<String> violations = new ArrayList<>();
    try {
      fault.run();
      active = cluster.settle();
    } catch (ConditionTimeoutException | AssertionError | IOException stuck) {
      violations.add(stuck.getMessage());
    }
    Episode episode =
        new Episode(
            name,
            settledAt,
            System.nanoTime(),
            allowed,
            outages.get(),
            Map.copyOf(cluster.extendedUntil));
    settledAt = episode.to();
    History history = cluster.recorder.cut(promises, episode);
    violations.addAll(0, history.violations());
    violations.addAll(0, cluster.service.violations());
    if (!violations.isEmpty()) {
      throw new AssertionError(String.join("\n", violations));
    }
    return history;
  }
}
