package org.zkfc.core;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.Term;
import org.zkfc.health.Lineage;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/** Remembers where each successor left the history before it, to tell what a rejoin discards. */
final class Forks {
  /** A member that has slept through more failovers than this rejoins with no note. */
  private static final int REMEMBERED = 8;

  private Forks() {}

  /** {@code chosen} says that an operator took this data over other members'. */
  static Term record(Term term, ServiceStatus successor, boolean chosen) {
    Position position = successor.position();
    if (position == null) {
      return term;
    }
    Lineage lineage = successor.lineage();
    List<Term.Fork> forks = new ArrayList<>(requireNonNullElse(term.forks(), List.of()));
    forks.removeIf(fork -> fork.dataEpoch() >= position.dataEpoch());
    forks.add(
        new Term.Fork(
            position.dataEpoch(),
            position.offset(),
            chosen && lineage != null ? lineage.id() : null));
    return term.withForks(forks.subList(Math.max(0, forks.size() - REMEMBERED), forks.size()));
  }

  /**
   * What this standby loses by following the term's active; null if nothing, as far as is known.
   */
  static @Nullable Reason loss(Term term, ServiceStatus standby) {
    Position has = standby.position();
    List<Term.Fork> forks = term.forks();
    if (has == null || has.dataEpoch() == 0 || has.dataEpoch() >= term.epoch() || forks == null) {
      return null;
    }
    Lineage lineage = standby.lineage();
    for (Term.Fork fork : forks) {
      if (fork.dataEpoch() != has.dataEpoch()) {
        continue;
      }
      if (lineage != null && fork.lineage() != null && !lineage.id().equals(fork.lineage())) {
        return Why.DISCARDED_ALL.with(lineage.contents());
      }
      return has.offset() > fork.offset()
          ? Why.DISCARDED.with(
              has.offset() - fork.offset(), fork.offset(), has.offset(), has.dataEpoch())
          : null;
    }
    // An operator chose a member that had nothing of this epoch.
    boolean skipped = forks.get(0).dataEpoch() < has.dataEpoch() && startedBefore(term, has);
    return skipped ? Why.DISCARDED_ALL.with(has.toString()) : null;
  }

  /** Whether this position is from before the active's own data, whose epoch the term shows. */
  private static boolean startedBefore(Term term, Position position) {
    return term.needs() != null && position.dataEpoch() < term.needs().dataEpoch();
  }
}
