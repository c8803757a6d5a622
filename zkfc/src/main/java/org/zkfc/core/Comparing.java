package org.zkfc.core;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;

/** The old active has stopped. Nobody goes on who lacks a write that a member still has. */
final class Comparing extends Holding {
  private @Nullable Headstart headstart;
  private Comparison comparison;
  private @Nullable Reason divergence;
  private long comparedAt;

  Comparing(Context context, Tenure tenure, @Nullable Headstart headstart) {
    this(context, tenure, headstart, tenure.mandate.passedOver());
  }

  private Comparing(
      Context context, Tenure tenure, @Nullable Headstart headstart, List<String> passedOver) {
    super(context, tenure);
    this.headstart = headstart;
    comparedAt = startedAt;
    // After a long proof, a member that was silent at the claim may well be back.
    boolean justClaimed = startedAt - tenure.wonAt < context.timing.eighths(8);
    comparison =
        headstart == null ? compare(justClaimed ? passedOver : List.of()) : headstart.comparison;
  }

  /** With nobody passed over. */
  static Comparing again(Context context, Tenure tenure) {
    return new Comparing(context, tenure, null, List.of());
  }

  private Comparison compare(List<String> passedOver) {
    return new Comparison(context, tenure.term(), tenure.mandate, passedOver);
  }

  @Override
  Phase proceed() {
    Departure setback = setback();
    if (setback == null && divergence != null) {
      setback = overruled();
    }
    if (setback != null) {
      return new Resigning(context, tenure, setback);
    }
    if (!comparison.step()) {
      return divergence == null && overdue()
          ? new Resigning(context, tenure, Departure.blameless(timedOut("comparing")))
          : this;
    }
    Reason diverged = comparison.divergence();
    if (diverged == null) {
      return decide();
    }
    divergence = diverged;
    headstart = null;
    if (agenda.reached(comparedAt + context.timing.eighths(8))) {
      comparedAt = agenda.now();
      comparison = compare(List.of());
    }
    return this;
  }

  private Phase decide() {
    String previous = tenure.term().succession().previous();
    Ranking.Candidate best = comparison.best();
    Ranking.Candidate freshest = comparison.freshest(previous);
    Position most = freshest == null ? null : freshest.position();
    if (freshest != null && most != null && !Eligibility.reaches(best.position(), most)) {
      if (freshest.id().equals(previous)) {
        tenure.require(most);
      }
      tenure.timeline.ended("compare");
      return new Copying(context, tenure, freshest.id(), most);
    }
    if (!best.id().equals(context.self())) {
      return new Resigning(
          context,
          tenure,
          new Departure(Why.OUTRANKED.with(best.id()), Departure.Kind.OUTRANKED, best.id()));
    }
    tenure.timeline.ended("compare");
    return Activating.elected(context, tenure, headstart == null ? null : headstart.identify());
  }

  @Override
  public Reason reason() {
    return divergence == null ? Why.COMPARING.with() : divergence;
  }
}
