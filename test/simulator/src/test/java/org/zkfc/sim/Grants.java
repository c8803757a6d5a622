package org.zkfc.sim;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;

/**
 * A grant ends within a lease of its holder's last write, or of an answer from each peer while that
 * knew the epoch, or had yet to read any. One that does not makes two actives only with much bad
 * luck, so P1 would miss it.
 */
final class Grants {
  private record Voucher(String peer, long epoch) {}

  private final SimCluster cluster;
  private final World world;
  private final Map<Long, Long> writtenUntil = new HashMap<>();
  private final Map<Voucher, Long> vouchedUntil = new HashMap<>();
  private final Map<String, Long> unreadAt = new HashMap<>();
  private final Map<Long, Long> longestLease = new HashMap<>();
  private final Map<Long, Long> begunAt = new HashMap<>();
  private final Map<Long, Term> lastWritten = new HashMap<>();
  private final Map<Long, Long> grantedUntil = new HashMap<>();

  Grants(SimCluster cluster) {
    this.cluster = cluster;
    world = cluster.world;
  }

  void written(Term term) {
    if (term != null) {
      long longest =
          term.suspects().stream()
              .mapToLong(Suspect::leaseMillis)
              .reduce(term.leaseMillis(), Math::max);
      long until = world.now() + longest * World.MILLISECOND;
      writtenUntil.merge(term.epoch(), until, Math::max);
      begunAt.putIfAbsent(term.epoch(), world.now());
      lastWritten.put(term.epoch(), term);
      longestLease.merge(term.epoch(), term.leaseMillis() * World.MILLISECOND, Math::max);
      coversGrants(term, until);
    }
  }

  /** A sidecar that starts now knows only this term, and must not wait too short a time. */
  private void coversGrants(Term term, long waitEndsAt) {
    for (Suspect suspect : term.suspects()) {
      if (suspect.bound() == Suspect.Bound.SERVICE
          && cluster.stability.termLostAt == Long.MIN_VALUE
          && grantedUntil.getOrDefault(suspect.epoch(), 0L) > waitEndsAt) {
        throw new Violation("lease", "the term hides a grant to " + suspect.member());
      }
    }
  }

  void answers(SimSidecar peer) {
    if (peer.report().epoch() == 0) {
      unreadAt.put(peer.host.id, world.now());
    }
    Term term = lastWritten.get(peer.seenEpoch);
    if (term != null) {
      // A restore may have put back a shorter lease than the peer is still waiting out.
      long lease =
          cluster.stability.termLostAt < begunAt.get(term.epoch())
              ? term.leaseMillis() * World.MILLISECOND
              : longestLease.get(term.epoch());
      vouchedUntil.merge(new Voucher(peer.host.id, term.epoch()), world.now() + lease, Math::max);
    }
  }

  void aboutTo(Host host, Request<?> request) {
    boolean gated = cluster.scenario.gated;
    if (!(request instanceof Request.Grant grant)
        || !(gated || host.service.name.equals(grant.instance()))) {
      return;
    }
    SimClock clock = gated ? host.clock : host.service.clock;
    long endsAt =
        world.now() + clock.trueTimeFor(grant.until() * World.MILLISECOND - clock.nanos());
    // An adoption holds a later epoch than the one that its service still acts in.
    boolean adopting = Set.of("activating", "unadopted").contains(host.sidecar.report().phase());
    long epoch = adopting || gated ? host.sidecar.report().epoch() : grant.epoch();
    grantedUntil.merge(epoch, endsAt, Math::max);
    if (endsAt <= writtenUntil.get(epoch)) {
      return;
    }
    world.coverage.count(Coverage.Check.PEERS_BACKED_A_GRANT);
    for (String peer : lastWritten.get(epoch).members()) {
      long until = vouchedUntil.getOrDefault(new Voucher(peer, epoch), Long.MIN_VALUE);
      until =
          Math.max(until, unreadAt.getOrDefault(peer, Long.MIN_VALUE) + longestLease.get(epoch));
      if (!peer.equals(host.id) && endsAt > until) {
        throw new Violation("lease", host + " grants time that " + peer + " has not vouched for");
      }
    }
  }
}
