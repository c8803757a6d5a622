package org.zkfc.core.phase;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.SuccessorSearch;
import org.zkfc.core.proof.ShutInMaster;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Turn;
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
  private final ShutInMaster predecessor;

  private final Reason reason;
  private long allHereSince;

  /** What was granted under a longer lease than the present one has run out by then. */
  private long earlierGrantsEndAt;

  private Active(WonClaim claim) {
    super(claim);
    positions = new PositionLog(turn.timing().maxLag());
    predecessor = new ShutInMaster(facts, held);
    earlierGrantsEndAt = startedAt + Turn.nanos(own().leaseMillis());
    allHereSince = startedAt;
    reason = ReasonCode.ACTIVE.with(held.epoch(), "");
  }

  static Active promoted(WonClaim claim) {
    Active active = new Active(claim);
    Term term = active.held.term();
    active.held.write(
        term.withStage(Term.Stage.ACTIVE)
            .withNeeds(active.service.lastPosition() == null ? null : term.needs())
            .withSuccession(term.succession().concluded()));
    active.keepTermCurrent();
    return active;
  }

  /** Carries on in the epoch that an earlier run of this sidecar held, with no transition. */
  static Active resumed(WonClaim claim, Suspect own) {
    Active active = new Active(claim);
    ServiceStatus status = active.service.status();
    if (status != null && status.instance().equals(own.instance())) {

      Suspect.Bound bound = bound(active.turn.config(), status);
      // A gate that is new is there only from its first grant.
      active.describe(
          own.boundBy(bound == Suspect.Bound.SERVICE ? own.bound() : bound, own.leaseMillis()));
    }
    active.held.write(active.held.term());
    return active;
  }

  @Override
  Phase serve() {
    SuccessorSearch search = search();
    if (eligibility.shuttingDown()) {
      return stop(search);
    }
    Reason ceded = eligibility.withdrawal();
    if (ceded != null) {
      stopper.successorIsReady();
      return new Releasing(claim, new Resignation(ceded, Resignation.Kind.PLANNED, null));
    }
    if (!troubled() && service.role() == Role.RECOVERING && service.current()) {
      return new Recovering(claim, own(), null);
    }
    if (service.mayStillServe(own())) {
      keepTermCurrent();
    }
    watchMembers();
    if (!troubled()) {
      predecessor.step();
    }
    if (!troubled() && turn.now() - startedAt >= turn.timing().leaseNanos()) {
      eligibility.backoff.forgive();
    }
    FailoverOrder order = order();
    return order == null ? this : obey(order, search);
  }

  private Phase stop(@Nullable SuccessorSearch search) {
    if (cluster.paused()) {
      return new Parting(claim, "the cluster is paused");
    }
    if (search != null) {
      return search.obstacle() == null ? this : new Parting(claim, "no standby can take over");
    }
    return eligibility.triedToHandOver()
        ? new Parting(claim, "the handover failed")
        : HandingOver.toBest(claim);
  }

  private Phase obey(FailoverOrder order, @Nullable SuccessorSearch search) {
    if (!troubled()) {
      return HandingOver.ordered(claim, order, this);
    }
    if (search != null && !order.force()) {
      String obstacle = search.obstacle();
      if (obstacle != null) {
        refuse(order, obstacle);
      }
      return this;
    }
    // The operator's order overrides the pause, or the want of a successor.
    stopper.successorIsReady();
    Reason cause = ReasonCode.HANDOVER.with(self, order.to());
    return new Releasing(claim, Resignation.blameless(cause));
  }

  void refuse(FailoverOrder order, String why) {
    Reason refusal = ReasonCode.HANDOVER_FAILED.with(order.to(), why);
    turn.emit(new Effect.Explain(refusal));
    held.write(held.term().withRefusal(new Term.Refusal(order.id(), refusal.text())));
  }

  @Override
  @Nullable FailoverOrder order() {
    FailoverOrder order = cluster.snapshot().order();
    Term.Refusal refusal = held.term().refusal();
    return order != null
            && order.epoch() == held.epoch()
            && !order.to().equals(self)
            && (refusal == null || !refusal.order().equals(order.id()))
        ? order
        : null;
  }

  private void watchMembers() {
    boolean allHere = true;
    for (String peer : turn.config().peers()) {
      MemberRecord said = cluster.snapshot().members().get(peer);
      allHere &=
          said != null
              && (said.candidate()
                  || (said.healthy()
                      && (turn.config().priority(peer) == 0 || cluster.drained(peer))));
      // A member that knows a later epoch trusts no term below it, so we must be adopted into one.
      if (said != null && said.epoch() > held.epoch() && !troubled()) {
        cluster.knownToHaveBegun(said.epoch());
      }
    }
    // So must we if an activation of such an epoch has landed late, behind a restored term.
    long dataEpoch = facts.peers().dataEpoch(service.position());
    if (dataEpoch > held.epoch() && !troubled()) {
      cluster.knownToHaveBegun(dataEpoch);
    }
    allHereSince = allHere ? allHereSince : turn.now();
    // Every renewal writes the whole term, so it carries no more than is of use.
    // The znode of a member that is cut off goes on saying that it is well for a session.
    long surely = Math.max(10 * turn.timing().leaseNanos(), 2 * turn.timing().session().toNanos());
    if (turn.now() - allHereSince >= surely) {
      Succession bare = Succession.after(null, new Succession.Cause("", null));
      held.note(held.term().withForks(List.of()).withSuccession(bare));
    }
  }

  /** The members and the lease change in the term, which is what the others go by. */
  private void followConfig() {
    Term term = held.term();
    long configured = turn.config().timing().lease().toMillis();
    if (configured != term.leaseMillis()) {
      earlierGrantsEndAt =
          Math.max(earlierGrantsEndAt, turn.now() + Turn.nanos(term.leaseMillis()));
      held.write(term.withLease(configured));
    }
    long lease = Math.max(configured, Turn.millis(earlierGrantsEndAt - turn.now()));
    if (lease != own().leaseMillis()) {
      describe(own().boundBy(own().bound(), lease));
    }
    // One that has yet to start could renew nothing, should ZooKeeper fail.
    List<String> members =
        turn.config().members().stream()
            .filter(
                id -> term.members().contains(id) || cluster.snapshot().members().containsKey(id))
            .toList();
    if (!members.equals(term.members())) {
      held.write(held.term().withMembers(members));
    }
    followSelfFence();
  }

  /** We fence ourselves from before the term says so until after it has ceased to. */
  private void followSelfFence() {
    // Nobody may trust us to demote a service that does not listen to us.
    boolean trusted = turn.config().selfFences() && service.status() != null;
    Suspect own = own();
    if (own.bound() == Suspect.Bound.NOTHING && trusted && held.lease.valid()) {
      describe(own.boundBy(Suspect.Bound.SIDECAR, own.leaseMillis()));
    } else if (own.bound() == Suspect.Bound.SIDECAR) {
      Suspect told = trusted ? own : own.boundBy(Suspect.Bound.NOTHING, own.leaseMillis());
      held.note(held.term().suspecting(told));
      if (!turn.config().selfFences() && held.storedAsUnbound()) {
        describe(told);
      }
    }
  }

  void keepTermCurrent() {
    ServiceStatus status = service.status();
    // With a quorum, what too few have was never acknowledged, and no successor needs it.
    Position position =
        status == null || status.quorum() == null
            ? service.position()
            : status.quorum().confirmed();
    if (position != null && service.current()) {
      Term.Needs needs = positions.needs(turn.now(), position, held.term().needs());
      held.note(held.term().withNeeds(needs));
    }
    Suspect own = own();
    String process = service.report().process();
    if (own.process() == null && process != null && service.mayAct()) {
      describe(own.runningAs(process));
    }
    if (own().bound() != Suspect.Bound.SERVICE && held.lease.delivered()) {
      describe(own().boundBy(Suspect.Bound.SERVICE, own().leaseMillis()));
    }
    followConfig();
  }

  @Override
  Reason servingReason() {
    Reason healthProblem = service.healthProblem();
    if (healthProblem != null && service.lockedOut()) {
      return ReasonCode.ACTIVE_DESPITE.with(healthProblem.text(), "it is left running");
    }
    Reason fewCopies = held.quorum.trouble();
    if (fewCopies != null) {
      return fewCopies;
    }
    String obstacle = cluster.snapshot().obstacle();
    if (obstacle == null && !service.unreadiness().isEmpty()) {
      return ReasonCode.ACTIVE.with(held.epoch(), service.unreadiness());
    }
    if (obstacle == null && !service.gateFlaw().isEmpty()) {
      return ReasonCode.ACTIVE.with(held.epoch(), service.gateFlaw());
    }
    return obstacle == null
        ? reason
        : ReasonCode.ACTIVE_WITHOUT_ZOOKEEPER.with(held.epoch(), obstacle);
  }
}
