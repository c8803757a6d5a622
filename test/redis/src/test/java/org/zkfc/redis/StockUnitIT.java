package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Rig;
import org.zkfc.rig.SidecarConfig;
import org.zkfc.rig.Steady;
import org.zkfc.rig.ZooKeeperProcess;
import redis.clients.jedis.Jedis;

/**
 * Redis as Debian's unit runs it: in a user namespace that root made. The sidecars are outside, as
 * the same user, with no privileges. Each of b and c is also process 1 of a PID namespace.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StockUnitIT {
  private static final int USER = 65534;

  private final List<Server> servers = new ArrayList<>();
  private Rig rig;
  private Path home;
  private Server a;
  private Server b;
  private Server c;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    assumeTrue(System.getProperty("user.name").equals("root"), "only root can change users");
    rig = new Rig("StockUnitIT");
    home = folder;
    ZooKeeperProcess zookeeper = new ZooKeeperProcess(rig);
    SidecarConfig config =
        new SidecarConfig("cache", zookeeper.connectString())
            .set("service.password", Server.PASSWORD)
            .set("health.timeout", "3s")
            .set("fencing.1", "kill");
    for (String id : List.of("a", "b", "c")) {
      Server server = new Server(rig, id);
      config.member(id, server.statusAddress(), server.url());
      config.set("member." + id + ".priority", "" + (300 - servers.size()));
      servers.add(server);
    }
    a = servers.get(0);
    b = servers.get(1);
    c = servers.get(2);
    Files.writeString(home.resolve("zkfc.properties"), config.text());
    // The checkout may be closed to that user.
    String install =
        "cd \"$1\"; mkdir lib a b c; cp -r \"$0/bin\" .; cp \"$0\"/target/lib/*.jar lib";
    rig.run(
            Command.of(
                "sh",
                "-ec",
                install + "; chown -R $2 .; chmod -R a+rX .",
                Command.build(),
                home,
                USER))
        .output();
    zookeeper.start();
    for (Server server : servers) {
      startRedis(server);
      server.startSidecar(as(USER, zkfc(server)));
    }
    // A priority counts only among those that are up at the first election.
    if (!Steady.await(Await.await("a steady group"), servers, member -> true).equals(a)) {
      Path file = home.resolve("zkfc.properties");
      rig.run(Command.of(home.resolve("bin/haadmin"), "--config", file, "-failover", "a")).output();
    }
    assertThat(Steady.await(Await.await("a steady group"), servers, member -> true)).isEqualTo(a);
  }

  @AfterAll
  void close() {
    if (rig != null) {
      rig.close();
    }
  }

  @Test
  @Order(1)
  void checkSaysWhatIsTrueOfEachPlace() throws Exception {
    Command readLink = Command.of("readlink", "/proc/" + pid(a) + "/fd/1");
    assertThat(rig.run(as(USER, readLink)).exit()).as("descriptors are hidden").isOne();

    assertThat(check(as(USER, zkfc(b))))
        .contains("can see and kill process " + pid(b) + "\n", "crash: yes", "hang: yes");
    assertThat(check(zkfc(a).under("env", "-C", home)))
        .containsPattern("WARN +process a .*sudo -u nobody")
        .doesNotContain("hang: yes");
    assertThat(check(as(USER, zkfc(a)).under("unshare", "-pf", "--mount-proc", "--kill-child")))
        .containsPattern("FAIL +process a .*it is in another PID namespace")
        .contains("crash: no", "hang: no")
        .doesNotContain("as user", "Add the fence method");
  }

  @Test
  @Order(2)
  void checkTellsAFullMasterFromOneThatIsDown() throws Exception {
    try (Jedis last = a.fill();
        Jedis lastOfB = b.fill()) {
      b.awaitStatus("candidate", "false");
      String report = check(as(USER, zkfc(a)));
      last.configSet("maxclients", "100");
      lastOfB.configSet("maxclients", "100");

      assertThat(report)
          .containsPattern("FAIL +service a .* is running, .*too many clients")
          .containsPattern("FAIL +service b +it could not take over now: it is not ready")
          .containsPattern("ok +failover +c could take over now")
          .doesNotContain("Start it", "crash: no");
    }
  }

  @Test
  @Order(3)
  void aCrashIsSeen() throws Exception {
    a.service().kill();

    Await.until("a new master", () -> b.isMaster() || c.isMaster());
    startRedis(a);
  }

  @Test
  @Order(4)
  void aHungMasterIsKilledAndItsTwinIsNot() throws Exception {
    assertOnlyTheHungMasterIsKilled(false);
  }

  @Test
  @Order(5)
  void aSidecarThatItNeverAnsweredKillsItToo() throws Exception {
    assertOnlyTheHungMasterIsKilled(true);
  }

  private void assertOnlyTheHungMasterIsKilled(boolean newSidecar) throws Exception {
    Server master = Steady.await(Await.await("a steady group"), servers, member -> true);
    List<Server> others = servers.stream().filter(server -> !server.equals(master)).toList();
    if (newSidecar) {
      master.sidecar().kill();
    }
    rig.run(Command.of("sh", "-c", "kill -STOP $0", pid(master))).output();
    if (newSidecar) {
      master.startSidecar(as(USER, zkfc(master)));
    }

    Await.until("a new master", () -> others.stream().anyMatch(Server::isMaster));
    master.service().awaitExit();
    assertThat(others).allMatch(server -> server.service().isAlive());
    startRedis(master);
  }

  private void startRedis(Server server) throws Exception {
    Path folder = home.resolve(server.id());
    String sample = Files.readString(Command.home().resolve("conf/redis/redis.conf"));
    String own =
        "bind %s\nport %d\ndir \"%s\"\nsave \"\"\nrequirepass \"%s\"\n"
            .formatted(Ports.HOST, server.port, folder, Server.PASSWORD);
    Path config = Files.writeString(folder.resolve("redis.conf"), sample + own);
    Command redis = as(USER, Command.of(server.program, config));
    if (!server.equals(a)) {
      redis = redis.under("setpriv", "--pdeathsig=KILL", "unshare", "-pf", "--kill-child");
    }
    server.startService(
        redis.under("unshare", "-U", "sh", "-c", "echo unmapped; read _; exec \"$@\"", "sh"));
    Await.until("the namespace", () -> server.service().log().contains("unmapped"));
    for (String map : List.of("uid_map", "gid_map")) {
      Path file = Path.of("/proc/" + server.service().pid(), map);
      Files.writeString(file, "0 0 1\n%d %d 1\n".formatted(USER, USER));
    }
    server.service().send("");
    Await.until("Redis to listen", () -> Ports.isOpen(server.port));
  }

  private static long pid(Server server) {
    ProcessHandle started = ProcessHandle.of(server.service().pid()).orElseThrow();
    return server.id().equals("a")
        ? started.pid()
        : started.children().findFirst().orElseThrow().pid();
  }

  private Command zkfc(Server member) {
    return Command.of(home.resolve("bin/zkfc"), "--config", "zkfc.properties", "--id", member.id());
  }

  private String check(Command zkfc) throws Exception {
    return rig.run(zkfc.plus("-check")).out();
  }

  private Command as(int user, Command command) {
    return command
        .under(
            "setpriv",
            "--reuid=" + user,
            "--regid=" + user,
            "--clear-groups",
            "--no-new-privs",
            "--bounding-set=-all",
            "--pdeathsig=KILL")
        .under("env", "-C", home);
  }
}
