package org.zkfc.core;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.Traits;

/** Looks for proof that one suspect can no longer act. The gentlest proof that holds is taken. */
final class Prover {
  private final Context context;
  private final Agenda agenda;
  private final Tenure tenure;
  private final Suspect suspect;
  private final String member;
  private final StepDownAttempts stepDown;
  private final FenceRounds fence;

  Prover(Context context, Tenure tenure, Suspect suspect) {
    this.context = context;
    this.agenda = context.agenda;
    this.tenure = tenure;
    this.suspect = suspect;
    member = suspect.member();
    stepDown = new StepDownAttempts(context, tenure, suspect);
    fence = new FenceRounds(context, tenure, suspect);
  }

  /** The proof, once there is one. */
  @Nullable Reason step() {
    if (released() >= suspect.epoch()) {
      return Why.RELEASED.with(member);
    }
    if (context.cluster.control().confirms(member, suspect.epoch())) {
      return Why.CONFIRMED.with(member);
    }
    if (boundBy(Suspect.Bound.SERVICE) && context.wait.ranOut()) {
      return Why.LEASE_EXPIRED.with(member);
    }
    if (!isPeer()) {
      return null;
    }
    if (stepDown.step()) {
      return Why.STEPPED_DOWN.with(member, tenure.epoch());
    }
    if (!stepDown.hadItsChance()) {
      return null;
    }
    String method = fence.step();
    if (method != null) {
      return Why.FENCED.with(member, method);
    }
    if (!fence.failedOnce()) {
      return null;
    }
    if (context.plan.traits().storageFences()) {
      return Why.STORAGE.with(member);
    }
    long demotedBy = context.wait.endsAt() + context.timing.fenceGrace().toNanos();
    return fencesItself() && agenda.reached(demotedBy) ? Why.SELF_FENCED.with(member) : null;
  }

  private long released() {
    if (member.equals(context.self())) {
      return context.service.released();
    }
    MemberRecord said = context.cluster.snapshot().members().get(member);
    return said == null ? 0 : said.released();
  }

  /** The suspect never counted on the wait of a member that it did not know. */
  private boolean boundBy(Suspect.Bound bound) {
    return suspect.bound() == bound && tenure.term().members().contains(context.self());
  }

  /** A sidecar can cut its own script short, but no activation that a service is working on. */
  private boolean fencesItself() {
    return boundBy(Suspect.Bound.SIDECAR)
        && (!suspect.unanswered() || context.plan.traits().binding() == Traits.Binding.SENDER);
  }

  private boolean isPeer() {
    return context.plan.knows(member) && !member.equals(context.self());
  }

  boolean onFirstRound() {
    return isPeer() && !fence.failedOnce();
  }

  void cancel() {
    fence.cancel();
  }

  Reason reason() {
    if (!context.plan.knows(member)) {
      return Why.SUSPECT_UNKNOWN.with(member);
    }
    if (!isPeer() || !stepDown.hadItsChance()) {
      return Why.ASKING_TO_STEP_DOWN.with(member);
    }
    if (suspect.presumed()) {
      return Why.AWAITING_RELEASE.with(member, stepDown.failure());
    }
    if (!fence.failedOnce()) {
      return Why.FENCING.with(member, fence.method());
    }
    return boundBy(Suspect.Bound.SERVICE) || fencesItself()
        ? Why.AWAITING_LEASE.with(member)
        : Why.FENCE_FAILED.with(member, fence.failures());
  }
}
