package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import redis.clients.jedis.Jedis;

/** Faults of one host's Redis, in turn, on a group that ran before it had sidecars. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FailoverIT {
  private Group group;
  private Server master;

  @BeforeAll
  void adoptsARunningGroupWithNoInterruption() throws Exception {
    group = new Group("FailoverIT", Group.DIRECT, "fencing.1 = kill\nelection.lease = 8s\n");
    Server running = group.servers.get(1).startPlain();
    for (Server replica : group.others(running)) {
      replica.startPlain(
          "replicaof localhost " + running.port, "masterauth \"" + Server.PASSWORD + "\"");
      replica.awaitCopyOf(running);
    }
    try (Writer writer = Writer.to(List.of(running));
        Jedis reader = group.others(running).get(0).connect()) {
      long readerId = reader.clientId();
      group.startSidecars();
      assertThat(group.awaitSteady()).isEqualTo(running);
      writer.awaitProgress();

      assertThat(writer.failures()).isZero();
      assertThat(reader.clientId()).isEqualTo(readerId);
      assertThat(running.info("sync_full")).isEqualTo("2");
      assertThat(running.info("sync_partial_ok")).isEqualTo("0");
      writer.assertAllOn(running);
    }
  }

  @BeforeEach
  void settle() {
    master = group.awaitSteady();
  }

  @AfterAll
  void close() {
    if (group != null) {
      group.close();
    }
  }

  @Test
  void handoversUnderLoadLoseNothingAndNeverShowTwoMasters() {
    try (MasterWatch watch = new MasterWatch(group.servers);
        Writer first = Writer.to(group.servers);
        Writer second = Writer.to(group.servers)) {
      List<String> copies = fullCopies();
      for (int i = 0; i < 50; i++) {
        Server target = group.others(master).get(i / 3 % 2);
        group.haadmin("-failover", target.id()).output();
        first.awaitProgress();
        watch.awaitSight(target);
        settle();
        assertThat(master).isEqualTo(target);
      }
      first.assertAllOn(master);
      second.assertAllOn(master);
      assertThat(fullCopies()).isEqualTo(copies);
    }
  }

  private List<String> fullCopies() {
    return group.servers.stream().map(server -> server.info("sync_full")).toList();
  }

  @Test
  void aKilledMasterIsReplacedByTheFreshestAndRejoins() throws Exception {
    // Whichever replica confirmed the last write, only the freshest is sure to have them all.
    try (Writer writer = Writer.waitingForAReplica(group.servers)) {
      for (int i = 0; i < 3; i++) {
        Server killed = master;
        killed.service().kill();
        group.awaitActive(group.others(killed));
        killed.start();
        settle();
        writer.awaitProgress();

        assertThat(master).isNotEqualTo(killed);
        writer.assertAllOn(master);
      }
    }
  }

  @Test
  void aFrozenMasterIsKilledAndReplaced() throws Exception {
    Server frozen = master;
    try (Writer writer = Writer.waitingForAReplica(group.servers)) {
      frozen.service().freeze();
      group.awaitActive(group.others(frozen));
      assertThat(frozen.service().awaitExit()).isEqualTo(137);

      frozen.start();
      settle();
      writer.awaitProgress();
      writer.assertAllOn(master);
    }
  }

  @Test
  void aMasterThatRestartsEmptyWipesNobodyAndIsDemoted() throws Exception {
    Server restarted = master;
    Writer writer = Writer.waitingForAReplica(group.servers);
    writer.stop();
    settle();

    // With no failover to save them, the replicas do reconnect to the empty master.
    group.pause();
    restarted.wipe();
    restarted.startPlain();
    for (Server replica : group.others(restarted)) {
      int before = replica.service().log().length();
      Await.until(
          "a refusal", () -> replica.service().log().indexOf("Unable to AUTH", before) >= 0);
      writer.assertAllOn(replica);
    }
    assertThat(restarted.isMaster()).isTrue();
    assertThat(restarted.get("/active").code()).isEqualTo(503);

    group.haadmin("-resume").output();
    settle();
    assertThat(master).isNotEqualTo(restarted);
    group.servers.forEach(writer::assertAllOn);
  }

  @Test
  void aReplicaThatRestartsAsAMasterIsDemoted() throws Exception {
    Server before = master;
    Server stray = group.others(master).get(0);
    try (Writer writer = Writer.to(List.of(master))) {
      stray.wipe();
      stray.startPlain();
      settle();

      assertThat(master).isEqualTo(before);
      assertThat(writer.failures()).isZero();
      writer.assertAllOn(master);
    }
  }

  @Test
  void aClientBehindHaproxyFollowsAFailover() throws Exception {
    Path program = Programs.assumeInstalled("haproxy", "haproxy");
    int front = Ports.free();
    String sample = Files.readString(Command.home().resolve("conf/redis/haproxy.cfg"));
    Child haproxy = group.startHaproxy(program, sample, front);
    Server killed = master;
    try (Writer writer = Writer.start(List.of(front), true)) {
      killed.service().kill();
      Server successor = group.awaitActive(group.others(killed));
      writer.awaitProgress();
      writer.assertAllOn(successor);
    } finally {
      haproxy.kill();
      killed.start();
    }
  }
}
