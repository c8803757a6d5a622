package org.zkfc.hadoop;

import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.ACTIVE;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.OBSERVER;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.STANDBY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.hadoop.Hdfs.Make.OURS;
import static org.zkfc.hadoop.Hdfs.Make.STOCK;

import java.util.List;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.SafeModeAction;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Rig;
import org.zkfc.rig.ZooKeeperProcess;

/** Three NameNodes with service and lifeline ports. The observer has the highest priority. */
class ObserverIT extends HdfsScenario {
  private static final List<String> IDS = List.of("nn1", "nn2", "nn3");

  @BeforeAll
  void startCluster() throws Exception {
    rig = new Rig("hdfs-observer");
    hdfs = new Hdfs(rig, new ZooKeeperProcess(rig).start().connectString(), 1, "nn1", "nn2", "nn3");
    for (String id : IDS) {
      hdfs.settings.put(Hdfs.key("dfs.namenode.servicerpc-address", id), Hadoop.freeAddress());
      hdfs.settings.put(Hdfs.key("dfs.namenode.lifeline.rpc-address", id), Hadoop.freeAddress());
    }
    hdfs.settings.put("zkfc.member.nn3.priority", 200);
    hdfs.start();
    IDS.forEach(id -> hdfs.awaitState(id, STANDBY));
    hdfs.haadmin("-transitionToObserver", "--forcemanual", "-force", "nn3").output();
  }

  @Test
  @Order(1)
  void coldStartInSafeModeElectsAndPassesOverTheObserver() throws Exception {
    hdfs.safeMode("nn1", SafeModeAction.SAFEMODE_ENTER);
    hdfs.safeMode("nn2", SafeModeAction.SAFEMODE_ENTER);

    hdfs.startControllers(OURS);

    Await.until("an active", () -> hdfs.state("nn1") == ACTIVE || hdfs.state("nn2") == ACTIVE);
    assertThat(hdfs.state("nn3")).isEqualTo(OBSERVER);
    hdfs.safeMode("nn1", SafeModeAction.SAFEMODE_LEAVE);
    hdfs.safeMode("nn2", SafeModeAction.SAFEMODE_LEAVE);
    workload = new Workload(hdfs);
  }

  @Test
  @Order(2)
  void handoverToTheObserverIsRefused() throws Exception {
    String active = hdfs.awaitSteady();

    assertThat(StockAdmin.run(hdfs, "", "-failover", active, "nn3").exit()).isEqualTo(255);
    Rig.Result forced = hdfs.haadmin("-failover", "--forceactive", "-force", "nn3");

    assertThat(forced.exit()).isEqualTo(255);
    assertThat(forced.err()).contains("nn3 is an observer");
    assertThat(hdfs.state(active)).isEqualTo(ACTIVE);
  }

  @Test
  @Order(3)
  void observerIsNeitherElectedNorDemotedInAFailover() throws Exception {
    String first = hdfs.awaitSteady();
    String second = hdfs.other(first);
    workload.awaitProgress();

    hdfs.nameNode(first).kill();
    hdfs.awaitState(second, ACTIVE);
    workload.awaitProgress();
    hdfs.nameNode(second).kill();

    Await.until(
        "the observer's sidecar to see that nobody is active",
        () -> hdfs.member("nn3").status("reason").matches("cannot be active.*observer.*"));
    hdfs.startNameNode(first);
    hdfs.startNameNode(second);
    assertThat(hdfs.awaitSteady()).isNotEqualTo("nn3");
    assertThat(hdfs.state("nn3")).isEqualTo(OBSERVER);
    workload.assertNothingLost();
  }

  @Test
  @Order(4)
  void formerObserverTakesAHandoverPastAStockStandby() throws Exception {
    String active = hdfs.awaitSteady();
    String stock = hdfs.other(active);
    hdfs.controller(stock).terminate();
    hdfs.startController(stock, STOCK);
    hdfs.haadmin("-transitionToStandby", "--forcemanual", "-force", "nn3").output();
    hdfs.awaitSteady();

    String ours = hdfs.haadmin("-failover", "nn3").output();

    assertThat(hdfs.awaitSteady()).isEqualTo("nn3");
    assertThat(ours).isEqualTo(StockAdmin.run(hdfs, "", "-failover", active, "nn3").output());
    hdfs.haadmin("-failover", stock).output();
    assertThat(hdfs.awaitSteady()).isEqualTo(stock);
    hdfs.haadmin("-failover", active).output();
    assertThat(hdfs.awaitSteady()).isEqualTo(active);
    workload.assertNothingLost();
  }
}
