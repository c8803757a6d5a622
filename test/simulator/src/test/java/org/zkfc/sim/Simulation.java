package org.zkfc.sim;

import java.util.Comparator;
import java.util.List;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.Term;

/** One seed: a cluster, a time of faults, and then P5. */
final class Simulation {
  private static final int LEASES_OF_FAULTS = 16;

  /** The longest back-off, and the longest lease that a stopping sidecar leaves behind. */
  private static final long LONGEST_HOLD = 60 * World.SECOND;

  private static final List<Fault> SPOILERS =
      List.of(
          Fault.HOST_LOSES_POWER,
          Fault.SIDECAR_CRASHES,
          Fault.SERVICE_CRASHES,
          Fault.SERVICE_FREEZES,
          Fault.SERVICE_IS_UNHEALTHY,
          Fault.SIDECARS_ARE_LOCKED_OUT,
          Fault.ACTIVATION_LOGIN_GOES_BAD,
          Fault.ACTIVATIONS_FAIL,
          Fault.REPLICA_LAGS);

  private final World world;
  private final SimCluster cluster;
  private final long lease;

  private Simulation(World world) {
    this.world = world;
    cluster = new SimCluster(world, Scenario.random(world));
    lease = cluster.scenario.lease();
  }

  /** Throws if a promise is broken, or the controller itself throws. */
  static void run(World world) {
    Simulation simulation = new Simulation(world);
    try {
      simulation.run();
    } catch (Violation e) {
      if (!simulation.cluster.backups.unwitnessed && !simulation.cluster.exclusion.breached) {
        throw e;
      }
      world.coverage.count(Coverage.Event.BEYOND_THE_PROMISE);
      world.log("END", "nothing is promised after that restore or flush: " + e.getMessage());
    }
  }

  private void run() {
    Nemesis nemesis = new Nemesis(cluster);
    if (cluster.scenario.replicates
        && cluster.scenario.kind == Kind.CONNECTION_BOUND
        && cluster.scenario.newcomer == null
        && world.chance(0.25)) {
      cluster.replication.fillDisks();
    }
    String newcomer = cluster.scenario.newcomer;
    for (Host host : cluster.hosts()) {
      if (!host.id.equals(newcomer)) {
        world.after(world.between(0, lease / 2), host::boot);
      }
    }
    if (newcomer != null || world.chance(0.8)) {
      world.runUntil(3 * lease, () -> cluster.term() != null && cluster.term().active() != null);
    }
    if (newcomer != null) {
      cluster.host(newcomer).boot();
      for (Host host : cluster.hosts()) {
        world.after(world.between(0, LEASES_OF_FAULTS * lease), () -> host.file.add(newcomer));
      }
    }
    nemesis.start();
    world.runFor(LEASES_OF_FAULTS * lease);
    world.log("HEAL", "faults stop");
    nemesis.heal();
    cluster.hosts().forEach(host -> cluster.operator.drain(host.id, false));
    Host active = converge();
    if (cluster.promotions == 0
        || (cluster.scenario.replicates && cluster.replication.writes == 0)) {
      throw new Violation("record", "there was no promotion or no write to check");
    }
    // With every standby gone, no quorum is left for the old active either.
    if (world.chance(0.25) && !cluster.scenario.quorum()) {
      spoilAHandover(active);
    }
  }

  private long bound() {
    return LONGEST_HOLD + 4 * cluster.scenario.timing.transition().toNanos() + 20 * lease;
  }

  /** P7: every standby fails, and for good, just as the active steps down. */
  private void spoilAHandover(Host active) {
    List<Host> others = cluster.hosts().stream().filter(host -> host != active).toList();
    Fault fault = world.oneOf(SPOILERS);
    cluster.onStep =
        (host, request) -> {
          if (host == active && request instanceof Request.StepDown) {
            cluster.onStep = (h, r) -> {};
            world.coverage.count(Coverage.Check.OLD_ACTIVE_CAME_BACK);
            for (Host other : others) {
              other.supervised = false;
              fault.strike(other);
            }
          }
        };
    cluster.operator.failover(world.oneOf(others).id, false);
    if (!world.runUntil(bound(), () -> !cluster.operator.waiting() && somebodyIsInOffice())) {
      throw new Violation("P7", active + " did not come back. " + cluster.reasons());
    }
  }

  private boolean somebodyIsInOffice() {
    Term term = cluster.term();
    return term != null && term.active() != null && cluster.acting().contains(term.active());
  }

  private Host converge() {
    long end = world.now() + bound();
    long steadySince = world.now();
    String active = null;
    while (active == null || world.now() - steadySince < 3 * lease) {
      world.runFor(lease / 2);
      String now = cluster.settledActive();
      if (now == null || !now.equals(active)) {
        steadySince = world.now();
      }
      active = now;
      if (active == null && world.now() > end) {
        throw new Violation("P5", "no steady active. " + cluster.reasons());
      }
      if (active == null) {
        acceptLossIfUnavoidable();
        resumeIfThatWasLost();
        cluster.hosts().forEach(host -> cluster.operator.drain(host.id, false));
      }
    }
    return cluster.host(active);
  }

  /** Sidecars remember a pause through a loss of data, which may have swallowed its end. */
  private void resumeIfThatWasLost() {
    if (cluster.stability.termLostAt != Long.MIN_VALUE
        && cluster.hosts().stream()
            .anyMatch(host -> !host.sidecarDown() && host.sidecar.report().paused())) {
      cluster.operator.pause(false);
    }
  }

  /** Only the operator can decide this: no member has all the data. */
  private void acceptLossIfUnavoidable() {
    if (cluster.acting().isEmpty() && cluster.replication.lossIsUnavoidable()) {
      Host chosen =
          cluster.hosts().stream()
              .filter(host -> host.priority > 0)
              .max(Comparator.comparing(host -> host.data.position()))
              .orElseThrow();
      world.coverage.count(Coverage.Event.LOSS_ACCEPTED);
      cluster.operator.failover(chosen.id, true);
    }
  }
}
