package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.zkfc.redis.RawClient.Frame;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;
import redis.clients.jedis.Jedis;

/**
 * The Sentinel port, asked directly. {@link SentinelClientsIT} has the libraries and dead hosts.
 */
class SentinelIT {
  private static final String SECRET = "sesame";
  private static final String WHO = "SENTINEL GET-MASTER-ADDR-BY-NAME cache";
  private static final Duration LEASE = Duration.ofSeconds(2);
  private static final Map<String, Integer> PORTS = new HashMap<>();
  private static Group group;
  private Server master;
  private Server replica;

  @BeforeAll
  static void start() throws Exception {
    StringBuilder settings = new StringBuilder("sentinel.password = " + SECRET + "\n");
    settings.append("election.lease = " + LEASE.toMillis() + "ms\n");
    for (String id : List.of("a", "b", "c")) {
      PORTS.put(id, Ports.free());
      settings.append("member.%s.sentinel = %s:%d\n".formatted(id, Ports.HOST, PORTS.get(id)));
    }
    group = new Group("SentinelIT", Group.DIRECT, settings.toString());
    for (Server server : group.servers) {
      server.start("busy-reply-threshold 100");
    }
    group.startSidecars();
  }

  @BeforeEach
  void settle() {
    master = group.awaitSteady();
    replica = group.others(master).get(0);
  }

  @AfterAll
  static void close() {
    if (group != null) {
      group.close();
    }
  }

  private static RawClient connect(Server member) throws IOException {
    RawClient client = new RawClient(PORTS.get(member.id()));
    assertThat(client.call("AUTH " + SECRET)).hasToString("+OK");
    return client;
  }

  private static Frame ask(Server member, String command) throws IOException {
    try (RawClient client = connect(member)) {
      return client.call(command);
    }
  }

  private static List<String> address(Server server) {
    return List.of(Ports.HOST, "" + server.port);
  }

  private static List<Integer> offered(Server member) throws IOException {
    return ask(member, "SENTINEL REPLICAS cache").items().stream()
        .map(Frame::fields)
        .filter(fields -> fields.get("flags").equals("slave"))
        .map(fields -> Integer.parseInt(fields.get("port")))
        .toList();
  }

  @Test
  void answersAsARealSentinelDoes() throws Exception {
    List<Child> sentinels = new ArrayList<>();
    int port = 0;
    try {
      for (int i = 0; i < 3; i++) {
        port = Ports.free();
        // With this quorum they only watch.
        String settings =
            """
            bind %1$s
            port %2$d
            requirepass %3$s
            sentinel monitor cache %1$s %4$d 9
            sentinel auth-pass cache "%5$s"
            """
                .formatted(Ports.HOST, port, SECRET, master.port, Server.PASSWORD);
        Path file = group.rig.write("sentinel-" + i + ".conf", settings);
        sentinels.add(
            group.rig.start("sentinel-" + i, Command.of(master.program, file, "--sentinel")));
      }
      int real = port;
      Await.until("Sentinel to know all", () -> Ports.isOpen(real) && knowsAll(real));
      Await.until("both replicas", () -> offered(replica).size() == 2);

      SentinelComparison.compare(real, PORTS.get(replica.id()), SECRET, 2);
      SentinelComparison.compare(real, PORTS.get(master.id()), SECRET, 3);
    } finally {
      for (Child sentinel : sentinels) {
        sentinel.kill();
      }
    }
  }

  private static boolean knowsAll(int port) throws IOException {
    try (RawClient sentinel = new RawClient(port)) {
      sentinel.call("AUTH " + SECRET);
      String all =
          sentinel.call("SENTINEL SLAVES cache") + "" + sentinel.call("SENTINEL SENTINELS cache");
      return sentinel.call("INFO").text().contains("slaves=2,sentinels=3")
          && !all.contains("disconnected")
          && !all.contains("$err");
    }
  }

  @Test
  void failoverIsAHandoverOfWhichEverySubscriberHears() throws Exception {
    try (Writer writer = Writer.to(group.servers);
        RawClient old = connect(master);
        RawClient other = connect(replica)) {
      old.call("SUBSCRIBE +switch-master");
      other.call("HELLO 3");
      other.call("PSUBSCRIBE +sw*");
      assertThat(ask(replica, "SENTINEL CKQUORUM cache").text()).startsWith("OK 3 usable");

      assertThat(ask(replica, "SENTINEL FAILOVER cache")).hasToString("+OK");

      Server next =
          group.others(master).stream().filter(Server::isMaster).findFirst().orElseThrow();
      for (Server member : group.servers) {
        assertThat(ask(member, WHO).texts()).isIn(address(next), List.of());
      }
      String news = "cache %1$s %2$d %1$s %3$d".formatted(Ports.HOST, master.port, next.port);
      assertThat(old.read()).hasToString("*3[$message, $+switch-master, $" + news + "]");
      assertThat(other.read()).hasToString(">4[$pmessage, $+sw*, $+switch-master, $" + news + "]");
      writer.awaitProgress();
      writer.assertAllOn(next);
    }
  }

