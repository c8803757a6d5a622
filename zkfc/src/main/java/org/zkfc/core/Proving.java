package org.zkfc.core;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;

/** We hold the lock, but the suspects may still be acting. Only a proof for each leads onward. */
final class Proving extends Holding {
  private final Map<String, Prover> provers = new TreeMap<>();
  private final @Nullable Headstart headstart;
  private Reason reason;

  Proving(Context context, Tenure tenure, @Nullable Headstart headstart) {
    super(context, tenure);
    this.headstart = headstart;
    reason = Why.CLAIMING.with(tenure.epoch());
  }

  @Override
  Phase proceed() {
    Departure setback = setback();
    if (setback != null) {
      return new Resigning(context, tenure, setback);
    }
    boolean busy = false;
    String stray = context.cluster.snapshot().strayBreadcrumb();
    if (stray == null) {
      busy = prove();
      if (tenure.term().suspects().isEmpty()) {
        tenure.timeline.ended("prove");
        boolean usable = headstart != null && headstart.fresh() && provers.isEmpty();
        return new Comparing(context, tenure, usable ? headstart : null);
      }
    } else if (tenure.term().suspect(stray) == null) {
      provers.remove(stray);
      tenure.write(tenure.term().suspecting(Suspect.foreign(stray, tenure.epoch() - 1)));
    }
    // Giving up would restart every wait, so let this one run out, and a first round of fencing.
    long lastChance = context.wait.endsAt() + context.timing.fenceGrace().toNanos();
    return overdue() && !busy && agenda.reached(lastChance)
        ? new Resigning(context, tenure, Departure.blameless(reason))
        : this;
  }

  /** Whether any suspect is still being tried for the first time. */
  private boolean prove() {
    boolean busy = false;
    for (Suspect suspect : tenure.term().suspects()) {
      Prover prover =
          provers.computeIfAbsent(suspect.member(), id -> new Prover(context, tenure, suspect));
      Reason proof = prover.step();
      if (proof == null) {
        reason = prover.reason();
        busy |= prover.onFirstRound();
      } else {
        prover.cancel();
        agenda.emit(new Effect.Explain(proof));
        Term term = tenure.term().cleared(suspect.member());
        tenure.note(term.withSuccession(term.succession().provedBy(proof.text())));
      }
    }
    return busy;
  }

  @Override
  public void leave() {
    provers.values().forEach(Prover::cancel);
  }

  @Override
  public Reason reason() {
    return reason;
  }
}
