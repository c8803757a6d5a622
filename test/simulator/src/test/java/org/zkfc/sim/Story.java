package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.state.History;
import org.zkfc.elector.state.HistoryEntry;

/** A simulated cluster that a test directs. Nothing restarts unless the test says so. */
final class Story {
  final SimCluster cluster;
  final Operator operator;
  private final World world = new World(1, true);
  private final Map<Long, Data> histories = new HashMap<>();

  private Story(Scenario scenario) {
    cluster = new SimCluster(world, scenario);
    operator = cluster.operator;
    cluster.hosts().forEach(host -> host.supervised = false);
  }

  /** With nothing running yet. */
  static Story cold(Scenario scenario) {
    return new Story(scenario);
  }

  /** With everything running, and {@code a} active for some time. */
  static Story of(Scenario scenario) {
    Story story = new Story(scenario);
    List<Runnable> cures =
        story.cluster.hosts().stream().skip(1).map(host -> host.give(Quirk.UNHEALTHY)).toList();
    story.cluster.hosts().forEach(Host::boot);
    story.until(
        "a to be active",
        () -> story.cluster.term() != null && "a".equals(story.cluster.term().active()));
    cures.forEach(Runnable::run);
    story.settlesOn("a");
    story.runFor(ofSeconds(15));
    return story;
  }

  Host host(String id) {
    return cluster.host(id);
  }

  /** Data from before the story. What two members hold of one epoch is of one history. */
  void holds(String id, long epoch, long offset) {
    Data all =
        histories.computeIfAbsent(epoch, e -> cluster.replication.earlier(Data.EMPTY, e, 9999));
    host(id).data = new Data(all.branch(), offset);
  }

  /** Returns what ends the fault. */
  Runnable strike(Fault fault, String id) {
    return fault.strike(host(id));
  }

  /** Does this once, just as the member is about to make such a request. */
  void when(String id, Predicate<Request<?>> step, Runnable deed) {
    cluster.onStep =
        (host, request) -> {
          if (host.id.equals(id) && step.test(request)) {
            cluster.onStep = (h, r) -> {};
            deed.run();
          }
        };
  }

  void runFor(Duration time) {
    world.runFor(time.toNanos());
  }

  /** How long it took. */
  Duration until(String what, BooleanSupplier condition) {
    long start = world.now();
    assertThat(world.runUntil(300 * World.SECOND, condition))
        .as(() -> "waiting for " + what + ":\n" + String.join("\n", world.trace()))
        .isTrue();
    return Duration.ofNanos(world.now() - start);
  }

  Duration untilActs(String id) {
    return until(id + " to act", () -> acting().contains(id));
  }

  void settlesOn(String id) {
    until(id + " to be the steady active", () -> id.equals(cluster.settledActive()));
  }

  /** What haadmin is told. */
  String failover(String to, boolean force) {
    operator.failover(to, force);
    until("the verdict", () -> !operator.waiting());
    return operator.verdict;
  }

  List<String> acting() {
    return cluster.acting();
  }

  StatusReport report(String id) {
    return host(id).sidecar.report();
  }

  String reason(String id) {
    return report(id).reason();
  }

  long epoch() {
    return cluster.term().epoch();
  }

  long count(Object what) {
    return world.coverage.of(what);
  }

  List<HistoryEntry> history() {
    runFor(ofMillis(100));
    return cluster.read(SimSidecar.LAYOUT.history(), History.class).entries();
  }

  HistoryEntry lastPromotion() {
    List<HistoryEntry> promotions =
        history().stream().filter(entry -> entry.kind() == HistoryEntry.Kind.PROMOTED).toList();
    return promotions.get(promotions.size() - 1);
  }

  /** Fails if the active changes, or so much as blinks, in this time. */
  void staysWith(String id, Duration time) {
    long epoch = host(id).service.epoch;
    assertThat(world.runUntil(time.toNanos(), () -> !acting().equals(List.of(id))))
        .as(() -> id + " should have stayed:\n" + String.join("\n", world.trace()))
        .isFalse();
    assertThat(host(id).service.epoch).isEqualTo(epoch);
  }

  void nobodyActsFor(Duration time) {
    assertThat(world.runUntil(time.toNanos(), () -> !acting().isEmpty()))
        .as(() -> "nobody should act:\n" + String.join("\n", world.trace()))
        .isFalse();
  }
}
