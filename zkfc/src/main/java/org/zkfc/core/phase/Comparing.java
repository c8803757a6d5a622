package org.zkfc.core.phase;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.Comparison;
import org.zkfc.core.candidate.Ranking;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.local.Facts;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.health.Position;

/** The old active has stopped. Nobody goes on who lacks a write that a member still has. */
final class Comparing extends Holding {
  private @Nullable Headstart headstart;
  private Comparison comparison;
  private @Nullable Reason divergence;
  private long comparedAt;

  private Comparing(WonClaim claim, @Nullable Headstart headstart, Comparison comparison) {
    super(claim);
    this.headstart = headstart;
    this.comparison = comparison;
    comparedAt = startedAt;
  }

  static Comparing first(WonClaim claim, @Nullable Headstart headstart) {
    if (headstart != null) {
      return new Comparing(claim, headstart, headstart.comparison);
    }
    // After a long proof, a member that was silent at the claim may well be back.
    Facts facts = claim.phases().facts;
    boolean justClaimed = facts.turn().now() - claim.wonAt() < facts.timing().leaseNanos();
    return new Comparing(
        claim, null, compare(claim, justClaimed ? claim.grounds().passedOver() : List.of()));
  }

  /** With nobody passed over. */
  static Comparing again(WonClaim claim) {
    return new Comparing(claim, null, compare(claim, List.of()));
  }

  private static Comparison compare(WonClaim claim, List<String> passedOver) {
    return Comparison.start(claim.phases().facts, claim.held().term(), claim.grounds(), passedOver);
  }

  @Override
  Phase proceed() {
    Resignation setback = setback();
    if (setback == null && divergence != null) {
      setback = overruled();
    }
    if (setback != null) {
      return new Resigning(claim, setback);
    }
    if (!comparison.step()) {
      return divergence == null && overdue()
          ? new Resigning(claim, Resignation.blameless(timedOut("comparing")))
          : this;
    }
    Reason diverged = comparison.divergence();
    if (diverged == null) {
      return decide();
    }
    divergence = diverged;
    headstart = null;
    if (turn.reached(comparedAt + turn.timing().leaseNanos())) {
      comparedAt = turn.now();
      comparison = compare(claim, List.of());
    }
    return this;
  }

  private Phase decide() {
    String previous = held.term().succession().previous();
    Ranking.Candidate best = comparison.best();
    Ranking.Candidate freshest = comparison.freshest(previous);
    Position most = freshest == null ? null : freshest.position();
    if (freshest != null && most != null && !Freshness.reaches(best.position(), most)) {
      if (freshest.id().equals(previous)) {
        held.require(most);
      }
      claim.timeline().ended("compare");
      return phases.copying(claim, freshest.id(), most);
    }
    if (!best.id().equals(self)) {
      return new Resigning(
          claim,
          new Resignation(
              ReasonCode.OUTRANKED.with(best.id()), Resignation.Kind.OUTRANKED, best.id()));
    }
    claim.timeline().ended("compare");
    return Activating.elected(claim, headstart == null ? null : headstart.identify());
  }

  @Override
  public Reason reason() {
    return divergence == null ? ReasonCode.COMPARING.with() : divergence;
  }
}
