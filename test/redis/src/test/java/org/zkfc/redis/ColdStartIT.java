package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;

class ColdStartIT {
  private static final String AOF = "appendonly yes";

  @Test
  void theWholeGroupWaitsForTheMemberWithTheNewestData() throws Exception {
    String settings = "election.lease = 4s\nelection.max-lag = 5s\nmember.a.priority = 200\n";
    try (Group group = new Group("ColdStartIT", Group.DIRECT, settings)) {
      Server a = group.servers.get(0).start(AOF);
      Server b = group.servers.get(1).start(AOF);
      Server c = group.servers.get(2).startPlain(AOF);

      // Whoever wins a first start has the data that only c had. If c's sidecar is late, a copies.
      Await.until("c to load", () -> c.info("loading").equals("0"));
      c.call("RPUSH", "old", "data");
      c.call("REPLICAOF", "127.0.0.1", "0");
      group.startSidecars();
      assertThat(group.awaitSteady().list("old")).containsExactly("data");
      group.haadmin("-failover", c.id()).output();
      assertThat(group.awaitSteady()).isEqualTo(c);
      for (Server replica : List.of(a, b)) {
        Await.until(
            "the append-only file",
            () ->
                replica.info("aof_enabled").equals("1")
                    && replica.info("aof_rewrite_in_progress").equals("0")
                    && replica.info("aof_rewrite_scheduled").equals("0"));
        replica.service().kill();
      }

      Writer writer = Writer.to(List.of(c));
      writer.stop();
      long written = Long.parseLong(c.info("master_repl_offset"));
      Await.until(
          "the writes to be older than max-lag", () -> group.term().needs().offset() >= written);
      for (Server member : group.servers) {
        member.sidecar().kill();
      }
      c.service().kill();

      a.start(AOF);
      b.start(AOF);
      group.startSidecars();
      a.awaitReason("which c had; bring that member back");
      assertThat(group.servers).noneMatch(Server::isMaster);

      c.start(AOF);
      group.awaitSteady();
      group.servers.forEach(writer::assertAllOn);
      assertThat(a.list("old")).containsExactly("data");
    }
  }
}
