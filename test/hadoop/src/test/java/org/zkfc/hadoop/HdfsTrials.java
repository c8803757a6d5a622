package org.zkfc.hadoop;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.hdfs.tools.DFSHAAdmin;
import org.apache.hadoop.hdfs.tools.DFSZKFailoverController;
import org.zkfc.bench.Ballast;
import org.zkfc.bench.Failovers;
import org.zkfc.bench.Idle;
import org.zkfc.bench.Pace;
import org.zkfc.bench.Report;
import org.zkfc.bench.Samples;
import org.zkfc.bench.ZooKeeperLimits;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Rig;
import org.zkfc.rig.ZooKeeperProcess;

/** Faults on two NameNodes and three JournalNodes, under one make of controller. */
final class HdfsTrials implements AutoCloseable {
  private static final String BEGINS = "Stopping services started for standby state";
  private static final String ENDS = "Starting CacheReplicationMonitor";
  private static final List<String> IDS = List.of("nn1", "nn2");

  /** A stock controller loses a second if it still has its connection to a former NameNode. */
  private static final Duration IDLE_CONNECTIONS_CLOSE = ofSeconds(10);

  private interface Fault {
    void strike(String active) throws Exception;
  }

  private final Rig rig;
  private final Hdfs hdfs;
  private final Hdfs.Make make;
  private boolean large;
  private long lastTakeover = System.nanoTime();

  HdfsTrials(String name, Hdfs.Make make, Map<String, Object> settings) throws Exception {
    this.make = make;
    rig = new Rig("bench-" + name);
    ZooKeeperProcess zookeeper = new ZooKeeperProcess(rig);
    zookeeper.configure(ZooKeeperProcess.AS_IN_PRODUCTION);
    hdfs = new Hdfs(rig, zookeeper.start().connectString(), 3, IDS.toArray(String[]::new));
    ZooKeeperLimits.warmUp(zookeeper);
    // The usual setting with JournalNodes, and the quickest for a stock controller.
    hdfs.settings.put("dfs.ha.fencing.methods", "shell(/bin/true)");
    hdfs.settings.putAll(settings);
    hdfs.startWithoutDataNode();
    rig.run(hdfs.stock(hdfs.folder("nn1"), DFSZKFailoverController.class, "-formatZK")).output();
    startControllers();
  }

  private void startControllers() throws Exception {
    for (String id : IDS) {
      startController(id);
    }
  }

  private void startController(String id) throws Exception {
    hdfs.startController(id, make, asShipped(hdfs.controllerCommand(id, make)));
  }

  /** Hadoop's launchers give a JVM none of the flags that keep the tests' daemons small. */
  private static Command asShipped(Command command) {
    List<String> words = command.words().stream().filter(word -> !word.startsWith("-X")).toList();
    return new Command(words, command.environment());
  }

  void crash(Failovers trials) throws Exception {
    String active = awaitMoment(ofSeconds(1));
    kill(active, trials);
    hdfs.startNameNode(active);
  }

  private void kill(String active, Failovers trials) throws Exception {
    int port = Hadoop.portOf(hdfs.address(active));
    record(trials, Pace.kill(hdfs.nameNode(active), port, trials), active);
  }

  /**
   * Adds to the pauses of a client with Hadoop's defaults, and of one with the guide's settings.
   */
  void crash(Failovers trials, Samples plain, Samples guided) throws Exception {
    hdfs.startNameNode(timeClients(plain, guided, active -> kill(active, trials)));
  }

  void handOver(Samples plain, Samples guided) throws Exception {
    timeClients(
        plain,
        guided,
        active -> {
          rig.run(haadmin().plus("-failover", active, hdfs.other(active))).output();
          lastTakeover = System.nanoTime();
        });
  }

  /** Returns the NameNode that was active. */
  private String timeClients(Samples plain, Samples guided, Fault fault) throws Exception {
    String active = awaitRest();
    if (large) {
      Ballast.assertIn(hdfs.nameNode(active));
    }
    try (TimedClient one = new TimedClient(hdfs, Map.of());
        TimedClient other = new TimedClient(hdfs, clientSettingsOfTheGuide())) {
      Pace.randomMoment(ofSeconds(1));
      long struck = System.nanoTime();
      fault.strike(active);
      plain.add(one.longestPause(struck));
      guided.add(other.longestPause(struck));
    }
    return active;
  }

