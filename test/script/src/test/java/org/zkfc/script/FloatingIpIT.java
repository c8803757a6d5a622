package org.zkfc.script;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Lan;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;
import org.zkfc.rig.SidecarConfig;

/** Each host runs a Redis server, whose file name tells a client which host it has reached. */
class FloatingIpIT {
  private static final List<String> HOSTS = List.of("a", "b");
  private static Rig rig;
  private static Lan lan;

  private final Map<String, Child> services = new HashMap<>();
  private final Map<String, Child> sidecars = new HashMap<>();
  private String cidr;
  private String floating;
  private Path config;

  @BeforeAll
  static void connect() throws Exception {
    Programs.assumeInstalled("ip", "iproute2");
    Programs.assumeInstalled("nft", "nftables");
    Programs.assumeInstalled("redis-server", "redis-server");
    rig = new Rig("FloatingIpIT");
    lan = Lan.apart(rig);
  }

  @AfterEach
  void stop() throws Exception {
    for (String host : sidecars.keySet()) {
      sidecars.get(host).kill();
      services.get(host).kill();
      lan.reconnect(host);
    }
  }

  @AfterAll
  static void close() {
    if (rig != null) {
      rig.close();
    }
  }

  @Test
  void theAddressOfAPlainProgramMovesWhateverFails() throws Exception {
    start("tcp", "10.78.0.100/24");
    assertThat(check("a").output())
        .containsPattern("ok +floating IP")
        .contains("dead host: yes", "cut-off host: yes", "0 failures, 1 warning.")
        .containsPattern("WARN +ensemble");

    services.get("a").kill();
    awaitMoveTo("b");
    assertThat(lan.shell("a", "ip address; nft list tables")).doesNotContain(floating, "zkfc");
    startService("a", "--bind", Lan.address("a"), "::");
    assertDeaf("a", "listens only on 10.78.0.1, ::");

    lan.shell("b", "nft flush ruleset");
    Await.until("the rules", () -> lan.shell("b", "nft list ruleset").contains("table arp"));
    awaitCandidate("a");
    sidecars.get("b").kill();
    awaitMoveTo("a");
    assertSilentThoughItHasTheAddress("b");
    startSidecar("b");
    Await.until("the leftovers to go", () -> lan.shell("b", "nft list tables").isEmpty());
    assertThat(has("b")).isFalse();

    awaitCandidate("b");
    sidecars.get("a").freeze();
    services.get("a").freeze();
    awaitMoveTo("b");
    assertSilentThoughItHasTheAddress("a");
    services.get("a").thaw();
    sidecars.get("a").thaw();

    awaitCandidate("a");
    lan.cutOff("b");
    awaitMoveTo("a");
    assertSilent("b");
    lan.reconnect("b");

    awaitCandidate("b");
    lan.shell("lan", "ip link set to-a down");
    sidecars.get("a").kill();
    services.get("a").kill();
    awaitMoveTo("b");
    lan.shell("lan", "ip link set to-a up");

    restartUnderPauseWithAClient("b");
  }

  @Test
  void theAddressOfARedisMasterFollowsItButIsNoProof() throws Exception {
    start("redis", "fd78::100/64");
    Command powerless =
        zkfc("a").plus("-check").under("setpriv", "--bounding-set=-net_admin,-net_raw");
    assertThat(rig.run(lan.in("a", powerless)).out())
        .containsPattern("ok +floating IP +the running sidecar")
        .contains("dead host: no");

    services.get("b").kill();
    startService("b", "--bind", "0.0.0.0");
    assertDeaf("b", "all IPv6 addresses");
    awaitCandidate("b");

    String returns = "while :; do read </dev/tcp/" + floating + "/6379; done 2>/dev/null";
    Child eager = rig.start("eager", lan.in("client", Command.of("bash", "-c", returns)));
    haadmin("-failover", "b");
    assertThat(lan.shell("a", "ss -Htn state established src [" + floating + "]"))
        .as("connections that the address has left behind")
        .isEmpty();
    eager.kill();
    assertThat(has("a")).isFalse();
    assertThat(has("b")).isTrue();
    awaitMoveTo("b");

    awaitCandidate("a");
    sidecars.get("b").kill();
    awaitMoveTo("a");
    assertSilentThoughItHasTheAddress("b");
    startSidecar("b");

    awaitCandidate("b");
    lan.cutOff("a");
    Await.until("b to find no proof", () -> status("b").contains("FENCE_FAILED"));
    assertSilent("a");
    assertThat(has("b")).isFalse();
    assertThat(lan.shell("b", "redis-cli role")).startsWith("slave");

    lan.reconnect("a");
    Await.until(
        "one master",
        () ->
            (status("a") + status("b")).contains("\"code\":\"FOLLOWING\"")
                && redis("set back again").equals("OK"));

    restartUnderPauseWithAClient(has("a") ? "a" : "b");
  }

  @Test
  void aSidecarThatCannotHoldTheAddressDoesNotStart() throws Exception {
    configure("tcp", "10.78.0.100/24");
    assertRefused(zkfc("a").under("setpriv", "--bounding-set=-net_raw"), "CAP_NET_RAW");
    configure("tcp", "10.79.0.100/24");
    assertRefused(zkfc("a"), "no interface is on the subnet of the floating IP 10.79.0.100");
    configure("tcp", Lan.address("a") + "/24");
    assertRefused(zkfc("a"), "it is the address of the member at 10.78.0.1");
  }

  /** Leaves the service listening on every address. */
  private void assertDeaf(String host, String why) throws Exception {
    Await.until("the status to say why", () -> status(host).contains(why));
    assertThat(status(host)).contains("\"candidate\":false");
    Rig.Result check = check(host);
    assertThat(check.exit()).isOne();
    assertThat(check.out()).containsPattern("FAIL +floating IP .*" + why);
    lan.shell(host, "redis-cli -h " + Lan.address(host) + " config set bind '* ::*'");
  }