  @Test
  void aSidecarThatWasFrozenNeverNamesTheOldMaster() throws Exception {
    Server next = group.others(master).get(1);
    try (RawClient client = connect(replica)) {
      assertThat(client.call(WHO).texts()).isEqualTo(address(master));
      replica.sidecar().freeze();
      try {
        group.haadmin("-failover", next.id()).output();
        client.send(RawClient.encode(WHO));
      } finally {
        replica.sidecar().thaw();
      }
      assertThat(client.read().texts()).isIn(address(next), List.of());
      Await.until("the new master", () -> client.call(WHO).texts().equals(address(next)));
    }
  }

  @Test
  void withoutZooKeeperTheMasterIsNamedWhileItsLeaseRuns() throws Exception {
    Server third = group.others(master).get(1);
    group.zookeeper.process().freeze();
    try {
      Await.await("every sidecar to go on naming it")
          .during(LEASE.plusSeconds(1))
          .untilAsserted(
              () -> {
                for (Server member : group.servers) {
                  assertThat(ask(member, WHO).texts()).isEqualTo(address(master));
                }
              });

      // This one might now replace it, for all that the master's sidecar can know.
      third.sidecar().freeze();
      Await.until("its lease to end", () -> ask(master, WHO).items().isEmpty());
      assertThat(ask(master, "SENTINEL MASTER cache").fields().get("flags")).contains("s_down");
      assertThat(offered(master)).isEmpty();
      assertThat(ask(master, "HELLO 3").text()).startsWith("LOADING").contains("lease");
    } finally {
      group.zookeeper.process().thaw();
      third.sidecar().thaw();
    }
  }

  @Test
  void aMasterThatIsBusyOrHasNoSidecarIsStillNamed() throws Exception {
    var script = master.spin("EVAL", "redis.call('SET', 'k', 1) " + Server.SPIN, "0", "2");
    assertThat(ask(replica, WHO).texts()).isEqualTo(address(master));
    assertThat(script).succeedsWithin(Duration.ofMinutes(1));

    settle();
    group.pause();
    master.sidecar().kill();
    Await.await("it to be named")
        .during(LEASE.plusMillis(500))
        .until(() -> ask(replica, WHO).texts().equals(address(master)));
    group.startSidecar(master);
    group.haadmin("-resume").output();
  }

  @Test
  void aReplicaThatIsNoMemberIsOfferedAndFollows() throws Exception {
    Server outsider = new Server(group.rig, "outsider");
    String upstream = "replicaof " + Ports.HOST + " " + master.port;
    outsider.startPlain(upstream, "masterauth \"" + Server.PASSWORD + "\"");
    try {
      Await.until("it to be offered", () -> offered(replica).contains(outsider.port));
      assertThat(group.check(master).out())
          .contains(outsider.port + " is no member, and will be pointed");

      master.service().kill();
      Server next = group.awaitActive(group.others(master));
      master.start("busy-reply-threshold 100");
      Await.until("it to follow", () -> outsider.info("master_port").equals("" + next.port));
      outsider.awaitCopyOf(next);

      outsider.call("CONFIG", "SET", "masterauth", "outdated");
      assertThat(group.check(next).out()).containsPattern("WARN .*its masterauth is not");

      outsider.call("ACL", "SETUSER", "default", "-replicaof");
      assertThat(group.check(next).out())
          .containsPattern("WARN .*" + outsider.port + " is no member, and will not .*REPLICAOF");
      try (Jedis client = outsider.connect()) {
        client.aclSetUser("default", "+replicaof");
        client.replicaofNoOne();
      }
      for (Server member : group.servers) {
        Await.until(
            "it to be forgotten", () -> ask(member, "SENTINEL SLAVES cache").items().size() == 2);
      }
    } finally {
      outsider.service().kill();
    }
  }

  @Test
  void takesTypedLinesAndLongPipelines() throws Exception {
    try (RawClient client = new RawClient(PORTS.get(replica.id()))) {
      client.send("auth \"" + SECRET + "\"\n\nsentinel set cache quorum 1\r\n");
      assertThat(client.read()).hasToString("+OK");
      assertThat(client.read().text()).contains("zkfc.properties", "haadmin -reload");
      client.send((RawClient.encode(WHO) + RawClient.encode("SENTINEL MASTERS")).repeat(500));
      for (int i = 0; i < 500; i++) {
        assertThat(client.read().texts()).isEqualTo(address(master));
        assertThat(client.read().items()).hasSize(1);
      }
      client.send("*1\r\n$100000\r\n");
      assertThat(client.read().text()).contains("Protocol error", "16384 bytes");
      assertThatThrownBy(client::read).isInstanceOf(IOException.class);
    }
  }

