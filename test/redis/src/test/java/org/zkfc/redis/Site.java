package org.zkfc.redis;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Lan;
import org.zkfc.rig.Rig;
import org.zkfc.rig.SidecarConfig;

/** Three hosts, each with a Redis, and on port 26379 a sidecar or a Sentinel. */
final class Site implements AutoCloseable {
  static final List<String> HOSTS = List.of("a", "b", "c");

  /** The usual way beside Sentinel, with checks as frequent as in our sample. */
  private static final String HAPROXY_BY_ROLE =
      """
      listen redis
        bind 127.0.0.1:6380
        timeout connect 50ms
        timeout check 1s
        timeout client 1h
        timeout server 1h
        option tcp-check
        tcp-check send "info replication\\r\\n"
        tcp-check expect string role:master
        default-server check inter 50ms rise 1 fall 1 on-marked-down shutdown-sessions
        server a host-a:6379
        server b host-b:6379
        server c host-c:6379
      """;

  final Rig rig;
  final Lan lan;
  final boolean sidecars;
  private final Path folder;
  private final Map<String, Child> running = new HashMap<>();

  /** Returns once all is steady. */
  Site(Rig rig, Lan lan, boolean sidecars) throws IOException, InterruptedException {
    this.rig = rig;
    this.lan = lan;
    this.sidecars = sidecars;
    folder = Files.createTempDirectory(rig.dir(), "site");
    for (String host : HOSTS) {
      startRedis(host, host.equals("a") ? "no one" : Lan.address("a") + " 6379");
    }
    Await.until("both replicas", () -> onlineReplicas("a") == 2);
    SidecarConfig config =
        new SidecarConfig(cluster(), Lan.ZOOKEEPER)
            .set("sentinel.name", "cache")
            .set("zookeeper.auth", "digest:zkfc:test")
            .setAll("fencing.1 = kill\nfencing.2 = netfence");
    for (String host : HOSTS) {
      String address = Lan.address(host);
      config.member(host, address + ":8019", "redis://" + address);
      config.set("member." + host + ".sentinel", address);
      // A split vote is tried again after 10 s, where the default is six minutes.
      Files.writeString(
          folder.resolve(host + ".conf"),
          """
          protected-mode no
          maxclients 16000
          sentinel monitor cache %s 6379 2
          sentinel down-after-milliseconds cache 1000
          sentinel failover-timeout cache 5000
          """
              .formatted(Lan.address("a")));
    }
    Files.writeString(folder.resolve("zkfc.properties"), config.text());
    for (String host : HOSTS) {
      startController(host);
    }
    awaitSteady();
  }

  String cluster() {
    return folder.getFileName().toString();
  }

  /** On the clients' host. */
  void startHaproxy() throws IOException, InterruptedException {
    Path sample = Command.build().resolve("conf/redis/haproxy.cfg");
    String config = sidecars ? Files.readString(sample) : HAPROXY_BY_ROLE;
    for (String host : HOSTS) {
      config = config.replace("host-" + host, Lan.address(host));
    }
    Path file = Files.writeString(folder.resolve("haproxy.cfg"), config);
    start("client", "haproxy", Command.of("haproxy", "-db", "-n", 100, "-f", file));
  }

  Child server(String host) {
    return running.get("redis-" + host);
  }

  Child start(String host, String name, Command command) throws IOException, InterruptedException {
    // Linux shares the CPU out by session, so in its own a JVM that starts starves no other.
    Child child = rig.start(name + "-" + host, lan.in(host, command.under("setsid")));
    running.put(name + "-" + host, child);
    return child;
  }

  private void startRedis(String host, String upstream) throws IOException, InterruptedException {
    Command redis =
        Command.of("redis-server", "--protected-mode", "no", "--save", "", "--dir", folder)
            .plus("--dbfilename", host + System.nanoTime(), "--repl-diskless-sync-delay", 0);
    Child server =
        start(host, "redis", redis.plus((Object[]) ("--replicaof " + upstream).split(" ")));
    Await.until("Redis on " + host, () -> server.log().contains("Ready to accept"));
  }

  private void startController(String host) throws IOException, InterruptedException {
    Command command =
        sidecars
            ? Command.zkfc("--config", folder.resolve("zkfc.properties"), "--id", host)
            : Command.of("redis-server", folder.resolve(host + ".conf"), "--sentinel");
    start(host, "sidecar", command);
  }

