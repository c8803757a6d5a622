package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.rig.Await;
import org.zkfc.rig.Journal.Kind;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Web;

/** Services with no lease, which their own sidecars may kill. */
class KillIT extends SharedCluster {
  private static final int KILLED = 128 + 9;

  @Override
  void boot() throws Exception {
    cluster.set("health.timeout", "2s").set("fencing.1", "kill").knob("lease=false").start();
  }

  @Test
  void aHungServiceIsKilledAfterTheHealthTimeout() throws Exception {
    active.service().freeze();
    HistoryEntry promotion = awaitFailover();
    assertThat(promotion.cause()).contains("not responding");
    assertThat(promotion.proof()).contains("killed by its sidecar");
    assertThat(active.service().awaitExit()).isEqualTo(KILLED);
  }

  @Test
  void aServiceThatWorksOnBehindAClosedPortIsKilled() throws Exception {
    active.service().send("deaf=true");
    assertThat(awaitFailover().proof()).contains("killed by its sidecar");
    assertThat(active.service().awaitExit()).isEqualTo(KILLED);
  }

  @Test
  void anUnhealthyServiceThatCannotStopIsKilled() throws Exception {
    active.turn("failStandby=true");
    active.service().send("healthy=false");
    HistoryEntry promotion = awaitFailover();
    assertThat(promotion.cause()).contains("unhealthy", "the test says so");
    Await.await("the log")
        .untilAsserted(
            () ->
                assertThat(active.sidecar().log())
                    .containsPattern("killing the service.*failStandby is set"));
    assertThat(promotion.proof()).contains("killed by its sidecar");
    assertThat(active.service().awaitExit()).isEqualTo(KILLED);
  }

  @Test
  void aHungServiceWithNoStandbyIsLeftRunningUntilOneComes() throws Exception {
    standby.service().kill();
    active.service().freeze();
    active.awaitReason("not responding");
    Await.await("the only copy to be spared")
        .during(Duration.ofSeconds(3))
        .failFast(() -> !active.service().isAlive())
        .until(() -> true);

    standby.startService();
    assertThat(awaitFailover().cause()).contains("not responding");
    assertThat(active.service().awaitExit()).isEqualTo(KILLED);
  }

  @Test
  void aSigtermWhoseSuccessorCannotStartLeavesTheServiceActive() throws Exception {
    standby.turn("failActivation=true");
    try {
      assertThat(active.sidecar().terminate()).isZero();
      assertThat(standby.service().log()).contains("failActivation is set");
      long exit = System.nanoTime();
      assertThat(Web.get(Ports.HOST, active.servicePort(), "/ha/status").field("state"))
          .isEqualTo("active");
      journal.await(active.id(), Kind.ACTED, exit);
    } finally {
      standby.turn("failActivation=false");
    }
  }
}