  @Test
  void aClientThatReadsNothingIsClosed() throws Exception {
    try (RawClient client = connect(replica)) {
      String questions = RawClient.encode("SENTINEL SENTINELS cache").repeat(1000);
      var flood =
          new FutureTask<>(
              () -> {
                while (true) {
                  client.send(questions);
                }
              });
      new Thread(flood).start();
      assertThat(ask(replica, WHO).texts()).isEqualTo(address(master));
      assertThat(flood)
          .failsWithin(Duration.ofMinutes(1))
          .withThrowableOfType(ExecutionException.class);
    }
  }

  @Test
  void clientsPastTheLimitAreRefusedAndLeaveTheSidecarItsFiles() throws Exception {
    replica.sidecar().kill();
    Path config = group.rig.dir().resolve(replica.id() + ".properties");
    replica.startSidecar(replica.sidecarCommand(config).under("prlimit", "--nofile=400"));
    group.awaitSteady();
    List<RawClient> clients = new ArrayList<>();
    try {
      while (clients.size() < 200) {
        clients.add(connect(replica));
      }
      clients.add(new RawClient(PORTS.get(replica.id())));
      assertThat(clients.get(200).read()).hasToString("-ERR max number of clients reached");
      assertThat(clients.get(199).call(WHO).texts()).isEqualTo(address(master));
      Await.await("the count")
          .untilAsserted(
              () ->
                  assertThat(replica.get("/metrics").body())
                      .containsPattern("zkfc_sentinel_clients.* 200"));
    } finally {
      for (RawClient client : clients) {
        client.close();
      }
    }
    Await.await("room").ignoreExceptions().untilAsserted(() -> connect(replica).close());
  }

  @Test
  void aReloadChangesThePasswordAndAddsTlsWithClientsConnected() throws Exception {
    Command openssl = Command.of(Programs.assumeInstalled("openssl", "openssl"));
    String request =
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key.pem -out cert.pem";
    group.rig.run(openssl.plus((Object[]) request.split(" "))).output();
    String original = Files.readString(group.rig.dir().resolve(replica.id() + ".properties"));
    String next = original.replace("sentinel.password = " + SECRET, "sentinel.password = new");
    int port = PORTS.get(replica.id());
    try (RawClient old = connect(replica)) {
      reload(next + "sentinel.old-password = " + SECRET);
      assertThat(old.call(WHO).texts()).isEqualTo(address(master));
      connect(replica).close();
      try (RawClient early = new RawClient(port)) {
        assertThat(early.call("AUTH new")).hasToString("+OK");

        reload(
            next
                + "sentinel.tls.cert = @cert.pem\nsentinel.tls.key = @key.pem\nsentinel.tls.ca = @cert.pem");
        assertThatThrownBy(old::read).isInstanceOf(EOFException.class);
        assertThat(early.call("AUTH " + SECRET).text()).startsWith("WRONGPASS");
        assertThat(early.call(WHO).texts()).isEqualTo(address(master));
      }
      Command cli =
          Command.of("redis-cli", "-p", port, "--tls", "--cacert", "cert.pem")
              .with("REDISCLI_AUTH", "new");
      assertThat(group.rig.run(cli.plus("ping")).out()).doesNotContain("PONG");
      assertThat(group.rig.run(cli.plus("--cert", "cert.pem", "--key", "key.pem", "ping")).output())
          .isEqualTo("PONG");

      reload(original.replace("sentinel.password = " + SECRET, "sentinel.bind = localhost"));
      assertThat(ask(port, "SENTINEL FAILOVER cache").text()).startsWith("NOPERM");
    } finally {
      reload(original);
    }
  }

  private static Frame ask(int port, String command) throws IOException {
    try (RawClient client = new RawClient(port)) {
      return client.call(command);
    }
  }

  private void reload(String config) throws IOException {
    group.editConfig(replica, unused -> config);
    group.haadmin("-reload").output();
  }

  @Test
  void aSecondSidecarOnTheSamePortSaysWhatToStop() throws Exception {
    String text = Files.readString(group.rig.dir().resolve("a.properties"));
    String moved =
        text.replace(group.servers.get(0).statusAddress(), Ports.HOST + ":" + Ports.free());
    Rig.Result result =
        group.rig.run(
            group.servers.get(0).sidecarCommand(group.rig.write("second.properties", moved)));

    assertThat(result.exit()).isNotZero();
    assertThat(result.err()).contains(":" + PORTS.get("a"), "If Sentinel runs here, stop it");
  }
}