  private static Map<String, String> clientSettingsOfTheGuide() throws IOException {
    String guide = Files.readString(Command.home().resolve("docs/hadoop.md"));
    String sample = guide.substring(guide.indexOf("## Clients")).split("```", -1)[1];
    return Pattern.compile("<name>(.*)</name><value>(.*)</value>")
        .matcher(sample)
        .results()
        .collect(Collectors.toMap(property -> property.group(1), property -> property.group(2)));
  }

  /** From now on each NameNode has {@link Ballast}. */
  void enlarge() throws Exception {
    if (large) {
      return;
    }
    hdfs.nameNodeFlags.addAll(Ballast.JVM_FLAGS);
    hdfs.startNameNode(hdfs.other(hdfs.awaitSteady()));
    crash(new Failovers());
    large = true;
  }

  /** With controllers that have never failed over. */
  void firstCrash(Failovers trials) throws Exception {
    startControllers();
    hdfs.awaitSteady();
    Pace.afterStart();
    crash(trials);
  }

  /** The spread covers a stock controller's pings, which are a third of its session apart. */
  void freezeHost(Failovers trials) throws Exception {
    String active = awaitMoment(ofMillis(make == Hdfs.Make.STOCK ? 4000 : 1000));
    record(trials, Pace.freeze(hdfs.controller(active), hdfs.nameNode(active)), active);
    hdfs.startNameNode(active);
    startController(active);
  }

  /** The time counts from the end of the health timeout, which is each operator's own choice. */
  void hang(Failovers trials, Duration healthTimeout) throws Exception {
    String active = awaitMoment(ofSeconds(1));
    record(trials, Pace.freeze(hdfs.nameNode(active)).plus(healthTimeout), active);
    hdfs.startNameNode(active);
  }

  Idle idle(Report report, Duration span) throws Exception {
    String active = hdfs.awaitSteady();
    return Idle.measure(report, span, hdfs.controller(active), hdfs.controller(hdfs.other(active)));
  }

  private Command haadmin() throws IOException {
    return make == Hdfs.Make.OURS
        ? Command.haadmin("--config", hdfs.clientFolder())
        : asShipped(hdfs.stock(hdfs.clientFolder(), DFSHAAdmin.class));
  }

  Samples getServiceState(int trials) throws Exception {
    Command haadmin = haadmin();
    String active = hdfs.awaitSteady();
    Samples millis = new Samples();
    for (int i = 0; i < trials; i++) {
      Instant start = Instant.now();
      assertThat(rig.run(haadmin.plus("-getServiceState", active)).output()).isEqualTo("active");
      millis.add(Samples.millis(start, Instant.now()));
    }
    return millis;
  }

  private String awaitMoment(Duration spread) throws InterruptedException {
    String active = awaitRest();
    Pace.randomMoment(spread);
    return active;
  }

  private String awaitRest() throws InterruptedException {
    String active = hdfs.awaitSteady();
    if (make == Hdfs.Make.STOCK) {
      NANOSECONDS.sleep(lastTakeover + IDLE_CONNECTIONS_CLOSE.toNanos() - System.nanoTime());
    }
    return active;
  }

  private void record(Failovers trials, Instant fault, String former) throws IOException {
    String successor = hdfs.other(former);
    Instant began = awaitLine(successor, BEGINS, fault);
    trials.serviceTook(Samples.millis(began, awaitLine(successor, ENDS, began)));
    if (make == Hdfs.Make.OURS) {
      List<Child> sidecars = IDS.stream().map(hdfs::controller).toList();
      trials.add(fault, began, sidecars, hdfs.member(successor).statusPort());
    } else {
      assertThat(hdfs.controller(successor).log().contains("Couldn't make NameNode"))
          .as("a failed activation spoils the comparison; see %s", rig.dir())
          .isFalse();
      lastTakeover = System.nanoTime();
      trials.add(fault, began);
    }
  }

  private Instant awaitLine(String id, String words, Instant after) {
    return Await.await(id + " to log " + words)
        .atMost(Hadoop.PATIENCE)
        .pollInterval(ofMillis(250))
        .until(
            () ->
                hdfs.nameNode(id)
                    .log()
                    .lines()
                    .filter(line -> line.contains(words))
                    .map(Pace::loggedAt)
                    .filter(after::isBefore)
                    .findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }

  @Override
  public void close() {
    rig.close();
  }
}
