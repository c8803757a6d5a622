package org.zkfc.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.ACTIVE;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.STANDBY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.hadoop.Hdfs.Make.OURS;
import static org.zkfc.hadoop.Hdfs.Make.STOCK;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.hdfs.tools.DFSZKFailoverController;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.zkfc.rig.Await;
import org.zkfc.rig.Rig;
import org.zkfc.rig.ZooKeeperProcess;

/** From stock controllers to ours and back, one at a time, with no edit and no format. */
class MigrationIT extends HdfsScenario {
  private static final String BASE = "/hadoop-ha/ns1";
  private static final String LOCK = BASE + "/ActiveStandbyElectorLock";
  private static final String BREADCRUMB = BASE + "/ActiveBreadCrumb";

  private ZooKeeper zooKeeper;
  private byte[] stockBytesOfNn2;

  @BeforeAll
  void startWithStockControllers() throws Exception {
    rig = new Rig("hdfs-migration");
    ZooKeeperProcess server = new ZooKeeperProcess(rig).start();
    zooKeeper = server.connect();
    hdfs = new Hdfs(rig, server.connectString(), 1, "nn1", "nn2");
    hdfs.settings.put("ha.zookeeper.session-timeout.ms", 4000);
    hdfs.settings.put("ha.zookeeper.auth", "@" + rig.write("zk-auth", "digest:hdfs:s3cret\n"));
    hdfs.settings.put(
        "ha.zookeeper.acl",
        "digest:%s:rwcda,world:anyone:r"
            .formatted(DigestAuthenticationProvider.generateDigest("hdfs:s3cret")));
    hdfs.settings.put("ha.failover-controller.graceful-fence.rpc-timeout.ms", 3000);
    hdfs.settings.put("ipc.client.connect.retry.interval", 100);
    // Else a stock controller reuses its connection to the peer that was swapped, and fails once.
    hdfs.settings.put("ipc.client.connection.maxidletime", 1000);
    hdfs.settings.put("hadoop.security.authorization", true);
    hdfs.settings.put("security.zkfc.protocol.acl.blocked", "barred");
    hdfs.settings.put("dfs.cluster.administrators", "admin,barred");
    hdfs.settings.put(
        "dfs.ha.fencing.methods",
        """
        \tshell(exit 1)  # tried first
        # 注释
        shell(env -0 > %s/fenced-$target_namenodeid)
        """
            .formatted(rig.dir()));
    hdfs.start();
    rig.run(hdfs.stock(hdfs.folder("nn1"), DFSZKFailoverController.class, "-formatZK")).output();
    hdfs.startControllers(STOCK);
    workload = new Workload(hdfs);
  }

  @AfterEach
  void oneIsActiveAndNoAcknowledgedFileIsMissing() throws Exception {
    hdfs.awaitSteady();
    workload.assertNothingMissing();
  }

  @AfterAll
  void everyAcknowledgedFileReadsBack() throws Exception {
    workload.assertNothingLost();
  }

  @AfterAll
  void closeSession() throws InterruptedException {
    zooKeeper.close();
  }

  @Test
  @Order(1)
  void ourHaadminDrivesStockControllers() throws Exception {
    makeActive("nn2");
    stockBytesOfNn2 = zooKeeper.getData(LOCK, false, null);

    hdfs.haadmin("-failover", "nn2", "nn1").output();

    assertThat(hdfs.state("nn1")).isEqualTo(ACTIVE);
  }

  @Test
  @Order(2)
  void swappingTheStandbysControllerDisturbsNothing() throws Exception {
    long lock = zooKeeper.exists(LOCK, false).getCzxid();

    swap("nn2", OURS);

    assertThat(hdfs.awaitSteady()).isEqualTo("nn1");
    assertThat(zooKeeper.exists(LOCK, false).getCzxid()).isEqualTo(lock);
    assertThat(hdfs.haadmin("-getActive").output()).isEqualTo("nn1");
  }

  @Test
  @Order(3)
  void mixedPairHandsOverInBothDirectionsWithEitherHaadmin() throws Exception {
    makeActive("nn2");
    assertThat(zooKeeper.getData(LOCK, false, null)).isEqualTo(stockBytesOfNn2);
    assertThat(zooKeeper.getData(BREADCRUMB, false, null)).isEqualTo(stockBytesOfNn2);
    makeActive("nn1");
    assertThat(hdfs.haadmin("-getActive").output()).isEqualTo("nn1");

    for (String id : List.of("nn2", "nn1")) {
      hdfs.awaitSteady();
      hdfs.haadmin("-failover", id).output();
      assertThat(hdfs.state(id)).isEqualTo(ACTIVE);
    }
  }

  @Test
  @Order(4)
  void mixedPairSurvivesACrashOfEitherNameNode() throws Exception {
    for (String id : List.of("nn1", "nn2")) {
      makeActive(id);
      hdfs.nameNode(id).kill();
      hdfs.awaitState(hdfs.other(id), ACTIVE);
      workload.awaitProgress();
      hdfs.startNameNode(id);
    }
  }

  @Test
  @Order(5)
  void mixedPairSurvivesAFreezeOfEitherController() throws Exception {
    for (String id : List.of("nn1", "nn2")) {
      makeActive(id);
      hdfs.controller(id).freeze();
      hdfs.awaitState(hdfs.other(id), ACTIVE);
      assertThat(hdfs.state(id)).isEqualTo(STANDBY);
      hdfs.controller(id).thaw();
      assertThat(hdfs.awaitSteady()).isEqualTo(hdfs.other(id));
    }
  }

  @Test
  @Order(6)
  void stockFencesAHostThatOursLeftActive() throws Exception {
    makeActive("nn2");
    Files.deleteIfExists(fenced("nn2"));

    killHost("nn2");

    hdfs.awaitState("nn1", ACTIVE);
    assertThat(fenced("nn2")).exists();
    hdfs.startNameNode("nn2");
    hdfs.startController("nn2", OURS);
  }

