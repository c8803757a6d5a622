package org.zkfc.core;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** The service is active. Keeps the term current, and waits for a reason to give way. */
final class Active extends Serving {
  private final PositionLog positions;
  private final long inheritedLeaseEndsAt;
  private final Reason reason;
  private long allHereSince;

  private Active(Context context, Tenure tenure) {
    super(context, tenure);
    positions = new PositionLog(context.timing.maxLag());
    inheritedLeaseEndsAt = startedAt + Agenda.nanos(own().leaseMillis());
    allHereSince = startedAt;
    reason = Why.ACTIVE.with(tenure.epoch());
  }

  static Active promoted(Context context, Tenure tenure) {
    Term term = tenure.term();
    Succession succession = term.succession();
    tenure.write(
        term.withStage(Term.Stage.ACTIVE)
            .withNeeds(context.service.position() == null ? null : term.needs())
            .withSuccession(Succession.after(succession.previous(), succession.cause())));
    Active active = new Active(context, tenure);
    active.keepTermCurrent();
    return active;
  }

  /** Carries on in the epoch that an earlier run of this sidecar held, with no transition. */
  static Active resumed(Context context, Tenure tenure, Suspect own) {
    Active active = new Active(context, tenure);
    ServiceStatus status = context.service.status();
    if (status != null && status.instance().equals(own.instance())) {
      long lease = Math.max(own.leaseMillis(), context.timing.lease().toMillis());
      active.describe(own.boundBy(bound(context.plan, status), lease));
    }
    tenure.write(tenure.term().withMembers(context.plan.members()));
    return active;
  }

  @Override
  Phase serve() {
    SuccessorSearch search = search();
    if (context.stopping) {
      return stop(search);
    }
    Reason ceded = context.withdrawal();
    if (ceded != null) {
      context.steering.successorIsReady();
      return new Releasing(context, tenure, new Departure(ceded, Departure.Kind.PLANNED, null));
    }
    if (!troubled() && context.service.role() == Role.RECOVERING && context.service.current()) {
      return new Recovering(context, tenure, own(), null);
    }
    if (context.service.mayStillServe(own())) {
      keepTermCurrent();
    }
    watchMembers();
    if (!troubled() && agenda.now() - startedAt >= context.timing.eighths(8)) {
      context.backoff.forgive();
    }
    FailoverOrder order = order();
    return order == null ? this : obey(order, search);
  }

  private Phase stop(@Nullable SuccessorSearch search) {
    if (context.cluster.paused()) {
      return new Parting(context, tenure, "the cluster is paused");
    }
    if (search != null) {
      return search.obstacle() == null
          ? this
          : new Parting(context, tenure, "no standby can take over");
    }
    return context.triedToHandOver
        ? new Parting(context, tenure, "the handover failed")
        : HandingOver.toBest(context, tenure);
  }

  private Phase obey(FailoverOrder order, @Nullable SuccessorSearch search) {
    if (!troubled()) {
      return HandingOver.ordered(context, tenure, order, this);
    }
    if (search != null && !order.force()) {
      String obstacle = search.obstacle();
      if (obstacle != null) {
        refuse(order, obstacle);
      }
      return this;
    }
    // The operator's order overrides the pause, or the want of a successor.
    context.steering.successorIsReady();
    Reason cause = Why.HANDOVER.with(context.self(), order.to());
    return new Releasing(context, tenure, Departure.blameless(cause));
  }

  void refuse(FailoverOrder order, String why) {
    Reason refusal = Why.HANDOVER_FAILED.with(order.to(), why);
    agenda.emit(new Effect.Explain(refusal));
    tenure.write(tenure.term().withRefusal(new Term.Refusal(order.id(), refusal.text())));
  }

  @Override
  @Nullable FailoverOrder order() {
    FailoverOrder order = context.cluster.snapshot().order();
    Term.Refusal refusal = tenure.term().refusal();
    return order != null
            && order.epoch() == tenure.epoch()
            && !order.to().equals(context.self())
            && (refusal == null || !refusal.order().equals(order.id()))
        ? order
        : null;
  }

  private void watchMembers() {
    boolean allHere = true;
    for (String peer : context.plan.peers()) {
      MemberRecord said = context.cluster.snapshot().members().get(peer);
      allHere &=
          said != null
              && (said.candidate() || (said.healthy() && context.plan.priority(peer) == 0));
      // A member that knows a later epoch trusts no term below it, so we must be adopted into one.
      if (said != null && said.epoch() > tenure.epoch() && !troubled()) {
        context.cluster.knownToHaveBegun(said.epoch());
      }
    }
    allHereSince = allHere ? allHereSince : agenda.now();
    // Every renewal writes the whole term, so it carries no more than is of use.
    if (tenure.term().forks() != null
        && agenda.now() - allHereSince >= 10 * context.timing.eighths(8)) {
      tenure.note(tenure.term().withForks(List.of()));
    }
  }

  void keepTermCurrent() {
    Position position = context.service.position();
    if (position != null && context.service.current()) {
      Term.Needs needs = positions.needs(agenda.now(), position, tenure.term().needs());
      tenure.note(tenure.term().withNeeds(needs));
    }
    Suspect own = own();
    String process = context.service.report().process();
    if (own.process() == null && process != null && context.service.mayAct()) {
      describe(own.runningAs(process));
    }
    // A longer lease that an earlier run granted can be written off only as it passes.
    long lease =
        Math.max(
            context.timing.lease().toMillis(), Agenda.millis(inheritedLeaseEndsAt - agenda.now()));
    if (lease < own().leaseMillis()) {
      describe(own().boundBy(own().bound(), lease));
    }
    // Nobody may trust us to demote a service that does not listen to us.
    if (own().bound() == Suspect.Bound.SIDECAR) {
      Suspect.Bound bound =
          context.service.status() == null ? Suspect.Bound.NOTHING : own().bound();
      tenure.note(tenure.term().suspecting(own().boundBy(bound, own().leaseMillis())));
    }
  }

  @Override
  Reason servingReason() {
    Reason ailment = context.service.ailment();
    if (ailment != null && context.service.lockedOut()) {
      return Why.ACTIVE_DESPITE.with(ailment.text(), "it is left running");
    }
    String obstacle = context.cluster.snapshot().obstacle();
    return obstacle == null ? reason : Why.ACTIVE_WITHOUT_ZOOKEEPER.with(tenure.epoch(), obstacle);
  }
}
