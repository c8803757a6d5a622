package org.zkfc.redis;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.zkfc.bench.Ballast.LARGE;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.zkfc.bench.Ballast;
import org.zkfc.bench.Cases;
import org.zkfc.bench.Failovers;
import org.zkfc.bench.Pace;
import org.zkfc.bench.Report;
import org.zkfc.bench.Samples;
import org.zkfc.bench.ZooKeeperLimits;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Ports;
import org.zkfc.rig.ZooKeeperProcess;

/** {@code test/bench redis}: three servers and writing clients. Its argument is the trials. */
public final class RedisBench {
  private static final String CRASH = "Redis, kill -9";
  private static final Cases CASES =
      Cases.among("handover", "crash", "first", "handover" + LARGE, "crash" + LARGE, "sentinel");
  private static final Duration SPREAD = ofSeconds(1);
  private static final DateTimeFormatter LOG_TIME =
      DateTimeFormatter.ofPattern("dd MMM yyyy HH:mm:ss.SSS", Locale.ENGLISH)
          .withZone(ZoneId.systemDefault());

  private record Promotion(Server server, Instant at) {}

  private final Report report = new Report("redis");
  private final int trials;

  /** The median of small crashes; 0 if they were left out. */
  private double usual;

  private RedisBench(int trials) {
    this.trials = trials;
  }

  public static void main(String[] args) throws Exception {
    RedisBench bench = new RedisBench(Integer.parseInt(args[0]));
    try (Group group =
        new Group(
            "bench-redis", Group.DIRECT, "fencing.1 = kill\n", ZooKeeperProcess.AS_IN_PRODUCTION)) {
      for (Server server : group.servers) {
        server.start();
      }
      ZooKeeperLimits.warmUp(group.zookeeper);
      group.startSidecars();
      group.awaitSteady();
      Pace.afterStart();
      bench.small(group);
      bench.large(group);
    }
    if (CASES.has("sentinel")) {
      bench.sentinel();
    }
    bench.report.exit();
  }

  private void small(Group group) throws Exception {
    if (CASES.has("handover")) {
      handovers(group, "handover", 2 * trials);
    }
    if (CASES.has("crash")) {
      Samples floor = ZooKeeperLimits.bareElection(group.zookeeper);
      report.times("ZooKeeper alone: delete, watch, create", floor);
      Failovers later = new Failovers();
      Samples bare = new Samples();
      Server alone = new Server(group.rig, "alone");
      for (int i = 0; i < trials; i++) {
        crash(group, later);
        group.awaitSteady();
        bare.add(
            ZooKeeperLimits.bareFailover(
                group.zookeeper, alone.startPlain().service(), alone.port));
      }
      report.times("ZooKeeper alone, after a kill -9", bare);
      report.bar(CRASH, "zkfc", later);
      usual = later.median();
      report.atMost("crash, as a multiple of ZooKeeper alone", usual / floor.median(), 10);
    }
    if (CASES.has("first")) {
      Failovers first = new Failovers();
      for (int i = 0; i < (trials + 1) / 2; i++) {
        group.awaitSteady();
        group.restartSidecars();
        group.awaitSteady();
        Pace.afterStart();
        crash(group, first);
      }
      report.bar(CRASH, "zkfc, its first failover", first);
      compare("first failover, as a multiple of later ones", first, 1.5);
    }
  }

  private void large(Group group) throws Exception {
    boolean handovers = CASES.has("handover" + LARGE);
    boolean crashes = CASES.has("crash" + LARGE);
    if (handovers || crashes) {
      int port = group.awaitSteady().port;
      group.rig.run(Ballast.forRedis("-h", Ports.HOST, "-p", port, "-a", Server.PASSWORD)).output();
      Ballast.assertIn(group.awaitSteady().service());
    }
    if (handovers) {
      handovers(group, "handover" + LARGE, trials);
    }
    if (crashes) {
      Failovers large = new Failovers();
      for (int i = 0; i < (trials + 1) / 2; i++) {
        Ballast.assertIn(group.awaitSteady().service());
        crash(group, large);
      }
      report.bar(CRASH, "zkfc, 4 GiB", large);
      compare("crash" + LARGE + ", as a multiple of a small one", large, 2);
    }
  }

  private void compare(String what, Failovers others, double limit) {
    if (usual > 0) {
      report.atMost(what, others.median() / usual, limit);
    }
  }

  private void sentinel() throws Exception {
    Failovers sentinel = new Failovers();
    for (int i = 0; i < (trials + 1) / 2; i++) {
      crashUnderSentinel(sentinel);
    }
    report.bar(CRASH, "Sentinel, 1 s timeout", sentinel);
    if (usual > 0) {
      report.atLeast("times as fast as Sentinel", sentinel.median() / usual, 20);
    }
  }

  private void handovers(Group group, String name, int count) throws InterruptedException {
    Samples pauses = new Samples();
    Server master = group.awaitSteady();
    try (Writer timed = Writer.to(group.servers);
        Writer other = Writer.to(group.servers)) {
      for (int i = 0; i < count; i++) {
        Pace.randomMoment(ofMillis(250));
        int before = timed.count();
        group.haadmin("-failover", group.others(master).get(i / 3 % 2).id()).output();
        timed.awaitProgress();
        pauses.add(timed.longestGapSince(before) / 1e6);
        master = group.awaitSteady();
      }
      timed.assertAllOn(master);
      other.assertAllOn(master);
    }
    report.times(name + ": longest gap in a client's writes", pauses);
    report.atMost(name + ", median in ms", pauses.median(), 10);
  }

  /** A trial counts only if the freshest replica won, which alone is sure to have every write. */
  private static void crash(Group group, Failovers trials) throws Exception {
    Server master = group.awaitSteady();
    try (Writer writer = Writer.waitingForAReplica(group.servers)) {
      Pace.randomMoment(SPREAD);
      Instant fault = Pace.kill(master.service(), master.port, trials);
      Promotion promotion = awaitPromotion(group.others(master), fault);
      List<Child> sidecars = group.servers.stream().map(Server::sidecar).toList();
      trials.add(fault, promotion.at(), sidecars, promotion.server().statusPort());
      master.start();
      writer.awaitProgress();
      writer.assertAllOn(promotion.server());
    }
  }

  private static void crashUnderSentinel(Failovers trials) throws Exception {
    try (Sentinels group = new Sentinels();
        Writer writer = Writer.waitingForAReplica(group.servers)) {
      Pace.randomMoment(SPREAD);
      writer.awaitProgress();
      Server master = group.servers.get(0);
      Instant fault = Pace.kill(master.service(), master.port, trials);
      trials.add(fault, awaitPromotion(group.servers.subList(1, 3), fault).at());
    }
  }

  private static Promotion awaitPromotion(List<Server> replicas, Instant fault) {
    return Await.await("a promotion")
        .atMost(ofMinutes(7)) // Sentinels that split their votes try again after six
        .until(() -> promotion(replicas, fault), Optional::isPresent)
        .orElseThrow();
  }

  private static Optional<Promotion> promotion(List<Server> replicas, Instant fault)
      throws IOException {
    for (Server replica : replicas) {
      for (String line : replica.service().log().lines().toList()) {
        if (line.contains("MASTER MODE enabled")) {
          String time = line.substring(line.indexOf(' ') + 1, line.indexOf(" * "));
          Instant at = Pace.midMillisecond(LOG_TIME.parse(time, Instant::from));
          if (at.isAfter(fault)) {
            return Optional.of(new Promotion(replica, at));
          }
        }
      }
    }
    return Optional.empty();
  }
}
