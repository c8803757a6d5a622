package org.zkfc.postgresql.bench;

import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.zkfc.bench.Pace;
import org.zkfc.bench.Report;
import org.zkfc.bench.Samples;
import org.zkfc.postgresql.bench.Probes.Ack;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Rig;

/**
 * {@code test/bench postgresql}: zkfc and then Patroni, on the same servers. Its argument is the
 * trials of a crash. {@code LOAD=idle} or {@code LOAD=pgbench} leaves the other half out.
 */
public final class PatroniBench {
  private static final int SCALE = 100;
  private static final int CLIENTS = 8;
  private static final String IDLE = "idle";
  private static final String PGBENCH = "pgbench";

  /** Longer than zkfc's lease, so that whatever follows the loss of a standby is seen. */
  private static final Duration WATCH = ofSeconds(4);

  /**
   * Drivers that search for the primary take the CPU from the servers, so they get their own run.
   */
  private static final boolean DRIVEN = System.getenv("DRIVERS") != null;

  private static final Pattern RATE = Pattern.compile("([\\d.]+) tps");

  private enum Fault {
    CRASH("kill -9"),
    SWITCHOVER("switchover"),
    DEAD_HOST("dead host"),
    LOST_STANDBY("a standby's host dies");

    private final String words;

    Fault(String words) {
      this.words = words;
    }
  }

  private record Series(Controllers controllers, String load, Fault fault) {}

  private record Client(Series series, String driver) {}

  /** Milliseconds until the first commit, and until the first that is on two hosts. */
  private record Outage(double first, double copied) {}

  private final Report report = new Report("postgresql");
  private final Map<Series, Samples> millis = new HashMap<>();
  private final Map<Series, Samples> copiedMillis = new HashMap<>();
  private final Map<Client, Samples> pauses = new HashMap<>();
  private final Map<Controllers, Samples> rates = new HashMap<>();
  private final Map<Controllers, Long> lost = new HashMap<>();
  private final Rig rig;
  private final Servers servers;

  private PatroniBench(Rig rig) throws Exception {
    this.rig = rig;
    servers = new Servers(rig, SCALE);
  }

  public static void main(String[] args) throws Exception {
    int trials = Integer.parseInt(args[0]);
    String only = System.getenv("LOAD");
    List<String> loads = only == null ? List.of(IDLE, PGBENCH) : List.of(only);
    if (!List.of(IDLE, PGBENCH).containsAll(loads)) {
      System.err.println("LOAD is " + only + "; set it to idle or pgbench, or leave it out");
      System.exit(2);
    }
    PatroniBench bench;
    try (Rig rig = new Rig("bench-postgresql")) {
      bench = new PatroniBench(rig);
      Controllers ours = new Controllers.Sidecars(rig, bench.servers);
      Controllers theirs = new Controllers.Patronis(rig, bench.servers);
      String primary = bench.trials(ours, "a", loads, trials);
      bench.servers.stopAll(primary);
      bench.trials(theirs, primary, loads, trials);
      bench.judge(ours, theirs, loads);
    }
    bench.report.exit();
  }

  /** Returns the last primary. */
  private String trials(Controllers controllers, String first, List<String> loads, int trials)
      throws Exception {
    servers.startAfresh(first);
    controllers.start(first);
    Await.until("a leader", () -> Controllers.get(first, "/primary").code() == 200);
    for (String host : Servers.others(first)) {
      controllers.start(host);
    }
    Pace.afterStart();
    for (String load : loads) {
      for (int i = 0; i < trials; i++) {
        for (Fault fault : Fault.values()) {
          // The loss of a host varies least and takes longest, so it gets half the trials.
          if (i % 2 == 0 || fault == Fault.CRASH || fault == Fault.SWITCHOVER) {
            trial(new Series(controllers, load, fault));
          }
        }
      }
    }
    String last = servers.awaitPrimary();
    controllers.killAll();
    return last;
  }

  private void trial(Series series) throws Exception {
    Controllers controllers = series.controllers();
    String primary = servers.awaitPrimary();
    String standby = controllers.awaitSuccessor(primary);
    // So that each trial begins alike, and no rewind needs WAL from an earlier one.
    Servers.ask(primary, "CHECKPOINT");
    try (Probes probes = new Probes()) {
      Child pgbench = series.load().equals(PGBENCH) ? load(controllers, primary) : null;
      // A driver notices a dead host by its own timeouts, so it is timed in the other two faults.
      boolean driven =
          DRIVEN && (series.fault() == Fault.CRASH || series.fault() == Fault.SWITCHOVER);
      Drivers drivers = driven ? new Drivers(servers) : null;
      probes.awaitFirst(ack -> true);
      Pace.randomMoment(ofSeconds(1));
      long struck = System.nanoTime();
      Outage took = strike(series, primary, standby, probes);
      if (drivers != null) {
        for (String driver : Drivers.NAMES) {
          pauses
              .computeIfAbsent(new Client(series, driver), unused -> new Samples())
              .add(drivers.pause(driver, struck));
        }
        drivers.stop();
      }
      if (pgbench != null) {
        pgbench.kill();
      }
      millis.computeIfAbsent(series, unused -> new Samples()).add(took.first());
      copiedMillis.computeIfAbsent(series, unused -> new Samples()).add(took.copied());
      lost.merge(controllers, probes.lost(), Long::sum);
      report.print(
          "  %s, %s, %s: %.0f ms",
          controllers.name, series.load(), series.fault().words, took.first());
    }
    if (series.fault() == Fault.DEAD_HOST) {
      powerOn(controllers, primary);
    } else if (series.fault() == Fault.LOST_STANDBY) {
      powerOn(controllers, standby);
    }
  }

