package org.zkfc.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Both shipped samples, each in a real HAProxy with a writing client, in front of one group. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HaproxyIT {
  /** Longer than a check's timeout in {@link #manualsSample}. */
  private static final Duration ABSENCE = Duration.ofMillis(1500);

  private final List<Integer> fronts = new ArrayList<>();
  private final List<Writer> writers = new ArrayList<>();
  private Group group;
  private Server master;

  @BeforeAll
  void start() throws Exception {
    Path program = Programs.assumeInstalled("haproxy", "haproxy");
    group = new Group("HaproxyIT", Group.DIRECT, "fencing.1 = kill\nelection.lease = 8s\n");
    for (Server member : group.servers) {
      member.start();
      group.startSidecar(member);
    }
    List<String> samples =
        List.of(
            Files.readString(Command.home().resolve("conf/redis/haproxy.cfg")), manualsSample());
    for (int i = 0; i < samples.size(); i++) {
      fronts.add(Ports.free());
      group.startHaproxy(program, samples.get(i), fronts.get(i));
    }
  }

  /** With a third member, a frontend, and checks that time out within a test. */
  private static String manualsSample() throws IOException {
    String page = Files.readString(Command.home().resolve("docs/status-server.md"));
    return "defaults\n timeout client 1h\n timeout server 1h\n"
        + "frontend clients\n bind 127.0.0.1:6380\n default_backend orders\n"
        + page.split("```", -1)[1]
            .replace("timeout check 6s", "timeout check 1s")
            .replace(":9000", ":6379")
            .replaceAll("server b host-b(.*)", "$0\n  server c host-c$1");
  }

  @BeforeEach
  void settle() {
    master = group.awaitSteady();
    for (int front : fronts) {
      Await.until("HAProxy to find " + master, () -> reachedThrough(front) == master.port);
      writers.add(Writer.start(List.of(front), false));
    }
  }

  @AfterEach
  void stopWriting() {
    writers.forEach(Writer::close);
    writers.clear();
  }

  @AfterAll
  void close() {
    if (group != null) {
      group.close();
    }
  }

  @Test
  void clientsStayWhileTheSidecarStalls() throws Exception {
    master.sidecar().freeze();
    try {
      assertUndisturbedFor(ABSENCE);
    } finally {
      master.sidecar().thaw();
    }
  }

  /** With no pause, a start that outlasts the lease would rightly end in a failover. */
  @Test
  void clientsStayWhileTheSidecarIsStoppedOrKilledUnderAPause() throws Exception {
    group.haadmin("-pause").output();
    try {
      master.awaitStatus("paused", "true");
      master.sidecar().terminate();
      restartSidecarUnnoticed();
      master.sidecar().kill();
      restartSidecarUnnoticed();
    } finally {
      group.haadmin("-resume").output();
    }
  }

  @Test
  void clientsStayWhileTheSidecarRestartsWithoutZooKeeper() throws Exception {
    group.zookeeper.process().kill();
    try {
      master.sidecar().kill();
      group.startSidecar(master);
      assertUndisturbedUntil(() -> master.get("/health").code() == 200);
      assertUndisturbedFor(ABSENCE);
    } finally {
      group.zookeeper.start();
    }
  }

  @Test
  void aClientThatConnectsInTheGapOfACrashGetsTheNewActive() throws Exception {
    List<Long> pauses = new ArrayList<>();
    int turnedAway = 0;
    for (int i = 0; i < 3; i++) {
      Server killed = master;
      int written = writers.get(0).count();
      killed.service().kill();
      try {
        List<Integer> reached = fronts.parallelStream().map(HaproxyIT::reachedThrough).toList();
        int successor = group.awaitActive(group.others(killed)).port;
        assertThat(reached).isSubsetOf(successor, 0);
        turnedAway += Collections.frequency(reached, 0);
        writers.forEach(Writer::awaitProgress);
        pauses.add(NANOSECONDS.toMillis(writers.get(0).longestGapSince(written)));
      } finally {
        killed.start();
      }
      master = group.awaitSteady();
    }
    System.out.println("a client's pauses in a crash, in ms: " + pauses);
    // One that is dialling the dead server just as that is marked down is cut off with the rest.
    assertThat(turnedAway).as("of six new clients, turned away").isLessThan(3);
  }

  @Test
  void aServerThatComesBackEmptyWhileItsSidecarIsAwayGetsNoClients() throws Exception {
    Server emptied = master;
    emptied.sidecar().kill();
    try {
      emptied.wipe();
      // As systemd's RestartSec would, with room for a loaded machine.
      Thread.sleep(300);
      emptied.startPlain();

      assertThat(fronts.parallelStream().map(HaproxyIT::reachedThrough))
          .doesNotContain(emptied.port);
      assertThat(emptied.info("db0")).isEmpty();
    } finally {
      group.startSidecar(emptied);
    }
  }

  @Test
  void clientsAreCutOffAHostThatHasBeenReplaced() throws Exception {
    Server frozen = master;
    frozen.sidecar().freeze();
    frozen.service().freeze();
    try {
      // Its kernel still accepts connections, so only the successor tells that it is gone.
      group.haadmin("-confirmFenced", frozen.id(), "-force").output();
      Server successor = group.awaitActive(group.others(frozen));
      long replaced = System.nanoTime();

      writers.forEach(Writer::awaitProgress);

      assertThat(Duration.ofNanos(System.nanoTime() - replaced)).isLessThan(Duration.ofSeconds(5));
      assertThat(fronts).allMatch(front -> reachedThrough(front) == successor.port);
    } finally {
      frozen.service().kill();
      frozen.sidecar().thaw();
      frozen.start();
    }
  }

  @Test
  void aMasterThatWasDemotedWithNoSuccessorGetsNoClients() throws Exception {
    group.haadmin("-pause").output();
    try {
      master.awaitStatus("paused", "true");
      master.call("REPLICAOF", Ports.HOST, "0");

      Await.until(
          "new clients to be turned away",
          () -> fronts.parallelStream().allMatch(front -> reachedThrough(front) == 0));
    } finally {
      group.haadmin("-resume").output();
    }
  }

  private void restartSidecarUnnoticed() throws Exception {
    group.startSidecar(master);
    assertUndisturbedUntil(() -> master.get("/active").code() == 200);
    assertUndisturbedFor(Duration.ofMillis(300));
  }

  private void assertUndisturbedFor(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    assertUndisturbedUntil(() -> System.nanoTime() - end > 0);
  }

  /** Neither the old connections nor new ones. */
  private void assertUndisturbedUntil(BooleanSupplier done) {
    Await.until(
        "the end of the disturbance",
        () -> {
          boolean over = done.getAsBoolean();
          assertThat(fronts).as("new clients").allMatch(at -> reachedThrough(at) == master.port);
          assertThat(writers).as("old clients").allMatch(writer -> writer.failures() == 0);
          return over;
        });
  }

  /** The port of the server that a new client gets; 0 if it is turned away. */
  private static int reachedThrough(int front) {
    try (Jedis client = Server.connect(front)) {
      return Integer.parseInt(Server.field(client.info("server"), "tcp_port"));
    } catch (JedisConnectionException e) {
      return 0;
    }
  }
}
