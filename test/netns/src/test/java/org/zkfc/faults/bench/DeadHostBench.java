package org.zkfc.faults.bench;

import static java.time.Duration.ofSeconds;
import static org.zkfc.faults.bench.Hosts.ALL;
import static org.zkfc.faults.bench.Hosts.FLOATING;

import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.zkfc.bench.Pace;
import org.zkfc.bench.Report;
import org.zkfc.bench.Samples;
import org.zkfc.faults.bench.Clients.Ack;
import org.zkfc.rig.Lan;
import org.zkfc.rig.Rig;

/**
 * {@code test/bench hosts}: the active's host dies or is cut off, under netfence and a floating IP,
 * and under their peers. Its argument is the trials. Each trial has a new cluster, so zkfc's times
 * are those of a first failover.
 */
public final class DeadHostBench {
  private static final String LEASE = "election.lease = 500ms\n";
  static final String GATED = "fencing.1 = netfence\nfencing.2 = kill\n";

  /** How long the clients go on after a takeover, for the old host to acknowledge something. */
  private static final long AFTERMATH_MILLIS = 1500;

  private interface Start {
    void on(Hosts hosts) throws IOException, InterruptedException;
  }

  private static final class Contender {
    private final String name;
    private final boolean floats;
    private final Start start;
    private final Samples dead = new Samples();
    private final Samples cutOff = new Samples();
    private long stale;
    private long unheard;

    Contender(String name, boolean floats, Start start) {
      this.name = name;
      this.floats = floats;
      this.start = start;
    }
  }

  private final Report report = new Report("hosts");
  private final Rig rig;
  private final Lan lan;

  private DeadHostBench(Rig rig) throws IOException, InterruptedException {
    this.rig = rig;
    lan = Lan.here(rig);
    // Each host has a client that sends to the floating IP by way of it, having remembered its MAC.
    for (String host : ALL) {
      lan.shell(
          "lan",
          """
          ip address add %1$s/32 dev lan
          ip rule add from %1$s lookup %2$d
          ip route add %3$s via %4$s table %2$d
          """
              .formatted(clientOf(host), ALL.indexOf(host) + 1, FLOATING, Lan.address(host)));
    }
  }

  private static String clientOf(String host) {
    return "10.78.0." + (5 + ALL.indexOf(host));
  }

  public static void main(String[] args) throws Exception {
    int trials = Integer.parseInt(args[0]);
    DeadHostBench bench;
    try (Rig rig = new Rig("bench-hosts")) {
      bench = new DeadHostBench(rig);
      bench.takeovers(trials);
      bench.crashes("with netfence", GATED, 2 * trials);
      bench.crashes("without", "fencing.1 = kill", 2 * trials);
    }
    bench.report.exit();
  }

  private void takeovers(int trials) throws Exception {
    Contender netfence =
        new Contender("Redis, netfence, 500 ms lease", false, DeadHostBench::underNetfence);
    Contender sentinel =
        new Contender("Redis, Sentinel, 1 s timeout", false, DeadHostBench::underSentinel);
    Contender floating =
        new Contender("address, zkfc, 500 ms lease", true, DeadHostBench::behindFloatingIp);
    Contender keepalived =
        new Contender("address, keepalived", true, DeadHostBench::behindKeepalived);
    List<Contender> all = List.of(netfence, sentinel, floating, keepalived);
    for (int i = 0; i < trials; i++) {
      for (Contender contender : all) {
        trial(contender, true);
        if (i % 3 == 0) {
          trial(contender, false);
        }
      }
    }
    for (Contender contender : all) {
      report.times("dead host: " + contender.name, contender.dead);
      report.times("cut off: " + contender.name, contender.cutOff);
      report.print(
          "  the old host acknowledged %d writes before its successor's first, and %d stale ones after",
          contender.unheard, contender.stale);
    }
    report.atLeast("times as fast as Sentinel", sentinel.dead.median() / netfence.dead.median(), 2);
    report.atLeast(
        "times as fast as keepalived", keepalived.dead.median() / floating.dead.median(), 5);
    report.atMost(
        "stale acknowledgements under zkfc", (double) (netfence.stale + floating.stale), 0);
  }

