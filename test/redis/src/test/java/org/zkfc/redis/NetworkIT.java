package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.zkfc.rig.Await;
import org.zkfc.rig.Rig;

/** A group that starts empty, with wires between its members that can be cut. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class NetworkIT {
  private final Wires wires = new Wires();
  private Group group;
  private Server master;

  @BeforeAll
  void start() throws Exception {
    String settings =
        """
        election.lease = 4s
        election.max-lag = 2s
        member.c.priority = 200
        fencing.1 = shell(test -e power-switch; kill -9 $(cat $target_id/redis.pid))
        """;
    group = new Group("NetworkIT", wires, settings);
    for (Server server : group.servers) {
      server.start();
    }
    group.startSidecars();
  }

  @BeforeEach
  void heal() {
    wires.cut(Wires.NONE);
    master = group.awaitSteady();
  }

  @AfterAll
  void close() throws IOException {
    if (group != null) {
      group.close();
    }
    wires.close();
  }

  @Test
  void aLaggingReplicaGetsTheRoleNeitherByHandoverNorByPriority() throws Exception {
    group.haadmin("-failover", "a").output();
    heal();
    Server killed = master;
    Server fresh = group.servers.get(1);
    try (Writer writer = Writer.waitingForAReplica(List.of(killed, fresh))) {
      wires.cut((from, to) -> from.equals("c") && to.equals("a"));
      writer.awaitProgress();

      Rig.Result handover = group.haadmin("-failover", "c");
      assertThat(handover.exit()).isEqualTo(255);
      assertThat(handover.out()).contains("did not catch up");
      writer.awaitProgress();
      assertThat(writer.failures()).isZero();

      killed.service().kill();
      assertThat(group.awaitActive(group.others(killed))).isEqualTo(fresh);
      killed.start();
      heal();
      writer.stop();
      heal();
      group.servers.forEach(writer::assertAllOn);
    }
  }

  @Test
  void aMasterThatIsCutOffIsReplacedOnlyOnceItIsFenced() throws Exception {
    Server isolated = master;
    List<Server> rest = group.others(isolated);
    try (MasterWatch watch = new MasterWatch(group.servers);
        Writer writer = Writer.waitingForAReplica(group.servers)) {
      watch.awaitSight(isolated);
      wires.cut((from, to) -> from.equals(isolated.id()) || to.equals(isolated.id()));
      Await.until(
          "a failed fence",
          () ->
              rest.stream()
                  .map(member -> member.status("reason"))
                  .anyMatch(reason -> reason.contains("could not be fenced")));
      assertThat(group.servers).filteredOn(Server::isMaster).containsExactly(isolated);

      group.rig.write("power-switch", "");
      Server successor = group.awaitActive(rest);
      watch.awaitSight(successor);
      isolated.service().awaitExit();
      isolated.start();
      wires.cut(Wires.NONE);
      isolated.awaitCopyOf(successor);
      writer.awaitProgress();
      writer.assertAllOn(successor);
    }
  }
}
