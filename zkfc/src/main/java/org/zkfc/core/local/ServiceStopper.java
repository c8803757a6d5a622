package org.zkfc.core.local;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.ClusterFacts;
import org.zkfc.core.cluster.PeerWatch;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Term;

/**
 * Stops this member's own service if it may be acting and is not meant to, in one {@link Demotion}
 * after another. Only a service that has stopped is left to the {@link UpstreamFollower}.
 */
public final class ServiceStopper {

  /** Each takes another election. A service that keeps raising its own floor is simply failing. */
  private static final int MAX_OVERTAKINGS = 3;

  private final Facts facts;
  private final Turn turn;
  private final ClusterFacts cluster;
  private final LocalService service;
  private final PeerWatch peers;
  private final UpstreamFollower follower;
  private @Nullable Demotion demotion;
  private @Nullable Demotion lastDemotion;
  private @Nullable Reason proof;
  private boolean stopping;
  private boolean patient;
  private int overtakings;
  private long demoteAt = Turn.LONG_AGO;
  private boolean hurried;
  private long hurriedAt;
  private long successorReadyAt = Turn.LONG_AGO;

  public ServiceStopper(Facts facts, UpstreamFollower follower) {
    this.facts = facts;
    turn = facts.turn();
    cluster = facts.cluster();
    service = facts.service();
    peers = facts.peers();
    this.follower = follower;
  }

  /** Stops the service, and keeps trying whatever happens to ZooKeeper or the pause. */
  public void stopService(boolean planned) {
    if (!stopping) {
      patient = planned;
      stopping = true;
      hurried = false;
      overtakings = 0;
      proof = null;
      lastDemotion = null;
      demoteAt = Turn.LONG_AGO;
    }
  }

  /** The lease has ended, and under selffence a successor will not wait for long. */
  public void stopServiceInTime() {
    stopService(false);
    if (!hurried) {
      hurried = true;
      hurriedAt = turn.now();
      demoteAt = Turn.LONG_AGO;
      turn.wakeBy(turn.now() + 1);
    }
  }

  /** A standby has just shown that it could take over, or an operator answers for that. */
  public void successorIsReady() {
    successorReadyAt = turn.now();
  }

  private boolean successorWaits() {
    Term term = cluster.lastTerm();
    return turn.now() - successorReadyAt
            <= turn.timing().leaseNanos() + turn.timing().fenceGrace().toNanos()
        || cluster.stock().holdLock()
        || (term != null && term.holder() != null && !term.heldBy(facts.self()));
  }

  public void step() {
    if ((service.ownSuspect() != null || service.mayAct()) && anotherIsMeantToLead()) {
      stopService(false);
    }
    if (!service.address().gone() && anotherIsMeantToLead()) {
      service.address().stepDrop();
    }
    if (stopping) {
      demote();
    } else {
      follower.step();
    }
  }

  private boolean anotherIsMeantToLead() {

    if (cluster.paused() || !service.current()) {
      return false;
    }
    if (!cluster.snapshot().usable()) {
      return cluster.lastTerm() != null && !cluster.stock().everSeen() && service.startedActive();
    }
    if (cluster.stock().holdLock()) {
      return !facts.self().equals(cluster.stock().lockHolder());
    }
    Term term = cluster.term();
    // What an earlier run held is for this run to adopt, as is an adoption that landed late.
    return term != null
        && peers.termChecked()
        && (!term.heldBy(facts.self())
            || (turn.config().holder().equals(term.holder())
                && term.stage() != Term.Stage.ADOPTING));
  }

  private void demote() {
    if (demotion != null && demotion.overtaken() && overtakings < MAX_OVERTAKINGS) {
      overtakings++;
      demotion.cancel();
      demotion = null;
    }
    if (demotion == null) {
      if (!turn.reached(demoteAt)) {
        return;
      }
      demotion = new Demotion(facts, demotionEpoch(), patient, this::successorWaits);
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
      turn.emit(new Effect.Explain(proof));
      stopping = false;
      follower.forget();
      demotion = null;
    } else if (demotion.spent()) {
      demotion = null;
      long grace = turn.timing().fenceGrace().toNanos();
      boolean awaited = hurried && turn.now() - hurriedAt < grace;
      demoteAt = turn.now() + (awaited ? grace / 8 : turn.timing().renewalInterval());
      // Somebody else has proved it stopped, and it shows no sign of life.
      stopping = service.ownSuspect() != null || service.mayAct();
      turn.wakeBy(demoteAt);
    }
  }

  private long demotionEpoch() {
    Term term = cluster.lastTerm();
    long seen = term == null ? 0 : term.heldBy(facts.self()) ? term.epoch() - 1 : term.epoch();
    return Math.max(seen, Math.max(service.suspectEpoch(), service.floor()));
  }

  /** Whether nothing of ours is on its way to the service that could undo an activation. */
  public boolean idle() {
    return !stopping && follower.idle();
  }

  public boolean stopping() {
    return stopping;
  }

  /** What showed that the last {@link #stopService} succeeded; null until something has. */
  public @Nullable Reason proof() {
    return proof;
  }

  /** The last attempt that succeeded or got stuck. */
  public @Nullable Demotion lastDemotion() {
    return lastDemotion;
  }

  /** A clause on what is failing, to append to a reason; empty if nothing is. */
  public String trouble() {
    return stopping && lastDemotion != null ? " (" + lastDemotion.failure() + ")" : "";
  }
}
