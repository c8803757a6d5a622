package org.zkfc.hadoop;

import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.ACTIVE;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.STANDBY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.zkfc.hadoop.Hdfs.Make.OURS;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.filefilter.NameFileFilter;
import org.apache.commons.io.filefilter.TrueFileFilter;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.SafeModeAction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Browser;
import org.zkfc.rig.Command;
import org.zkfc.rig.Rig;
import org.zkfc.rig.ZooKeeperProcess;

/** Two NameNodes on three JournalNodes. The only fence method is an ssh that cannot connect. */
class FailoverIT extends HdfsScenario {
  private String active;
  private String standby;

  @BeforeAll
  void startCluster() throws Exception {
    rig = new Rig("hdfs-failover");
    hdfs = new Hdfs(rig, new ZooKeeperProcess(rig).start().connectString(), 3, "nn1", "nn2");
    hdfs.settings.put("ha.health-monitor.rpc-timeout.ms", 6000);
    hdfs.settings.put("dfs.ha.zkfc.nn.http.timeout.ms", 120_000);
    hdfs.start();
    hdfs.startControllers(OURS);
    hdfs.awaitSteady();
    workload = new Workload(hdfs);
  }

  @BeforeEach
  void findRoles() {
    active = hdfs.awaitSteady();
    standby = hdfs.other(active);
    workload.awaitProgress();
  }

  @AfterEach
  void oneIsActiveAndNoAcknowledgedFileIsMissing() throws IOException {
    hdfs.awaitSteady();
    workload.assertNothingMissing();
  }

  @AfterAll
  void everyAcknowledgedFileReadsBack() throws Exception {
    workload.assertNothingLost();
  }

  @Test
  @Order(0)
  void checkFindsTheBrokenSshAndCountsOnTheJournal() throws Exception {
    Rig.Result check = rig.run(Command.zkfc("--config", hdfs.folder(active), "-check"));

    assertThat(check.exit()).isOne();
    assertThat(check.out())
        .containsPattern("FAIL +fence " + standby + " +sshfence: ")
        .containsPattern("ok +service " + standby + " .* is standby and healthy")
        .containsPattern("ok +settings " + standby)
        .contains("1 failure,", "dead host: yes, the store rejects its writes");
    assertThat(hdfs.awaitSteady()).isEqualTo(active);
  }

  @Test
  @Order(0)
  void thePageAndTheStatusKnowThatANameNodeInSafeModeCouldNotTakeOver() throws Exception {
    Browser browser = new Browser(rig);
    browser.open(hdfs.member(standby));
    browser.awaitText("#verdict.good", active + " is active, and " + standby + " could take over");

    hdfs.safeMode(standby, SafeModeAction.SAFEMODE_ENTER);
    try {
      browser.awaitText("#verdict.warn", "nobody could take over", "safemode");
      browser.assertLegible("safe-mode");
      assertThat(hdfs.haadmin("-status").output()).contains("nobody could take over", "safemode");
      assertThat(browser.errors()).isEmpty();
    } finally {
      hdfs.safeMode(standby, SafeModeAction.SAFEMODE_LEAVE);
      browser.quit();
    }
  }

  @Test
  @Order(0)
  void aReloadTakesThePriorityAndNamesWhatNeedsARestart() throws Exception {
    String port = Hdfs.key("dfs.ha.zkfc.port", standby);
    Object before = hdfs.settings.put(port, 1);
    hdfs.folder(standby);
    hdfs.settings.put(port, before);
    Rig.Result refused = hdfs.haadmin("-reload");
    assertThat(refused.exit()).isEqualTo(255);
    assertThat(refused.err()).contains(standby + ": not reloaded", "dfs.ha.zkfc.port", "restart");

    hdfs.settings.put("zkfc.member.nn1.priority", 77);
    for (String id : List.of(active, standby)) {
      hdfs.folder(id);
      hdfs.controller(id).signal("HUP");
      Await.until(
          "the new priority",
          () -> hdfs.member(id).get("/settings").body().contains("priority\":\"77"));
    }
    assertThat(hdfs.awaitSteady()).isEqualTo(active);

    assertThat(hdfs.haadmin("-failover").output()).endsWith("successful");
    assertThat(hdfs.awaitSteady()).isEqualTo(standby);
  }

  @Test
  @Order(1)
  void killedNameNodeIsReplaced() throws Exception {
    hdfs.nameNode(active).kill();

    hdfs.awaitState(standby, ACTIVE);
    workload.awaitProgress();
    assertThat(hdfs.haadmin("-history").output()).contains("the process of " + active + " exited");
    hdfs.startNameNode(active);
    assertThat(hdfs.awaitSteady()).isEqualTo(standby);
  }

