package org.zkfc.sim;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Term;

/** P8: data that still exists is not lost, unless an operator has chosen so. */
final class Retention {
  /** What each member held, in the order of the hosts, when a claimant could first compare. */
  private record Outset(long at, Set<String> known, List<Data> held) {}

  private static final int FORKS_KEPT = 16;

  private final SimCluster cluster;
  private final World world;
  private final Map<Host, Outset> outsets = new HashMap<>();
  private final Set<Host> discarders = new HashSet<>();
  private final Map<Host, List<String>> notes = new HashMap<>();

  /** Writes that reach a successor during its activation are counted as if they had not. */
  private boolean forksAreExact = true;

  Retention(SimCluster cluster) {
    this.cluster = cluster;
    world = cluster.world;
  }

  void claims(Host host) {
    outsets.put(host, new Outset(world.now(), host.sidecar.plan.priorities().keySet(), held()));
  }

  /** The writes that it took while it was being deposed count too. */
  void activeStopped() {
    outsets.replaceAll((host, outset) -> new Outset(outset.at(), outset.known(), held()));
  }

  private List<Data> held() {
    return cluster.hosts().stream().map(host -> host.data).toList();
  }

  void promoted(Host winner) {
    forksAreExact &= winner.data.equals(winner.identifiedWith);
    Outset outset = outsets.get(winner);
    if (!cluster.scenario.replicates
        || outset == null
        || cluster.operator.forcedSince(outset.at())) {
      return;
    }
    // A disk that is emptied between the last look and the activation is beyond any controller.
    if (winner.emptiedAt >= outset.at() - cluster.scenario.pollInterval) {
      return;
    }
    // A member that has only just come back may still be known as down.
    long since = outset.at() - cluster.scenario.lease() / 2;
    for (int i = 0; i < outset.held().size(); i++) {
      Host other = cluster.hosts().get(i);
      if (other != winner
          && outset.known().contains(other.id)
          && other.emptiedAt < outset.at()
          && other.vitals.answered(winner, since)) {
        world.coverage.count(Coverage.Check.HAS_ALL_THAT_ANSWERS);
        long lost = lost(outset.held().get(i), winner.data);
        if (lost > 0) {
          throw new Violation(
              "P8", winner + " is promoted without " + lost + " writes that " + other + " has");
        }
      }
    }
  }

  /** What a later activation has gone on without was judged then, and cannot be merged now. */
  private static long lost(Data held, Data kept) {
    return kept.epoch() > held.epoch() ? 0 : kept.lacks(held);
  }

  /** A full copy is about to replace what the host holds. */
  void overwriting(Host host, SimService source) {
    long discarded = source.host.data.lacks(host.data);
    if (discarded == 0) {
      return;
    }
    discarders.add(host);
    boolean keptByAnActive =
        cluster.acting().stream().anyMatch(id -> cluster.host(id).data.lacks(host.data) == 0);
    if (!source.acting() && keptByAnActive) {
      return;
    }
    if (!source.acting() && lost(host.data, source.host.data) > 0) {
      throw new Violation("P8", host + " is overwritten by " + source.host + ", which is standby");
    }
    // It may also get the new history through its former upstream, with no word from its sidecar.
    if (host.service.replica.toldSince(source.host.data.epoch())) {
      expectNote(host, discarded);
    }
  }

  /** A sidecar says that its service is about to discard writes, or just has. */
  void warns(Host host, Term term, boolean counted) {
    if (term == null
        || term.active() == null
        || term.heldBy(host.id)
        || discarders.contains(host)) {
      return;
    }
    Host active = cluster.host(term.active());
    boolean kept = counted ? active.data.lacks(host.data) == 0 : active.data.continues(host.data);
    if (forksAreExact && kept && host.emptiedAt == Long.MIN_VALUE) {
      throw new Violation("P6", host + " tells of discarded writes, though " + active + " has all");
    }
  }

  void remembers(Host host, HistoryEntry entry) {
    notes.computeIfAbsent(host, key -> new ArrayList<>()).add(entry.cause());
  }

  /** Only the term knows where histories forked, and only a sidecar that lives can tell of it. */
  private void expectNote(Host host, long discarded) {
    long lease = cluster.scenario.lease();
    Term term = cluster.term();
    boolean forgotten = term != null && term.forks() != null && term.forks().size() >= FORKS_KEPT;
    if (forgotten || !forksAreExact || cluster.stability.termLostAt != Long.MIN_VALUE) {
      return;
    }
    Data gone = host.data;
    world.after(
        lease,
        () -> {
          if (!host.vitals.sidecarRanSince(world.now() - lease)) {
            return;
          }
          world.coverage.count(Coverage.Check.DISCARD_WAS_NOTED);
          if (notes.getOrDefault(host, List.of()).stream()
              .noneMatch(note -> tells(note, discarded, gone))) {
            throw new Violation("P8", host + " discarded " + discarded + " writes with no note");
          }
        });
  }

  private static boolean tells(String note, long discarded, Data gone) {
    return note.contains("discards " + discarded + " ")
        || note.contains("(" + gone.position() + ")")
        || note.contains("(" + gone.offset() + " writes)");
  }
}
