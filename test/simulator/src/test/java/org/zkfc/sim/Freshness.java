package org.zkfc.sim;

import java.util.HashMap;
import java.util.Map;
import org.zkfc.elector.Suspect;
import org.zkfc.elector.Term;

/** P3: the freshest wins, a successor lacks no old writes, and a handover loses nothing. */
final class Freshness {
  private final SimCluster cluster;
  private final World world;
  private final Map<String, Data> dataAtStop = new HashMap<>();
  private final Map<String, Long> unwillingAt = new HashMap<>();
  private SimService last;
  private long promotedAt;
  private boolean stopped;
  private long stoppedAt;

  /** What the term has said of the last active, since it was last lost. */
  private long announcedDataEpoch;

  private long renewedAt;
  private boolean calmUntilRenewal;

  Freshness(SimCluster cluster) {
    this.cluster = cluster;
    world = cluster.world;
  }

  void observe() {
    if (last == null) {
      return;
    }
    if (!stopped && !last.acting()) {
      stopped = true;
      stoppedAt = world.now();
      cluster.hosts().forEach(host -> dataAtStop.put(host.id, host.data));
    }
    if (stopped) {
      for (Host host : cluster.hosts()) {
        if (host.sidecarDown() || !host.sidecar.report().candidate()) {
          unwillingAt.put(host.id, world.now());
        }
      }
    }
  }

  void written(Term term) {
    if (term == null || term.suspects().stream().anyMatch(Suspect::presumed)) {
      announcedDataEpoch = 0;
    } else if (last != null
        && last.host.id.equals(term.active())
        && last.epoch == term.epoch()
        && last.acting()) {
      long window = cluster.scenario.timing.maxLag().toNanos() + 2 * cluster.scenario.lease();
      long since = world.now() - window;
      boolean calm =
          !last.host.troubledSince(since)
              && !last.host.route.troubledSince(since)
              && !cluster.zookeeper.trouble.since(since);
      announcedDataEpoch = last.epoch;
      renewedAt = world.now();
      calmUntilRenewal = calm;
    }
  }

  void promoted(SimService service) {
    observe();
    Operator operator = cluster.operator;
    boolean forced = operator.forcedAt >= promotedAt && operator.forcedAt != Long.MIN_VALUE;
    if (last != null && stopped && !forced) {
      if (cluster.scenario.replicates && announcedDataEpoch != 0) {
        lacksNoOldWrites(service.host);
      }
      if (!operator.waiting() && operator.orderEndedAt < promotedAt) {
        isTheBest(service.host);
      } else if (cluster.scenario.replicates && operator.order.epoch() == last.epoch) {
        lostNothing(service.host);
      }
    }
    last = service;
    promotedAt = world.now();
    stopped = false;
    announcedDataEpoch = forced ? 0 : announcedDataEpoch;
  }

  private void lacksNoOldWrites(Host winner) {
    // A disk that is emptied between the last look and the activation is beyond any controller.
    if (winner.trouble.since(stoppedAt) && winner.data.epoch() == 0) {
      return;
    }
    world.coverage.count(Coverage.Check.DATA_OF_LAST_EPOCH);
    if (winner.data.epoch() < announcedDataEpoch) {
      throw new Violation(
          "P3", winner + " has " + winner.data + ", not epoch " + announcedDataEpoch);
    }
    if (calmUntilRenewal && winner.data.epoch() == announcedDataEpoch) {
      world.coverage.count(Coverage.Check.WITHIN_MAX_LAG);
      // The sidecar knows positions only from polls, on a clock that may drift.
      long allowed =
          cluster.scenario.timing.maxLag().toNanos() * 11 / 10 + 2 * cluster.scenario.pollInterval;
      if (winner.data.lacks(winner.data.tip().asOf(renewedAt - allowed)) > 0) {
        throw new Violation("P3", winner + " lacks a write that is older than max-lag");
      }
    }
  }

  private void isTheBest(Host winner) {
    if (!othersCalmSince(stoppedAt - 2 * cluster.scenario.lease()) || winner == last.host) {
      return;
    }
    for (Host rival : cluster.hosts()) {
      boolean willing = unwillingAt.getOrDefault(rival.id, Long.MIN_VALUE) < stoppedAt;
      if (rival == winner || rival == last.host || !willing) {
        continue;
      }
      world.coverage.count(Coverage.Check.BEST_CANDIDATE);
      int order =
          cluster.scenario.replicates
              ? Long.signum(
                  winner.data.lacks(dataAtStop.get(rival.id))
                      - dataAtStop.get(rival.id).lacks(winner.data))
              : 0;
      boolean winnerWasWilling = dataAtStop.get(winner.id).equals(winner.data);
      if (order == 0 && winnerWasWilling) {
        Map<String, Integer> priorities = cluster.scenario.priorities;
        order = Integer.compare(priorities.get(rival.id), priorities.get(winner.id));
        order = order != 0 ? order : winner.id.compareTo(rival.id);
      }
      if (order > 0 && !handedOverByShutdown()) {
        throw new Violation("P3", winner + " was promoted, though " + rival + " is better");
      }
    }
  }

  /** A stopping sidecar picks its target while it is still active, and lets it catch up. */
  private boolean handedOverByShutdown() {
    return cluster.term() != null && cluster.term().succession().returnTo() != null;
  }

  private void lostNothing(Host winner) {
    long since = cluster.operator.orderedAt - 2 * cluster.scenario.lease();
    if (!last.host.troubledSince(since)
        && !last.host.route.troubledSince(since)
        && !cluster.zookeeper.trouble.since(since)
        && announcedDataEpoch == last.epoch
        && winner.data.epoch() != 0) {
      world.coverage.count(Coverage.Check.HANDOVER_LOST_NOTHING);
      if (winner.data.lacks(dataAtStop.get(last.host.id)) > 0) {
        throw new Violation("P3", "the handover to " + winner + " lost writes");
      }
    }
  }

  private boolean othersCalmSince(long since) {
    if (cluster.zookeeper.trouble.since(since)
        || cluster.scenario.newcomer != null
        || announcedDataEpoch == 0) {
      return false;
    }
    for (Host host : cluster.hosts()) {
      if (host == last.host) {
        continue;
      }
      if (host.troubledSince(since) || host.route.troubledSince(since)) {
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
