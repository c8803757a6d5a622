package org.zkfc.sim;

import java.util.Comparator;

/** One seed: a cluster, a time of faults, and then P5. */
final class Simulation {
  private static final int LEASES_OF_FAULTS = 16;

  /** The longest back-off, and the longest lease that a stopping sidecar leaves behind. */
  private static final long LONGEST_HOLD = 60 * World.SECOND;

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
      if (!simulation.cluster.backups.unwitnessed) {
        throw e;
      }
      world.log("END", "nothing is promised after that restore: " + e.getMessage());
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
      world.after(
          world.between(0, LEASES_OF_FAULTS * lease), () -> cluster.newcomerAnnounced = true);
    }
    nemesis.start();
    world.runFor(LEASES_OF_FAULTS * lease);
    world.log("HEAL", "faults stop");
    nemesis.heal();
    cluster.newcomerAnnounced = true;
    for (Host host : cluster.hosts()) {
      if (!host.sidecarDown() && host.sidecar.plan.priorities().size() < cluster.hosts().size()) {
        host.sidecar.kill();
      }
    }
    converge();
  }

  private void converge() {
    long bound = LONGEST_HOLD + 4 * cluster.scenario.timing.transition().toNanos() + 20 * lease;
    long end = world.now() + bound;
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
      }
    }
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
      cluster.operator.failover(chosen.id, true);
    }
  }
}