  @Test
  @Order(2)
  void hungNameNodeIsReplacedWithoutWaitingForItsStackDump() throws Exception {
    int logged = hdfs.controller(active).log().length();

    hdfs.nameNode(active).freeze();

    hdfs.awaitState(standby, ACTIVE);
    workload.awaitProgress();
    assertThat(hdfs.controller(active).log().substring(logged))
        .doesNotContain("stack dump of", "no stack dump");
    hdfs.startNameNode(active);
  }

  @Test
  @Order(3)
  void stackDumpOfAHungNameNodeReachesTheLog() throws Exception {
    int logged = hdfs.controller(standby).log().length();
    hdfs.nameNode(standby).freeze();
    Await.until(
        "the hang to be seen",
        () -> hdfs.controller(standby).log().substring(logged).contains("asking for a stack dump"));

    hdfs.nameNode(standby).thaw();

    Await.await("the dump")
        .untilAsserted(
            () ->
                assertThat(hdfs.controller(standby).log().substring(logged))
                    .contains("stack dump of NameNode " + standby, "IPC Server handler"));
  }

  @Test
  @Order(4)
  void frozenHostIsReplacedAndCannotWriteWhenItThaws() throws Exception {
    hdfs.controller(active).freeze();
    hdfs.nameNode(active).freeze();

    hdfs.awaitState(standby, ACTIVE);
    workload.awaitProgress();
    assertThat(hdfs.haadmin("-history").output()).contains("the store rejects its writes");

    hdfs.nameNode(active).thaw();
    Path late = new Path("/late");
    assertThatIOException().isThrownBy(() -> hdfs.clientOf(active).mkdirs(late));
    assertThat(hdfs.nameNode(active).awaitExit()).isEqualTo(1);
    assertThat(hdfs.nameNode(active).log()).contains("is less than the last promised epoch");
    assertThat(workload.fs().exists(late)).isFalse();
    assertDataNodeObeysTheActive();

    hdfs.controller(active).thaw();
    hdfs.startNameNode(active);
    assertThat(hdfs.awaitSteady()).isEqualTo(standby);
  }

  /** A DataNode takes the command to delete a block only from the NameNode that it holds active. */
  private void assertDataNodeObeysTheActive() throws IOException {
    Path doomed = new Path("/doomed");
    try (OutputStream out = workload.fs().create(doomed)) {
      out.write(1);
    }
    String block =
        workload.fs().getClient().getLocatedBlocks("/doomed", 0).get(0).getBlock().getBlockName();
    assertThat(dataNodeHas(block)).isTrue();
    workload.fs().delete(doomed, false);
    Await.await("the block to go").ignoreExceptions().until(() -> !dataNodeHas(block));
  }

  private boolean dataNodeHas(String block) {
    return !FileUtils.listFiles(
            hdfs.data("dn").toFile(), new NameFileFilter(block), TrueFileFilter.INSTANCE)
        .isEmpty();
  }

  @Test
  @Order(5)
  void nameNodeWhoseSidecarIsKilledIsSteppedDown() throws Exception {
    hdfs.controller(active).kill();

    hdfs.awaitState(standby, ACTIVE);
    assertThat(hdfs.state(active)).isEqualTo(STANDBY);
    hdfs.startController(active, OURS);
  }

  @Test
  @Order(6)
  void operatorHandsOver() throws Exception {
    assertThat(hdfs.haadmin("-failover", active, standby).output())
        .isEqualTo("Failover to NameNode at localhost/" + hdfs.address(standby) + " successful");

    assertThat(hdfs.state(standby)).isEqualTo(ACTIVE);
    assertThat(hdfs.state(active)).isEqualTo(STANDBY);
    assertThat(hdfs.haadmin("-getActive").output()).isEqualTo(standby);
  }

  @Test
  @Order(7)
  void handoverIntoSafeModeIsRefusedUnlessForced() throws Exception {
    hdfs.safeMode(standby, SafeModeAction.SAFEMODE_ENTER);

    Rig.Result refused = hdfs.haadmin("-failover", active, standby);
    assertThat(refused.exit()).isEqualTo(255);
    assertThat(refused.err()).contains("safemode", "--forceactive");
    assertThat(StockAdmin.run(hdfs, "", "-failover", active, standby).exit()).isEqualTo(255);
    assertThat(hdfs.state(active)).isEqualTo(ACTIVE);

    hdfs.haadmin("-failover", "--forceactive", "-force", active, standby).output();
    assertThat(hdfs.state(standby)).isEqualTo(ACTIVE);
    hdfs.safeMode(standby, SafeModeAction.SAFEMODE_LEAVE);
  }
}
