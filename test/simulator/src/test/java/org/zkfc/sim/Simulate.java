package org.zkfc.sim;

import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.LongStream;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;

/** The main class of {@code test/simulate}. */
public final class Simulate {
  private static final String USAGE =
      "usage: test/simulate [--from SEED] [--seeds N] [--quorum] [--trace]";
  private static final int MAX_FAILURES = 10;
  private static final int TRACE_TAIL = 120;

  /** With fewer seeds than this, something may rightly never occur. */
  private static final int SEEDS_FOR_COVERAGE = 2000;

  private Simulate() {}

  public static void main(String[] arguments) {
    Options options =
        new Options()
            .addOption(null, "from", true, "the first seed")
            .addOption(null, "seeds", true, "how many")
            .addOption(null, "quorum", false, "only seeds with quorum replication")
            .addOption(null, "trace", false, "print the whole trace of the first seed");
    try {
      CommandLine line = new DefaultParser().parse(options, arguments);
      long from = Long.parseLong(line.getOptionValue("from", "1"));
      long seeds = Long.parseLong(line.getOptionValue("seeds", "" + SEEDS_FOR_COVERAGE));
      if (seeds < 1 || !line.getArgList().isEmpty()) {
        throw new ParseException("--seeds must be at least 1, and nothing else may follow");
      }
      if (line.hasOption("trace")) {
        trace(from).forEach(System.out::println);
      }
      System.exit(run(from, seeds, line.hasOption("quorum"), System.out) ? 0 : 1);
    } catch (ParseException | NumberFormatException e) {
      System.err.println(e.getMessage() + "\n" + USAGE);
      System.exit(2);
    }
  }

  static boolean run(long from, long seeds, boolean quorumOnly, PrintStream out) {
    Coverage coverage = new Coverage();
    Map<Long, Throwable> failures = new ConcurrentSkipListMap<>();
    long start = System.nanoTime();
    long ran =
        Arrays.stream(
                LongStream.iterate(from, seed -> seed + 1)
                    .filter(seed -> !quorumOnly || World.hasQuorum(seed))
                    .limit(seeds)
                    .toArray())
            .parallel()
            .filter(seed -> failures.size() < MAX_FAILURES && attempt(seed, coverage, failures))
            .count();
    double seconds = (System.nanoTime() - start) / 1e9;
    if (!failures.isEmpty()) {
      report(failures, out);
      return false;
    }
    out.print(coverage.table());
    out.printf(Locale.ROOT, "%d seeds from %d hold, at %.0f a second%n", ran, from, ran / seconds);
    List<String> neverSeen =
        quorumOnly || seeds < SEEDS_FOR_COVERAGE ? List.of() : coverage.neverSeen();
    if (!neverSeen.isEmpty()) {
      out.println("FAILED: these never occurred: " + neverSeen);
    }
    return neverSeen.isEmpty();
  }

  private static boolean attempt(long seed, Coverage coverage, Map<Long, Throwable> failures) {
    World world = new World(seed, false);
    try {
      Simulation.run(world);
    } catch (Violation | RuntimeException e) {
      failures.put(seed, e);
    }
    coverage.add(world.coverage);
    return true;
  }

  private static void report(Map<Long, Throwable> failures, PrintStream out) {
    long first = failures.keySet().iterator().next();
    List<String> trace = trace(first);
    out.println(trace.get(0));
    trace.subList(Math.max(1, trace.size() - TRACE_TAIL), trace.size()).forEach(out::println);
    if (!(failures.get(first) instanceof Violation)) {
      failures.get(first).printStackTrace(out);
    }
    failures.forEach((seed, why) -> out.println("FAILED seed " + seed + ": " + why.getMessage()));
    out.println("replay: test/simulate --from " + first + " --seeds 1 --trace");
  }

  static List<String> trace(long seed) {
    World world = new World(seed, true);
    try {
      Simulation.run(world);
    } catch (Violation | RuntimeException e) {
      world.log("FAILED", e);
    }
    return world.trace();
  }
}
