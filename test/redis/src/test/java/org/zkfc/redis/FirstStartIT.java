package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Rig;

/** Sidecars meet servers that have data already. */
class FirstStartIT {
  @Test
  void anOperatorChoosesAmongUnrelatedData() throws Exception {
    try (Group group = new Group("FirstStartIT/aof", Group.DIRECT, "member.b.priority = 200\n")) {
      Server a = group.servers.get(0);
      Server b = group.servers.get(1);
      for (Server server : List.of(a, b)) {
        server.startPlain("appendonly yes");
        Await.until("it to load", () -> server.info("loading").equals("0"));
        server.call(
            "EVAL",
            "for i = 1, ARGV[1] do redis.call('SET', i, i) end",
            "0",
            server.equals(a) ? "1001" : "1");
        server.service().terminate();
      }
      for (Server server : group.servers) {
        server.start("appendonly yes");
      }

      for (Server server : group.servers) {
        Await.until("it to load", () -> server.info("loading").equals("0"));
      }
      assertThat(group.check(a).out())
          .containsPattern("FAIL +services .*unrelated data \\(a has 1001 keys.*--forceactive")
          .contains("any fault: no");

      group.startSidecars();

      for (Server member : group.servers) {
        Await.until(
            "a decision",
            () ->
                group.servers.stream().anyMatch(Server::isMaster)
                    || member.status("code").equals("DIVERGED"));
      }
      assertThat(group.servers).noneMatch(Server::isMaster);
      b.awaitReason("a has 1001 keys");
      b.awaitReason("--forceactive");
      group.haadmin("-failover", "a", "--forceactive", "-force").output();
      assertThat(group.awaitSteady()).isEqualTo(a);
      assertThat(b.call("DBSIZE")).isEqualTo(1001L);
    }
  }

  @Test
  void aMasterThatCannotBeAdoptedIsLeftAsItWasAndCheckSaysWhy() throws Exception {
    try (Group group =
        new Group(
            "FirstStartIT/renamed", Group.DIRECT, "fencing.1 = kill\nhealth.timeout = 4s\n")) {
      String hidden = "rename-command CONFIG HIDDEN";
      Server master = group.servers.get(0).startPlain(hidden);
      Server outsider = new Server(group.rig, "x");
      String follow =
          "replicaof 127.0.0.1 %d\nmasterauth \"%s\"".formatted(master.port, Server.PASSWORD);
      group.servers.get(1).startPlain(hidden, follow, "replica-read-only no");
      group.servers.get(2).startPlain(follow, "replica-priority 0");
      outsider.startPlain(follow).awaitCopyOf(master);
      group.others(master).forEach(replica -> replica.awaitCopyOf(master));
      Rig.Result check = group.check(master);

      try (Writer writer = Writer.waitingForAReplica(List.of(master))) {
        group.startSidecars();
        for (Server member : group.servers) {
          Await.until(
              "a decision",
              () ->
                  !master.isMaster()
                      || List.of("NOT_ADOPTED", "AWAITING_ADOPTION", "UNFIT")
                          .contains(member.status("code")));
        }
        assertThat(master.isMaster()).isTrue();
        master.awaitReason("no command CONFIG");
        writer.awaitProgress();
        assertThat(writer.failures()).isZero();
      }

      assertThat(master.info("sync_full") + master.info("sync_partial_ok")).isEqualTo("30");
      assertThat(check.exit()).isOne();
      assertThat(check.out())
          .containsPattern("FAIL +service a +Redis has no command CONFIG")
          .containsPattern("FAIL +service a .* restart as a master")
          .containsPattern("WARN +service a .*:" + outsider.port + " is no member")
          .containsPattern("FAIL +service b +it takes writes")
          .containsPattern("FAIL +service c +its replica-priority is 0")
          .containsPattern("WARN +service c +its busy-reply-threshold is 5000.*Set it to 2000")
          .contains("any fault: no");
    }
  }
}
