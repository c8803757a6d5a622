package org.zkfc.rehearsal;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.io.IOException;
import java.time.Duration;
import org.apache.logging.log4j.LogManager;
import org.zkfc.config.Member;
import org.zkfc.controller.ZKFailoverController;
import org.zkfc.core.turn.StatusReport;

/**
 * Once a sidecar is in the election, runs the code of a failover with no effect on the cluster.
 * That code runs at no other time, and merely loading its classes left a first failover half as
 * slow again.
 */
public final class WarmUp {
  /** The launcher has the JVM compile a method after about a dozen calls. */
  private static final int ROUNDS = 16;

  private static final Duration PAUSE = ofMillis(20);
  private static final Duration CALL_LIMIT = ofSeconds(2);
  private static final Duration LOOK_EVERY = ofMillis(500);

  /** A NameNode can take an hour to load. */
  private static final Duration PATIENCE = Duration.ofDays(1);

  private WarmUp() {}

  public static void run(ZKFailoverController controller, Member self) {
    try {
      long began = System.nanoTime();
      do {
        Thread.sleep(LOOK_EVERY.toMillis());
      } while (!inElection(controller) && System.nanoTime() - began < PATIENCE.toNanos());
      Rehearsal.run(self.service().traits().quorum());
      controller.exerciseExitWatch();
      for (int round = 0; round < ROUNDS; round++) {
        controller.exercise();
        self.ownService().exercise(CALL_LIMIT);
        Thread.sleep(PAUSE.toMillis());
      }
    } catch (IOException e) {
      LogManager.getLogger(WarmUp.class).debug("the warm-up ended early: {}", e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static boolean inElection(ZKFailoverController controller) {
    StatusReport report = controller.controllerStatus().report();
    return report.zookeeper() && report.healthy();
  }
}
