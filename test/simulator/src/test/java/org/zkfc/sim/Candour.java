package org.zkfc.sim;

import org.zkfc.elector.state.Term;

/** A member that has long been unable to take over does not say that it is a candidate. */
final class Candour {
  private final SimCluster cluster;
  private final World world;
  private final Scenario scenario;

  Candour(SimCluster cluster) {
    this.cluster = cluster;
    world = cluster.world;
    scenario = cluster.scenario;
  }

  void check(Host host) {
    long since = world.now() - scenario.timing.healthTimeout().toNanos() - 2 * scenario.lease();
    if (!host.vitals.sidecarRanSince(since)) {
      return;
    }
    if (!host.vitals.wasFitSince(since)) {
      denies(host, Coverage.Check.UNFIT_IS_NO_CANDIDATE, "it is unfit");
    } else if (scenario.replicates && copiesNothing(host, since)) {
      denies(host, Coverage.Check.STRAY_IS_NO_CANDIDATE, "it copies nothing");
    }
  }

  /** A silent break shows only once the term needs more than the standby has. */
  private boolean copiesNothing(Host host, long since) {
    Term term = cluster.term();
    if (term == null || term.active() == null || term.active().equals(host.id)) {
      return false;
    }
    Host active = cluster.host(term.active());
    boolean told = scenario.tellsLink && !host.vitals.wasLinkedSince(since);
    long from = told ? since : since - scenario.timing.maxLag().toNanos() * 11 / 10;
    // Writes that no standby has confirmed are needed of none.
    return (told || !scenario.quorum())
        && active.calmSince(from)
        && host.calmSince(from)
        && active.vitals.answered(active, from)
        && host.sidecar.plan.priorities().containsKey(active.id)
        && cluster.stability.termLostAt < from
        && active.service.writing()
        && active.service.writingSince() < from
        && (told || host.data.lacks(active.data.asOf(from)) > 0);
  }

  private void denies(Host host, Coverage.Check check, String truth) {
    world.coverage.count(check);
    if (host.sidecar.report().candidate()) {
      throw new Violation("P6", host + " says that it is a candidate, though " + truth);
    }
  }
}
