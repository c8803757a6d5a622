package org.zkfc.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Rig;

/**
 * Network namespaces that reach each other through this process's own, where packets are dropped.
 * The clients run here, so they reach both sides of every partition.
 */
public final class Network {
  /** One network namespace. */
  public record Node(Rig rig, String name, String address) {
    Child start(String log, Command command) throws IOException, InterruptedException {
      // Linux shares the CPU out by session, so in its own a JVM that starts starves no other.
      return rig.start(log, command.under("setsid", "nsenter", "--net=/run/netns/" + name));
    }

    /** This process's address on the link to it. What is sent from there goes by that link. */
    public String gateway() {
      return address.replaceFirst("2$", "1");
    }

    String shell(String script) throws IOException, InterruptedException {
      return rig.run(Command.of("nsenter", "--net=/run/netns/" + name, "sh", "-ec", script))
          .output();
    }

    /** Some may be gone already. */
    public void signal(String signal, List<Long> pids) throws IOException, InterruptedException {
      rig.run(Command.of("sh", "-c", "kill -s $0 \"$@\"", signal).plus(pids.toArray()));
    }

    /** Signals every process in it; some may be gone already. */
    void signalAll(String signal) throws IOException, InterruptedException {
      rig.run(Command.of("sh", "-c", "kill -s $0 $(ip netns pids $1)", signal, name));
    }
  }

  /** An address that any node may take. */
  public static final String FLOATING = "10.78.0.100";

  /** Servers' ports lie below the range that the kernel gives to clients. */
  private static final int CLIENT_PORTS = 32768;

  private final Rig rig;
  private int nodes;

  Network(Rig rig) throws IOException, InterruptedException {
    this.rig = rig;
    if (!rig.run(Command.of("ip", "-o", "address")).output().isEmpty()) {
      throw new IllegalStateException("this network is in use; start the run with test/faults");
    }
    shell(
        """
        ip link set lo up
        echo 1 >/proc/sys/net/ipv4/ip_forward
        nft 'add table ip faults; add chain ip faults cuts { type filter hook forward priority 0; }'
        nft 'add set ip faults stalled { type ipv4_addr . inet_service; flags timeout; }'
        nft 'add chain ip faults stalls { type filter hook forward priority 0; }'
        nft 'add rule ip faults stalls ip daddr . tcp dport @stalled drop'
        """);
  }

  Node add(String name) throws IOException, InterruptedException {
    String subnet = "10.77." + ++nodes;
    shell(
        """
        ip netns add %1$s
        ip link add name to-%1$s type veth peer name eth0 netns %1$s
        ip address add %2$s.1/24 dev to-%1$s
        ip link set to-%1$s up
        ip -n %1$s address add %2$s.2/24 dev eth0
        ip -n %1$s link set eth0 up
        ip -n %1$s link set lo up
        ip -n %1$s route add 10.77.0.0/16 via %2$s.1
        ip rule add from %2$s.1 lookup %3$d
        ip route add %4$s via %2$s.2 table %3$d
        ip netns exec %1$s sh -c 'echo 0 >/proc/sys/net/ipv4/ip_forward'
        """
            .formatted(name, subnet, nodes, FLOATING));
    return new Node(rig, name, subnet + ".2");
  }

  /** Drops packets in this direction only. */
  void drop(Collection<Node> from, Collection<Node> to) throws IOException, InterruptedException {
    addRule(from, to, "");
  }

  /** Silences the connections that {@code from} makes, and leaves those that {@code to} makes. */
  void dropCalls(Collection<Node> from, Collection<Node> to)
      throws IOException, InterruptedException {
    addRule(from, to, "tcp dport < " + CLIENT_PORTS);
  }

  void partition(Collection<Node> one, Collection<Node> other)
      throws IOException, InterruptedException {
    drop(one, other);
    drop(other, one);
  }

  /** For a time, drops what comes to these ports of a node. Other connections are left alone. */
  void stall(Node node, List<String> ports, Duration time)
      throws IOException, InterruptedException {
    for (String port : ports) {
      shell(
          "nft 'add element ip faults stalled { %s . %s timeout %dms }'"
              .formatted(node.address(), port, time.toMillis()));
    }
  }

  /** Lets one packet a second through to each of these ports, which is less than is written. */
  void throttle(Node node, List<String> ports) throws IOException, InterruptedException {
    for (String port : ports) {
      shell(
          "nft 'add rule ip faults cuts ip daddr %s tcp dport %s %s'"
              .formatted(node.address(), port, "limit rate over 1/second burst 1 packets drop"));
    }
  }

  /** The local ports of the connections that a process and its children have made to a node. */
  List<String> ports(Node from, ProcessHandle process, Node to)
      throws IOException, InterruptedException {
    List<String> owners =
        Stream.concat(Stream.of(process), process.descendants())
            .map(owner -> "pid=" + owner.pid() + ",")
            .toList();
    Command list =
        Command.of("ss", "-N", from.name(), "-Htnp", "state", "established", "dst", to.address());
    // The columns are two queues, the local address, the peer's, and the owners.
    List<String> ports =
        rig.run(list)
            .output()
            .lines()
            .filter(line -> owners.stream().anyMatch(line::contains))
            .map(line -> line.strip().split("\\s+", -1)[2].replaceAll(".*:", ""))
            .filter(port -> Integer.parseInt(port) >= CLIENT_PORTS)
            .toList();
    assertThat(ports).as("connections from %s to %s", from.name(), to.name()).isNotEmpty();
    return ports;
  }

  void heal() throws IOException, InterruptedException {
    shell("nft 'flush chain ip faults cuts; flush set ip faults stalled'");
  }

  private void addRule(Collection<Node> from, Collection<Node> to, String match)
      throws IOException, InterruptedException {
    shell(
        "nft 'add rule ip faults cuts ip saddr %s ip daddr %s %s drop'"
            .formatted(set(from), set(to), match));
  }

  private static String set(Collection<Node> nodes) {
    return nodes.stream().map(Node::address).collect(Collectors.joining(", ", "{ ", " }"));
  }

  private void shell(String script) throws IOException, InterruptedException {
    rig.run(Command.of("sh", "-ec", script)).output();
  }
}
