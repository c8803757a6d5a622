package org.zkfc.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.server.ZooKeeperServerMain;

/** Three hosts and a client on a bridge, with IPv4 and IPv6. ZooKeeper is on the bridge's side. */
public final class Lan {
  public static final String ZOOKEEPER = "10.78.0.254:2181";
  private static final List<String> NODES = List.of("a", "b", "c", "client");
  private static final String HOLD = "echo ready; exec sleep infinity";

  private final Rig rig;
  private final Map<String, Child> namespaces = new HashMap<>();

  /** In namespaces below this process's own, so the test reaches it by commands only. */
  public static Lan apart(Rig rig) throws IOException, InterruptedException {
    assumeTrue(
        rig.run(Command.of("unshare", "-Urn", "true")).exit() == 0,
        "this user cannot make network namespaces");
    Lan lan = new Lan(rig);
    lan.hold("lan", Command.of("unshare", "-Urn", "sh", "-c", HOLD));
    return lan.build("tickTime=500\nforceSync=no\npreAllocSize=1024\n");
  }

  /** With this process on the bridge's side. It must have been given an empty network. */
  public static Lan here(Rig rig) throws IOException, InterruptedException {
    Lan lan = new Lan(rig);
    if (!lan.shell("lan", "ip -oneline address").isEmpty()) {
      throw new IllegalStateException("this network is in use; start the run with test/bench");
    }
    return lan.build(ZooKeeperProcess.AS_IN_PRODUCTION);
  }

  private Lan(Rig rig) {
    this.rig = rig;
  }

  private Lan build(String zooKeeperSettings) throws IOException, InterruptedException {
    shell(
        "lan",
        """
        ip link set lo up
        ip link add name lan type bridge mcast_snooping 0
        ip address add 10.78.0.254/24 dev lan
        ip link set lan up
        """);
    String zoo = "dataDir=zookeeper\nclientPort=2181\nadmin.enableServer=false\n";
    Path zooConfig = rig.write("zoo.cfg", zoo + zooKeeperSettings);
    rig.start(
        "zookeeper", in("lan", Command.java(ZooKeeperServerMain.class, zooConfig).under("setsid")));
    for (String node : NODES) {
      hold(node, in("lan", Command.of("unshare", "-n", "sh", "-c", HOLD)));
      shell(
          "lan",
          "ip link add name to-%1$s type veth peer name eth0 netns %2$d; ip link set to-%1$s master lan up"
              .formatted(node, namespaces.get(node).pid()));
      shell(
          node,
          """
          echo 0 >/proc/sys/net/ipv6/conf/eth0/accept_dad
          ip link set lo up
          ip link set eth0 address %s up
          ip address add %s/24 dev eth0
          ip address add fd78::%d/64 dev eth0 nodad
          """
              .formatted(mac(node), address(node), number(node)));
    }
    return this;
  }

  private static int number(String node) {
    return NODES.indexOf(node) + 1;
  }

  public static String address(String node) {
    return "10.78.0." + number(node);
  }

  public static String mac(String node) {
    return "02:00:00:00:00:0" + number(node);
  }

  /** From ZooKeeper and the other hosts. Clients still reach it, if they are in 10.78.0.4/30. */
  public void cutOff(String host) throws IOException, InterruptedException {
    shell(
        host,
        """
        nft 'add table ip cut
          add chain ip cut arrivals { type filter hook input priority 0; }
          add rule ip cut arrivals iif eth0 ip saddr != 10.78.0.4/30 drop
          add chain ip cut departures { type filter hook postrouting priority 0; }
          add rule ip cut departures oif eth0 ip daddr != 10.78.0.4/30 drop'
        """);
  }

  public void reconnect(String host) throws IOException, InterruptedException {
    shell(host, "nft add table ip cut; nft delete table ip cut");
  }

  public Command in(String namespace, Command command) {
    if (!namespaces.containsKey("lan")) {
      return namespace.equals("lan")
          ? command
          : command.under("nsenter", "--target", namespaces.get(namespace).pid(), "-n");
    }
    long pid = namespaces.get(namespace).pid();
    return command.under("nsenter", "--target", pid, "-U", "-n", "--preserve-credentials");
  }

  public String shell(String namespace, String script) throws IOException, InterruptedException {
    return rig.run(in(namespace, Command.of("sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin\n" + script)))
        .output();
  }

  private void hold(String name, Command command) throws IOException, InterruptedException {
    Child holder = rig.start("namespace-" + name, command);
    Await.until("the namespace " + name, () -> holder.log().contains("ready"));
    namespaces.put(name, holder);
  }
}
