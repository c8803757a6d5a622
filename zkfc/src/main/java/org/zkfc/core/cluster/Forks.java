package org.zkfc.core.cluster;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Lineage;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/** Remembers where each successor left the history before it, to tell what a rejoin discards. */
public final class Forks {
  /** A member that has slept through more activations than this rejoins with no note. */
  private static final int REMEMBERED = 16;

  private Forks() {}

  /** The activation may yet fail, so this takes nothing back. */
  public static Term record(Term term, ServiceStatus successor) {
    Position position = successor.position();
    // A service with a quorum says for itself what a rejoin takes away.
    if (position == null || successor.quorum() != null) {
      return term;
    }

    List<Term.Fork> forks = new ArrayList<>(requireNonNullElse(term.forks(), List.of()));
    forks.add(
        new Term.Fork(term.epoch(), position.dataEpoch(), position.offset(), origin(successor)));
    return term.withForks(forks.subList(Math.max(0, forks.size() - REMEMBERED), forks.size()));
  }

  /** What this standby loses by copying data of that epoch; null if nothing, as far as is known. */
  public static @Nullable Reason loss(Term term, ServiceStatus standby, long upstreamEpoch) {
    Position has = standby.position();
    if (has == null || has.dataEpoch() == 0 || has.dataEpoch() >= upstreamEpoch) {
      return null;
    }
    // Goes back along both histories, the later first, until they meet.
    Position ours = has;
    Term.Origin origin = origin(standby);
    Term.Fork theirs = begun(term, upstreamEpoch);
    while (theirs != null && theirs.dataEpoch() != ours.dataEpoch()) {
      if (theirs.dataEpoch() > ours.dataEpoch()) {
        theirs = begun(term, theirs.dataEpoch());
        continue;
      }
      Term.Fork own = begun(term, ours.dataEpoch());
      if (own == null) {
        return ReasonCode.DISCARDED_ALL.with(has.toString());
      }
      ours = new Position(own.dataEpoch(), own.offset());
      origin = own.origin();
    }
    if (theirs == null) {
      return null;
    }
    Lineage lineage = standby.lineage();
    long kept = Math.min(ours.offset(), theirs.offset());
    if (origin != null && theirs.origin() != null) {
      long shared = shared(origin, theirs.origin());
      if (shared < 0) {
        return ReasonCode.DISCARDED_ALL.with(lineage == null ? has.toString() : lineage.contents());
      }
      kept = Math.min(kept, shared);
    }
    return has.offset() > kept
        ? ReasonCode.DISCARDED.with(has.offset() - kept, kept, has.offset(), has.dataEpoch())
        : null;
  }

  private static Term.@Nullable Origin origin(ServiceStatus status) {
    Lineage lineage = status.lineage();
    return lineage == null
        ? null
        : new Term.Origin(lineage.id(), lineage.parent(), lineage.branchedAt());
  }

  /** How the activation in this epoch began; null if that is not remembered. */
  private static Term.@Nullable Fork begun(Term term, long epoch) {
    Term.Fork found = null;
    for (Term.Fork fork : requireNonNullElse(term.forks(), List.<Term.Fork>of())) {
      found = fork.epoch() == epoch && fork.dataEpoch() < epoch ? fork : found;
    }
    return found;
  }

  /** Up to which offset two histories are the same; negative if they are unrelated. */
  private static long shared(Term.Origin one, Term.Origin other) {
    if (one.id().equals(other.id())) {
      return Long.MAX_VALUE;
    }
    if (one.id().equals(other.parent())) {
      return other.branchedAt();
    }
    if (one.parent().equals(other.id())) {
      return one.branchedAt();
    }
    boolean siblings = !one.parent().isEmpty() && one.parent().equals(other.parent());
    return siblings ? Math.min(one.branchedAt(), other.branchedAt()) : -1;
  }
}
