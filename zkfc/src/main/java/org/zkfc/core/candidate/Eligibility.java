package org.zkfc.core.candidate;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.ClusterFacts;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.lease.HolderWatch;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.LocalService;
import org.zkfc.core.local.ServiceStopper;
import org.zkfc.core.local.UpstreamFollower;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** Whether this member may be active. The election and every report read it from here. */
public final class Eligibility {
  public final Backoff backoff;
  public final Backers backers;
  private final Facts facts;
  private final ClusterFacts cluster;
  private final LocalService service;
  private final ServiceStopper stopper;
  private final UpstreamFollower follower;
  private final HolderWatch holderWatch;
  private boolean shuttingDown;

  /** A sidecar that is shutting down tries one handover. */
  private boolean triedToHandOver;

  private long cededUntil = Turn.LONG_AGO;

  /** The last order that this member claimed for. Each order buys one attempt. */
  private String triedOrder = "";

  public Eligibility(
      Facts facts, ServiceStopper stopper, UpstreamFollower follower, HolderWatch holderWatch) {
    this.facts = facts;
    this.stopper = stopper;
    this.follower = follower;
    this.holderWatch = holderWatch;
    cluster = facts.cluster();
    service = facts.service();
    backoff = new Backoff(facts.turn());
    backers = new Backers(facts);
  }

  /** Why this member could not take over now; null if it could. */
  public @Nullable String whyNotCandidate(boolean steppingAside) {
    String unfit = unfit();
    if (unfit != null) {
      return unfit;
    }
    if (!cluster.snapshot().usable()) {
      return "its sidecar cannot use ZooKeeper";
    }
    if (cluster.unresponsive()) {
      return "ZooKeeper does not answer its sidecar";
    }
    if (steppingAside || backoff.holdsBack()) {
      return "it is holding back after a failure";
    }
    String fault = follower.fault();
    if (fault != null && holderWatch.activeWorks()) {
      return "it is not replicating: " + fault;
    }
    // It is elected if it must be, but a working active is not given up for it.
    ServiceStatus status = service.status();
    if (status != null && !status.ready() && holderWatch.activeWorks()) {
      return "it is not ready (" + status.detail() + ")";
    }
    String shortage = backers.shortage();
    if (shortage != null) {
      return shortage;
    }
    Term term = cluster.term();
    String active = term == null ? null : term.active();
    if (active != null && !cluster.roster().knows(active)) {
      return "it could not prove that %s has stopped, which %s"
          .formatted(active, cluster.roster().howUnknown(active));
    }
    return term == null || Freshness.suffices(service.position(), term)
        ? null
        : "it lacks writes that a successor needs";
  }

  /** Why this member could not be made active, whatever its data; null if it could. */
  public @Nullable String unfit() {
    if (drained()) {
      return "it is drained";
    }
    Reason problem = service.healthProblem();
    if (problem == null) {
      problem = withdrawal();
    }
    if (problem != null) {
      return problem.text();
    }
    if (facts.config().priority(facts.self()) == 0 && !gaveWay()) {
      return "its priority is 0";
    }
    String stranger = cluster.roster().stranger(cluster.lastTerm());
    FailoverOrder order = cluster.orderFor(facts.self());
    if (stranger != null && !gaveWay() && (order == null || !order.force())) {
      return "%s could not follow it, as its file lacks %s or has another address for it; make the files agree, and reload"
          .formatted(stranger, facts.self());
    }
    if (service.role() == Role.OBSERVER) {
      return "it is an observer";
    }
    if (service.ownSuspect() != null || service.mayAct()) {
      return "its service is not known to be standby" + stopper.trouble();
    }
    ServiceStatus status = service.status();
    return status == null ? null : status.obstacle();
  }

  public boolean drained() {
    return cluster.drained(facts.self()) && !gaveWay();
  }

  /** Whatever has kept it from being elected since, it comes back if its handover fails. */
  private boolean gaveWay() {
    Term term = cluster.lastTerm();
    return term != null && facts.self().equals(term.succession().returnTo());
  }

  public @Nullable String replicationFault() {
    return follower.fault();
  }

  /** Why the role must be given up although nothing is wrong; null if it need not be. */
  public @Nullable Reason withdrawal() {
    if (shuttingDown && !mayHaveToComeBack()) {
      return ReasonCode.STOPPING.with(facts.self());
    }
    return facts.turn().reached(cededUntil) ? null : ReasonCode.CEDED.with(facts.self());
  }

  /** Whether this member gave way in a handover that has yet to succeed. */
  public boolean mayHaveToComeBack() {
    return gaveWay()
        && service.healthy()
        && (!cluster.paused() || cluster.snapshot().order() != null);
  }

  public void cede(Duration time) {
    cededUntil = facts.turn().after(time);
  }

  public void shutDown() {
    shuttingDown = true;
  }

  public boolean shuttingDown() {
    return shuttingDown;
  }

  public void noteHandoverTried() {
    triedToHandOver = true;
  }

  public boolean triedToHandOver() {
    return triedToHandOver;
  }

  public void noteClaimFor(FailoverOrder order) {
    triedOrder = order.id();
  }

  public boolean hasClaimedFor(FailoverOrder order) {
    return order.id().equals(triedOrder);
  }
}
