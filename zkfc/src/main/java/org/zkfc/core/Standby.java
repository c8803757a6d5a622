package org.zkfc.core;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Health;
import org.zkfc.health.Role;

/** Not the holder. Claims when the role is free and this member is entitled to it. */
final class Standby implements Phase {
  private final Context context;
  private final Agenda agenda;
  private final ClusterFacts cluster;
  private final long notBefore;
  private OptionalLong claimAt = OptionalLong.empty();
  private @Nullable SourceSearch sources;
  private Reason reason = Why.STARTING.with();

  Standby(Context context) {
    this(context, Agenda.LONG_AGO);
  }

  /** One that writes nothing before this instant. */
  Standby(Context context, long notBefore) {
    this.context = context;
    this.agenda = context.agenda;
    this.cluster = context.cluster;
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
      return agenda.reached(notBefore) ? new Surveying(context) : this;
    }
    boolean leftByUs = term.heldBy(context.self());
    Reason held = leftByUs ? null : heldByAnother(term);
    if (held != null) {
      sources = null;
      return waitAs(held);
    }
    Mandate mandate = mandate(term);
    Reason bar = bar(term, mandate);
    if (bar != null && leftByUs) {
      // To adopt what is active, or else to resign, so that nobody waits out our lease.
      return agenda.reached(notBefore) ? Claiming.resume(context, term) : this;
    }
    if (bar != null) {
      return waitAs(bar);
    }
    if (!context.peers.termChecked()) {
      return waitAs(Why.CHECKING_TERM.with());
    }
    String better = leftByUs ? null : betterPeer(term, mandate);
    if (better != null) {
      claimAt = OptionalLong.of(claimAt.orElse(agenda.now() + context.timing.eighths(1) / 8));
      if (!agenda.reached(claimAt.getAsLong())) {
        reason = Why.PREFERRED_FIRST.with(better);
        return this;
      }
    }
    return agenda.reached(notBefore) ? Claiming.takeOver(context, term, mandate) : this;
  }

  private Phase waitAs(Reason why) {
    reason = why;
    claimAt = OptionalLong.empty();
    return this;
  }

  /** One that would win a tie. It gets a moment to claim, or we would claim only to give way. */
  private @Nullable String betterPeer(Term term, Mandate mandate) {
    if (mandate.preferred() || mandate.ordered() || term.succession().returnTo() != null) {
      return null;
    }
    List<Ranking.Candidate> willing = new ArrayList<>();
    willing.add(new Ranking.Candidate(context.self(), null));
    cluster
        .snapshot()
        .members()
        .forEach(
            (id, said) -> {
              // The znode of one that has just resigned is still to say so.
              if (said.candidate()
                  && !id.equals(cluster.lastHolder())
                  && !mandate.passedOver().contains(id)) {
                willing.add(new Ranking.Candidate(id, null));
              }
            });
    String best = Collections.max(willing, Ranking.of(context.plan, List.of())).id();
    return best.equals(context.self()) ? null : best;
  }

  private @Nullable Reason obstacle() {
    Snapshot snapshot = cluster.snapshot();
    if (snapshot.equals(Snapshot.CONNECTING)) {
      return Why.REGISTERING.with();
    }
    if (snapshot.obstacle() != null) {
      return Why.NO_ZOOKEEPER.with(snapshot.obstacle());
    }
    if (snapshot.rival() != null) {
      return Why.ID_IN_USE.with(context.self(), snapshot.rival());
    }
    if (!snapshot.registered()) {
      return Why.REGISTERING.with();
    }
    if (snapshot.stockLock() != null) {
      return Why.STOCK_LOCK.with(snapshot.stockLock(), context.plan.base());
    }
    return context.service.report().health() == Health.INITIALIZING ? Why.STARTING.with() : null;
  }

  private @Nullable Reason heldByAnother(Term term) {
    if (term.holder() == null) {
      return null;
    }
    String holder = term.holder().member();
    if (context.holderWatch.gaveUpOn(term, holder)) {
      FailoverOrder order = untriedOrder();
      return order != null && order.force() ? null : context.holderWatch.reprieve(term, holder);
    }
    if (context.holderWatch.late(term)) {
      return Why.HOLDER_LATE.with(holder);
    }
    if (term.active() == null) {
      return Why.HOLDER_BUSY.with(holder);
    }
    if (context.service.role() == Role.OBSERVER) {
      return Why.OBSERVING.with();
    }
    String unfit = context.unfit();
    String fault = context.follower.fault();
    if (fault != null && context.service.healthy() && !context.steering.stopping()) {
      return Why.NOT_REPLICATING.with(holder, fault);
    }
    return unfit != null ? unfit(unfit) : Why.FOLLOWING.with(holder, context.steering.trouble());
  }

  private Reason unfit(String why) {
    if (context.steering.stopping() && context.steering.lastDemotion() == null) {
      return Why.STANDING_BY.with();
    }
    return (context.service.healthy() ? Why.UNFIT : Why.AILING).with(why);
  }

  private @Nullable FailoverOrder untriedOrder() {
    FailoverOrder order = cluster.orderFor(context.self());
    return order == null || order.id().equals(context.triedOrder) ? null : order;
  }

  private Mandate mandate(Term term) {
    Succession succession = term.succession();
    String prefer = succession.prefer();
    boolean preferred = context.self().equals(prefer);
    FailoverOrder order = untriedOrder();
    boolean handover =
        cluster.snapshot().order() != null
            && (preferred || context.self().equals(succession.returnTo()));
    List<String> passedOver = new ArrayList<>();
    if (prefer != null) {
      passedOver.add(prefer);
    }
    if (term.holder() != null) {
      passedOver.add(term.holder().member());
    }
    return new Mandate(
        preferred, order != null || handover, order != null && order.force(), passedOver);
  }

  private @Nullable Reason bar(Term term, Mandate mandate) {
    if (cluster.paused() && !mandate.ordered()) {
      return Why.PAUSED.with();
    }
    String prefer = term.succession().prefer();
    if (prefer != null
        && !mandate.preferred()
        && !agenda.reached(cluster.writeSeenAt() + Agenda.nanos(term.leaseMillis()))) {
      return Why.PREFERRED_FIRST.with(prefer);
    }
    String unfit = context.unfit();
    if (unfit != null) {
      return unfit(unfit);
    }
    if (untriedOrder() == null && !mandate.preferred() && context.backoff.holdsBack()) {
      return context.backoff.reason();
    }
    Reason stale =
        mandate.forced()
            ? null
            : Eligibility.shortfall(context.self(), context.service.position(), term);
    if (stale != null && !canCopy(term)) {
      return sources != null && sources.inVain() ? stale : Why.COMPARING.with();
    }
    return context.service.current() ? null : reason;
  }

  private boolean canCopy(Term term) {
    // The old active's last writes may have arrived since our last poll.
    if (!context.service.pollSince(cluster.writeSeenAt())) {
      return false;
    }
    sources = sources == null ? new SourceSearch(context) : sources;
    return sources.step(term);
  }

  @Override
  public Reason reason() {
    return reason;
  }
}
