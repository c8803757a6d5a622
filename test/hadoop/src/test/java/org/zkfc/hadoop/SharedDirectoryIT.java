package org.zkfc.hadoop;

import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.ACTIVE;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.STANDBY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.hadoop.Hdfs.Make.OURS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.zkfc.rig.Await;
import org.zkfc.rig.Rig;
import org.zkfc.rig.ZooKeeperProcess;

/** NameNodes that share a plain directory, which fences nobody: first by hand, then with us. */
class SharedDirectoryIT extends HdfsScenario {
  private static final String FENCING = "dfs.ha.fencing.methods";

  private Object unreachableSsh;

  @BeforeAll
  void startInManualMode() throws Exception {
    rig = new Rig("hdfs-shared-directory");
    hdfs = new Hdfs(rig, "", 0, "nn1", "nn2");
    hdfs.settings.remove("ha.zookeeper.quorum");
    hdfs.settings.put("dfs.ha.automatic-failover.enabled", false);
    unreachableSsh = hdfs.settings.put(FENCING, "shell(true)");
    hdfs.startWithoutDataNode();
    hdfs.awaitState("nn1", STANDBY);
    hdfs.awaitState("nn2", STANDBY);
  }

  private void onlyNn1IsActive() throws Exception {
    if (hdfs.state("nn2") != STANDBY) {
      StockAdmin.run(hdfs, "", "-transitionToStandby", "nn2").output();
    }
    if (hdfs.state("nn1") != ACTIVE) {
      StockAdmin.run(hdfs, "", "-transitionToActive", "nn1").output();
    }
  }

  @TestFactory
  @Order(1)
  Stream<DynamicTest> haadminAgreesWithStockInManualMode() throws Exception {
    return new AdminTable(rig, hdfs, this::onlyNn1IsActive)
        .tests(
            """
              0 | | -transitionToActive nn1
            255 | | -transitionToActive nn2
            255 | | -D DOWN -transitionToActive nn1
              0 | | -D DOWN -transitionToActive --forceactive nn1
              0 | | -transitionToStandby nn1
              0 | | -transitionToObserver nn2
            255 | | -transitionToObserver nn1
              0 | | -failover nn1 nn2
              0 | | -failover --forcefence --forceactive nn1 nn2
            255 | | -D dfs.ha.fencing.methods=shell(false) -failover --forcefence nn1 nn2
            255 | | -D DOWN -failover nn1 nn2
            255 | | -failover nn2 nn1
            255 | | -failover nn1 nn1
            255 | | -failover nn2"""
                .replace(
                    "DOWN",
                    Hdfs.key("dfs.namenode.rpc-address", "nn2") + "=" + Hadoop.freeAddress()));
  }

  @Test
  @Order(2)
  void twoPartShellMethodRunsAsUnderStock() throws Exception {
    Path trace = rig.dir().resolve("trace");
    String method =
        "%s=shell(echo new $target_namenodeid >> %s,echo old $source_namenodeid $source_port >> %2$s)"
            .formatted(FENCING, trace);
    String[] arguments = {"-D", method, "-failover", "--forcefence", "nn1", "nn2"};
    onlyNn1IsActive();
    StockAdmin.run(hdfs, "", arguments).output();
    String byStock = Files.readString(trace);
    Files.delete(trace);
    onlyNn1IsActive();

    hdfs.haadmin((Object[]) arguments).output();

    assertThat(Files.readString(trace)).startsWith("new nn2\nold nn1").isEqualTo(byStock);
  }

  @Test
  @Order(3)
  void deadHostIsNotReplacedWithoutProof() throws Exception {
    hdfs.settings.put("ha.zookeeper.quorum", new ZooKeeperProcess(rig).start().connectString());
    hdfs.settings.put("dfs.ha.automatic-failover.enabled", true);
    hdfs.settings.put(FENCING, unreachableSsh);
    hdfs.nameNode("nn2").kill();
    hdfs.startNameNode("nn1");
    hdfs.startNameNode("nn2");
    hdfs.startControllers(OURS);
    String dead = hdfs.awaitSteady();
    String survivor = hdfs.other(dead);

    hdfs.controller(dead).kill();
    hdfs.nameNode(dead).kill();

    Await.until(
        "fencing to fail", () -> hdfs.member(survivor).status("code").equals("FENCE_FAILED"));
    assertThat(hdfs.state(survivor)).isEqualTo(STANDBY);
    hdfs.haadmin("-confirmFenced", "-force", dead).output();
    hdfs.awaitState(survivor, ACTIVE);
  }
}
