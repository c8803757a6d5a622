package org.zkfc.processes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.zkfc.config.ConfigFile;
import org.zkfc.elector.zookeeper.Hand;
import org.zkfc.rig.Admin;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/** One ensemble's life under docs/zookeeper.md. Each server and sidecar has its own files. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BundledZooKeeperIT {
  private static final String OLD = "digest:zkfc:old-secret";
  private static final String NEW = "digest:zkfc:new-secret";
  private static final String FIRST = "127.0.0.21";
  private static final String SECOND = "127.0.0.22";
  private static final String THIRD = "127.0.0.23";
  private static final String SPARE = "127.0.0.24";

  private final List<String> ensemble = new ArrayList<>(List.of(FIRST, SECOND, THIRD));
  private final Map<String, Child> servers = new HashMap<>();
  private Cluster cluster;
  private Rig rig;
  private int port;
  private Host active;

  @BeforeAll
  void start() throws Exception {
    cluster = new Cluster("BundledZooKeeperIT", "a", "b").set("election.lease", "6s");
    cluster.set("zookeeper.data", "data");
    rig = cluster.rig();
    port = Ports.free();
    for (String server : ensemble) {
      configure(server, OLD);
      startServer(server);
    }
    for (Host host : cluster.hosts()) {
      host.startService();
      host.startSidecar(host.sidecarCommand(configure(host.id(), OLD)));
    }
    active = cluster.awaitSteady();
    ensemble.forEach(this::awaitServing);
  }

  @AfterAll
  void close() throws Exception {
    cluster.close();
  }

  @Test
  @Order(1)
  void onlyItsThreePortsAreOpenAndClientsNeedTheSecret() throws Exception {
    Path ss = Programs.assumeInstalled("ss", "iproute2");
    String pid = "pid=" + servers.get(FIRST).pid() + ",";
    assertThat(rig.run(Command.of(ss, "-Hltnp")).output().lines().filter(l -> l.contains(pid)))
        .allMatch(line -> line.contains(FIRST))
        .allMatch(l -> l.matches(".*:(%d|%d|%d) .*".formatted(port, port + 707, port + 1707)))
        .hasSizeBetween(2, 3);

    assertThat(list(FIRST, "/", OLD)).isEqualTo(Code.OK);
    assertThat(list(FIRST, "/")).isEqualTo(Code.SESSIONCLOSEDREQUIRESASLAUTH);
    assertThat(list(FIRST, "/", NEW)).isEqualTo(Code.SESSIONCLOSEDREQUIRESASLAUTH);
    assertThat(list(FIRST, "/", "zkfc:any")).isNotEqualTo(Code.OK);
    assertThat(check()).containsPattern("ok +ensemble .*leader.*; it can lose a host");
  }

  @Test
  @Order(2)
  void theSecretChangesWhileOneHostIsDown() throws Exception {
    long start = System.nanoTime();
    assertThat(servers.get(THIRD).terminate()).isZero();
    // If it was the leader, the others still say for a moment that they follow.
    Await.until(
        "a leader", () -> (statistics(FIRST) + statistics(SECOND)).contains("Mode: leader"));
    List.of(FIRST, SECOND).forEach(this::awaitServing);
    cluster.awaitSteady();
    assertThat(check()).contains(THIRD + ":" + port + " cannot be reached", "cannot lose a host");
    configure(FIRST, NEW);
    awaitLog(servers.get(FIRST), "first list both the old and the new secret");
    assertThat(list(FIRST, "/", OLD)).isEqualTo(Code.OK);

    // In the first step a sidecar is ahead of the servers, and in the second behind them.
    String both = OLD + "," + NEW;
    reload(active, both);
    for (String server : List.of(FIRST, SECOND)) {
      configure(server, both);
      Await.until("the new secret", () -> list(server, "/", NEW) == Code.OK);
    }
    reload(cluster.other(active), both);
    for (String server : List.of(FIRST, SECOND)) {
      configure(server, NEW);
      Await.until("the end of the old secret", () -> list(server, "/", OLD) != Code.OK);
    }
    reload(cluster.other(active), NEW);
    reload(active, NEW);
    assertThat(cluster.awaitSteady()).isEqualTo(active);
    cluster.journal().assertUndisturbed(active.id(), start, Duration.ZERO);

    Path data = rig.dir().resolve(THIRD + "/data/version-2");
    Path oldest = copyTheFirstSnapshot(data);
    startServer(THIRD);
    awaitLog(servers.get(THIRD), "it has another zookeeper.auth");
    assertThat(isServing(THIRD)).isFalse();
    Await.until("the purge", () -> Files.notExists(oldest));
    configure(THIRD, NEW);
    awaitServing(THIRD);
  }

  @Test
  @Order(3)
  void aSidecarWithTheOldSecretSaysSoAndNeedsOnlyAReload() throws Exception {
    Host standby = cluster.other(active);
    standby.sidecar().terminate();
    standby.startSidecar(standby.sidecarCommand(configure(standby.id(), OLD)));
    standby.awaitReason("If zookeeper.auth was changed on the other members, copy it");

    configure(standby.id(), NEW);
    standby.sidecar().signal("HUP");
    assertThat(cluster.awaitSteady()).isEqualTo(active);
  }

  @Test
  @Order(4)
  void aNewServerDoesNotFoundASecondEnsembleBesideTheFirst() throws Exception {
    ensemble.addAll(List.of(SPARE, "127.0.0.25"));
    Path twoMore = configure("hasty", NEW);
    ensemble.subList(3, 5).clear();

    Rig.Result result = rig.run(Command.zkfc("--config", twoMore, "-zookeeper", SPARE));

    assertThat(result.exit()).isEqualTo(78);
    assertThat(result.err()).contains("change one server at a time");
  }

  @Test
  @Order(5)
  void aServerIsReplacedWithNoRestartAndThenCarriesAFailover() throws Exception {
    long start = System.nanoTime();
    ensemble.set(2, SPARE);
    configure(FIRST, NEW);
    awaitLog(servers.get(FIRST), "which still runs. Stop that first");
    servers.get(THIRD).kill();
    configure(SECOND, NEW);
    configure(SPARE, NEW);
    startServer(SPARE);
    ensemble.forEach(this::awaitServing);
    for (Host host : cluster.hosts()) {
      reload(host, NEW);
    }

    servers.get(FIRST).kill();
    Await.until("two servers", () -> list(SECOND, Cluster.BASE, NEW) == Code.OK);
    Await.until("two servers", () -> list(SPARE, Cluster.BASE, NEW) == Code.OK);
    assertThat(cluster.awaitSteady()).isEqualTo(active);
    cluster.journal().assertUndisturbed(active.id(), start, Duration.ZERO);
    active.service().kill();
    cluster.other(active).awaitTakeover(start);
  }

  @Test
  @Order(6)
  void aSecretThatWasReplacedInOneStepIsNotTakenWhenTheQuorumGoes() throws Exception {
    // It learns that its secret works only at one of its looks, which are half a second apart.
    awaitLog(servers.get(SPARE), "serving as");
    servers.get(SECOND).kill();
    Await.until(
        "the end of the quorum",
        () -> {
          String log = servers.get(SPARE).log();
          return log.lastIndexOf("not serving until") > log.lastIndexOf("serving as");
        });

    configure(SPARE, OLD);
    awaitLog(servers.get(SPARE), "first list both the old and the new secret");
  }

  @Test
  @Order(7)
  void oneServerGrowsToThreeWithItsData() throws Exception {
    for (Child server : servers.values()) {
      server.kill();
    }
    ensemble.clear();
    for (String added : List.of("127.0.0.31", "127.0.0.32", "127.0.0.33")) {
      List<String> others = List.copyOf(ensemble);
      ensemble.add(added);
      for (String server : ensemble) {
        configure(server, NEW);
      }
      startServer(added);
      for (String server : others) {
        servers.get(server).terminate();
        startServer(server);
        awaitServing(server);
      }
      ensemble.forEach(this::awaitServing);
      if (others.isEmpty()) {
        new Hand(ConfigFile.load(file(added)).zookeeper()).close();
      }
    }

    Await.until("the first server's znode", () -> list("127.0.0.33", Cluster.BASE, NEW) == Code.OK);
  }

  /** Writes the file of a server or a sidecar, at once. */
  private Path configure(String name, String auth) throws IOException {
    String connect = ensemble.stream().map(s -> s + ":" + port).collect(Collectors.joining(","));
    cluster.set("zookeeper.connect", connect).set("zookeeper.auth", auth);
    return Files.move(rig.write(name + "/next", cluster.configText()), file(name), ATOMIC_MOVE);
  }

  private Path file(String name) {
    return rig.dir().resolve(name).resolve("zkfc.properties");
  }

  private void startServer(String server) throws Exception {
    Command command = Command.zkfc("--config", file(server), "-zookeeper", server + ":" + port);
    servers.put(server, rig.start("zookeeper-" + server, command));
  }

  /** Changes one sidecar's file, and gives the order with that file. */
  private void reload(Host host, String auth) throws Exception {
    cluster.awaitSteady();
    Admin.run(ConfigFile.load(configure(host.id(), auth)), "-reload").output();
  }

  private String check() throws Exception {
    return rig.run(Command.zkfc("--config", file("a"), "--id", "a", "-check")).out();
  }

  private static void awaitLog(Child child, String words) {
    Await.until("'" + words + "' in the log", () -> child.log().contains(words));
  }

  private void awaitServing(String server) {
    Await.until(server + " to serve", () -> isServing(server));
  }

  private boolean isServing(String server) {
    return statistics(server).contains("Mode: ");
  }

  /** Empty if it does not answer. */
  private String statistics(String server) {
    try (Socket socket = new Socket(server, port)) {
      socket.setSoTimeout(10_000);
      socket.getOutputStream().write("srvr".getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  /** What a stock client is told. */
  private Code list(String server, String path, String... logins) throws Exception {
    ZooKeeper client = new ZooKeeper(server + ":" + port, 30_000, event -> {});
    try {
      for (String login : logins) {
        client.addAuthInfo(login.split(":", 2)[0], login.split(":", 2)[1].getBytes(UTF_8));
      }
      client.getChildren(path, false);
      return Code.OK;
    } catch (KeeperException e) {
      return e.code();
    } finally {
      client.close();
    }
  }

  /** So that there are more than are kept. Returns the oldest. */
  private static Path copyTheFirstSnapshot(Path data) throws IOException {
    Path first = data.resolve("snapshot.0");
    for (int i = 1; i <= 3; i++) {
      Files.copy(first, data.resolve("snapshot." + i));
    }
    return first;
  }
}
