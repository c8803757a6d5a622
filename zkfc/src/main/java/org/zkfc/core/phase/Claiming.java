package org.zkfc.core.phase;

import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.ClaimGrounds;
import org.zkfc.core.cluster.Quorums;
import org.zkfc.core.lease.HeldTerm;
import org.zkfc.core.lease.HolderWatch;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.LocalService;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.TermWrite;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;

/** One write that would make this member the holder. The term that is read next says if it did. */
public final class Claiming extends Phase {
  private final Term wanted;
  private final Snapshot seen;
  private final LocalService.@Nullable Reading reading;
  private final Call<Request.Done> write;
  private final ClaimGrounds grounds;
  private final Timeline timeline;
  private boolean resuming;
  private @Nullable Headstart headstart;

  private Claiming(Phases phases, Term wanted, Call<Request.Done> write, ClaimGrounds grounds) {
    super(phases);
    this.wanted = wanted;
    this.write = write;
    this.grounds = grounds;
    seen = cluster.snapshot();
    reading = service.reading();
    timeline = new Timeline(turn);
  }

  private static Claiming start(
      Phases phases, Term wanted, TermWrite.@Nullable Founding founding, ClaimGrounds grounds) {
    TermWrite write = new TermWrite(wanted, phases.facts.cluster().snapshot(), founding);
    return new Claiming(
        phases, wanted, phases.facts.turn().start(new Request.WriteTerm(write)), grounds);
  }

  /** Raises the epoch. The suspects and the members whose waits count are copied unchanged. */
  static Claiming takeOver(
      Phases phases, Term term, ClaimGrounds grounds, HolderWatch holderWatch) {
    Facts facts = phases.facts;
    String target = term.succession().prefer();
    Succession succession = term.succession().preferring(null);
    if (term.heldBy(facts.self())) {
      succession = succession.because(ReasonCode.RETAKEN.with(facts.self()).asCause());
    } else if (term.active() != null) {
      OptionalLong servedUntil = holderWatch.servedUntil();
      succession =
          Succession.after(term.active(), ReasonCode.HOLDER_SILENT.with(term.active()).asCause())
              .during(servedUntil.isPresent() ? facts.outageSince(servedUntil.getAsLong()) : null);
    } else if (succession.returnTo() != null && target != null && !target.equals(facts.self())) {
      succession =
          succession.because(
              ReasonCode.HANDOVER_FAILED
                  .with(target, "it did not take the role within a lease")
                  .asCause());
    }
    List<String> unrecorded = facts.peers().unrecordedActives(term);
    // Nothing tells in which epoch such members were activated, so only the clock can exceed it.
    boolean unknown = !unrecorded.isEmpty();
    for (Suspect suspect : term.suspects()) {
      unknown |= suspect.presumed();
    }
    long epoch = unknown ? facts.freshEpoch() : facts.nextEpoch();
    Term wanted =
        term.heldAs(
                epoch,
                facts.config().holder(),
                Term.Stage.PROVING,
                facts.config().timing().lease().toMillis())
            .withSuccession(succession);
    for (String member : unrecorded) {
      wanted = wanted.suspecting(Suspect.presumed(member, term.epoch(), false));
    }
    if (facts.config().traits().quorum() && wanted.quorum() == null) {
      wanted = wanted.withQuorum(Quorums.presumed(facts.config().members(), epoch - 1, 0));
    }
    Claiming claiming = start(phases, wanted, null, grounds);
    if (term.holder() == null) {
      claiming.timeline.before("release", succession.releaseMillis());
    } else if (!term.heldBy(facts.self())) {
      claiming.timeline.before("wait", Turn.millis(facts.turn().now() - holderWatch.heardAt()));
    }
    if (wanted.quorum() == null
        && wanted.suspects().isEmpty()
        && facts.cluster().stock().strayActive() == null) {
      claiming.headstart = Headstart.start(phases, wanted, grounds);
    }
    return claiming;
  }

  /** Takes up, in the same epoch, what an earlier run or a claim that landed late has left. */
  static Claiming resume(Phases phases, Term term) {
    Term wanted =
        term.heldAs(term.epoch(), phases.facts.config().holder(), term.stage(), term.leaseMillis());
    Claiming claiming = start(phases, wanted, null, ClaimGrounds.NONE);
    claiming.resuming = true;
    return claiming;
  }

  /** Starts a new line of terms, with this member as its holder only if it adopts. */
  static Claiming found(Phases phases, Term term) {
    Facts facts = phases.facts;
    String token = facts.config().incarnation() + "-" + facts.turn().now();
    return start(
        phases, term, new TermWrite.Founding(token, facts.cluster().paused()), ClaimGrounds.NONE);
  }

  @Override
  public Phase advance() {
    if (write.pending() || !cluster.reachable()) {
      return this;
    }
    if (wanted.holder() == null || !wanted.equals(cluster.term())) {
      boolean nothingChanged = cluster.snapshot().basis().equals(seen.basis());
      return phases.standby(turn.now() + (nothingChanged ? turn.timing().retryInterval() : 0));
    }
    timeline.ended("claim");
    WonClaim claim =
        new WonClaim(
            phases, new HeldTerm(facts, wanted, write, reading), grounds, timeline, turn.now());
    if (wanted.stage() == Term.Stage.ADOPTING) {
      return Activating.adopting(claim);
    }
    if (resuming) {
      return resumed(claim);
    }
    FailoverOrder order = cluster.orderFor(self);
    if (order != null) {
      eligibility.noteClaimFor(order);
    }
    return wanted.quorum() == null ? phases.proving(claim, headstart, null) : new Gathering(claim);
  }

  private Phase resumed(WonClaim claim) {
    Suspect own = service.ownSuspect();
    Resignation resignation = Resignation.blameless(ReasonCode.SIDECAR_RESTARTED.with(self));
    if (own == null) {
      return new Resigning(claim, resignation);
    }
    boolean intact =
        wanted.stage() == Term.Stage.ACTIVE && !own.unanswered() && !stopper.stopping();
    return intact ? Active.resumed(claim, own) : new Releasing(claim, resignation);
  }

  @Override
  public boolean ownsService() {
    return (resuming || wanted.stage() == Term.Stage.ADOPTING) && !stopper.stopping();
  }

  @Override
  public Reason reason() {
    String obstacle = cluster.snapshot().obstacle();
    if (obstacle != null) {
      return ReasonCode.NO_ZOOKEEPER.with(obstacle);
    }
    return (wanted.holder() == null ? ReasonCode.FOUNDING : ReasonCode.CLAIMING)
        .with(wanted.epoch());
  }
}
