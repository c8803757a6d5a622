package org.zkfc.core.phase;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.ClaimGrounds;
import org.zkfc.core.candidate.Ranking;
import org.zkfc.core.candidate.SourceSearch;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.lease.HolderWatch;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Health;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** Not the holder. Claims when the role is free and this member is entitled to it. */
public final class Standby extends Phase {
  private final HolderWatch holderWatch;

  private final long notBefore;
  private OptionalLong claimAt = OptionalLong.empty();
  private @Nullable SourceSearch sources;
  private Reason reason = ReasonCode.STARTING.with();

  Standby(Phases phases, HolderWatch holderWatch, long notBefore) {
    super(phases);
    this.holderWatch = holderWatch;
    this.notBefore = notBefore;
  }

  @Override
  public Phase advance() {
    Reason obstacle = obstacle();
    if (obstacle != null) {
      return waitAs(obstacle);
    }
    Term term = cluster.term();
    if (term == null) {
      return turn.reached(notBefore) ? new Surveying(phases) : this;
    }
    boolean leftByUs = term.heldBy(self);
    Reason taken = leftByUs ? null : heldByAnother(term);
    if (taken != null) {
      sources = null;
      return waitAs(taken);
    }
    ClaimGrounds grounds = claimGrounds(term);
    Reason whyNot = stepTowardsClaim(term, grounds);
    if (whyNot != null && leftByUs) {
      // To adopt what is active, or else to resign, so that nobody waits out our lease.
      return turn.reached(notBefore) ? Claiming.resume(phases, term) : this;
    }
    if (whyNot != null) {
      return waitAs(whyNot);
    }
    if (!facts.peers().termChecked()) {
      return waitAs(ReasonCode.CHECKING_TERM.with());
    }
    String better = leftByUs ? null : betterPeer(term, grounds);
    if (better != null) {
      claimAt = OptionalLong.of(claimAt.orElse(turn.now() + turn.timing().moment()));
      if (!turn.reached(claimAt.getAsLong())) {
        reason = ReasonCode.PREFERRED_FIRST.with(better);
        return this;
      }
    }
    return turn.reached(notBefore) ? Claiming.takeOver(phases, term, grounds, holderWatch) : this;
  }

  private Phase waitAs(Reason why) {
    reason = why;
    claimAt = OptionalLong.empty();
    return this;
  }

  /** One that would win a tie. It gets a moment to claim, or we would claim only to give way. */
  private @Nullable String betterPeer(Term term, ClaimGrounds grounds) {
    if (grounds.preferred() || grounds.ordered() || term.succession().returnTo() != null) {
      return null;
    }
    List<Ranking.Candidate> willing = new ArrayList<>();
    willing.add(new Ranking.Candidate(self));
    cluster
        .snapshot()
        .members()
        .forEach(
            (id, said) -> {
              // The znode of one that has just resigned is still to say so.
              if (said.candidate()
                  && !id.equals(cluster.lastHolder())
                  && !grounds.passedOver().contains(id)) {
                willing.add(new Ranking.Candidate(id));
              }
            });
    String best = Collections.max(willing, Ranking.of(turn.config(), List.of())).id();
    return best.equals(self) ? null : best;
  }

  private @Nullable Reason obstacle() {
    Snapshot snapshot = cluster.snapshot();
    String stockLock = cluster.stock().lockHolder();
    if (snapshot.equals(Snapshot.CONNECTING)) {
      return ReasonCode.REGISTERING.with();
    }
    if (snapshot.obstacle() != null) {
      return ReasonCode.NO_ZOOKEEPER.with(snapshot.obstacle());
    }
    if (snapshot.rival() != null) {
      return ReasonCode.ID_IN_USE.with(self, snapshot.rival());
    }
    if (!snapshot.registered()) {
      return ReasonCode.REGISTERING.with();
    }
    if (stockLock != null) {
      return ReasonCode.STOCK_LOCK.with(stockLock, turn.config().base());
    }
    return service.report().health() == Health.INITIALIZING ? ReasonCode.STARTING.with() : null;
  }

