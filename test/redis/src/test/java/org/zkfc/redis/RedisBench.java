package org.zkfc.redis;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.zkfc.bench.Failovers;
import org.zkfc.bench.Pace;
import org.zkfc.bench.Report;
import org.zkfc.bench.Samples;
import org.zkfc.bench.ZooKeeperLimits;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.ZooKeeperProcess;

/** {@code test/bench redis}: three servers and writing clients. Its argument is the trials. */
public final class RedisBench {
  private static final String CRASH = "Redis, kill -9";
  private static final Duration SPREAD = ofSeconds(1);
  private static final DateTimeFormatter LOG_TIME =
      DateTimeFormatter.ofPattern("dd MMM yyyy HH:mm:ss.SSS", Locale.ENGLISH)
          .withZone(ZoneId.systemDefault());

  private record Promotion(Server server, Instant at) {}

  private RedisBench() {}

  public static void main(String[] args) throws Exception {
    int trials = Integer.parseInt(args[0]);
    Report report = new Report("redis");
    Failovers first = new Failovers();
    Failovers later = new Failovers();
    try (Group group =
        new Group(
            "bench-redis", Group.DIRECT, "fencing.1 = kill\n", ZooKeeperProcess.AS_IN_PRODUCTION)) {
      for (Server server : group.servers) {
        server.start();
      }
      ZooKeeperLimits.warmUp(group.zookeeper);
      group.startSidecars();
      Samples pauses = handovers(group, trials * 5 / 2);
      report.times("handover: longest gap in a client's writes", pauses);
      report.atMost("handover, median in ms", pauses.median(), 30);
      for (int i = 0; i < trials; i++) {
        crash(group, later);
      }
      for (int i = 0; i < (trials + 1) / 2; i++) {
        group.awaitSteady();
        group.restartSidecars();
        group.awaitSteady();
        Pace.afterStart();
        crash(group, first);
      }
    }
    report.bar(CRASH, "zkfc", later);
    report.bar(CRASH, "zkfc, its first failover", first);
    Failovers sentinel = new Failovers();
    for (int i = 0; i < (trials + 1) / 2; i++) {
      crashUnderSentinel(sentinel);
    }
    report.bar(CRASH, "Sentinel, 1 s timeout", sentinel);
    report.atMost("crash, median in ms", later.median(), 50);
    report.atLeast("times as fast as Sentinel", sentinel.median() / later.median(), 20);
    // The warm-up cannot make real writes to ZooKeeper or Redis, so that code is still cold here.
    report.atMost(
        "first failover, as a multiple of later ones", first.median() / later.median(), 2);
    report.exit();
  }

  private static Samples handovers(Group group, int count) throws InterruptedException {
    Samples pauses = new Samples();
    Server master = group.awaitSteady();
    Pace.afterStart();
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
    return pauses;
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
