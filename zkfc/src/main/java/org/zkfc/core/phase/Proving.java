package org.zkfc.core.phase;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.lease.HolderWatch;
import org.zkfc.core.proof.Prover;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;

/** We hold the lock, but the suspects may still be acting. Only a proof for each leads onward. */
final class Proving extends Holding {
  private final Map<String, Prover> provers = new TreeMap<>();
  private final @Nullable Headstart headstart;
  private final @Nullable Warrant warrant;
  private final HolderWatch holderWatch;
  private Reason reason;

  Proving(
      WonClaim claim,
      HolderWatch holderWatch,
      @Nullable Headstart headstart,
      @Nullable Warrant warrant) {
    super(claim);
    this.warrant = warrant;
    this.holderWatch = holderWatch;
    this.headstart = headstart;
    reason = ReasonCode.CLAIMING.with(held.epoch());
  }

  @Override
  Phase proceed() {
    Resignation setback = setback();
    if (setback != null) {
      return new Resigning(claim, setback);
    }
    boolean busy = false;
    String stray = cluster.stock().strayActive();
    if (stray == null) {
      busy = prove();
      if (held.term().suspects().isEmpty()) {
        claim.timeline().ended("prove");
        if (warrant != null) {
          return Activating.warranted(claim, warrant);
        }
        boolean usable = headstart != null && headstart.fresh() && provers.isEmpty();
        return Comparing.first(claim, usable ? headstart : null);
      }
    } else if (held.term().suspect(stray) == null) {
      provers.remove(stray);
      held.write(held.term().suspecting(Suspect.foreign(stray, held.epoch() - 1)));
    }
    // Giving up would restart every wait, so let this one run out, and a first round of fencing.
    long lastChance = holderWatch.leaseWait().endsAt() + turn.timing().fenceGrace().toNanos();
    return overdue() && !busy && turn.reached(lastChance)
        ? new Resigning(claim, Resignation.blameless(reason))
        : this;
  }

  /** Whether any suspect is still being tried for the first time. */
  private boolean prove() {
    boolean busy = false;
    for (Suspect suspect : held.term().suspects()) {
      Prover prover =
          provers.computeIfAbsent(
              suspect.member(), id -> new Prover(facts, held, holderWatch, suspect));
      Reason proof = prover.step(warrant == null ? null : warrant.stopped());
      if (proof == null) {
        reason = prover.reason();
        busy |= prover.onFirstRound();
      } else {
        prover.cancel();
        turn.emit(new Effect.Explain(proof));
        Term term = held.term().cleared(suspect.member());
        held.note(
            worthTelling(suspect, proof)
                ? term.withSuccession(term.succession().provedBy(proof.text()))
                : term);
      }
    }
    return busy;
  }

  /** That a member of which nothing was known turned out to be standby is no part of the story. */
  private boolean worthTelling(Suspect suspect, Reason proof) {
    boolean routine =
        proof.code() == ReasonCode.RELEASED || proof.code() == ReasonCode.STEPPED_DOWN;
    return !suspect.presumed()
        || !routine
        || suspect.member().equals(held.term().succession().previous());
  }

  @Override
  public void leave(Phase next) {
    provers.values().forEach(Prover::cancel);
  }

  @Override
  public Reason reason() {
    return reason;
  }
}
