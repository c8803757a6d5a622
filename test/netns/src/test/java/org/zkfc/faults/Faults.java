package org.zkfc.faults;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.ParseException;
import org.zkfc.rig.Rig;

/** The program behind test/faults, which gives it namespaces of its own. */
public final class Faults {
  private final Plan plan;
  private int clusters;
  private int failures;

  private Faults(Plan plan) {
    this.plan = plan;
  }

  public static void main(String[] args) throws IOException {
    try {
      CommandLine line = new DefaultParser().parse(Plan.options(), args);
      if (line.hasOption("help")) {
        System.out.println(Plan.USAGE);
        return;
      }
      Plan plan = Plan.of(line);
      String seed = line.hasOption("seed") ? "" : " --seed " + plan.seed();
      String replay = ("test/faults" + seed + " " + String.join(" ", args)).strip();
      System.exit(new Faults(plan).passes(replay) ? 0 : 1);
    } catch (ParseException e) {
      System.err.println("faults: " + e.getMessage() + "\n" + Plan.USAGE);
      System.exit(2);
    }
  }

  private boolean passes(String replay) throws IOException {
    Rig rig = new Rig("faults-" + UUID.randomUUID().toString().substring(0, 8));
    System.out.println("replay: " + replay + "\nlogs:   " + rig.dir());
    try (rig) {
      Site site = new Site(rig, plan.build(), plan.oldBuild(), plan.slack());
      long seed = plan.seed();
      for (Setup setup : plan.setups()) {
        trySetup(site, setup, seed);
        seed = ~seed;
      }
    } catch (Exception | AssertionError failure) {
      System.out.printf("%nthe run broke off: %s%n", failure);
      failures++;
    }
    if (failures > 0) {
      System.out.printf("FAILED (%d)%nreplay: %s%nlogs:   %s%n", failures, replay, rig.dir());
      return false;
    }
    Rig.deleteTree(rig.dir());
    System.out.println("passed, and the logs are removed; replay: " + replay);
    return true;
  }

  private void trySetup(Site site, Setup setup, long seed)
      throws IOException, InterruptedException {
    List<Fault> faults = plan.faults(setup);
    Schedule schedule = new Schedule(faults, seed);
    Duration share = Duration.ofMinutes(plan.minutes()).dividedBy(plan.setups().size());
    long end = System.nanoTime() + share.toNanos();
    BooleanSupplier more =
        plan.rounds() > 0
            ? () -> schedule.dealt() < plan.rounds() * faults.size()
            : () -> schedule.dealt() == 0 || System.nanoTime() < end;
    Tally tally = new Tally();
    while (more.getAsBoolean() && (failures == 0 || plan.keepGoing())) {
      String name = setup.name() + "-" + ++clusters;
      int dealt = schedule.dealt();
      try (Cluster cluster = new Cluster(site, setup, name)) {
        try {
          Trial trial = new Trial(cluster, tally);
          do {
            trial.run(schedule.next());
          } while (more.getAsBoolean());
        } catch (AssertionError violation) {
          failures++;
          System.out.printf("%nVIOLATION in %s:%n%s%n", name, violation.getMessage());
          cluster.reasons().forEach(System.out::println);
          cluster.release();
          site.ensemble.revive();
        }
      }
      if (schedule.dealt() == dealt) {
        break; // It never started, and another would do no better.
      }
    }
    tally.print(setup.name());
  }
}
