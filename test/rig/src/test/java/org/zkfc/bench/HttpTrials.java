package org.zkfc.bench;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.zkfc.config.ConfigFile;
import org.zkfc.config.Setup;
import org.zkfc.rig.Admin;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Host;
import org.zkfc.rig.Journal;
import org.zkfc.rig.JournalingService;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Web;
import org.zkfc.rig.ZooKeeperProcess;

/** Faults on a cluster of HTTP services that are built on the SDK. */
final class HttpTrials implements AutoCloseable {
  /** Longer than the periods of health checks and renewals. */
  private static final Duration SPREAD = ofMillis(750);

  final Cluster cluster;
  private final Setup setup;
  private final Set<Child> aged = new HashSet<>();

  HttpTrials(String name, int members) throws Exception {
    this(name, members, cluster -> {});
  }

  HttpTrials(String name, int members, Consumer<Cluster> settings) throws Exception {
    cluster =
        new Cluster(
            "bench-" + name,
            IntStream.range(0, members).mapToObj("m%02d"::formatted).toArray(String[]::new));
    cluster.zookeeper().configure(ZooKeeperProcess.AS_IN_PRODUCTION);
    settings.accept(cluster);
    setup = ConfigFile.load(cluster.config());
    ZooKeeperLimits.warmUp(cluster.start().zookeeper());
  }

  /** The times for a fast local network, from docs/configuration.md. */
  static void withFastTimes(Cluster cluster) {
    cluster
        .set("election.lease", "500ms")
        .set("health.timeout", "1s")
        .set("fencing.grace", "250ms");
  }

  Duration lease() {
    return setup.timing().lease();
  }

  void crash(Failovers trials) throws IOException, InterruptedException {
    Host active = awaitMoment();
    long before = System.nanoTime();
    record(trials, Pace.kill(active.service(), active.servicePort(), trials), before);
    active.service().awaitExit();
    active.startService();
    // An active that fails within a lease of its promotion holds back for longer each time.
    Thread.sleep(lease().toMillis() / 2);
  }

  /** Of a service like the members', with no sidecar. */
  double bareFailover() throws Exception {
    int port = Ports.free();
    Journal journal = new Journal(cluster.rig().dir().resolve("journal-alone"));
    Child alone = cluster.rig().start("alone", JournalingService.command("alone", port, journal));
    Await.until(
        "the service to answer", () -> Web.get(Ports.HOST, port, "/ha/status").code() == 200);
    age(port);
    return ZooKeeperLimits.bareFailover(cluster.zookeeper(), alone, port);
  }

  /** The active alone gets this knob of the service, as the standby would be on another host. */
  void crashWith(String knob, Failovers trials) throws IOException, InterruptedException {
    cluster.awaitSteady().turn(knob);
    crash(trials);
  }

  /** With sidecars that have never failed over. */
  void firstCrash(Failovers trials) throws IOException, InterruptedException {
    cluster.awaitSteady();
    for (Host host : cluster.hosts()) {
      host.sidecar().kill();
      host.startSidecar();
      cluster.awaitSteady();
    }
    Pace.afterStart();
    crash(trials);
  }

  void freezeHost(Failovers trials) throws IOException, InterruptedException {
    Host active = awaitMoment();
    long before = System.nanoTime();
    Instant fault = Pace.freeze(active.sidecar(), active.service());
    Thread.sleep(lease().toMillis());
    Pace.handsOff();
    record(trials, fault, before);
    active.thaw();
  }

  /** The milliseconds from the old active's stop until the new one begins its transition. */
  double handoverGap() throws IOException, InterruptedException {
    Host active = awaitMoment();
    Host target = cluster.other(active);
    long before = System.nanoTime();
    handOverTo(target);
    Journal journal = cluster.journal();
    long stopped = journal.await(active.id(), Journal.Kind.STOPPED, before).at();
    return (journal.await(target.id(), Journal.Kind.ACTIVATED, before).at() - stopped) / 1e6;
  }

  void handOverTo(Host target) {
    Admin.run(setup, "-failover", target.id()).output();
  }

  private Host awaitMoment() throws InterruptedException {
    Host active = cluster.awaitSteady();
    for (Host host : cluster.hosts()) {
      if (aged.add(host.service())) {
        age(host.servicePort());
      }
    }
    Pace.randomMoment(SPREAD);
    return active;
  }

  /** Each trial restarts a service. This gives it the health checks of its first two minutes. */
  private static void age(int port) {
    for (int i = 0; i < 480; i++) {
      assertThat(Web.get(Ports.HOST, port, "/ha/status").code()).isEqualTo(200);
    }
  }

  private void record(Failovers trials, Instant fault, long before) throws IOException {
    Journal.Entry activated =
        Await.await("an activation")
            .until(
                () -> cluster.journal().since(before, Journal.Kind.ACTIVATED),
                found -> !found.isEmpty())
            .get(0);
    Host successor = cluster.host(activated.member());
    List<Child> sidecars = cluster.hosts().stream().map(Host::sidecar).toList();
    trials.add(fault, Pace.wall(activated.at()), sidecars, successor.statusPort());
  }

  @Override
  public void close() throws IOException {
    cluster.close();
  }
}
