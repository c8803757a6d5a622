package org.zkfc.sim;

import org.zkfc.elector.state.Term;

/** P4: an active that the term has named stops only for a cause that the promise allows. */
final class Stability {
  /** When the term was last wiped, deleted or garbled. */
  long termLostAt = Long.MIN_VALUE;

  private final SimCluster cluster;
  private final World world;
  private SimService active;
  private long promotedAt;
  private boolean established;
  private boolean excused;

  /** When a peer had last not read the active's epoch, and so could not vouch for it. */
  private long peerBehindAt;

  Stability(SimCluster cluster) {
    this.cluster = cluster;
    world = cluster.world;
  }

  void activated(SimService service, boolean wasActing) {
    if (!wasActing || service != active) {
      active = service;
      promotedAt = world.now();
      established = false;
      excused = false;
    }
  }

  /** A step-down or a fence lands. One decided before this promotion is the allowed extra one. */
  void struckBy(Host target, long decidedAt) {
    if (active != null && active.host == target && decidedAt <= promotedAt) {
      excused = true;
    }
  }

  /** A claim that had a cause may land long after that has passed. */
  void claimSent() {
    excused |= active != null && established && hasCause(active.host);
  }

  void check() {
    if (active == null) {
      return;
    }
    Host host = active.host;
    if (!active.acting()) {
      if (established) {
        world.coverage.count(Coverage.Check.STOP_HAD_A_CAUSE);
        if (!excused && !hasCause(host)) {
          throw new Violation("P4", host + " was healthy, and is no longer active");
        }
      }
      active = null;
      return;
    }
    Term term = cluster.term();
    boolean inOffice =
        term != null
            && host.id.equals(term.active())
            && !host.sidecarDown()
            && host.sidecar.report().holding();
    established |= inOffice;
    for (Host peer : cluster.hosts()) {
      if (!peer.sidecarDown()
          && peer.sidecar.seenEpoch < Math.max(active.epoch, host.sidecar.seenEpoch)) {
        peerBehindAt = world.now();
      }
    }
    // What follows from a cause may take long, so note the cause when the role starts to slip.
    if (established && !inOffice && !excused) {
      excused = hasCause(host);
    }
  }

  private boolean hasCause(Host host) {
    Scenario scenario = cluster.scenario;
    long since = world.now() - 2 * scenario.lease() - scenario.timing.healthTimeout().toNanos();
    Operator operator = cluster.operator;
    // A sidecar that is asked to stop may first have a takeover to finish.
    if (host.troubledSince(since)
        || host.stoppedAt >= host.sidecar.startedAt
        || operator.waiting()
        || operator.orderEndedAt >= since) {
      return true;
    }
    // A client notices a silent link, and reconnects, only after a part of its session.
    long zookeeperSince = since - scenario.timing.session().toNanos();
    boolean zookeeperTrouble =
        cluster.zookeeper.trouble.since(zookeeperSince) || host.route.troubledSince(zookeeperSince);
    boolean termLost = termLostAt >= zookeeperSince;
    // A service that cannot be adopted gets no grants in the new epoch.
    boolean unadoptable = scenario.leased() && !host.vitals.fitSince(since);
    return (termLost && (zookeeperTrouble || unadoptable))
        || ((zookeeperTrouble || termLost) && peerTrouble(host, since));
  }

  /** Whether the lease's second path was closed too. */
  private boolean peerTrouble(Host host, long since) {
    for (Host peer : cluster.hosts()) {
      if (peer != host
          && (peer.troubledSince(since)
              || host.to(peer).trouble.since(since)
              || peer.to(host).trouble.since(since)
              || !peer.sidecar.plan.priorities().containsKey(host.id)
              || peerBehindAt >= since)) {
        return true;
      }
    }
    return false;
  }
}
