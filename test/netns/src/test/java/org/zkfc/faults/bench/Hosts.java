package org.zkfc.faults.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.zkfc.bench.Ballast;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Lan;
import org.zkfc.rig.Rig;
import org.zkfc.rig.SidecarConfig;
import org.zkfc.rig.Steady;
import org.zkfc.rig.Web;

/** What runs on the three hosts for one trial. Closing leaves them as after a reboot. */
final class Hosts implements AutoCloseable {
  static final List<String> ALL = List.of("a", "b", "c");
  static final String FLOATING = "10.78.0.100";

  private final Rig rig;
  private final Lan lan;
  private final Path folder;
  private final Map<String, Child> servers = new HashMap<>();
  private final Map<String, List<Child>> running = new HashMap<>();
  private final Map<String, Child> keepaliveds = new HashMap<>();
  private final Set<Child> enlarged = new HashSet<>();
  private Path sidecarsFile;

  Hosts(Rig rig, Lan lan) throws IOException {
    this.rig = rig;
    this.lan = lan;
    folder = Files.createTempDirectory(rig.dir(), "trial");
  }

  /** {@code sample} says whether it has the shipped settings, which start it as a replica. */
  void redis(String host, boolean sample, Object... options)
      throws IOException, InterruptedException {
    Command redis = Command.of("redis-server");
    if (sample) {
      redis = redis.plus(Command.build().resolve("conf/redis/redis.conf"));
    }
    redis = redis.plus("--protected-mode", "no", "--dir", folder, "--dbfilename", host);
    Child server = start(host, "redis", redis.plus("--repl-diskless-sync-delay", 0).plus(options));
    servers.put(host, server);
    Await.until("Redis on " + host, () -> server.log().contains("Ready to accept"));
  }

  /** Returns once one of these members is active, and the others could take over. */
  void sidecars(List<String> hosts, String kind, String settings)
      throws IOException, InterruptedException {
    String name = folder.getFileName() + hosts.get(0);
    SidecarConfig config =
        new SidecarConfig(name, Lan.ZOOKEEPER)
            .set("zookeeper.auth", "digest:zkfc:bench")
            .setAll(settings);
    for (String host : hosts) {
      config.member(host, Lan.address(host) + ":8019", kind + "://" + Lan.address(host) + ":6379");
    }
    sidecarsFile = Files.writeString(folder.resolve(name), config.text());
    for (String host : hosts) {
      start(host, "sidecar", Command.zkfc("--config", sidecarsFile, "--id", host));
    }
    awaitSteady(hosts);
  }

  static void awaitSteady(List<String> hosts) {
    Await.until(
        "the sidecars to be steady",
        () -> {
          String active = status(hosts.get(0)).field("active");
          return !active.isEmpty()
              && hosts.stream().allMatch(host -> Steady.says(status(host), active, true));
        });
  }

  private static Web status(String host) {
    return Web.get(Lan.address(host), 8019, "/status");
  }

  /** A split vote is tried again after 10 s, where the default is six minutes. */
  void sentinels() throws IOException, InterruptedException {
    String settings =
        """
        protected-mode no
        sentinel monitor cache %s 6379 2
        sentinel down-after-milliseconds cache 1000
        sentinel failover-timeout cache 5000
        """
            .formatted(Lan.address("a"));
    Await.until(
        "both replicas",
        () -> lan.shell("a", "redis-cli info replication").split("state=online", -1).length == 3);
    for (String host : ALL) {
      Path file = Files.writeString(folder.resolve("sentinel-" + host), settings);
      start(host, "sentinel", Command.of("redis-server", file, "--sentinel"));
    }
    for (String host : ALL) {
      Await.until(
          "the Sentinel on " + host + " to find the rest",
          () -> lan.shell(host, "redis-cli -p 26379 info || :").contains("slaves=2,sentinels=3"));
    }
  }

  /** With its default of one advertisement a second. */
  void keepalived() throws IOException, InterruptedException {
    for (String host : ALL) {
      keepalived(host, "", host.equals("a") ? "state MASTER" : "state BACKUP");
    }
  }

  /** It also tries Redis's port every second, its default, and a host that returns waits. */
  void keepalivedWithCheck() throws IOException, InterruptedException {
    String check =
        """
        vrrp_script port {
          script "/bin/bash -c '</dev/tcp/127.0.0.1/6379'"
        }
        """;
    for (String host : ALL) {
      keepalived(host, check, "state BACKUP\nnopreempt\ntrack_script {\nport\n}");
    }
  }

  private void keepalived(String host, String scripts, String lines)
      throws IOException, InterruptedException {
    String settings =
        """
        %s
        vrrp_instance bench {
          %s
          interface eth0
          virtual_router_id 78
          priority %d
          virtual_ipaddress {
            %s/24
          }
        }
        """
            .formatted(scripts, lines, 150 - 50 * ALL.indexOf(host), FLOATING);
    Files.writeString(folder.resolve("keepalived-" + host), settings);
    startKeepalived(host);
  }

  void startKeepalived(String host) throws IOException, InterruptedException {
    Path file = folder.resolve("keepalived-" + host);
    Command command =
        Command.of("keepalived", "--dont-fork", "--log-console", "--no-syslog", "--vrrp")
            .plus("--use-file", file, "--pid", file + ".pid", "--vrrp_pid", file + ".vrrp");
    keepaliveds.put(host, start(host, "keepalived", command));
  }

  /** Its way to hand over. */
  void stopKeepalived(String host) throws InterruptedException {
    keepaliveds.get(host).terminate();
  }

  /** Until it could take over. */
  void awaitKeepalived(String host) {
    Await.until(
        "keepalived on " + host,
        () -> {
          String log = keepaliveds.get(host).log();
          return log.lastIndexOf("Entering BACKUP STATE") > log.lastIndexOf("Entering FAULT STATE");
        });
  }

  void handOver() throws IOException, InterruptedException {
    rig.run(Command.haadmin("--config", sidecarsFile, "-failover")).output();
  }

  /** Gives the host's Redis its {@link Ballast}, unless it has that. */
  void enlarge(String host) throws IOException, InterruptedException {
    if (enlarged.add(servers.get(host))) {
      rig.run(Ballast.forRedis("-h", Lan.address(host))).output();
    }
    Ballast.assertIn(servers.get(host));
  }

  private Child start(String host, String name, Command command)
      throws IOException, InterruptedException {
    // Linux shares the CPU out by session, so in its own a JVM that starts starves no other.
    Child child = rig.start(name + "-" + host, lan.in(host, command.under("setsid")));
    running.computeIfAbsent(host, unused -> new ArrayList<>()).add(child);
    return child;
  }

  void crashRedis(String host) throws InterruptedException {
    servers.get(host).kill();
  }

  /** The cable goes first, so that nobody hears of the end of a connection. */
  void powerOff(String host) throws IOException, InterruptedException {
    lan.shell("lan", "ip link set to-" + host + " down");
    kill(host);
  }

  private void kill(String host) throws InterruptedException {
    for (Child child : running.getOrDefault(host, List.of())) {
      child.kill();
    }
  }

  @Override
  public void close() throws IOException, InterruptedException {
    for (String host : ALL) {
      kill(host);
    }
    for (String host : ALL) {
      lan.shell(
          host,
          "nft flush ruleset; ip address flush to " + FLOATING + "; ip neighbour flush dev eth0");
      lan.shell("lan", "ip link set to-" + host + " up; ip neighbour flush dev lan");
    }
  }
}
