package org.zkfc.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.server.ZooKeeperServerMain;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;
import org.zkfc.rig.SidecarConfig;

/** Two hosts on a bridge. ZooKeeper and the client are on the bridge's side, the "lan". */
class FloatingIpIT {
  private static final String FLOATING = "10.78.0.100";
  private static final String HOLD = "echo ready; exec sleep 600";

  private final Map<String, Child> namespaces = new HashMap<>();
  private final Map<String, Child> services = new HashMap<>();
  private Rig rig;

  @Test
  void theAddressMovesAndClientsFollowIt() throws Exception {
    Programs.assumeInstalled("ip", "iproute2");
    Programs.assumeInstalled("arping", "iputils-arping");
    Programs.assumeInstalled("redis-server", "redis-server");
    try (Rig opened = new Rig("FloatingIpIT")) {
      rig = opened;
      assumeTrue(
          rig.run(Command.of("unshare", "-Urn", "true")).exit() == 0,
          "this user cannot make network namespaces");
      Path config = start();

      Await.until("the address on a", () -> whoAnswers().equals("a"));
      assertThat(holders()).containsExactly("a");

      rig.run(in("lan", Command.haadmin("--config", config, "-failover", "b"))).output();
      assertThat(holders()).containsExactly("b");
      Await.until("the client to reach b", () -> whoAnswers().equals("b"));

      // b loses its cable, so it hears of nothing, and must give the address up by itself.
      shell("lan", "ip link set to-b down");
      Await.until("the client to reach a", () -> whoAnswers().equals("a"));
      assertThat(holders()).containsExactly("a");

      shell("lan", "ip link set to-b up");
      Await.until(
          "b to be able to take over", () -> check(config).out().contains("b could take over now"));
      services.get("a").kill();
      Await.until("the address to leave the dead service", () -> whoAnswers().equals("b"));
      assertThat(holders()).containsExactly("b");
      assertThat(check(config).out())
          .containsPattern("FAIL +service a .*nothing listens on port 6379")
          .contains("any fault: no");
    }
  }

  private Rig.Result check(Path config) throws IOException, InterruptedException {
    return rig.run(in("a", Command.zkfc("--config", config, "--id", "a", "-check")));
  }

  private Path start() throws IOException, InterruptedException {
    hold("lan", Command.of("unshare", "-Urn", "sh", "-c", HOLD));
    // Only an announcement can correct the client's ARP cache within the test.
    shell(
        "lan",
        """
        ip link set lo up
        ip link add name lan type bridge
        ip address add 10.78.0.254/24 dev lan
        ip link set lan up
        echo 3600000 >/proc/sys/net/ipv4/neigh/lan/base_reachable_time_ms
        """);
    String zoo = "tickTime=500\ndataDir=zookeeper\nclientPort=2181\nadmin.enableServer=false\n";
    Path zooConfig = rig.write("zoo.cfg", zoo + "forceSync=no\npreAllocSize=1024\n");
    rig.start("zookeeper", in("lan", Command.java(ZooKeeperServerMain.class, zooConfig)));
    SidecarConfig settings =
        new SidecarConfig("address", "10.78.0.254:2181")
            .member("a", "10.78.0.1:8019", "script://10.78.0.1:6379")
            .member("b", "10.78.0.2:8019", "script://10.78.0.2:6379")
            .setAll(
                """
            zookeeper.auth = digest:test:test
            member.a.priority = 200
            script.status = '%1$s' status %2$s/24 eth0
            script.active = '%1$s' active %2$s/24 eth0
            script.standby = '%1$s' standby %2$s/24 eth0
            election.lease = 5s
            health.timeout = 20s
            fencing.1 = selffence
            fencing.grace = 4s
            """
                    .formatted(Command.build().resolve("conf/scripts/floating-ip"), FLOATING));
    Path config = rig.write("zkfc.properties", settings.text());
    addHost("a", "10.78.0.1", config);
    addHost("b", "10.78.0.2", config);
    return config;
  }

  private void addHost(String id, String address, Path config)
      throws IOException, InterruptedException {
    hold(id, in("lan", Command.of("unshare", "-n", "sh", "-c", HOLD)));
    shell(
        "lan",
        "ip link add name to-%1$s type veth peer name eth0 netns %2$d; ip link set to-%1$s master lan up"
            .formatted(id, namespaces.get(id).pid()));
    shell(id, "ip link set lo up; ip link set eth0 up; ip address add " + address + "/24 dev eth0");
    Command redis = Command.of("redis-server", "--protected-mode", "no", "--dbfilename", id);
    services.put(id, rig.start("redis-" + id, in(id, redis)));
    Await.until("Redis " + id, () -> services.get(id).log().contains("Ready to accept"));
    rig.start("sidecar-" + id, in(id, Command.zkfc("--config", config, "--id", id)));
  }

  private void hold(String name, Command command) throws IOException, InterruptedException {
    Child holder = rig.start("namespace-" + name, command);
    Await.until("the namespace " + name, () -> holder.log().contains("ready"));
    namespaces.put(name, holder);
  }

  private Command in(String namespace, Command command) {
    return command.under(
        "nsenter",
        "--target",
        namespaces.get(namespace).pid(),
        "-U",
        "-n",
        "--preserve-credentials");
  }

  private String shell(String namespace, String script) throws IOException, InterruptedException {
    return rig.run(in(namespace, Command.of("sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin\n" + script)))
        .output();
  }

  private String whoAnswers() throws IOException, InterruptedException {
    return shell(
        "lan", "timeout 2 redis-cli -h " + FLOATING + " config get dbfilename | tail -n 1");
  }

  private List<String> holders() throws IOException, InterruptedException {
    List<String> holders = new ArrayList<>();
    for (String id : List.of("a", "b")) {
      if (shell(id, "ip -4 address").contains(FLOATING)) {
        holders.add(id);
      }
    }
    return holders;
  }
}