  @Test
  @Order(7)
  void swappingTheActivesControllerCompletesTheMigration() throws Exception {
    makeActive("nn1");

    swap("nn1", OURS);

    Await.until(
        "one of ours to hold the role",
        () -> hdfs.member(hdfs.awaitSteady()).status("holding").equals("true"));
  }

  @Test
  @Order(8)
  void fenceScriptGetsTheEnvironmentThatStockGaveIt() throws Exception {
    makeActive("nn2");
    Map<String, String> fromStock = environmentOfFence("nn2");
    Files.delete(fenced("nn2"));

    killHost("nn2");

    hdfs.awaitState("nn1", ACTIVE);
    hdfs.startNameNode("nn2");
    hdfs.startController("nn2", OURS);
    assertThat(fromStock).containsEntry("dfs_ha_namenode_id", "nn2").hasSizeGreaterThan(500);
    fromStock.entrySet().removeAll(environmentOfFence("nn2").entrySet());
    assertThat(fromStock).as("what stock gave and ours did not").isEmpty();
  }

  @Test
  @Order(9)
  void everyZnodeHasTheConfiguredAclAndOrdersNeedItsSecret() throws Exception {
    List<ACL> configured = zooKeeper.getACL(BASE, null);
    List<String> znodes = ZKUtil.listSubTreeBFS(zooKeeper, BASE);
    assertThat(znodes).contains(LOCK, BASE + "/term", BASE + "/members/nn1");
    for (String znode : znodes) {
      assertThat(zooKeeper.getACL(znode, null)).as(znode).isEqualTo(configured);
    }

    String stranger = "-Dha.zookeeper.auth=digest:hdfs:guess";
    assertThat(hdfs.haadmin(stranger, "-pause").exit()).isEqualTo(255);
    assertThat(hdfs.haadmin(stranger, "-failover", "--forceactive", "-force", "nn2").exit())
        .isEqualTo(255);
    assertThat(hdfs.state("nn1")).isEqualTo(ACTIVE);
    assertThat(hdfs.controller("nn1").log()).doesNotContain("s3cret");
  }

  @TestFactory
  @Order(10)
  Stream<DynamicTest> haadminAgreesWithStock() throws Exception {
    return new AdminTable(rig, hdfs, () -> makeActive("nn1"))
        .tests(
            """
              0 |           | -getServiceState nn1
              0 | as nobody | -ns ns1 -getServiceState nn2
            255 |           | -ns nowhere -getServiceState nn1
            255 |           | -getServiceState nn9
            255 |           | -getServiceState nn1 nn2
            255 |           | -D DOWN -getServiceState nn2
              0 |           | -getAllServiceState
              0 |           | -D DOWN -getAllServiceState
            255 |           | -ns nowhere -getAllServiceState
              0 |           | -checkHealth nn2
            255 | as nobody | -checkHealth nn2
            255 |           | -transitionToActive nn2
            255 |           | -transitionToStandby nn1
            255 |           | -transitionToObserver nn2
            255 | no        | -transitionToStandby --forcemanual nn1
              0 | yes       | -transitionToStandby -forcemanual nn2
            255 | yes       | -transitionToActive --forcemanual nn2
            255 | yes       | -transitionToObserver --forcemanual nn1
              0 | as admin  | -failover nn1 nn2
              0 |           | -failover nn2 nn1
              0 |           | -failover nn1 nn1
            255 | as nobody | -failover nn1 nn2
            255 | as barred | -failover nn1 nn2
            255 |           | -failover --forcefence nn1 nn2
            255 |           | -failover --forceactive nn1 nn2
            255 |           | -failover nn9 nn2
              0 | differs   | -help
              0 | differs   | -help failover
            255 |           | -help nonsense
            255 |           | -nonsense
            255 |           | -ns
            255 |           |"""
                .replace(
                    "DOWN",
                    Hdfs.key("dfs.namenode.rpc-address", "nn2") + "=" + Hadoop.freeAddress()));
  }

  @Test
  @Order(11)
  void goingBackToStockWorksTheSameWay() throws Exception {
    makeActive("nn1");

    swap("nn2", STOCK);
    assertThat(hdfs.awaitSteady()).isEqualTo("nn1");
    swap("nn1", STOCK);

    hdfs.awaitState("nn2", ACTIVE);
    makeActive("nn1");
  }

  private void swap(String id, Hdfs.Make make) throws Exception {
    hdfs.controller(id).terminate();
    hdfs.startController(id, make);
  }

  private void killHost(String id) throws InterruptedException {
    hdfs.controller(id).kill();
    hdfs.nameNode(id).kill();
  }

  /** With stock haadmin, if it is not active already. */
  private void makeActive(String id) throws Exception {
    if (!hdfs.awaitSteady().equals(id)) {
      StockAdmin.run(hdfs, "", "-failover", hdfs.other(id), id).output();
      assertThat(hdfs.awaitSteady()).isEqualTo(id);
    }
  }

  private Path fenced(String id) {
    return rig.dir().resolve("fenced-" + id);
  }

  /** Without the variables that the controller inherited. */
  private Map<String, String> environmentOfFence(String id) throws Exception {
    Map<String, String> variables = new TreeMap<>();
    for (String entry : Files.readString(fenced(id), UTF_8).split("\0", -1)) {
      if (entry.matches("(?s)(dfs|fs|ha|hadoop|io|ipc|target)_.*")) {
        String[] nameAndValue = entry.split("=", 2);
        variables.put(nameAndValue[0], nameAndValue[1]);
      }
    }
    return variables;
  }
}
