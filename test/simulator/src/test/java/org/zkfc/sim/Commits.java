package org.zkfc.sim;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.zkfc.elector.state.RecordedQuorum;
import org.zkfc.elector.state.Term;
import org.zkfc.health.QuorumReplication;

/** With quorum replication: no write that was acknowledged is ever lost, unless by force. */
final class Commits {
  /** Of the last promotion. */
  long lastEpoch;

  private final SimCluster cluster;
  private final World world;
  private final Set<Long> dataEpochs = new HashSet<>();
  private final TreeMap<Long, Data> acknowledgedIn = new TreeMap<>();
  private Data acknowledged = Data.EMPTY;
  private long promotedAt;

  Commits(SimCluster cluster) {
    this.cluster = cluster;
    world = cluster.world;
  }

  /** Each process that takes itself for the active acknowledges what its quorum has confirmed. */
  void step() {
    for (Host host : cluster.hosts()) {
      for (SimService service : host.processes()) {
        if (!service.dead() && service.promoted() && service.running()) {
          acknowledge(service, service.quorum().confirmed());
        }
      }
    }
  }

  private void acknowledge(SimService service, long offset) {
    Data confirmed = offset < 0 ? acknowledged : service.host.data.upTo(offset);
    if (acknowledged.continues(confirmed)) {
      return;
    }
    if (service.epoch < lastEpoch || !confirmed.continues(acknowledged)) {
      throw new Violation(
          "P1",
          service
              + " acknowledges "
              + confirmed
              + " after "
              + acknowledged
              + ", in epoch "
              + service.epoch
              + " of "
              + lastEpoch);
    }
    acknowledged = confirmed;
    acknowledgedIn.put(service.epoch, confirmed);
    Term term = cluster.term();
    if (term != null && term.quorum() != null && cluster.stability.termLostAt < promotedAt) {
      RecordedQuorum recorded = term.quorum();
      world.coverage.count(Coverage.Check.ON_THE_RECORDED_QUORUM);
      List<String> holders = service.quorum().holders(offset);
      if (holders.stream().filter(recorded.members()::contains).count() < recorded.copies()) {
        throw new Violation(
            "P8", "only " + holders + " have " + confirmed + ", but the term says " + recorded);
      }
    }
  }

  void promoted(SimService service, QuorumReplication.Mandate mandate) {
    if (service.epoch < lastEpoch) {
      // It has landed late, and must acknowledge nothing.
      return;
    }
    Data has = service.host.data;
    world.coverage.count(Coverage.Check.HAS_EVERY_COMMIT);
    if (!has.continues(acknowledged)) {
      boolean exists = cluster.hosts().stream().anyMatch(host -> host.data.continues(acknowledged));
      if (mandate.proven() || (exists && !cluster.operator.forcedSince(promotedAt))) {
        throw new Violation(
            "P8",
            service
                + " is promoted with "
                + has
                + ", though "
                + acknowledged
                + " was acknowledged");
      }
    }
    // What a forced successor has is all that counts from now on.
    if (!mandate.proven()) {
      acknowledged = Data.EMPTY;
      acknowledgedIn.clear();
    }
    // A number that is lost with the term, and on no disk, is free again.
    boolean inUse =
        cluster.hosts().stream().anyMatch(host -> host.data.epoch() >= mandate.dataEpoch());
    if (!dataEpochs.add(mandate.dataEpoch())
        && (inUse || cluster.stability.termLostAt == Long.MIN_VALUE)) {
      throw new Violation("P2", "data epoch " + mandate.dataEpoch() + " is used twice");
    }
    lastEpoch = service.epoch;
    promotedAt = world.now();
  }

  /** A standby with a stale term may give up writes of later epochs, as it confirmed none. */
  void rewinding(Host host, Data to, long epoch) {
    Map.Entry<Long, Data> until = acknowledgedIn.floorEntry(Math.max(epoch, host.promises.epoch));
    Data due = until == null ? Data.EMPTY : until.getValue();
    if (host.data.continues(due) && !to.continues(due)) {
      throw new Violation(
          "P8", host + " is rewound to " + to + ", though " + due + " was acknowledged");
    }
  }
}