  /** Returns after pgbench's first three seconds. */
  private Child load(Controllers controllers, String primary) throws Exception {
    Child pgbench = servers.pgbench(primary, CLIENTS);
    String third =
        Await.await("pgbench's progress")
            .until(() -> RATE.matcher(pgbench.log()).results().toList(), all -> all.size() >= 3)
            .get(2)
            .group(1);
    rates.computeIfAbsent(controllers, unused -> new Samples()).add(Double.parseDouble(third));
    return pgbench;
  }

  private Outage strike(Series series, String primary, String standby, Probes probes)
      throws Exception {
    Controllers controllers = series.controllers();
    return switch (series.fault()) {
      case CRASH -> {
        long fault = servers.crash(primary);
        controllers.supervise(primary);
        yield takeover(probes, primary, fault);
      }
      case SWITCHOVER -> {
        rig.run(controllers.switchover(primary, standby)).output();
        probes.awaitFirst(ack -> !ack.host().equals(primary));
        yield takeover(probes, primary, probes.lastOf(primary));
      }
      case DEAD_HOST -> takeover(probes, primary, powerOff(controllers, primary));
      case LOST_STANDBY -> {
        long fault = powerOff(controllers, standby);
        Thread.sleep(WATCH.toMillis());
        Ack later = probes.awaitFirst(ack -> ack.at() > fault + WATCH.toNanos());
        double stall = probes.longestGap(fault, later.at()) / 1e6;
        yield new Outage(stall, stall);
      }
    };
  }

  private static Outage takeover(Probes probes, String old, long since)
      throws InterruptedException {
    Pace.handsOff();
    Ack first = probes.awaitFirst(ack -> !ack.host().equals(old));
    Ack copied = probes.awaitFirst(ack -> !ack.host().equals(old) && ack.copied());
    return new Outage((first.at() - since) / 1e6, (copied.at() - since) / 1e6);
  }

  /** The cable goes first, so that nobody hears of the end of a connection. */
  private long powerOff(Controllers controllers, String host) throws Exception {
    long fault = System.nanoTime();
    servers.cable(host, false);
    controllers.kill(host);
    servers.crash(host);
    return fault;
  }

  private void powerOn(Controllers controllers, String host) throws Exception {
    servers.cable(host, true);
    controllers.supervise(host);
    controllers.start(host);
    Pace.afterStart();
  }

  private void judge(Controllers ours, Controllers theirs, List<String> loads) {
    for (String load : loads) {
      for (Fault fault : Fault.values()) {
        String what = fault.words + ", " + load;
        Samples we = millis.get(new Series(ours, load, fault));
        Samples they = millis.get(new Series(theirs, load, fault));
        if (load.equals(PGBENCH) && fault != Fault.LOST_STANDBY) {
          String bars = "PostgreSQL under pgbench, " + fault.words + ", to the first commit";
          report.bar(bars, "zkfc", we);
          report.bar(bars, "Patroni, tuned", they);
        } else {
          report.times(what + ": zkfc", we);
          report.times(what + ": Patroni, tuned", they);
        }
        double ratio = they.median() / we.median();
        switch (fault) {
          case CRASH -> report.atLeast("times as fast", ratio, 5);
          case SWITCHOVER -> report.atLeast("times as fast", ratio, 3);
          case DEAD_HOST -> report.atLeast("times as fast", ratio, 2);
          case LOST_STANDBY -> report.atMost("ms that commits stall, p95", we.p95(), 200);
        }
        if (fault != Fault.LOST_STANDBY) {
          report.print(
              "  to the first commit on two hosts: medians %.0f ms for zkfc, and %.0f for Patroni",
              copiedMillis.get(new Series(ours, load, fault)).median(),
              copiedMillis.get(new Series(theirs, load, fault)).median());
        }
        for (String driver : Drivers.NAMES) {
          for (Controllers who : List.of(ours, theirs)) {
            Samples pause = pauses.get(new Client(new Series(who, load, fault), driver));
            if (pause != null) {
              report.times("  " + driver + "'s pause: " + who.name, pause);
            }
          }
        }
      }
    }
    rates.forEach(
        (who, rate) -> report.print("pgbench under %s: %.0f a second", who.name, rate.median()));
    report.print("acknowledged commits lost under Patroni: %d", lost.get(theirs));
    report.atMost("acknowledged commits lost under zkfc", (double) lost.get(ours), 0);
  }
}
