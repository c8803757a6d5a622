package org.zkfc.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.zkfc.spark.MasterHost.View;
import org.zkfc.spark.SparkCluster.Mode;

class FailoverIT {
  private SparkCluster cluster;
  private View before;

  @Test
  void anApplicationRunsThroughACrashAFrozenHostAndAHandover() throws Exception {
    try (SparkCluster started = new SparkCluster("FailoverIT", Mode.ZKFC_ON_ZOOKEEPER)) {
      cluster = started;
      cluster.start("election.lease = 6s", "health.timeout = 1m");
      cluster.startApplication();
      MasterHost first = cluster.awaitSteady();
      MasterHost second = cluster.other(first);
      before = first.view();
      assertThat(before.activeapps()).hasSize(1);

      first.service().kill();
      assertCarriesOn(second);
      restart(first);

      second.freeze();
      assertCarriesOn(first);
      second.thaw();
      assertThat(second.service().awaitExit()).isEqualTo(75);
      assertThat(second.service().log()).containsPattern("zkfc: .*lease");
      assertCarriesOn(first);
      restart(second);

      assertThat(cluster.haadmin("-failover", second).output()).contains("successful");
      assertThat(second.view().status()).isEqualTo("ALIVE");
      assertThat(first.service().awaitExit()).isEqualTo(75);
      assertCarriesOn(second);

      assertThat(cluster.worker.log()).containsOnlyOnce("Asked to launch executor");
      assertThat(cluster.worker.log()).doesNotContain("Asked to kill");
    }
  }

  private void assertCarriesOn(MasterHost next) throws IOException {
    SparkCluster.await(next + " to be ALIVE with the same worker, application and cores")
        .untilAsserted(() -> assertThat(next.view()).isEqualTo(before));
    cluster.awaitAnotherJob();
  }

  private void restart(MasterHost host) throws IOException, InterruptedException {
    cluster.startMaster(host);
    assertThat(cluster.awaitSteady()).isEqualTo(cluster.other(host));
  }
}
