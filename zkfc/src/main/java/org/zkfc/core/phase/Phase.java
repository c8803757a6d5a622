package org.zkfc.core.phase;

import org.zkfc.core.candidate.Eligibility;
import org.zkfc.core.cluster.ClusterFacts;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.LocalService;
import org.zkfc.core.local.ServiceStopper;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.Turn;

/**
 * One state of the controller. It looks at the facts after every event, and says what is next. Its
 * class's name, in lower case, is the {@code phase} that users see.
 */
public abstract sealed class Phase permits Standby, Surveying, Claiming, Holding {
  final Phases phases;
  final Facts facts;
  final Turn turn;
  final ClusterFacts cluster;
  final LocalService service;
  final ServiceStopper stopper;
  final Eligibility eligibility;
  final String self;
  final long startedAt;

  Phase(Phases phases) {
    this.phases = phases;
    facts = phases.facts;
    turn = facts.turn();
    cluster = facts.cluster();
    service = facts.service();
    stopper = phases.stopper;
    eligibility = phases.eligibility;
    self = facts.self();
    startedAt = turn.now();
  }

  /** Starts what this phase then waits for. */
  public void enter() {}

  /** This phase again if it must wait. */
  public abstract Phase advance();

  /** Stops whatever must not outlive this phase. */
  public void leave(Phase next) {}

  public abstract Reason reason();

  /**
   * Whether the service is meant to be active, so that {@link ServiceStopper} must leave it alone.
   */
  public boolean ownsService() {
    return false;
  }

  /** Whether the other members should keep waiting for this one. */
  public boolean keepsPeersWaiting() {
    return phases.holdsLostTerm();
  }
}
