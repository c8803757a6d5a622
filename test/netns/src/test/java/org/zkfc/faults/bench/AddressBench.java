package org.zkfc.faults.bench;

import static java.time.Duration.ofSeconds;
import static org.zkfc.faults.bench.Hosts.ALL;
import static org.zkfc.faults.bench.Hosts.FLOATING;

import java.util.List;
import org.zkfc.bench.Ballast;
import org.zkfc.bench.Cases;
import org.zkfc.bench.Pace;
import org.zkfc.bench.Report;
import org.zkfc.bench.Samples;
import org.zkfc.rig.Lan;
import org.zkfc.rig.Rig;

/**
 * {@code test/bench address}: the pause of a floating IP's client, under zkfc and keepalived. Its
 * argument is the trials.
 */
public final class AddressBench {
  private static final Cases CASES =
      Cases.among("handover", "crash", "handover" + Ballast.LARGE, "crash" + Ballast.LARGE);

  /** As the guide says: an attempt to connect that falls between two holders gets no answer. */
  private static final int CONNECT_MILLIS = 20;

  private static final int REPLY_MILLIS = 500;

  private final Hosts hosts;
  private final Clients clients;
  private final boolean ours;

  private AddressBench(Hosts hosts, Clients clients, boolean ours) throws Exception {
    this.hosts = hosts;
    this.clients = clients;
    this.ours = ours;
    for (String host : ALL) {
      hosts.redis(host, false, "--save", "");
    }
    if (ours) {
      hosts.sidecars(ALL, "tcp", "floating-ip = " + FLOATING + "/24");
    } else {
      hosts.keepalivedWithCheck();
    }
    Pace.afterStart();
    clients.add("10.78.0.254", FLOATING, CONNECT_MILLIS, REPLY_MILLIS, true);
  }

  public static void main(String[] args) throws Exception {
    Report report = new Report("address");
    try (Rig rig = new Rig("bench-address")) {
      Lan lan = Lan.here(rig);
      for (String controller : List.of("zkfc", "keepalived")) {
        try (Hosts hosts = new Hosts(rig, lan);
            Clients clients = new Clients()) {
          AddressBench bench = new AddressBench(hosts, clients, controller.equals("zkfc"));
          for (String name : CASES.chosen()) {
            Samples pauses = new Samples();
            for (int i = Integer.parseInt(args[0]); i > 0; i--) {
              pauses.add(bench.pause(name.startsWith("crash"), name.endsWith(Ballast.LARGE)));
            }
            report.times(name + ", floating IP: " + controller, pauses);
          }
        }
      }
    }
    report.exit();
  }

  private double pause(boolean crash, boolean large) throws Exception {
    String old = clients.first(System.nanoTime(), ack -> true).host();
    if (large) {
      hosts.enlarge(old);
    }
    Pace.randomMoment(ofSeconds(1));
    long struck = System.nanoTime();
    if (crash) {
      hosts.crashRedis(old);
    } else if (ours) {
      hosts.handOver();
    } else {
      hosts.stopKeepalived(old);
    }
    Pace.handsOff();
    clients.first(struck, ack -> !ack.host().equals(old));
    double pause = clients.longestPause(struck);
    if (crash) {
      hosts.redis(old, false, "--save", "");
    } else if (!ours) {
      hosts.startKeepalived(old);
    }
    if (ours) {
      Hosts.awaitSteady(ALL);
    } else {
      hosts.awaitKeepalived(old);
    }
    return pause;
  }
}
