package org.zkfc.redis;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.zkfc.bench.Ballast.LARGE;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.Function;
import org.zkfc.bench.Ballast;
import org.zkfc.bench.Cases;
import org.zkfc.bench.Pace;
import org.zkfc.bench.Report;
import org.zkfc.bench.Samples;
import org.zkfc.rig.Lan;
import org.zkfc.rig.Rig;
import org.zkfc.rig.Web;

/**
 * {@code test/bench sentinel}: what Redis's clients see, under zkfc and under Sentinel. Its
 * argument is the trials.
 */
public final class SentinelBench {
  private static final int SUBSCRIBERS = 10_000;
  private static final int WATCHED = 100;
  private static final Cases CASES =
      Cases.among(
          "subscribers", "handover", "crash", "dead-host", "handover" + LARGE, "crash" + LARGE);

  private final Report report = new Report("sentinel");
  private final Map<String, Samples> pauses = new LinkedHashMap<>();

  private SentinelBench() {}

  public static void main(String[] args) throws Exception {
    int trials = Integer.parseInt(args[0]);
    SentinelBench bench = new SentinelBench();
    try (Rig rig = new Rig("bench-sentinel-clients")) {
      Lan lan = Lan.here(rig);
      for (String controller : List.of("zkfc", "Sentinel")) {
        try (Site site = new Site(rig, lan, controller.equals("zkfc"))) {
          bench.run(site, controller, trials);
        }
      }
    }
    bench.judge();
  }

  private void run(Site site, String controller, int trials) throws Exception {
    Apps apps = null;
    boolean filled = false;
    for (String name : CASES.chosen()) {
      if (name.equals("subscribers")) {
        if (site.sidecars) {
          ownSubscribers(site, 2 * trials);
        } else {
          // Another Sentinel may undo a second promotion, while it still converts the old master.
          subscribers(site, controller, 1);
        }
        continue;
      }
      if (apps == null) {
        apps = new Apps(site);
        apps.addPlainOnes();
      }
      if (name.endsWith(LARGE) && !filled) {
        site.rig.run(Ballast.forRedis("-h", Lan.address(site.awaitSteady()))).output();
        filled = true;
      }
      faults(site, apps, name, controller, trials);
    }
  }

  private void faults(Site site, Apps apps, String name, String controller, int trials)
      throws Exception {
    String fault = name.replace(LARGE, "");
    Function<String, String> row = client -> name + ", " + client + ": " + controller;
    Map<String, Long> lost = new LinkedHashMap<>();
    for (int i = 0; i < trials; i++) {
      String former = site.awaitSteady();
      if (name.endsWith(LARGE)) {
        Ballast.assertIn(site.server(former));
      }
      Pace.randomMoment(ofSeconds(1));
      Instant struck = Instant.now();
      switch (fault) {
        case "crash" -> site.crash(former);
        case "dead-host" -> site.powerOff(former);
        default -> site.handOver(former);
      }
      Pace.handsOff();
      String master = site.awaitMasterAfter(former);
      if (fault.equals("handover")) {
        // Sentinel leaves the old master to its clients for some seconds more.
        site.awaitSteady();
      }
      apps.awaitWrites(Instant.now());
      for (String client : apps.clients()) {
        pauses
            .computeIfAbsent(row.apply(client), unused -> new Samples())
            .add(apps.longestPause(client, struck));
        lost.merge(client, apps.lost(client, struck, master), Long::sum);
      }
      if (!fault.equals("handover")) {
        site.revive(former, master);
      }
    }
    apps.clients().stream().map(row).forEach(each -> report.times(each, pauses.get(each)));
    report.print("  acknowledged writes lost: %s", lost);
    if (site.sidecars && fault.equals("handover")) {
      report.atMost("most writes that a client lost", Collections.max(lost.values()), 0);
    }
  }

  /** MasterReplica waits 5 s before it acts on any event, so it is left out. */
  private void judge() throws IOException {
    for (String client : List.of("Jedis", "Lettuce", "redis-py", "HAProxy")) {
      Samples ours = pauses.get("crash, " + client + ": zkfc");
      Samples theirs = pauses.get("crash, " + client + ": Sentinel");
      if (ours != null && theirs != null) {
        double share = ours.median() / theirs.median();
        report.atMost(client + "'s pause in a crash, as a share of Sentinel's", share, 0.2);
      }
    }
    report.exit();
  }

  private void ownSubscribers(Site site, int trials) throws Exception {
    Pace.afterStart();
    int late = lateRenewals(site);
    long epoch = epoch();
    Samples spread = subscribers(site, "zkfc", trials);
    report.atMost("subscribers, median in ms", spread.median(), 100);
    report.atMost("renewals that a standby missed", lateRenewals(site) - late, 0);
    report.atMost("elections beyond the handovers", (double) (epoch() - epoch - trials), 0);
  }

  /** All are on one host, which is the master's in every other handover. */
  private Samples subscribers(Site site, String controller, int trials) throws Exception {
    List<SocketChannel> clients = new ArrayList<>();
    ByteBuffer buffer = ByteBuffer.allocateDirect(1024);
    for (int i = 0; i < SUBSCRIBERS; i++) {
      SocketChannel client = SocketChannel.open(new InetSocketAddress(Lan.address("a"), 26379));
      client.write(ByteBuffer.wrap(RawClient.encode("SUBSCRIBE +switch-master").getBytes(UTF_8)));
      client.read(buffer.clear());
      client.configureBlocking(false);
      clients.add(client);
    }
    Samples spread = new Samples();
    for (int i = 0; i < trials; i++) {
      String master = site.awaitSteady();
      FutureTask<Double> heard = new FutureTask<>(() -> hear(clients));
      new Thread(heard).start();
      site.handOver(master);
      spread.add(heard.get());
      site.awaitSteady();
      for (SocketChannel client : clients) {
        read(client, buffer);
      }
    }
    report.times(SUBSCRIBERS + " subscribers, first told to last: " + controller, spread);
    report.print("  %s", site.residentMemory("a"));
    for (SocketChannel client : clients) {
      client.close();
    }
    return spread;
  }

  /**
   * Watches the first, the last and some between. The rest are read afterwards, as real subscribers
   * would not take the server's processor.
   */
  private static double hear(List<SocketChannel> clients) throws IOException {
    List<Long> told = new ArrayList<>();
    try (Selector selector = Selector.open()) {
      for (int i = 0; i < WATCHED; i++) {
        clients.get(i * (SUBSCRIBERS - 1) / (WATCHED - 1)).register(selector, OP_READ);
      }
      Consumer<SelectionKey> note =
          key -> {
            told.add(System.nanoTime());
            key.interestOps(0);
          };
      while (told.size() < WATCHED) {
        if (selector.select(note, 60_000) == 0) {
          throw new IOException("a subscriber was not told within a minute");
        }
      }
    }
    return (told.get(WATCHED - 1) - told.get(0)) / 1e6;
  }

  private static void read(SocketChannel client, ByteBuffer buffer) throws IOException {
    client.read(buffer.clear());
    if (!UTF_8.decode(buffer.flip()).toString().contains("+switch-master")) {
      throw new IOException("a subscriber was not told");
    }
  }

  private static int lateRenewals(Site site) throws IOException {
    int late = 0;
    for (String host : Site.HOSTS) {
      late += site.controller(host).log().split("has stopped renewing", -1).length - 1;
    }
    return late;
  }

  private static long epoch() {
    return Long.parseLong(Web.get(Lan.address("a"), 8019, "/status").field("epoch"));
  }
}
