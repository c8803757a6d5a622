package org.zkfc.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Rig;

/**
 * Delays and drops the IP packets to and from some ports on loopback, so TCP itself must recover.
 * It changes the routes, so the process must have a network of its own.
 */
final class PoorLink {
  /** What the link has done so far. */
  record Tally(long packets, double lossPercent, double delayMillis, double longestMillis) {}

  private final Child wire;

  /** Brings up loopback, and refuses a network that is in use. */
  static void prepareNetwork() throws IOException, InterruptedException {
    try (Rig rig = new Rig("bench-network")) {
      if (!shell(rig, "ip -oneline address").isEmpty()) {
        throw new IllegalStateException("this network is in use; start the run with test/bench");
      }
      shell(rig, "ip link set lo up mtu 1500");
    }
  }

  /** The delay and the loss apply to each direction. */
  PoorLink(Rig rig, Duration delay, double lossPercent, List<Integer> ports)
      throws IOException, InterruptedException {
    Object script = Command.home().resolve("test/rig/src/test/resources/poor_link.py");
    wire = rig.start("link", Command.of("python3", script, "poor", delay.toMillis(), lossPercent));
    Await.until("the TUN device; see " + rig.dir(), () -> wire.log().contains("ready"));
    shell(
        rig,
        """
        for flag in route_localnet accept_local; do echo 1 >/proc/sys/net/ipv4/conf/poor/$flag; done
        for device in all poor; do echo 0 >/proc/sys/net/ipv4/conf/$device/rp_filter; done
        ip link set poor up
        ip route add 127.0.0.1 dev poor src 127.0.0.1 table 100
        ip rule add pref 100 lookup local
        ip rule delete pref 0
        """);
    for (int port : ports) {
      for (String end : List.of("sport", "dport")) {
        shell(rig, "ip rule add pref 10 iif lo ipproto tcp %s %d lookup 100".formatted(end, port));
      }
    }
  }

  /** May be asked once. */
  Tally tally() throws IOException {
    wire.send("count");
    String log =
        Await.await("the link's counts").until(wire::log, all -> all.matches("ready\n.+\n"));
    String[] words = log.strip().split(" ", 5);
    long packets = Long.parseLong(words[1]);
    return new Tally(
        packets,
        100.0 * Long.parseLong(words[2]) / packets,
        Double.parseDouble(words[3]),
        Double.parseDouble(words[4]));
  }

  private static String shell(Rig rig, String script) throws IOException, InterruptedException {
    return rig.run(Command.of("sh", "-ec", script)).output();
  }
}
