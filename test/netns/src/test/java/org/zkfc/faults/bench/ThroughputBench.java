package org.zkfc.faults.bench;

import static org.zkfc.faults.bench.Hosts.ALL;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.zkfc.bench.Pace;
import org.zkfc.bench.Report;
import org.zkfc.rig.Lan;
import org.zkfc.rig.Rig;

/**
 * {@code test/bench netfence}: what the gate costs {@code redis-benchmark}, from another host on
 * the bridge. Three lone masters take turns, and swap hosts. Its argument is the rounds.
 */
public final class ThroughputBench {
  private static final int PLAIN = 0;
  private static final int GATED = 1;
  private static final int FLOOR = 2;

  /** Less than any gate does: it only looks at the port. */
  private static final String BARE_RULES =
      """
      nft 'add table inet bare
      add chain inet bare i { type filter hook input priority 0; }
      add chain inet bare o { type filter hook output priority 0; }
      add rule inet bare i th dport 6379 accept
      add rule inet bare o th sport 6379 accept'
      """;

  private ThroughputBench() {}

  public static void main(String[] args) throws Exception {
    List<double[]> rounds = new ArrayList<>();
    try (Rig rig = new Rig("bench-netfence")) {
      Lan lan = Lan.here(rig);
      List<String> order = new ArrayList<>(ALL);
      for (int turn = 0; turn < ALL.size(); turn++) {
        try (Hosts hosts = new Hosts(rig, lan)) {
          start(hosts, lan, order);
          for (int i = turn; i < Integer.parseInt(args[0]); i += ALL.size()) {
            double[] rates = new double[order.size()];
            for (int run = 0; run < rates.length; run++) {
              int which = (rounds.size() + run) % rates.length;
              rates[which] = rate(lan, order.get(which));
            }
            rounds.add(rates);
          }
        }
        Collections.rotate(order, 1);
      }
    }
    Report report = new Report("netfence");
    report.print(
        "redis-benchmark, SET: median %.0f a second with the gate, and %.0f without, in %d rounds",
        median(rounds.stream().map(rates -> rates[GATED]).sorted().toList()),
        median(rounds.stream().map(rates -> rates[PLAIN]).sorted().toList()),
        rounds.size());
    loss(report, "rules that only match the port", rounds, FLOOR);
    report.atMost("per cent lost to the gate", loss(report, "the gate", rounds, GATED), 3);
    report.exit();
  }

  private static void start(Hosts hosts, Lan lan, List<String> order) throws Exception {
    for (int which = 0; which < order.size(); which++) {
      hosts.redis(order.get(which), true, "--save", "");
      hosts.sidecars(
          List.of(order.get(which)),
          "redis",
          which == GATED ? DeadHostBench.GATED : "fencing.1 = kill");
    }
    lan.shell(order.get(FLOOR), BARE_RULES);
    if (!lan.shell(order.get(GATED), "nft list ruleset").contains("@timers")) {
      throw new IllegalStateException("there is no gate on " + order.get(GATED));
    }
    Pace.afterStart();
  }

  /** The median of the rounds. Its interval is by ranks, so it assumes no distribution. */
  private static double loss(Report report, String to, List<double[]> rounds, int which) {
    List<Double> losses =
        rounds.stream().map(rates -> 100 * (1 - rates[which] / rates[PLAIN])).sorted().toList();
    int rank = (int) Math.max(0, losses.size() / 2.0 - 0.98 * Math.sqrt(losses.size()) - 1);
    report.print(
        "lost to %s: %.1f%%, and with 95%% confidence from %.1f to %.1f",
        to, median(losses), losses.get(rank), losses.get(losses.size() - 1 - rank));
    return median(losses);
  }

  private static double median(List<Double> sorted) {
    return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
  }

  private static double rate(Lan lan, String host) throws IOException, InterruptedException {
    String table =
        lan.shell("lan", "redis-benchmark --csv -t set -n 25000 -h " + Lan.address(host));
    return Double.parseDouble(table.replaceFirst("(?s).*\"SET\",\"([\\d.]+)\".*", "$1"));
  }
}
