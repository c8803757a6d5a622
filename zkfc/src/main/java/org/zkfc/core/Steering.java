package org.zkfc.core;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.Term;

/**
 * Steers this member's own service while it is not meant to be active: stops it if it may be
 * acting, and otherwise has it follow the active.
 */
final class Steering {

  /** Each takes another election. A service that keeps raising its own floor is simply failing. */
  private static final int MAX_OVERTAKINGS = 3;

  private final Plan plan;
  private final Agenda agenda;
  private final ClusterFacts cluster;
  private final LocalService service;
  private final PeerWatch peers;
  private final Follower follower;
  private @Nullable Demotion demotion;
  private @Nullable Demotion lastDemotion;
  private @Nullable Reason proof;
  private boolean insisting;
  private boolean patient;
  private int overtakings;
  private long demoteAt = Agenda.LONG_AGO;
  private boolean hurried;
  private long successorReadyAt = Agenda.LONG_AGO;

  Steering(
      Plan plan,
      Agenda agenda,
      ClusterFacts cluster,
      LocalService service,
      PeerWatch peers,
      Follower follower) {
    this.plan = plan;
    this.agenda = agenda;
    this.cluster = cluster;
    this.service = service;
    this.peers = peers;
    this.follower = follower;
  }

  /** Stops the service, and keeps trying whatever happens to ZooKeeper or the pause. */
  void stopService(boolean planned) {
    if (!insisting) {
      patient = planned;
      insisting = true;
      hurried = false;
      overtakings = 0;
      proof = null;
      lastDemotion = null;
      demoteAt = Agenda.LONG_AGO;
    }
  }

  /** The lease has ended, and under selffence a successor will not wait for long. */
  void stopServiceInTime() {
    stopService(false);
    if (!hurried) {
      hurried = true;
      demoteAt = Agenda.LONG_AGO;
      agenda.reached(agenda.now() + 1);
    }
  }

  /** A standby has just shown that it could take over, or an operator answers for that. */
  void successorIsReady() {
    successorReadyAt = agenda.now();
  }

  private boolean successorWaits() {
    Term term = cluster.lastTerm();
    return agenda.now() - successorReadyAt
            <= plan.timing().eighths(8) + plan.timing().fenceGrace().toNanos()
        || cluster.snapshot().stockLock() != null
        || (term != null && term.holder() != null && !term.heldBy(plan.self()));
  }

  void step() {
    if ((service.debt() != null || service.mayAct()) && anotherIsMeantToLead()) {
      stopService(false);
    }
    if (insisting) {
      demote();
    } else {
      follower.step();
    }
  }

  private boolean anotherIsMeantToLead() {
    Snapshot snapshot = cluster.snapshot();
    if (cluster.paused() || !service.current()) {
      return false;
    }
    if (!snapshot.usable()) {
      return cluster.lastTerm() != null && !cluster.stockSeen() && service.startedActive();
    }
    if (snapshot.stockLock() != null) {
      return !snapshot.stockLock().equals(plan.self());
    }
    Term term = cluster.term();
    // What an earlier run of this sidecar held is for this run to adopt.
    return term != null
        && peers.termChecked()
        && (!term.heldBy(plan.self()) || plan.holder().equals(term.holder()));
  }

  private void demote() {
    if (demotion != null && demotion.overtaken() && overtakings < MAX_OVERTAKINGS) {
      overtakings++;
      demotion.cancel();
      demotion = null;
    }
    if (demotion == null) {
      if (!agenda.reached(demoteAt)) {
        return;
      }
      demotion =
          new Demotion(plan, agenda, service, demotionEpoch(), patient, this::successorWaits);
      if (lastDemotion != null) {
        demotion.cutShort();
      }
    }
    if (hurried) {
      demotion.hurry();
    }
    proof = demotion.step();
    if (proof != null || demotion.stuck()) {
      lastDemotion = demotion;
    }
    if (proof != null) {
      agenda.emit(new Effect.Explain(proof));
      insisting = false;
      follower.forget();
      demotion = null;
    } else if (demotion.spent()) {
      demotion = null;
      demoteAt = agenda.now() + pause();
      // Somebody else has proved it stopped, and it shows no sign of life.
      insisting = service.debt() != null || service.mayAct();
      agenda.reached(demoteAt);
    }
  }

  private long pause() {
    return plan.timing().eighths(2);
  }

  private long demotionEpoch() {
    Term term = cluster.lastTerm();
    long seen = term == null ? 0 : term.heldBy(plan.self()) ? term.epoch() - 1 : term.epoch();
    return Math.max(seen, Math.max(service.debtEpoch(), service.floor()));
  }

  /** Whether nothing of ours is on its way to the service that could undo an activation. */
  boolean idle() {
    return !insisting && follower.idle();
  }

  boolean stopping() {
    return insisting;
  }

  /** What showed that the last {@link #stopService} succeeded; null until something has. */
  @Nullable Reason proof() {
    return proof;
  }

  /** The last attempt that succeeded or got stuck. */
  @Nullable Demotion lastDemotion() {
    return lastDemotion;
  }

  /** A clause on what is failing, to append to a reason; empty if nothing is. */
  String trouble() {
    return insisting && lastDemotion != null ? " (" + lastDemotion.failure() + ")" : "";
  }
}
