package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Rig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/** What applications and operators do to a master that works, and that must go on working. */
class WorkingMasterIT extends GroupCase {
  private static final Duration LONG = Duration.ofSeconds(60);

  WorkingMasterIT() {
    super("");
  }

  private void assertStillMaster(Server server, String reign) {
    settle();
    assertThat(master).isEqualTo(server);
    assertThat(reign()).as("its process and its promotion").isEqualTo(reign);
  }

  private String reign() {
    return master.info("run_id") + " " + master.info("master_replid");
  }

  @Test
  void aSlowScriptGetsTheWholeTimeoutAndIsThenEndedInPlaceOfTheMaster() {
    String reign = reign();

    assertThat(master.spin("EVAL", "redis.call('SET', 'k', 1) " + Server.SPIN, "0", "2"))
        .succeedsWithin(LONG);
    assertStillMaster(master, reign);

    assertThat(master.spin("EVAL_RO", Server.SPIN, "0", "50"))
        .failsWithin(LONG)
        .withThrowableThat()
        .withMessageContaining("Script killed");
    assertStillMaster(master, reign);
  }

  @Test
  void aSlowScriptRunsToItsEndIfNobodyCouldTakeOver() throws Exception {
    String reign = reign();
    for (Server replica : replicas) {
      replica.service().kill();
    }

    assertThat(master.spin("EVAL_RO", Server.SPIN, "0", "8")).succeedsWithin(LONG);

    for (Server replica : replicas) {
      start(replica);
    }
    assertStillMaster(master, reign);
  }

  @Test
  void aMasterThatCannotSaveServesReadsIfNobodyElseCanSave() throws Exception {
    String reign = reign();
    String key = write(2);
    for (Server replica : replicas) {
      replica.breakDisk();
      replica.awaitStatus("healthy", "false");
    }

    master.breakDisk();

    Await.until(
        "it to be kept or demoted",
        () -> master.status("reason").contains("nobody could take over") || !master.isMaster());
    assertThat(master.get("/active").code()).isEqualTo(200);
    assertThat(master.list(key)).containsExactly("paid");
    master.mendDisk();
    master.awaitStatus("healthy", "true");
    for (Server replica : replicas) {
      replica.mendDisk();
    }
    assertStillMaster(master, reign);
  }

  @Test
  void aFullMasterThatShutsItsSidecarOutIsLeftAlone() {
    String reign = reign();
    try (Jedis last = master.fill()) {
      last.clientKill(ClientKillParams.clientKillParams().type(ClientType.NORMAL));

      Await.await("the lock-out to be named, for longer than health.timeout")
          .during(Duration.ofSeconds(6))
          .failFast(() -> !master.service().isAlive())
          .until(() -> master.status("reason").contains("maxclients"));

      assertThat(master.get("/active").code()).isEqualTo(200);
      assertThat(last.set("k", "v")).isEqualTo("OK");
      last.configSet("maxclients", "1000");
    }
    assertStillMaster(master, reign);
  }

  @Test
  void aFullStandbyGetsTheRoleOnlyIfItMust() {
    Server full = replicas.get(0);
    String reign = reign();
    try (Jedis last = full.fill()) {
      assertThat(group.haadmin("-failover", full.id()).out()).contains("maxclients");
      assertThat(reign()).isEqualTo(reign);

      group.haadmin("-failover", full.id(), "--forceactive", "-force").output();

      assertThat(last.set("k", "v")).isEqualTo("OK");
      last.configSet("maxclients", "1000");
    }
  }

  @Test
  void aHandoverRightAfterANewRequirepassWorksOrDoesNotBegin() {
    Server target = replicas.get(0);
    String reign = reign();
    group.servers.forEach(server -> server.changePassword("another"));

    Rig.Result handover = group.haadmin("-failover", target.id());

    if (handover.exit() == 0) {
      assertThat(target.call("INCR", "n")).isNotNull();
    } else {
      assertThat(master.call("INCR", "n")).isNotNull();
      assertThat(reign()).isEqualTo(reign);
      assertThat(handover.out()).contains("service.password");
    }
    group.servers.forEach(server -> server.changePassword(Server.PASSWORD));
  }

  @Test
  void theLimitsStayAsTheyAreWhileWritesArePaused() {
    Map<String, String> limits = Map.of("maxmemory", "104857600", "min-replicas-to-write", "5");
    try (Jedis operator = master.connect()) {
      operator.configSet(limits);
      operator.clientPause(LONG.toMillis(), ClientPauseMode.WRITE);
      // The sidecar now has a reason to write its marker.
      operator.configSet("appendonly", "yes");
      Await.until("that to wait", () -> master.info("blocked_clients").equals("1"));

      assertThat(operator.configGet("maxmemory", "min-replicas-to-write")).isEqualTo(limits);

      operator.configSet(
          Map.of("maxmemory", "0", "min-replicas-to-write", "0", "appendonly", "no"));
      operator.clientUnpause();
      Await.until("it to be written", () -> master.info("blocked_clients").equals("0"));
      assertThat(master.setting("min-replicas-to-write")).isEqualTo("0");
    }
  }
}
