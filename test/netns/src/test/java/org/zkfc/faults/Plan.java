package org.zkfc.faults;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.zkfc.faults.address.Floaters;
import org.zkfc.faults.ledger.Ledgers;
import org.zkfc.faults.postgresql.Postgreses;
import org.zkfc.faults.redis.Redises;
import org.zkfc.rig.Command;

/**
 * What the command line asks for.
 *
 * @param only the names of the faults to deal
 * @param rounds 0 for a run that is limited by {@code minutes}
 */
record Plan(
    List<Setup> setups,
    List<String> only,
    long seed,
    long minutes,
    long rounds,
    boolean keepGoing,
    long slack,
    Path build,
    Path oldBuild) {
  static final String USAGE =
      """
      usage: test/faults [OPTION]...
        --service NAME        ledger (default), redis or gate, whose two set-ups get half of the time each;
                              or one set-up: leased, plain, redis-rdb, redis-aof, redis-netfence,
                              floating-ip or postgresql
        --seed N              picks the faults, their order and their lengths (default: random)
        --minutes N           how long to deal faults (default: 2)
        --rounds N            instead deals each fault N times to each set-up
        --only FAULT,...      leaves out the other faults
        --keep-going          after a violation, goes on with a new cluster
        --slack N             on a busy machine, gives sidecars N times as long to act (default: 1)
        --build DIR           runs the sidecars of another built checkout or unpacked tarball
        --upgrade-from DIR    the fault 'upgrade' goes to that build and back
        --zookeeper-leader N  only kills and freezes ZooKeeper's leader, N times each
      It exits with 0 if every check held, 1 if one did not, and 2 if it could not start.""";

  /** A new kind of service adds its set-ups here. */
  private static final List<Setup> SETUPS =
      List.of(
          Ledgers.LEASED,
          Ledgers.PLAIN,
          Redises.SNAPSHOTS,
          Redises.APPEND_ONLY,
          Redises.GATED,
          Floaters.SETUP,
          Postgreses.SETUP);

  private static final long MAX_MINUTES = 240;
  private static final long MAX_SLACK = 6;
  private static final long MAX_ROUNDS = 500;

  static Options options() {
    Options options =
        new Options().addOption("h", "help", false, "").addOption(null, "keep-going", false, "");
    Stream.of(
            "service",
            "seed",
            "minutes",
            "rounds",
            "only",
            "slack",
            "build",
            "upgrade-from",
            "zookeeper-leader")
        .forEach(name -> options.addOption(null, name, true, ""));
    return options;
  }

  static Plan of(CommandLine line) throws ParseException {
    if (!line.getArgList().isEmpty()) {
      throw new ParseException("unexpected argument " + line.getArgList().get(0));
    }
    boolean leader = line.hasOption("zookeeper-leader");
    if (Stream.of("minutes", "rounds", "zookeeper-leader").filter(line::hasOption).count() > 1) {
      throw new ParseException("give only one of --minutes, --rounds and --zookeeper-leader");
    }
    if (leader && line.hasOption("only")) {
      throw new ParseException("--zookeeper-leader does not go with --only");
    }
    List<Setup> setups = setups(line.getOptionValue("service", leader ? "leased" : "ledger"));
    List<String> only =
        leader
            ? List.of(HostFaults.KILL_LEADER.name(), HostFaults.FREEZE_LEADER.name())
            : only(line, setups.get(0));
    if (line.hasOption("upgrade-from") && !only.contains(ReplicaFaults.UPGRADE.name())) {
      throw new ParseException("--upgrade-from needs the fault 'upgrade', which this run lacks");
    }
    Path build = build(line, "build", Command.home());
    return new Plan(
        setups.stream()
            .filter(s -> s.faults().stream().anyMatch(f -> only.contains(f.name())))
            .toList(),
        only,
        number(line, "seed", ThreadLocalRandom.current().nextInt(1, 1 << 30), 1L << 48),
        number(line, "minutes", 2, MAX_MINUTES),
        number(line, leader ? "zookeeper-leader" : "rounds", 0, MAX_ROUNDS),
        line.hasOption("keep-going"),
        number(line, "slack", 1, MAX_SLACK),
        build,
        build(line, "upgrade-from", build));
  }

  List<Fault> faults(Setup setup) {
    return setup.faults().stream().filter(fault -> only.contains(fault.name())).toList();
  }

  private static List<Setup> setups(String name) throws ParseException {
    List<Setup> named =
        SETUPS.stream().filter(s -> s.kind().equals(name) || s.name().equals(name)).toList();
    if (named.isEmpty()) {
      throw new ParseException(
          "--service is %s, but the services are %s"
              .formatted(
                  name,
                  SETUPS.stream().flatMap(s -> Stream.of(s.kind(), s.name())).distinct().toList()));
    }
    return named;
  }

  private static List<String> only(CommandLine line, Setup setup) throws ParseException {
    List<String> known = setup.faults().stream().map(Fault::name).toList();
    List<String> only =
        line.hasOption("only") ? Arrays.asList(line.getOptionValue("only").split(",", -1)) : known;
    if (!known.containsAll(only)) {
      throw new ParseException("--only is " + only + ", but the faults are " + known);
    }
    return only;
  }

  private static Path build(CommandLine line, String option, Path otherwise) throws ParseException {
    if (!line.hasOption(option)) {
      return otherwise;
    }
    Path build = Path.of(System.getProperty("faults.cwd", "")).resolve(line.getOptionValue(option));
    if (Stream.of("lib", "target/lib")
        .noneMatch(l -> Files.exists(build.resolve(l + "/zkfc.jar")))) {
      throw new ParseException(
          "--%s is %s; give a built checkout or an unpacked tarball".formatted(option, build));
    }
    return build;
  }

  private static long number(CommandLine line, String option, long otherwise, long most)
      throws ParseException {
    String text = line.getOptionValue(option);
    if (text == null) {
      return otherwise;
    }
    if (!text.matches("[1-9]\\d{0,17}") || Long.parseLong(text) > most) {
      throw new ParseException(
          "--%s is %s; give a whole number from 1 to %d".formatted(option, text, most));
    }
    return Long.parseLong(text);
  }
}
