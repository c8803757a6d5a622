package org.zkfc.core.proof;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.lease.HeldTerm;
import org.zkfc.core.lease.HolderWatch;
import org.zkfc.core.lease.LeaseWait;
import org.zkfc.core.local.Facts;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Suspect;

/** Looks for proof that one suspect can no longer act. The gentlest proof that holds is taken. */
public final class Prover {
  private final Facts facts;
  private final Turn turn;
  private final HeldTerm held;
  private final LeaseWait wait;
  private final Suspect suspect;
  private final String member;
  private final StepDownAttempts stepDown;
  private final FenceRounds fence;

  public Prover(Facts facts, HeldTerm held, HolderWatch holderWatch, Suspect suspect) {
    wait = holderWatch.leaseWait();
    this.facts = facts;
    this.turn = facts.turn();
    this.held = held;
    this.suspect = suspect;
    member = suspect.member();
    stepDown = new StepDownAttempts(facts, held, suspect, holderWatch.silence(member));
    fence = new FenceRounds(facts, held, suspect);
  }

  /**
   * The proof, once there is one. {@code detached} is what a {@link QuorumProof} has shown, if any.
   */
  public @Nullable Reason step(@Nullable Reason detached) {
    if (released() >= suspect.epoch()) {
      return ReasonCode.RELEASED.with(member);
    }
    if (facts.cluster().confirmedDown(member, suspect.epoch())) {
      return ReasonCode.CONFIRMED.with(member);
    }
    if (boundBy(Suspect.Bound.SERVICE) && wait.ranOut()) {
      return ReasonCode.LEASE_EXPIRED.with(member);
    }
    // One that is only presumed was not activated with a quorum of ours.
    if (detached != null
        && !suspect.presumed()
        && !member.equals(facts.self())
        && !addressMayAnswer()) {
      return detached;
    }
    if (!isPeer() || addressMayAnswer()) {
      return null;
    }
    if (stepDown.step()) {
      return ReasonCode.STEPPED_DOWN.with(member, held.epoch());
    }
    if (!stepDown.hadItsChance()) {
      return null;
    }
    String method = fence.step();
    if (method != null) {
      return ReasonCode.FENCED.with(member, method);
    }
    if (!fence.failedOnce()) {
      return null;
    }
    if (facts.config().traits().storageFences()) {
      return ReasonCode.STORAGE.with(member);
    }
    long demotedBy = wait.endsAt() + facts.timing().fenceGrace().toNanos();
    return fencesItself() && turn.reached(demotedBy) ? ReasonCode.SELF_FENCED.with(member) : null;
  }

  /** What we can do to its service leaves its floating IP to the lease. */
  private boolean addressMayAnswer() {
    return facts.config().traits().hasFloatingIp() && !(wait.ranOut() && listed());
  }

  private long released() {
    if (member.equals(facts.self())) {
      return facts.service().released();
    }
    MemberRecord said = facts.cluster().snapshot().members().get(member);
    return said == null || facts.peers().beliesItsRelease(member) ? 0 : said.released();
  }

  /** The suspect never counted on the wait of a member that it did not know. */
  private boolean listed() {
    return held.term().members().contains(facts.self());
  }

  private boolean boundBy(Suspect.Bound bound) {
    return suspect.bound() == bound && listed();
  }

  /** A sidecar can cut its own script short, but no activation that a service is working on. */
  private boolean fencesItself() {
    return boundBy(Suspect.Bound.SIDECAR)
        && (!suspect.unanswered() || facts.config().traits().scripted());
  }

  private boolean isPeer() {
    return facts.cluster().roster().knows(member) && !member.equals(facts.self());
  }

  public boolean onFirstRound() {
    boolean barredByAddress = facts.config().traits().hasFloatingIp() && !listed();
    return isPeer() && !barredByAddress && !fence.failedOnce();
  }

  public void cancel() {
    fence.cancel();
  }

  public Reason reason() {
    if (!facts.cluster().roster().knows(member)) {
      return ReasonCode.SUSPECT_UNKNOWN.with(member, facts.cluster().roster().howUnknown(member));
    }
    if (isPeer() && addressMayAnswer()) {
      return listed()
          ? ReasonCode.AWAITING_ADDRESS.with(member)
          : ReasonCode.FENCE_FAILED.with(
              member,
              "it may hold the floating IP, and did not know of this member, so waiting proves nothing");
    }
    if (!isPeer() || !stepDown.hadItsChance()) {
      return ReasonCode.ASKING_TO_STEP_DOWN.with(member);
    }
    if (suspect.presumed()) {
      return ReasonCode.AWAITING_RELEASE.with(member, stepDown.failure());
    }
    if (!fence.failedOnce()) {
      return ReasonCode.FENCING.with(member, fence.method());
    }
    return boundBy(Suspect.Bound.SERVICE) || fencesItself()
        ? ReasonCode.AWAITING_LEASE.with(member)
        : ReasonCode.FENCE_FAILED.with(member, gateWasOff() + fence.failures());
  }

  private String gateWasOff() {
    return facts.service().gated() && suspect.bound() != Suspect.Bound.SERVICE
        ? "netfence was off on its host, whose log says why; "
        : "";
  }
}