  private static void assertRefused(Command sidecar, String why) throws Exception {
    Rig.Result result = rig.run(lan.in("a", sidecar));
    assertThat(result.exit()).isNotZero();
    assertThat(result.err()).contains(why);
  }

  /**
   * One connection outlasts more than a lease with no sidecar, and then the new sidecar's start. It
   * comes last, as the standby then waits 30 s before it takes a lease for expired.
   */
  private void restartUnderPauseWithAClient(String host) throws Exception {
    haadmin("-pause");
    Await.until("the pause", () -> status(host).contains("\"paused\":true"));
    Command ask = Command.of("redis-cli", "-h", floating, "-r", -1, "-i", 0.1, "client", "id");
    Child client = rig.start("client", lan.in("client", ask));
    assertThat(sidecars.get(host).terminate()).isZero();
    long before = client.log().lines().count();
    Await.until("2.5 s of answers", () -> client.log().lines().count() > before + 25);
    startSidecar(host);
    Await.until("the new sidecar", () -> status(host).contains("\"code\":\"ACTIVE"));
    haadmin("-resume");
    assertThat(client.isAlive()).isTrue();
    assertThat(client.log().lines().distinct()).hasSize(1);
    client.kill();
  }

  /** As after a command that landed late. */
  private void assertSilentThoughItHasTheAddress(String old) throws Exception {
    lan.shell(old, "ip address replace " + cidr + " dev eth0 nodad");
    assertSilent(old);
  }

  private void assertSilent(String old) throws Exception {
    assertThat(answersSolicitation(old)).as("%s answers its neighbours", old).isFalse();
    remember(old, "permanent");
    String tried = "timeout 0.5 bash -c ': </dev/tcp/" + floating + "/6379' || echo $?";
    assertThat(lan.shell("client", tried)).as("neither accepted nor refused").isEqualTo("124");
    remember(old.equals("a") ? "b" : "a", "stale");
  }

  /** Asks this one host, by ARP or a neighbour solicitation. */
  private boolean answersSolicitation(String host) throws Exception {
    remember(host, "probe");
    String entry = lan.shell("client", "sleep 0.2; ip neighbour show " + floating);
    return entry.contains(Lan.mac(host) + " REACHABLE");
  }

  private void remember(String host, String state) throws Exception {
    String entry = "%s dev eth0 lladdr %s nud %s".formatted(floating, Lan.mac(host), state);
    lan.shell("client", "ip neighbour flush dev eth0 nud all; ip neighbour replace " + entry);
  }

  /** The client sends nothing meanwhile, so only an announcement can correct what it remembers. */
  private void awaitMoveTo(String host) throws Exception {
    Await.until(
        "the announcement of " + host,
        () -> lan.shell("client", "ip neighbour show " + floating).contains(Lan.mac(host)));
    Await.until("the client to reach " + host, () -> redis("config get dbfilename").endsWith(host));
    Await.until(host + " to answer its neighbours", () -> answersSolicitation(host));
  }

  private void start(String kind, String address) throws Exception {
    configure(kind, address);
    remember("client", "stale");
    for (String host : HOSTS) {
      startService(host);
      startSidecar(host);
    }
    awaitMoveTo("a");
    awaitCandidate("b");
  }

  private void configure(String kind, String address) throws Exception {
    cidr = address;
    floating = address.replaceFirst("/.*", "");
    SidecarConfig settings =
        new SidecarConfig(kind, Lan.ZOOKEEPER)
            .set("zookeeper.auth", "digest:test:test")
            .set("member.a.priority", "200")
            .set("election.lease", "2s")
            .set("floating-ip", address);
    for (String host : HOSTS) {
      settings.member(
          host, Lan.address(host) + ":8019", kind + "://" + Lan.address(host) + ":6379");
    }
    config = rig.write("zkfc.properties", settings.text());
  }

  private void startService(String host, Object... options) throws Exception {
    Command redis =
        Command.of("redis-server", Command.build().resolve("conf/redis/redis.conf"))
            .plus("--protected-mode", "no", "--dbfilename", floating + host)
            .plus(options);
    services.put(host, rig.start("redis-" + host, lan.in(host, redis)));
    Await.until("Redis " + host, () -> services.get(host).log().contains("Ready to accept"));
  }

  private void startSidecar(String host) throws Exception {
    // Linux shares the CPU out by session, so in its own no other test starves it of its lease.
    sidecars.put(host, rig.start("sidecar-" + host, lan.in(host, zkfc(host).under("setsid"))));
  }

  private Command zkfc(String host) {
    return Command.zkfc("--config", config, "--id", host);
  }

  private Rig.Result check(String host) throws Exception {
    return rig.run(lan.in(host, zkfc(host).plus("-check")));
  }

  private void haadmin(Object... arguments) throws Exception {
    rig.run(lan.in("lan", Command.haadmin("--config", config).plus(arguments))).output();
  }

  private static void awaitCandidate(String host) {
    Await.until(
        host + " to be able to take over",
        () -> status(host).matches("(?s)(?=.*\"candidate\":true).*\"code\":\"FOLLOWING\".*"));
  }

  private static String status(String host) throws Exception {
    return lan.shell("client", "curl -sm 1 " + Lan.address(host) + ":8019/status || :");
  }

  private String redis(String command) throws Exception {
    return lan.shell("client", "timeout 1 redis-cli -h " + floating + " " + command + " || :");
  }

  private boolean has(String host) throws Exception {
    return lan.shell(host, "ip address").contains(floating + "/");
  }
}
