package org.zkfc.sim;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.Term;

/**
 * Deals a seed's faults: some at random times, and some at the very step where they hurt. Each seed
 * uses only a few kinds of fault and of step, so that rare combinations come up often.
 */
final class Nemesis {
  /** All that {@code selffence} is claimed to survive: sidecars and services stay responsive. */
  private static final List<Fault> SELF_FENCE_SURVIVES =
      List.of(
          Fault.HOST_IS_ISOLATED,
          Fault.ONE_WAY_PARTITION,
          Fault.ZOOKEEPER_IS_CUT_OFF,
          Fault.ZOOKEEPER_IS_DOWN,
          Fault.ZOOKEEPER_STALLS,
          Fault.HOST_LOSES_POWER,
          Fault.SERVICE_CRASHES,
          Fault.SERVICE_IS_UNHEALTHY,
          Fault.SLOW_TRANSITIONS,
          Fault.ACTIVATIONS_FAIL,
          Fault.DEMOTIONS_FAIL,
          Fault.ACTIVATION_LOGIN_GOES_BAD,
          Fault.REPLICA_LAGS,
          Fault.OPERATOR_FAILS_OVER,
          Fault.OPERATOR_PAUSES);

  /** Keep failovers coming, whatever else the seed has drawn. */
  private static final List<Fault> FORCE_A_FAILOVER =
      List.of(Fault.HOST_IS_ISOLATED, Fault.SERVICE_CRASHES, Fault.OPERATOR_FAILS_OVER);

  private static final List<Fault> TRY_THE_KERNEL =
      List.of(
          Fault.GRANTS_ARE_LATE,
          Fault.RULES_ARE_FLUSHED,
          Fault.SIDECAR_FREEZES,
          Fault.SIDECAR_CRASHES,
          Fault.HOST_LOSES_POWER);

  private static final List<String> STEPS =
      List.of(
          "PROVING",
          "ACTIVATING",
          "ACTIVE",
          "VACANT",
          "ADOPTING",
          "Identify",
          "Activate",
          "Activate",
          "StepDown",
          "Grant",
          "AskPeer",
          "ServeCopies",
          "PauseWrites",
          "Fence",
          "Kill");

  /** Faults that strike together at one step, because some rule matters only then. */
  private record Combination(String step, Fault first, List<Fault> then) {
    Combination(String step, Fault first, Fault... then) {
      this(step, first, List.of(then));
    }

    Stream<Fault> faults() {
      return Stream.concat(Stream.of(first), then.stream());
    }
  }

  /** One member trails all along, so the new holder finds a peer that is still in the old epoch. */
  private static final Combination PEER_TRAILS =
      new Combination("Activate", Fault.ZOOKEEPER_IS_CUT_OFF);

  private static final List<Combination> COMBINATIONS =
      List.of(
          PEER_TRAILS,
          new Combination("Identify", Fault.SLOW_TRANSITIONS),
          new Combination("Activate", Fault.SLOW_TRANSITIONS, Fault.SIDECAR_CRASHES),
          new Combination("Activate", Fault.SLOW_TRANSITIONS, Fault.SIDECAR_FREEZES),
          new Combination("Activate", Fault.SIDECAR_FREEZES, Fault.SERVICE_RESTARTS_AT_ONCE),
          new Combination("Activate", Fault.SLOW_TRANSITIONS, Fault.HOST_IS_ISOLATED),
          new Combination("Activate", Fault.SLOW_TRANSITIONS, Fault.TERM_IS_DELETED),
          new Combination("Grant", Fault.ZOOKEEPER_IS_CUT_OFF, Fault.STATUS_PORT_IS_BLOCKED),
          new Combination(
              "Grant",
              Fault.ZOOKEEPER_IS_CUT_OFF,
              Fault.STATUS_PORT_IS_BLOCKED,
              Fault.PEER_CALLS_ARE_FLAKY),
          new Combination(
              "ACTIVE",
              Fault.ZOOKEEPER_REPLIES_ARE_LOST,
              Fault.ZOOKEEPER_IS_CUT_OFF,
              Fault.STATUS_PORT_IS_BLOCKED),
          new Combination("PROVING", Fault.ZOOKEEPER_IS_CUT_OFF, Fault.TERM_IS_DELETED));

  private final SimCluster cluster;
  private final World world;
  private final List<Fault> faults = new ArrayList<>();
  private final Set<String> ambushed = new HashSet<>();
  private final Set<Runnable> unhealed = new LinkedHashSet<>();
  private final long lease;
  private final Combination combination;
  private boolean healed;
  private int ambushesLeft = 8;