  private static void underNetfence(Hosts hosts) throws IOException, InterruptedException {
    for (String host : ALL) {
      hosts.redis(host, true);
    }
    hosts.sidecars(ALL, "redis", LEASE + GATED);
    Pace.afterStart();
  }

  private static void underSentinel(Hosts hosts) throws IOException, InterruptedException {
    hosts.redis("a", false);
    hosts.redis("b", false, "--replicaof", Lan.address("a"), 6379);
    hosts.redis("c", false, "--replicaof", Lan.address("a"), 6379);
    hosts.sentinels();
  }

  private static void behindFloatingIp(Hosts hosts) throws IOException, InterruptedException {
    for (String host : ALL) {
      hosts.redis(host, false);
    }
    hosts.sidecars(ALL, "tcp", LEASE + "floating-ip = " + FLOATING + "/24");
    Pace.afterStart();
  }

  private static void behindKeepalived(Hosts hosts) throws IOException, InterruptedException {
    for (String host : ALL) {
      hosts.redis(host, false);
    }
    hosts.keepalived();
  }

  /** From the fault until another host acknowledges a write. */
  private void trial(Contender contender, boolean dies) throws Exception {
    try (Hosts hosts = new Hosts(rig, lan);
        Clients clients = new Clients()) {
      contender.start.on(hosts);
      for (String host : ALL) {
        clients.add(
            clientOf(host),
            contender.floats ? FLOATING : Lan.address(host),
            250,
            !contender.floats);
      }
      if (contender.floats) {
        // This one goes by ARP, and gives up soon, as it would not hear of a dead host.
        clients.add("10.78.0.254", FLOATING, 20, true);
      }
      clients.first(System.nanoTime(), Ack::ordinary);
      Pace.randomMoment(ofSeconds(1));
      String old = clients.first(System.nanoTime(), Ack::ordinary).host();

      long fault = System.nanoTime();
      if (dies) {
        hosts.powerOff(old);
      } else {
        lan.cutOff(old);
      }
      Pace.handsOff();
      Predicate<Ack> byOld = ack -> ack.host().equals(old);
      Ack back = clients.first(fault, byOld.negate().and(Ack::ordinary));
      (dies ? contender.dead : contender.cutOff).add((back.at() - fault) / 1e6);
      if (!dies) {
        Thread.sleep(AFTERMATH_MILLIS);
      }
      long takeover = clients.first(fault, byOld.negate()).at();
      contender.stale += clients.since(fault).filter(byOld).filter(a -> a.at() > takeover).count();
      contender.unheard +=
          clients.since(fault).filter(byOld).filter(a -> a.at() <= takeover).count();
    }
  }

  /** What the gate costs a failover that does not need it. */
  private void crashes(String name, String fencing, int trials) throws Exception {
    Samples down = new Samples();
    Samples restarted = new Samples();
    try (Hosts hosts = new Hosts(rig, lan);
        Clients clients = new Clients()) {
      for (String host : ALL) {
        hosts.redis(host, true);
        clients.add(clientOf(host), Lan.address(host), 250, true);
      }
      hosts.sidecars(ALL, "redis", fencing);
      Pace.afterStart();
      for (int i = 0; i < 2 * trials; i++) {
        Pace.randomMoment(ofSeconds(1));
        String old = clients.first(System.nanoTime(), Ack::ordinary).host();
        boolean atOnce = i % 2 == 1;
        long fault = System.nanoTime();
        hosts.crashRedis(old);
        if (atOnce) {
          hosts.redis(old, true);
        }
        Pace.handsOff();
        Ack back = clients.first(fault, ack -> !ack.host().equals(old));
        (atOnce ? restarted : down).add((back.at() - fault) / 1e6);
        if (!atOnce) {
          hosts.redis(old, true);
        }
        Hosts.awaitSteady(ALL);
      }
    }
    report.times("kill -9 of Redis, " + name, down);
    report.times("kill -9 and a restart at once, " + name, restarted);
  }
}
