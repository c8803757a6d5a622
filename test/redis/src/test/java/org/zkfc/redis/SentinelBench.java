package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.zkfc.bench.Pace;
import org.zkfc.bench.Report;
import org.zkfc.bench.Samples;
import org.zkfc.rig.Lan;
import org.zkfc.rig.Rig;
import org.zkfc.rig.Web;

/** {@code test/bench sentinel}: what Sentinel's clients see. Its argument is the trials. */
public final class SentinelBench {
  private static final int SUBSCRIBERS = 10_000;
  private static final List<String> FAULTS = List.of("crash", "dead host", "handover");

  private final Report report = new Report("sentinel");
  private final Map<String, Samples> pauses = new LinkedHashMap<>();
  private final Map<String, Long> lost = new LinkedHashMap<>();

  private SentinelBench() {}

  public static void main(String[] args) throws Exception {
    int trials = Integer.parseInt(args[0]);
    SentinelBench bench = new SentinelBench();
    try (Rig rig = new Rig("bench-sentinel-clients")) {
      Lan lan = Lan.here(rig);
      try (Site site = new Site(rig, lan, true)) {
        bench.subscribers(site, 2 * trials);
      }
      for (String controller : List.of("zkfc", "Sentinel")) {
        try (Site site = new Site(rig, lan, controller.equals("zkfc"))) {
          bench.faults(site, controller, trials);
        }
      }
    }
    bench.judge();
  }

  private void faults(Site site, String controller, int trials) throws Exception {
    Apps apps = new Apps(site);
    for (String fault : FAULTS) {
      for (int i = 0; i < trials; i++) {
        String former = site.awaitSteady();
        Pace.randomMoment(ofSeconds(1));
        Instant struck = Instant.now();
        switch (fault) {
          case "crash" -> site.crash(former);
          case "dead host" -> site.powerOff(former);
          default -> site.handOver(former);
        }
        Pace.handsOff();
        String master = site.awaitMasterAfter(former);
        if (fault.equals("handover")) {
          // Sentinel leaves the old master to its clients for some seconds more.
          site.awaitSteady();
        }
        apps.awaitWrites(Instant.now());
        for (String client : Apps.CLIENTS) {
          String row = fault + ", " + client + ": " + controller;
          pauses
              .computeIfAbsent(row, unused -> new Samples())
              .add(apps.longestPause(client, struck));
          lost.merge(row, apps.lost(client, struck, master), Long::sum);
        }
        if (!fault.equals("handover")) {
          site.revive(former, master);
        }
      }
      for (String client : Apps.CLIENTS) {
        String row = fault + ", " + client + ": " + controller;
        report.times(row, pauses.get(row));
        report.print("  acknowledged writes lost: %d", lost.get(row));
      }
    }
  }

  private void judge() throws IOException {
    for (String client : Apps.CLIENTS) {
      report.atMost(
          "writes that " + client + " lost in handovers",
          lost.get("handover, " + client + ": zkfc"),
          0);
      // It waits 5 s before it acts on any event.
      if (!client.equals("MasterReplica")) {
        String row = "crash, " + client + ": ";
        double share = pauses.get(row + "zkfc").median() / pauses.get(row + "Sentinel").median();
        report.atMost(client + "'s pause in a crash, as a share of Sentinel's", share, 0.2);
      }
    }
    report.exit();
  }

  /** All are on one sidecar, which is the active's in every other handover. */
  private void subscribers(Site site, int trials) throws Exception {
    Pace.afterStart();
    int lateBefore = lateRenewals(site);
    List<SocketChannel> clients = new ArrayList<>();
    ByteBuffer buffer = ByteBuffer.allocateDirect(1024);
    for (int i = 0; i < SUBSCRIBERS; i++) {
      SocketChannel client = SocketChannel.open(new InetSocketAddress(Lan.address("a"), 26379));
      client.write(ByteBuffer.wrap(RawClient.encode("SUBSCRIBE +switch-master").getBytes(UTF_8)));
      client.read(buffer.clear());
      clients.add(client);
    }
    Pace.afterStart();
    Samples spread = new Samples();
    long epoch = epoch();
    for (int i = 0; i < trials; i++) {
      String master = site.awaitSteady();
      FutureTask<Double> heard = new FutureTask<>(() -> hear(clients, buffer));
      Thread listener = new Thread(heard);
      listener.setDaemon(true);
      listener.start();
      site.handOver(master);
      spread.add(heard.get(1, MINUTES));
    }
    report.times(SUBSCRIBERS + " subscribers: from the first told to the last", spread);
    report.print("  their sidecar: %s", site.residentMemory("a"));
    report.atMost("subscribers, median in ms", spread.median(), 100);
    report.atMost("renewals that a standby missed", lateRenewals(site) - lateBefore, 0);
    report.atMost("elections beyond the handovers", (double) (epoch() - epoch - trials), 0);
    for (SocketChannel client : clients) {
      client.close();
    }
  }

  /**
   * They are told in the order in which they subscribed. The rest are read afterwards, as real
   * subscribers would not take the sidecar's processor.
   */
  private static double hear(List<SocketChannel> clients, ByteBuffer buffer) throws IOException {
    read(clients.get(0), buffer);
    long first = System.nanoTime();
    read(clients.get(clients.size() - 1), buffer);
    double millis = (System.nanoTime() - first) / 1e6;
    for (SocketChannel client : clients.subList(1, clients.size() - 1)) {
      client.configureBlocking(false);
      read(client, buffer);
    }
    return millis;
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