  Child controller(String host) {
    return running.get("sidecar-" + host);
  }

  String residentMemory(String host) throws IOException {
    Path status = Path.of("/proc", "" + controller(host).pid(), "status");
    return Server.field(Files.readString(status), "VmRSS").strip();
  }

  /** From the clients' host. Empty if there is no answer. */
  String redis(String host, String command) throws IOException, InterruptedException {
    return lan.shell(
        "client", "timeout 5 redis-cli -h " + Lan.address(host) + " " + command + " || :");
  }

  String sentinel(String host, String command) throws IOException, InterruptedException {
    return redis(host, "-p 26379 " + command);
  }

  private int onlineReplicas(String host) throws IOException, InterruptedException {
    return redis(host, "info replication").split("state=online", -1).length - 1;
  }

  /** The host whose Redis this one's port 26379 names; empty if none. */
  String named(String by) throws IOException, InterruptedException {
    String answer = sentinel(by, "sentinel get-master-addr-by-name cache");
    return HOSTS.stream()
        .filter(h -> answer.startsWith(Lan.address(h) + "\n"))
        .findFirst()
        .orElse("");
  }

  /** How many replicas this host's port 26379 offers. */
  int offered(String by) throws IOException, InterruptedException {
    return sentinel(by, "sentinel replicas cache").split("flags\nslave\n", -1).length - 1;
  }

  String awaitMasterAfter(String former) {
    String witness = others(former).get(0);
    return Await.await("a successor of " + former + "; see " + rig.dir())
        .until(() -> named(witness), master -> !master.isEmpty() && !master.equals(former));
  }

  /** Returns the master, once all name it and both replicas could take over. */
  String awaitSteady() {
    return Await.await("a steady site; see " + rig.dir())
        .until(this::steadyMaster, m -> !m.isEmpty());
  }

  private String steadyMaster() throws IOException, InterruptedException {
    String master = named("a");
    boolean steady = !master.isEmpty() && onlineReplicas(master) == 2;
    for (String host : HOSTS) {
      steady =
          steady
              && named(host).equals(master)
              && offered(host) == 2
              && sentinel(host, "info sentinel").contains("sentinels=3")
              && (!sidecars || host.equals(master) || couldTakeOver(host));
    }
    return steady ? master : "";
  }

  private boolean couldTakeOver(String host) throws IOException, InterruptedException {
    String ask = "curl -sm 2 http://" + Lan.address(host) + ":8019/status || :";
    return lan.shell("client", ask).replace(" ", "").contains("\"candidate\":true");
  }

  static List<String> others(String host) {
    return HOSTS.stream().filter(other -> !other.equals(host)).toList();
  }

  void crash(String host) throws InterruptedException {
    server(host).kill();
  }

  /** The cable goes first, so that nobody hears of the end of a connection. */
  void powerOff(String host) throws IOException, InterruptedException {
    lan.shell("lan", "ip link set to-" + host + " down");
    controller(host).kill();
    crash(host);
  }

  /** Starts what has ended on the host. */
  void revive(String host, String master) throws IOException, InterruptedException {
    boolean rebooted = !controller(host).isAlive();
    if (rebooted) {
      plugIn(host);
    }
    startRedis(host, sidecars ? "127.0.0.1 0" : Lan.address(master) + " 6379");
    if (rebooted) {
      startController(host);
    }
  }

  private void plugIn(String host) throws IOException, InterruptedException {
    lan.shell(host, "nft flush ruleset");
    lan.shell("lan", "ip link set to-" + host + " up; ip neighbour flush dev lan");
    for (String each : List.of("a", "b", "c", "client")) {
      lan.shell(each, "ip neighbour flush dev eth0");
    }
  }

  /** A planned failover, each in its own way. */
  void handOver(String master) throws IOException, InterruptedException {
    if (sidecars) {
      rig.run(
              lan.in(
                  "client",
                  Command.haadmin(
                      "--config",
                      folder.resolve("zkfc.properties"),
                      "-failover",
                      others(master).get(0))))
          .output();
    } else {
      sentinel(others(master).get(0), "sentinel failover cache");
    }
  }

  @Override
  public void close() throws IOException, InterruptedException {
    for (Child child : running.values()) {
      child.kill();
    }
    for (String host : HOSTS) {
      plugIn(host);
    }
  }
}