  Nemesis(SimCluster cluster) {
    this.cluster = cluster;
    world = cluster.world;
    lease = cluster.scenario.lease();
    List<Fault> possible = possible(cluster.scenario);
    for (long i = world.between(2, 7); i > 0; i--) {
      faults.add(world.oneOf(possible));
    }
    faults.add(world.oneOf(FORCE_A_FAILOVER));
    if (cluster.scenario.replicates && world.chance(0.5)) {
      faults.add(Fault.REPLICA_LAGS);
    }
    if (cluster.scenario.gated || cluster.scenario.floats) {
      faults.add(world.oneOf(TRY_THE_KERNEL));
    }
    if (cluster.scenario.quorum()) {
      ambushed.add(world.oneOf(List.of("Detach", "ChangeQuorum", "Activate")));
      faults.add(cluster.scenario.edited ? Fault.MEMBER_IS_REMOVED : Fault.HOST_LOSES_POWER);
    }
    for (int i = 0; cluster.scenario.edited && i < 3; i++) {
      faults.add(world.oneOf(Edits.ALL));
    }
    // With no term, epochs rest on the wall clock, every member must be known to all, and an
    // activation that only an exit can stop is known to its own sidecar alone.
    boolean keepTerm =
        faults.contains(Fault.WALL_CLOCK_STEPS)
            || cluster.scenario.newcomer != null
            || faults.contains(Fault.MEMBER_IS_REMOVED)
            || cluster.scenario.kind == Kind.PROCESS_BOUND;
    Predicate<Fault> barred =
        fault ->
            !(possible.contains(fault) || fault.needsTheKernel() || Edits.ALL.contains(fault))
                || (keepTerm && fault.losesTheTerm());
    faults.removeIf(barred);
    boolean leased = cluster.scenario.leased() && cluster.hosts().size() > 2;
    Combination drawn = leased && world.chance(0.3) ? PEER_TRAILS : world.oneOf(COMBINATIONS);
    combination = drawn.faults().noneMatch(barred) && world.chance(0.6) ? drawn : null;
    for (long i = world.between(0, 3); i > 0; i--) {
      ambushed.add(world.oneOf(STEPS));
    }
  }

  private static List<Fault> possible(Scenario scenario) {
    if (!scenario.trustsSelfFence()) {
      return Stream.of(Fault.values())
          .filter(fault -> !fault.needsTheKernel() && !Edits.ALL.contains(fault))
          .toList();
    }
    boolean killStops = scenario.kills && scenario.processesVisible && !scenario.lingers;
    return SELF_FENCE_SURVIVES.stream()
        .filter(fault -> fault != Fault.DEMOTIONS_FAIL || killStops)
        .toList();
  }

  void start() {
    if (faults.contains(Fault.ZOOKEEPER_IS_RESTORED)) {
      world.every(lease, cluster.backups::take);
    }
    if (PEER_TRAILS.equals(combination) && !cluster.scenario.trustsSelfFence()) {
      unhealed.add(Fault.STALE_READS.strike(world.oneOf(cluster.hosts())));
    }
    cluster.onStep = this::ambush;
    strikeLater(lease * world.oneOf(List.of(1, 2, 2, 4, 8)));
  }

  private void strikeLater(long longestPause) {
    world.after(
        world.between(0, longestPause),
        () -> {
          if (!healed) {
            burst(victim());
            strikeLater(longestPause);
          }
        });
  }

  private Host victim() {
    Term term = cluster.term();
    boolean holder = term != null && term.holder() != null && world.chance(0.5);
    return holder ? cluster.host(term.holder().member()) : world.oneOf(cluster.hosts());
  }

  private void ambush(Host host, Request<?> request) {
    String step =
        request instanceof Request.WriteTerm write
            ? write.write().term().stage().name()
            : request.getClass().getSimpleName();
    boolean routine = step.equals("ACTIVE") || step.equals("Grant") || step.equals("AskPeer");
    if (healed || ambushesLeft == 0 || !world.chance(routine ? 0.08 : 0.5)) {
      return;
    }
    // At once, it comes before the worker sends; a little later, while the call is in flight.
    long delay = world.chance(0.4) ? 0 : world.between(0, 4 * World.MILLISECOND);
    if (combination != null && combination.step().equals(step)) {
      ambushesLeft--;
      world.after(0, () -> strike(combination.first(), host));
      world.after(delay, () -> combination.then().forEach(fault -> strike(fault, host)));
    } else if (ambushed.contains(step)) {
      ambushesLeft--;
      world.after(delay, () -> burst(host));
    }
  }

  private void burst(Host host) {
    for (int blows = world.oneOf(List.of(1, 1, 2, 3)); blows > 0; blows--) {
      strike(world.oneOf(faults), world.chance(0.8) ? host : world.oneOf(cluster.hosts()));
    }
  }

  private void strike(Fault fault, Host host) {
    if (healed) {
      return;
    }
    Runnable end = fault.strike(host);
    unhealed.add(end);
    world.after(
        world.between(0, lease * world.oneOf(List.of(1, 2, 4, 8))),
        () -> {
          if (unhealed.remove(end)) {
            end.run();
          }
        });
  }

  void heal() {
    healed = true;
    unhealed.forEach(Runnable::run);
    unhealed.clear();
  }
}
