package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Layout;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Journal.Kind;

/** Services that enforce the lease, and no fence method. */
class FailoverIT extends SharedCluster {
  private static final Duration LONGER_THAN_THE_LEASE = Duration.ofMillis(3500);

  @Override
  void boot() throws Exception {
    // Both are longer than any wait of a test, so nothing here can pass by timing out.
    cluster.set("zookeeper.session-timeout", "2m").set("health.timeout", "2m");
    cluster.set("service.token", "s3cret-token").knob("token=s3cret-token").start();
  }

  @Test
  void aCrashIsProvedByTheExitAndExplainedByTheHistory() throws Exception {
    active.service().kill();
    HistoryEntry promotion = awaitFailover();
    assertThat(promotion.cause()).contains("the service of " + active);
    assertThat(promotion.proof()).contains("the process of " + active + " exited");
    assertThat(active.get("/active").code()).isEqualTo(503);

    active.startService();
    journal.await(active.id(), Kind.FOLLOWED, start);
    assertThat(cluster.awaitSteady()).isEqualTo(standby);
    assertThat(cluster.haadmin("-history").output())
        .contains(promotion.cause(), promotion.proof())
        .doesNotContain("s3cret");
    assertThat(active.sidecar().log()).doesNotContain("s3cret", "\tat ");
  }

  @Test
  void aHandoverReturnsOnceTheTargetIsActive() throws Exception {
    assertThat(cluster.haadmin("-failover", standby).output()).contains("successful");
    assertThat(standby.get("/active").code()).isEqualTo(200);
    assertThat(awaitFailover().proof()).contains("acknowledged standby");
    assertThat(journal.await(active.id(), Kind.STOPPED, start).at())
        .isLessThan(journal.await(standby.id(), Kind.ACTIVATED, start).at());
  }

  @Test
  void aFrozenHostIsReplacedWhenItsLeaseRunsOutAndWakesAsStandby() throws Exception {
    active.freeze();
    assertThat(awaitFailover().proof()).contains("lease expired");
    active.thaw();
    journal.await(active.id(), Kind.STOPPED, start);
    assertThat(cluster.awaitSteady()).isEqualTo(standby);
  }

  @Test
  void sigtermHandsOverBeforeTheSidecarExits() throws Exception {
    assertThat(active.sidecar().terminate()).isZero();
    HistoryEntry promotion = awaitFailover();
    assertThat(promotion.cause()).contains("asked to stop");
    assertThat(promotion.proof()).contains("acknowledged standby");
    assertThat(active.service().isAlive()).isTrue();
  }

  @Test
  void aRestartedSidecarReplacesTheZnodesOfItsOldSession() throws Exception {
    String path = new Layout(Cluster.BASE).member(standby.id());
    ZooKeeper zookeeper = cluster.zookeeper().connect();
    try {
      standby.sidecar().kill();
      long oldSession = zookeeper.exists(path, false).getEphemeralOwner();
      standby.startSidecar();
      standby.awaitReason(active + " is active");
      assertThat(zookeeper.exists(path, false).getEphemeralOwner()).isNotEqualTo(oldSession);
    } finally {
      zookeeper.close();
    }
    journal.assertUndisturbed(active.id(), start, Duration.ZERO);
  }

  @Test
  void theLockOfADeadSidecarHoldsNobodyUp() throws Exception {
    active.sidecar().kill();
    assertThat(awaitFailover().cause()).contains("stopped renewing");
    active.startSidecar();
    assertThat(cluster.awaitSteady()).isEqualTo(standby);
  }

  @Test
  void aSecondSidecarAtTheSameAddressRefusesToStart() throws Exception {
    var second = cluster.rig().run(active.sidecarCommand());
    assertThat(second.exit()).isNotZero();
    assertThat(second.err()).contains(":" + active.statusPort()).doesNotContain("\tat ");
    journal.assertUndisturbed(active.id(), start, Duration.ZERO);
  }

  @Test
  void anUnhealthyServiceWithNoStandbyServesUntilOneComes() throws Exception {
    standby.service().kill();
    active.turn("healthy=false");
    try {
      journal.assertUndisturbed(active.id(), start, LONGER_THAN_THE_LEASE);
      assertThat(active.get("/active").code()).isEqualTo(200);

      standby.startService();
      assertThat(awaitFailover().cause()).contains("unhealthy");
    } finally {
      active.turn("healthy=true");
    }
  }

  @Test
  void aHealthCheckThatIsSlowerThanTheLeaseCostsNothing() throws Exception {
    active.turn("checkMillis=" + LONGER_THAN_THE_LEASE.toMillis());
    try {
      journal.assertUndisturbed(active.id(), start, LONGER_THAN_THE_LEASE);
    } finally {
      active.turn("checkMillis=0");
    }
  }
}