  private @Nullable Reason heldByAnother(Term term) {
    if (term.holder() == null) {
      return null;
    }
    String holder = term.holder().member();
    if (holderWatch.gaveUpOn(term, holder)) {
      FailoverOrder order = untriedOrder();
      return order != null && order.force() ? null : whySpared(term, holder);
    }
    if (holderWatch.late(term)) {
      return ReasonCode.HOLDER_LATE.with(holder);
    }
    if (term.active() == null) {
      // With a quorum, what is wrong here may be what the holder waits for.
      ServiceStatus status = term.quorum() == null ? null : service.status();
      return status != null && status.obstacle() != null
          ? unfit(status.obstacle())
          : ReasonCode.HOLDER_BUSY.with(holder);
    }
    if (service.role() == Role.OBSERVER) {
      return ReasonCode.OBSERVING.with();
    }
    if (!cluster.roster().knows(holder)) {
      return ReasonCode.ACTIVE_UNLISTED.with(holder, cluster.roster().howUnknown(holder));
    }
    String unfit = eligibility.unfit();
    String fault = eligibility.replicationFault();
    if (fault != null && service.healthy() && !stopper.stopping() && !eligibility.drained()) {
      return ReasonCode.NOT_REPLICATING.with(holder, fault);
    }
    // To publish this is also to try our own way to ZooKeeper.
    String missing = holderWatch.renewalsMissing(term) ? " (ZooKeeper shows no sign of it)" : "";
    MemberRecord said = cluster.snapshot().members().get(holder);
    String ailing =
        said == null || said.healthy() || !cluster.paused()
            ? ""
            : " on record, but its service is not healthy";
    return unfit != null
        ? unfit(unfit)
        : ReasonCode.FOLLOWING.with(
            holder, ailing + stopper.trouble() + service.unreadiness() + missing);
  }

  private @Nullable Reason whySpared(Term term, String holder) {
    Reason spared = holderWatch.whySpared(term, holder);
    if (spared != null || !holderWatch.activeWorks()) {
      return spared;
    }
    // With a quorum, the claim itself would stop its writes.
    String grounds = eligibility.backers.shortage();
    return grounds == null ? null : ReasonCode.HOLDER_SPARED.with(holder, grounds, self);
  }

  private Reason unfit(String why) {
    if (stopper.stopping() && stopper.lastDemotion() == null) {
      return ReasonCode.STANDING_BY.with();
    }
    if (eligibility.drained()) {
      Reason problem = service.healthProblem();
      String fault = problem != null ? problem.text() : eligibility.replicationFault();
      return ReasonCode.DRAINED.with(self, fault == null ? "" : " (" + fault + ")");
    }
    return (service.healthy() ? ReasonCode.UNFIT : ReasonCode.AILING).with(why);
  }

  private @Nullable FailoverOrder untriedOrder() {
    FailoverOrder order = cluster.orderFor(self);
    return order == null || eligibility.hasClaimedFor(order) ? null : order;
  }

  private ClaimGrounds claimGrounds(Term term) {
    Succession succession = term.succession();
    String prefer = succession.prefer();
    boolean preferred = self.equals(prefer);
    FailoverOrder order = untriedOrder();
    boolean handover =
        cluster.snapshot().order() != null && (preferred || self.equals(succession.returnTo()));
    List<String> passedOver = new ArrayList<>();
    if (prefer != null) {
      passedOver.add(prefer);
    }
    if (term.holder() != null) {
      passedOver.add(term.holder().member());
    }
    return new ClaimGrounds(
        preferred,
        preferred && succession.returnTo() != null && cluster.sawActiveIn(term.epoch()),
        order != null || handover,
        order != null && order.force(),
        passedOver);
  }

  /** Why this member does not claim yet; null once it may. */
  private @Nullable Reason stepTowardsClaim(Term term, ClaimGrounds grounds) {
    if (cluster.paused() && !grounds.ordered()) {
      return ReasonCode.PAUSED.with();
    }
    String prefer = term.succession().prefer();
    if (prefer != null
        && !grounds.preferred()
        && !turn.reached(cluster.writeSeenAt() + Turn.nanos(term.leaseMillis()))) {
      return ReasonCode.PREFERRED_FIRST.with(prefer);
    }
    String unfit = eligibility.unfit();
    if (unfit != null) {
      return unfit(unfit);
    }
    if (untriedOrder() == null && !grounds.preferred() && eligibility.backoff.holdsBack()) {
      return eligibility.backoff.reason();
    }
    Reason stale = grounds.forced() ? null : Freshness.shortfall(self, service.position(), term);
    if (stale != null && !stepSourceSearch(term)) {
      return sources != null && sources.inVain() ? stale : ReasonCode.COMPARING.with();
    }
    // Nobody is deposed on the strength of a poll from before this sidecar stood still.
    long lately = turn.now() - turn.timing().healthTimeout().toNanos() - turn.timing().halfLease();
    boolean known = service.current() && (term.suspects().isEmpty() || service.awaitPoll(lately));
    // Until the poll comes, the reason stays what it was.
    return known ? null : reason;
  }

  private boolean stepSourceSearch(Term term) {
    // The old active's last writes may have arrived since our last poll.
    if (!service.awaitPoll(cluster.writeSeenAt())) {
      return false;
    }
    sources = sources == null ? new SourceSearch(facts) : sources;
    return sources.step(term);
  }

  @Override
  public Reason reason() {
    return reason;
  }
}
