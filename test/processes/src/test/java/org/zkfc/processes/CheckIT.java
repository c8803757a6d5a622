package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.zkfc.rig.Await;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Journal;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Rig;

/** {@code zkfc -check} at each step of setting up a cluster whose services have no lease. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CheckIT {
  private static final String SECRET = "hunter2";

  private Cluster cluster;

  @BeforeAll
  void configure() throws Exception {
    cluster = new Cluster("CheckIT", "a", "b").knob("lease=false").set("fencing.1", "kill");
    cluster.set("zookeeper.auth", "digest:zkfc:" + SECRET);
  }

  @AfterAll
  void close() throws Exception {
    cluster.close();
  }

  private Rig.Result check(String configuration) throws Exception {
    Path file = cluster.rig().write("check.properties", configuration);
    Rig.Result result = cluster.rig().run(Command.zkfc("--config", file, "--id", "a", "-check"));
    assertThat(result.out() + result.err()).doesNotContain(SECRET, "\u001b", "Exception");
    return result;
  }

  @Test
  @Order(1)
  void withNothingRunningEachFailureHasItsLine() throws Exception {
    Rig.Result result = check(cluster.configText() + "hook.command = no-such-pager " + SECRET);

    assertThat(result.exit()).isOne();
    assertThat(result.out())
        .containsPattern("FAIL +zookeeper .*Start a quorum")
        .containsPattern("FAIL +service a .*Start it")
        .containsPattern("FAIL +service b ")
        .containsPattern("FAIL +hook +no-such-pager is not a program")
        .contains("unknown, because");
  }

  @Test
  @Order(2)
  void beforeTheSidecarsStartItPassesAndLeavesNothingBehind() throws Exception {
    for (Host host : cluster.hosts()) {
      host.startService();
    }
    cluster.zookeeper().start();
    for (Host host : cluster.hosts()) {
      Await.until("the service", () -> Ports.isOpen(host.servicePort()));
    }

    assertThat(check(cluster.configText()).output())
        .contains("/zkfc/orders can be created, and is closed")
        .contains("can see and kill process " + cluster.host("a").service().pid())
        .containsPattern("WARN +sidecar b +it is not running")
        .contains("crash: yes", "hang: yes", "dead host: no, because");
    ZooKeeper client = cluster.zookeeper().connect();
    try {
      assertThat(client.getChildren("/", false)).containsExactly("zookeeper");
    } finally {
      client.close();
    }
  }

  @Test
  @Order(3)
  void onALiveClusterItRunsNoFenceCommandAndNamesSettingsThatDiffer() throws Exception {
    Path fenced = cluster.rig().dir().resolve("fenced");
    cluster.set("fencing.2", "shell(touch %s # %s)".formatted(fenced, SECRET));
    for (Host host : cluster.hosts()) {
      host.startSidecar();
    }
    Host active = cluster.awaitSteady();
    long start = System.nanoTime();

    assertThat(check(cluster.configText()).output())
        .containsPattern("WARN +ensemble .* standalone; it cannot lose a host")
        .contains("0 failures, 1 warning.", "touch is there; it was not run", "dead host: yes, if")
        .containsPattern("ok +failover +" + cluster.other(active) + " could take over now");
    Rig.Result differing =
        check(cluster.configText().replace(SECRET, SECRET + "2") + "election.lease = 5000ms");

    assertThat(differing.exit()).isOne();
    assertThat(differing.out())
        .containsPattern("FAIL +settings b +election.lease is 3s there and 5s here\\. ")
        .containsPattern("FAIL +znodes +this client may not read /zkfc/orders");
    assertThat(active.get("/settings").body()).contains("kill, shell").doesNotContain(SECRET);
    assertThat(fenced).doesNotExist();
    for (Journal.Kind change : List.of(Journal.Kind.ACTIVATED, Journal.Kind.STOPPED)) {
      assertThat(cluster.journal().since(start, change)).isEmpty();
    }
  }

  @Test
  @Order(4)
  void itFailsWheneverNoStandbyCouldTakeOver() throws Exception {
    Host standby = cluster.other(cluster.awaitSteady());

    standby.sidecar().terminate();
    assertNoFailover("failover +no standby's sidecar says");

    cluster.haadmin("-pause").output();
    cluster.other(standby).awaitStatus("paused", "true");
    assertNoFailover("failover +the cluster is paused");
  }

  private void assertNoFailover(String failure) throws Exception {
    Rig.Result result = check(cluster.configText());

    assertThat(result.out()).containsPattern("FAIL +" + failure).contains("any fault: no");
    assertThat(result.exit()).isOne();
  }
}
