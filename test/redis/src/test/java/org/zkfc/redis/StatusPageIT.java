package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.zkfc.rig.Browser;

/** The page and {@code -status}, when a failover would fail though every Redis is healthy. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StatusPageIT {
  private final Wires wires = new Wires();
  private Group group;
  private Browser browser;
  private Server master;

  /** The only other member that can be elected. */
  private Server heir;

  @BeforeAll
  void start() throws Exception {
    group = new Group("StatusPageIT", wires, "fencing.1 = kill\nmember.c.priority = 0\n");
    browser = new Browser(group.rig);
    for (Server server : group.servers) {
      server.start();
    }
    group.startSidecars();
  }

  @BeforeEach
  void allIsWell() throws Exception {
    wires.lag(Wires.NONE);
    wires.cut(Wires.NONE);
    master = group.awaitSteady();
    heir = group.others(master).get(0);
    browser.open(master);
    browser.awaitText("#verdict.good", heir + " could take over", "its priority is 0");
  }

  @AfterAll
  void stop() throws Exception {
    group.close();
    wires.close();
  }

  @Test
  void aReplicaThatLagsCouldNotTakeOver() throws Exception {
    browser.awaitText(card(heir) + ".calm", "up, to " + master, "none");
    browser.awaitText(".member[data-key=c].warn", "could not take over");
    assertBothSay("good", master + " is active, and " + heir + " could take over");

    wires.lag((from, to) -> from.equals(heir.id()));
    master.call("SET", "big", "x".repeat(2_000_000));

    browser.awaitText(card(heir) + ".warn", "could not take over", "2.0 MB, over 10 s");
    assertBothSay("warn", "nobody could take over", "not replicating");
    assertThat(group.haadmin("-status").out()).containsPattern(" no .* 2.0 MB, over 10 s");
    assertNoCandidate();
    browser.assertLegible("lagging");
  }

  @Test
  void aStandbyThatIsCutOffFromZooKeeperCouldNotTakeOver() throws Exception {
    wires.cut((from, to) -> from.equals(heir.id()) && to.equals("zookeeper"));

    assertBothSay("warn", "nobody could take over", "ZooKeeper", "zkfc -check");
    browser.awaitText(card(heir) + ".warn", "could not take over");
    assertNoCandidate();
    assertThat(heir.get("/standby?reads").code()).isEqualTo(200);
  }

  @Test
  void aFrozenZooKeeperLeavesTheActiveAndItsHistory() throws Exception {
    browser.awaitText("#timeline", "became active");
    String history = master.get("/history").body();
    group.zookeeper.process().freeze();
    try {
      browser.awaitText("#verdict.warn", master + " is serving, but nothing can fail over");
      browser.awaitText("#timeline-note", "as last known");
      assertThat(master.get("/history").body()).isEqualTo(history);
      browser.awaitText("#timeline", "became active");
      browser.assertLegible("frozen");
    } finally {
      group.zookeeper.process().thaw();
    }
  }

  @Test
  void twoActivesAreRedAndTheCommandThatIsOfferedEndsThat() throws Exception {
    group.pause();
    try {
      heir.call("REPLICAOF", "NO", "ONE");

      assertBothSay("bad", "are active at once", master + " is the elected one");
      for (Server active : List.of(master, heir)) {
        browser.awaitText(card(active) + ".bad", "active");
      }
      browser.assertLegible("two-actives");
      String command = browser.evaluate("document.querySelector('code').textContent").getAsString();
      group.haadmin((command.replace("haadmin ", "") + " -force").split(" ")).output();
      browser.awaitText("#verdict.warn", master + " is active, but automatic failover is paused");
    } finally {
      group.haadmin("-resume").output();
    }
  }

  private void assertBothSay(String tone, String... words) throws Exception {
    browser.awaitText("#verdict." + tone, words);
    String status = group.haadmin("-status").output();
    assertThat(status).contains(words);
  }

  private void assertNoCandidate() {
    assertThat(heir.get("/standby").code()).isEqualTo(503);
    assertThat(heir.get("/metrics").body()).containsPattern("eligible_standby.* 0.0");
    assertThat(master.get("/metrics").body()).containsPattern("fit_standbys.* 0.0");
  }

  private static String card(Server member) {
    return ".member[data-key=" + member + "]";
  }
}
