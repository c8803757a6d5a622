package org.zkfc.packages;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.zkfc.Sidecar;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/** Runs the guides' commands as they are written, with the Debian package, under a real systemd. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class GuidesIT {
  private static final List<String> PAIR = List.of("host-a", "host-b");
  private static final ExecutorService TERMINALS = Executors.newCachedThreadPool();
  private static Hosts hosts;

  private interface Work {
    void on(String host) throws Exception;
  }

  @BeforeAll
  static void install() throws Exception {
    Programs.assumeInstalled("systemctl", "systemd");
    Programs.assumeInstalled("redis-server", "redis-server");
    Programs.assumeInstalled("nft", "nftables");
    Programs.assumeInstalled("curl", "curl");
    Programs.assumeInstalled("haproxy", "haproxy");
    Programs.assumeInstalled("sshd", "openssh-server");
    assumeTrue(Files.exists(Path.of("/etc/init.d/zookeeper")), "zookeeperd is not installed");
    hosts = new Hosts(new Rig("GuidesIT"));
    hosts.boot(
        Command.home().resolve("target/zkfc_" + Sidecar.version() + "_all.deb"),
        Command.home().resolve("target/zkfc-" + Sidecar.version() + ".tar.gz"));
    follow(Step.of("install.md", "Set up"));

    String standIns = Files.readString(Path.of("src/test/resources/stand-ins.sh"));
    String yarn = Step.section("hadoop.md", "Set up YARN").split("```(xml)?", -1)[1];
    onEach(PAIR, host -> hosts.run(host, standIns, yarn).output());
  }

  @AfterEach
  void forgetTheGuide() throws Exception {
    String forget =
        """
        systemctl kill --signal=KILL zkfc zkfc@yarn || true
        systemctl kill --signal=CONT zkfc-zookeeper
        systemctl stop zkfc zkfc@yarn haproxy
        systemctl stop ticker reports spark-master web || true
        rm -f /etc/default/zkfc /etc/zkfc/token
        rm -f /etc/systemd/system/zkfc.service.d/net-admin.conf
        chown root /etc/zkfc/*
        """;
    onEach(Hosts.ALL, host -> hosts.run(host, forget).output());
  }

  @AfterAll
  static void close() throws Exception {
    TERMINALS.shutdownNow();
    if (hosts != null) {
      hosts.close();
    }
  }

  @Test
  void redisAndThenSshfence() throws Exception {
    List<Step> steps = Step.of("redis.md", "Set up");
    int live = indexOf(steps, "conf/redis/redis.conf");
    int trial = indexOf(steps, "-failover");
    follow(steps.subList(0, live));
    redis("host-a", "set before zkfc");
    succeed("host-b", "echo replicaof host-a 6379 >>/etc/redis/redis.conf");
    String connections = "client list type replica | cut -d' ' -f1-2 | sort";
    String replicas = redis("host-a", connections);

    follow(steps.subList(live, trial));
    assertThat(replicas).hasLineCount(2);
    assertThat(redis("host-a", connections)).isEqualTo(replicas);

    follow(steps.subList(trial, steps.size()));
    for (String host : Hosts.ALL) {
      Await.until(host + "'s data", () -> redis(host, "get before || true").equals("zkfc"));
    }
    assertThat(redis("host-b", "role")).startsWith("slave");
    assertThat(redis("host-c", "-p 6380 set after zkfc")).isEqualTo("OK");

    String old = succeed("host-a", "cat /etc/zkfc/zookeeper.auth").strip();
    follow(Step.of("zookeeper.md", "Change the secret"));
    assertThat(succeed("host-c", "cat /etc/zkfc/zookeeper.auth")).doesNotContain(old);
    assertThat(succeed("host-a", "runuser -u redis -- zkfc -check")).contains("can lose a host");

    // Its restart under a pause takes netfence away, whose proof would come first.
    String tables = "nft list tables";
    for (String host : Hosts.ALL) {
      assertThat(succeed(host, tables)).contains("zkfc/cache/");
      succeed(host, "sed -i /netfence/d /etc/zkfc/zkfc.properties");
    }
    follow(Step.of("fencing.md", "sshfence"));
    for (String host : Hosts.ALL) {
      Await.until(host + "'s gate to go", () -> !succeed(host, tables).contains("zkfc/cache/"));
    }
    String master = redis("host-a", "role").startsWith("master") ? "host-a" : "host-c";
    succeed(master, "systemctl kill --signal=STOP zkfc zkfc-zookeeper redis-server");
    eventually("host-b", "curl -s host-b:8019/history | grep 'by sshfence'");
  }

  @Test
  void fromSentinelAndBackUnderLoad() throws Exception {
    Programs.assumeInstalled("redis-sentinel", "redis-sentinel");
    String prepare = Files.readString(Path.of("src/test/resources/under-sentinel.sh"));
    Path app = Command.home().resolve("test/redis/src/test/resources/sentinel_app.py");
    String load =
        "systemd-run -u app -E REDISCLI_AUTH=sesame -p StandardOutput=file:/root/acks"
            + " /usr/bin/python3 -c \"$1\" mymaster host-a host-b host-c";
    String pids = "systemctl show --property=MainPID redis-server app";
    try {
      onEach(Hosts.ALL, host -> succeed(host, prepare));
      hosts.run("host-c", load, Files.readString(app)).output();
      eventually("host-c", "grep -q ack /root/acks");
      String before = succeed("host-a", pids) + succeed("host-b", pids) + succeed("host-c", pids);

      for (String heading : List.of("Move from Sentinel", "Go back to Sentinel")) {
        for (Step step : Step.of("sentinel.md", heading)) {
          if (step.commands().contains("--now redis-sentinel")) {
            for (String host : step.hosts()) {
              take(step, host);
            }
          } else {
            follow(List.of(step));
          }
        }
      }

      assertThat(succeed("host-a", pids) + succeed("host-b", pids) + succeed("host-c", pids))
          .isEqualTo(before);
      String acks = "wc -l </root/acks";
      eventually("host-c", "[ $(" + acks + ") -gt " + succeed("host-c", acks).strip() + " ]");
      succeed("host-c", "systemctl stop app");
      List<String> acknowledged = succeed("host-c", "cut -d' ' -f3 /root/acks").lines().toList();
      for (String host : Hosts.ALL) {
        Await.until(
            "every write on " + host,
            () ->
                Set.copyOf(redis(host, "lrange redis-py 0 -1").lines().toList())
                    .containsAll(acknowledged));
        assertThat(succeed(host, "grep -v '^#' /etc/redis/redis.conf"))
            .doesNotContain("zkfc", "127.0.0.1 0");
      }
    } finally {
      String restore =
          """
          systemctl stop app || true
          systemctl stop redis-sentinel redis-server
          rm -f /var/lib/redis/*.rdb
          cp -p /root/redis.conf /etc/redis/
          systemctl start redis-server
          """;
      onEach(Hosts.ALL, host -> hosts.run(host, restore));
    }
  }

  @Test
  void postgresqlAndThenAFloatingIp() throws Exception {
    Programs.assumeInstalled("pg_ctlcluster", "postgresql");
    List<Step> steps = Step.of("postgresql.md", "Set up");
    int sidecars = indexOf(steps, "systemctl enable");
    String started = "cd /; runuser -u postgres -- psql -Atc 'SELECT pg_postmaster_start_time()'";
    try {
      follow(steps.subList(0, sidecars));
      String before = succeed("host-a", started);
      int trial = indexOf(steps, "CREATE TABLE");
      follow(steps.subList(sidecars, trial));
      assertThat(succeed("host-a", started)).isEqualTo(before);
      follow(steps.subList(trial, steps.size()));

      String floating =
          """
          echo 'floating-ip = 10.0.0.100/24' >>/etc/zkfc/zkfc.properties
          echo 'AmbientCapabilities=CAP_NET_ADMIN CAP_NET_RAW' >>/etc/systemd/system/zkfc.service.d/user.conf
          systemctl daemon-reload
          systemctl restart zkfc
          """;
      succeed("host-a", "haadmin -pause");
      onEach(Hosts.ALL, host -> succeed(host, floating));
      succeed("host-a", "haadmin -resume");
      String psql =
          "PGCONNECT_TIMEOUT=2 PGPASSWORD=$(cat /etc/zkfc/postgresql.password) psql -h 10.0.0.100 -U zkfc postgres -Atc ";
      eventually("host-c", "haadmin -status | grep 'b or c could take over'");

      // A commit that no standby has, so that the server is rewound under systemd.
      succeed(
          "host-a",
          """
          cd /
          runuser -u postgres -- psql -Atc "SELECT pid FROM pg_stat_replication WHERE state = 'streaming'" | xargs kill -s STOP
          runuser -u postgres -- psql -c 'SET synchronous_commit = local' -c 'CREATE TABLE orphan ()'
          systemctl stop --no-block postgresql@15-main
          systemctl kill --signal=KILL postgresql@15-main
          """);
      eventually("host-c", psql + "\"INSERT INTO trial VALUES ('by the address')\"");
      succeed("host-a", "systemctl start --no-block postgresql@15-main");
      eventually("host-a", "haadmin -status | grep 'a or . could take over'");
      succeed("host-a", "cd /var/lib/postgresql/15/main.zkfc; ls -d rewound-* || ls -d replaced-*");
    } finally {
      onEach(
          Hosts.ALL,
          host ->
              hosts.run(
                  host,
                  "systemctl kill --signal=KILL zkfc; systemctl stop zkfc postgresql@15-main"));
    }
  }

  @Test
  void redisOnOneMachine() throws Exception {
    follow(Step.of("redis.md", "Try it on one machine"));

    eventually(
        "host-c", "for port in 7001 7002; do redis-cli -p $port set a b || :; done | grep OK");
  }

  @Test
  void httpInTheOrderForALiveService() throws Exception {
    List<Step> steps = Step.of("http.md", "Set up");
    int start = indexOf(steps, "systemctl enable");
    follow(steps.subList(0, start));
    take(steps.get(start), "host-b");
    eventually("host-b", "haadmin -confirmFenced a -force");
    eventually("host-b", "journalctl -u ticker | grep 'tick in'");
    take(steps.get(start), "host-a");
    follow(steps.subList(start + 1, steps.size()));

    eventually("host-a", "journalctl -u ticker | grep 'tick in'");

    succeed("host-a", "echo 'election.max-lg = 7s' >>/etc/zkfc/zkfc.properties");
    assertThat(hosts.run("host-a", "systemctl reload zkfc").exit()).isNotZero();
    eventually("host-a", "systemctl status zkfc | grep 'not reloaded.*election.max-lg'");
    succeed("host-a", "sed -i s/max-lg/max-lag/ /etc/zkfc/zkfc.properties; systemctl reload zkfc");
    assertThat(succeed("host-a", "curl -s host-a:8019/settings")).contains("max-lag\":\"7s");
  }

  @Test
  void scripts() throws Exception {
    List<Step> steps = Step.of("scripts.md", "Set up");
    String pid = "systemctl show --property=MainPID reports";
    follow(steps.subList(0, 1));
    String running = hosts.run("host-a", "systemctl start reports; " + pid).output();

    int trial = indexOf(steps, "-failover");
    follow(steps.subList(1, trial));
    assertThat(hosts.run("host-a", pid).output()).isEqualTo(running);

    follow(steps.subList(trial, steps.size()));
    Await.until("the unit to serve", () -> accepts("host-a", 8080));
    assertThat(accepts("host-b", 8080)).isFalse();
  }

  @Test
  void floatingIp() throws Exception {
    follow(Step.of("floating-ip.md", "Set up"));
    eventually("host-c", "curl -fsm 1 10.0.0.100:8080");
    succeed("host-b", "systemctl stop web");
    // With a lifetime, so that it goes by itself if its sidecar dies.
    eventually("host-a", "ip address | grep '10.0.0.100.* dynamic'");
  }

  @Test
  void sparkWithAStandInForTheMaster() throws Exception {
    follow(Step.of("spark.md", "Set up"));
  }

  @Test
  void hdfsWithNoNameNodes() throws Exception {
    followWithNoDaemons(Step.of("hadoop.md", "Set up HDFS"), 18019);
  }

  @Test
  void yarnWithNoResourceManagers() throws Exception {
    followWithNoDaemons(Step.of("hadoop.md", "Set up YARN"), 18033);
  }

  /** Last, so that the guides above have had the package on every host. */
  @Test
  @Order(Integer.MAX_VALUE)
  void theTarballTakesThePlaceOfAPurgedPackage() throws Exception {
    succeed("host-c", "dpkg --purge zkfc");
    assertThat(accepts("host-c", 2181)).isFalse();

    take(Step.of("install.md", "From the tarball").get(0), "host-c");
    List<Step> steps = Step.of("install.md", "Set up");
    for (Step step : steps.subList(indexOf(steps, "systemctl enable"), steps.size())) {
      take(step, "host-c");
    }
    eventually("host-c", "exec 3<>/dev/tcp/host-c/2181; echo srvr >&3; grep Mode <&3");
  }

  private static void follow(List<Step> steps) throws Exception {
    for (Step step : steps) {
      onEach(step.hosts(), host -> take(step, host));
    }
  }

  /** Where the guide shows an output, a reader looks again until it is there. */
  private static void take(Step step, String host) throws Exception {
    String last = step.lastCommand();
    if (step.shown().isEmpty() || last.contains("-failover")) {
      String output = succeed(host, step.commands());
      assertThat(step.isShownIn(output)).as("%s shows%n%s", step, output).isTrue();
      return;
    }
    String before = succeed(host, step.commands().substring(0, step.commands().lastIndexOf(last)));
    Await.await(step + " on " + host)
        .until(
            () -> hosts.run(host, step.look()),
            result -> result.exit() == 0 && step.isShownIn(before + result.out()));
  }

  /** The sidecars must start, and the commands must fail for no other cause than the daemons. */
  private static void followWithNoDaemons(List<Step> steps, int statusPort) throws Exception {
    succeed(
        "host-c",
        """
        printf 'clientPort=2183\\nadmin.enableServer=false\\n' >>/etc/zookeeper/conf/zoo.cfg
        systemctl start zookeeper
        """);
    Await.until("Hadoop's own ZooKeeper", () -> accepts("host-c", 2183));
    for (Step step : steps) {
      onEach(
          step.hosts(),
          host -> {
            Rig.Result result = hosts.run(host, step.commands());
            if (step.lastCommand().contains("-failover")) {
              assertThat(result.err()).startsWith("Operation failed: ");
            } else if (step.lastCommand().contains("-check")) {
              assertThat(result.out()).containsPattern("(?s)ok +configuration.*ok +zookeeper");
            } else {
              result.output();
            }
          });
    }
    for (String host : PAIR) {
      Await.until("the sidecar on " + host, () -> accepts(host, statusPort));
    }
  }

  private static void eventually(String host, String commands) {
    Await.await(commands).until(() -> hosts.run(host, commands), result -> result.exit() == 0);
  }

  private static String succeed(String host, String commands) throws Exception {
    Rig.Result result = hosts.run(host, commands);
    assertThat(result.exit()).as("on %s:%n%s%n%s", host, commands, result).isZero();
    return result.out();
  }

  private static String redis(String host, String command) throws Exception {
    return succeed(host, "REDISCLI_AUTH=$(cat /etc/zkfc/redis.password) redis-cli " + command)
        .strip();
  }

  private static boolean accepts(String host, int port) throws Exception {
    return hosts.run("host-c", ": </dev/tcp/" + host + "/" + port).exit() == 0;
  }

  private static int indexOf(List<Step> steps, String command) {
    return steps.indexOf(
        steps.stream().filter(step -> step.commands().contains(command)).findFirst().orElseThrow());
  }

  private static void onEach(List<String> names, Work work) throws Exception {
    List<Callable<String>> calls =
        names.stream()
            .<Callable<String>>map(
                host ->
                    () -> {
                      work.on(host);
                      return host;
                    })
            .toList();
    for (Future<String> done : TERMINALS.invokeAll(calls, 3, MINUTES)) {
      done.get();
    }
  }
}
