package org.zkfc.sim;

import java.util.HashMap;
import java.util.Map;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;

/** P3: the best wins, a successor lacks no old writes, and a handover loses nothing. */
final class Freshness {
  private static final long FIRST_HOLD = 100 * World.MILLISECOND;

  private final SimCluster cluster;
  private final World world;
  private final Map<Host, Data> dataAtStop = new HashMap<>();

  /** Until when each may be holding back, if every one of its terms so far ended in a failure. */
  private final Map<Host, Long> heldBackUntil = new HashMap<>();

  private final Map<Host, Integer> claims = new HashMap<>();
  private SimService last;
  private long promotedAt;
  private boolean stopped;
  private long stoppedAt;

  /** The epoch in which the term last named an active, since it was last lost. */
  private long announcedEpoch;

  private Data due = Data.EMPTY;

  Freshness(SimCluster cluster) {
    this.cluster = cluster;
    world = cluster.world;
  }

  /** The writes that were older than max-lag at an undisturbed renewal. */
  Data due() {
    return due;
  }

  void observe() {
    // A gate may open again.
    stopped = stopped && !(cluster.scenario.gated && last.acting());
    if (last != null && !stopped && !last.acting()) {
      stopped = true;
      stoppedAt = world.now();
      cluster.hosts().forEach(host -> dataAtStop.put(host, host.data));
      cluster.retention.activeStopped();
    }
  }

  void claims(Host host) {
    claims.merge(host, 1, Integer::sum);
  }

  void written(Term term) {
    if (term == null || term.suspects().stream().anyMatch(Suspect::presumed)) {
      announcedEpoch = 0;
      due = Data.EMPTY;
    } else if (last != null
        && last.host.id.equals(term.active())
        && last.epoch == term.epoch()
        && last.acting()) {
      announcedEpoch = last.epoch;
      renewed(last.host);
    }
    if (term != null && term.holder() != null) {
      Host holder = cluster.host(term.holder().member());
      long hold = FIRST_HOLD << Math.min(9, claims.getOrDefault(holder, 0));
      heldBackUntil.put(holder, world.now() + cluster.scenario.lease() + hold);
    }
  }

  private void renewed(Host host) {
    Scenario scenario = cluster.scenario;
    long maxLag = scenario.timing.maxLag().toNanos();
    long since = world.now() - maxLag - 2 * scenario.lease();
    if (!scenario.quorum() && host.calmSince(since) && host.vitals.serviceAnsweredSince(since)) {
      // The sidecar knows positions only from polls, on a clock that may drift.
      long before = world.now() - maxLag * 11 / 10 - 2 * scenario.pollInterval;
      due = before > last.actingSince ? host.data.asOf(before) : due;
    }
  }

  void promoted(SimService service) {
    observe();
    Operator operator = cluster.operator;
    boolean forced = operator.forcedSince(promotedAt);
    // A disk that is emptied between the last look and the activation is beyond any controller.
    if (last != null && stopped && !forced && service.host.emptiedAt < stoppedAt) {
      // Commits has the stricter rule for a quorum, of which a member may report too late to win.
      if (cluster.scenario.replicates && announcedEpoch != 0 && !cluster.scenario.quorum()) {
        lacksNoOldWrites(service.host);
      }
      if (!operator.waiting() && operator.orderEndedAt < promotedAt) {
        isTheBest(service.host);
      } else if (cluster.scenario.replicates && operator.order.epoch() == last.epoch) {
        lostNothing(service.host);
      }
    } else {
      written(null);
    }
    last = service;
    promotedAt = world.now();
    stopped = false;
  }

  private void lacksNoOldWrites(Host winner) {
    world.coverage.count(Coverage.Check.DATA_OF_LAST_EPOCH);
    if (winner.data.epoch() < announcedEpoch) {
      throw new Violation("P3", winner + " has " + winner.data + ", not epoch " + announcedEpoch);
    }
    if (due.offset() > 0) {
      world.coverage.count(Coverage.Check.WITHIN_MAX_LAG);
      if (winner.data.lacks(due) > 0) {
        throw new Violation("P3", winner + " lacks a write that is older than max-lag");
      }
    }
  }

  /** That nobody had more is for {@link Retention}. Here priority and id must break a tie. */
  private void isTheBest(Host winner) {
    long since = stoppedAt - 2 * cluster.scenario.lease();
    if (cluster.scenario.quorum()
        || !othersCalmSince(since)
        || winner == last.host
        || !dataAtStop.get(winner).equals(winner.data)
        || handedOverByShutdown()) {
      return;
    }
    for (Host rival : cluster.hosts()) {
      if (rival == winner
          || rival == last.host
          || rival.has(Quirk.NOT_READY)
          || !rival.vitals.fitSince(since)
          || !rival.vitals.copiedSince(since)
          || heldBackUntil.getOrDefault(rival, Long.MIN_VALUE) >= since
          || !dataAtStop.get(rival).continues(winner.data)) {
        continue;
      }
      world.coverage.count(Coverage.Check.BEST_CANDIDATE);
      int order = Integer.compare(rival.priority, winner.priority);
      if ((order != 0 ? order : winner.id.compareTo(rival.id)) > 0) {
        throw new Violation("P3", winner + " was promoted, though " + rival + " is better");
      }
    }
  }

  /** A stopping sidecar picks its target while it is still active, and lets it catch up. */
  private boolean handedOverByShutdown() {
    return last.host.stoppedAt >= promotedAt;
  }

  private void lostNothing(Host winner) {
    long since = cluster.operator.orderedAt - 2 * cluster.scenario.lease();
    if (last.host.calmSince(since) && announcedEpoch == last.epoch) {
      world.coverage.count(Coverage.Check.HANDOVER_LOST_NOTHING);
      if (winner.data.lacks(dataAtStop.get(last.host)) > 0) {
        throw new Violation("P3", "the handover to " + winner + " lost writes");
      }
    }
  }

  private boolean othersCalmSince(long since) {
    if (cluster.scenario.newcomer != null
        || cluster.scenario.edited
        || announcedEpoch == 0
        || cluster.stability.termLostAt >= since) {
      return false;
    }
    for (Host host : cluster.hosts()) {
      if (host == last.host) {
        continue;
      }
      if (!host.calmSince(since)) {
        return false;
      }
      for (Host other : cluster.hosts()) {
        if (other != last.host && host.to(other).trouble.since(since)) {
          return false;
        }
      }
    }
    return true;
  }
}
