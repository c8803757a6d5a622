package org.zkfc.core;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** What outlives every phase. */
final class Context {
  final Plan plan;
  final Timing timing;
  final Agenda agenda = new Agenda();
  final Wait wait = new Wait(agenda);
  final Backoff backoff = new Backoff(agenda);
  final ClusterFacts cluster;
  final LocalService service;
  final PeerWatch peers;
  final HolderWatch holderWatch;
  final Follower follower;
  final Steering steering;

  /** For the history, and not yet sent. */
  final List<HistoryEntry> notes = new ArrayList<>();

  boolean stopping;

  /** A sidecar that is stopping tries one handover. */
  boolean triedToHandOver;

  long cededUntil = Agenda.LONG_AGO;

  /** The last order that this member claimed for. Each order buys one attempt. */
  String triedOrder = "";

  Context(Plan plan) {
    this.plan = plan;
    timing = plan.timing();
    cluster = new ClusterFacts(plan, agenda, wait);
    service = new LocalService(plan, agenda);
    peers = new PeerWatch(plan, agenda, cluster, service);
    holderWatch = new HolderWatch(plan, agenda, cluster, wait, service, peers);
    follower = new Follower(plan, agenda, cluster, service, this::noteDiscarded);
    steering = new Steering(plan, agenda, cluster, service, peers, follower);
  }

  String self() {
    return plan.self();
  }

  /** Why the role must be given up although nothing is wrong; null if it need not be. */
  @Nullable Reason withdrawal() {
    if (stopping && !mayHaveToComeBack()) {
      return Why.STOPPING.with(self());
    }
    return agenda.reached(cededUntil) ? null : Why.CEDED.with(self());
  }

  /** Whether this member gave way in a handover that has yet to succeed. */
  boolean mayHaveToComeBack() {
    Term term = cluster.lastTerm();
    return term != null
        && self().equals(term.succession().returnTo())
        && service.healthy()
        && (!cluster.paused() || cluster.snapshot().order() != null);
  }

  /** Whether a standby ought to be replicating. A link that ends with its active is no fault. */
  boolean upstreamWorks() {
    return cluster.activeIsWell() || holderWatch.serviceWorksUnattended();
  }

  /** Why this member could not take over now; null if it could. */
  @Nullable String whyNotCandidate(boolean steppingAside) {
    String unfit = unfit();
    if (unfit != null) {
      return unfit;
    }
    if (!cluster.snapshot().usable()) {
      return "its sidecar cannot use ZooKeeper";
    }
    if (steppingAside || backoff.holdsBack()) {
      return "it is holding back after a failure";
    }
    String fault = follower.fault();
    if (fault != null && upstreamWorks()) {
      return "it is not replicating: " + fault;
    }
    Term term = cluster.term();
    return term == null || Eligibility.suffices(service.position(), term)
        ? null
        : "it lacks writes that a successor needs";
  }

  /** Why this member could not be made active, whatever its data; null if it could. */
  @Nullable String unfit() {
    Reason bar = service.ailment();
    if (bar == null) {
      bar = withdrawal();
    }
    if (bar != null) {
      return bar.text();
    }
    if (plan.priority(self()) == 0) {
      return "its priority is 0";
    }
    if (service.role() == Role.OBSERVER) {
      return "it is an observer";
    }
    if (service.debt() != null || service.mayAct()) {
      return "its service is not known to be standby" + steering.trouble();
    }
    ServiceStatus status = service.status();
    return status == null ? null : status.obstacle();
  }

  /** One above every epoch that anybody is known to have seen. */
  long nextEpoch() {
    return Math.max(cluster.highestEpoch(), service.floor()) + 1;
  }

  /** Also above those that nobody remembers, as epochs never outrun the wall clock. */
  long freshEpoch() {
    return Math.max(nextEpoch(), agenda.wallMillis() + 1);
  }

  private void noteDiscarded(Reason loss) {
    agenda.emit(new Effect.Explain(loss));
    remember(HistoryEntry.Kind.OPERATOR, nextEpoch() - 1, loss);
  }

  void remember(HistoryEntry.Kind kind, long epoch, Reason cause) {
    notes.add(HistoryEntry.note(agenda.wallMillis(), epoch, kind, self(), cause.text()));
  }
}
