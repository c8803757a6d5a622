package org.zkfc.sim;

import java.util.OptionalLong;
import org.zkfc.core.turn.Outcome;
import org.zkfc.core.turn.Request.Done;
import org.zkfc.health.Position;
import org.zkfc.health.QuorumReplication;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/**
 * One process of a service. What it does here is the truth that the promises are checked against.
 */
final class SimService {
  final Host host;
  final String name;
  final SimThread thread;
  final Replica replica;

  /** Its port is closed, but it works on. */
  boolean deaf;

  /** The epoch of its last activation. */
  long epoch;

  long actingSince;

  /** Whom it replicates from. */
  String upstream;

  private final World world;
  private final SimCluster cluster;
  private final Kind kind;
  final SimClock clock;
  private boolean activated;

  /** It was activated behind a shut gate, which has not opened since. */
  private boolean unseen;

  private long recoveredAt;
  private long floor;
  private long until;
  private long pausedUntil;
  private long busyUntil;
  private int blocks;
  private Runnable remedy;
  private int connections;
  private int stepDowns;
  private int stepDownsAtActivation = -1;

  SimService(Host host, String name) {
    this.host = host;
    this.name = name;
    cluster = host.cluster;
    world = cluster.world;
    kind = cluster.scenario.kind;
    thread = new SimThread(world);
    replica = kind == Kind.QUORUM ? new QuorumReplica(this) : new Replica(this);
    clock = new SimClock(world, cluster.scenario.drift);
  }

  /** A frozen process counts: it may be thawed at any moment. */
  boolean acting() {
    return promoted()
        && !unseen
        && !host.kernel.shutToAll()
        && !(kind == Kind.QUORUM && quorum().outvoted());
  }

  QuorumReplica quorum() {
    return (QuorumReplica) replica;
  }

  /** It takes itself for the active, even if its gate lets nobody hear it. */
  boolean promoted() {
    if (activated && kind == Kind.LEASE_ENFORCING && clock.millis() >= until) {
      activated = false;
      world.log(this, "lets its lease lapse");
    }
    return activated;
  }

  Role role() {
    if (promoted()) {
      return world.now() < recoveredAt || (kind == Kind.QUORUM && !quorum().established())
          ? Role.RECOVERING
          : Role.ACTIVE;
    }
    if (host.lingering != null
        || (stepDowns == stepDownsAtActivation && host.has(Quirk.HIDES_LAPSE))) {
      return Role.ACTIVE;
    }
    return host.has(Quirk.OBSERVER) ? Role.OBSERVER : Role.STANDBY;
  }

  boolean writing() {
    if (kind == Kind.QUORUM) {
      // Even one that has been replaced tries to.
      return promoted() && running();
    }
    return acting() && role() == Role.ACTIVE && running() && world.now() >= pausedUntil;
  }

  long writingSince() {
    return recoveredAt;
  }

  boolean running() {
    return thread.running() && !blocked();
  }

  /** As by a slow Redis script: it says only that it is busy. */
  boolean blocked() {
    return blocks > 0;
  }

  /** Returns what ends it, as {@link #unblock} also does if it is {@code curable}. */
  Runnable block(boolean curable) {
    boolean[] ended = {false};
    Runnable end =
        () -> {
          blocks -= ended[0] ? 0 : 1;
          ended[0] = true;
        };
    blocks++;
    remedy = curable ? end : remedy;
    return end;
  }

  boolean unblock() {
    boolean wasBlocked = blocked();
    if (remedy != null) {
      remedy.run();
    }
    if (!wasBlocked || blocked()) {
      return false;
    }
    world.log(this, "is unblocked");
    world.coverage.count(Coverage.Event.UNBLOCKED);
    return true;
  }

  /** How long a health call has to wait. */
  long busyFor() {
    return host.has(Quirk.BLOCKS_HEALTH) ? Math.max(0, busyUntil - world.now()) : 0;
  }

  /** Starts a transition, and returns how long it will be before it lands. */
  long transitionTime(boolean demotion) {
    long time = host.has(Quirk.SLOW_TRANSITIONS) ? cluster.slowTime() : 0;
    if (demotion && cluster.scenario.trustsSelfFence() && cluster.slowness == 0) {
      time = Math.min(time, cluster.scenario.timing.fenceGrace().toNanos() / 3);
    }
    busyUntil = world.now() + time;
    if (time > 0) {
      host.trouble.lasts(time);
    }
    return time;
  }

  ServiceStatus status() {
    boolean replicates = cluster.scenario.replicates;
    Role role = role();
    return new ServiceStatus(
        role,
        !host.has(Quirk.UNHEALTHY),
        !host.has(Quirk.NOT_READY),
        kind.namesInstances() ? name : "",
        kind == Kind.QUORUM ? host.promises.epoch : kind.checksEpochs() ? floor : 0,
        replicates ? host.data.position() : null,
        kind == Kind.LEASE_ENFORCING ? clock.millis() : null,
        "",
        host.has(Quirk.OBSTACLE) ? "the login for an activation is refused" : null,
        replicates && cluster.scenario.tellsLink && role == Role.STANDBY ? replica.link() : null,
        replicates ? host.data.lineage() : null,
        kind == Kind.QUORUM ? quorum().status() : null);
  }

  /** Opens a connection, which the next transition closes. */
  int connect() {
    return connections;
  }

  Outcome<Done> activate(int connection, long newEpoch, OptionalLong newUntil) {
    return activate(connection, newEpoch, newUntil, null);
  }

  Outcome<Done> activate(
      int connection, long newEpoch, OptionalLong newUntil, QuorumReplication.Mandate mandate) {
    if (kind == Kind.QUORUM) {
      String objection =
          connection != connections || promoted() == (mandate != null)
              ? "its role has changed"
              : quorum().objection(newEpoch);
      if (objection != null) {
        return refuse(objection);
      }
    }
    boolean again = acting() && newEpoch == floor;
    if (kind.checksEpochs() && newEpoch <= floor && !again) {
      return refuse("stale epoch");
    }
    if (kind == Kind.CONNECTION_BOUND && connection != connections) {
      return new Outcome.Failed<>("connection closed", false);
    }
    boolean fails = host.has(Quirk.ACTIVATION_FAILS);
    if (host.has(Quirk.OBSTACLE) || (fails && world.chance(0.5))) {
      return refuse("activation failed");
    }
    boolean wasActing = promoted() && !unseen;
    boolean hostActed = wasActing || host.lingering != null;
    host.dropAddress();
    floor = newEpoch;
    epoch = newEpoch;
    until = newUntil.orElse(0);
    activated = true;
    connections++;
    stepDownsAtActivation = stepDowns;
    if (kind == Kind.QUORUM) {
      quorum().lead(epoch, mandate);
    }
    unseen = host.kernel.shut();
    if (unseen) {
      world.log(this, "is activated behind a shut gate in epoch " + epoch);
      replica.feed(epoch);
    } else if (acting()) {
      beginToAct(wasActing, hostActed);
    }
    return fails ? refuse("activation failed half way") : ok();
  }

  private void beginToAct(boolean wasActing, boolean hostActed) {
    world.log(this, "ACTS in epoch " + epoch + " with " + host.data);
    if (!wasActing) {
      actingSince = world.now();
      recoveredAt = world.now() + (host.has(Quirk.SLOW_RECOVERY) ? cluster.slowTime() : 0);
    }
    cluster.exclusion.breached |= cluster.scenario.gated && host.kernel.leaks();
    cluster.exclusion.activated(this, hostActed);
    cluster.activated(this, wasActing);
    replica.feed(epoch);
    cluster.replication.activated(this);
  }

  /** Call it after each event. */
  void observeGate() {
    cluster.exclusion.breached |= activated && host.kernel.leaks();
    if (unseen && activated && !host.kernel.shutToAll()) {
      unseen = false;
      beginToAct(false, false);
    }
  }

  Outcome<Done> standBy(long newEpoch, String follow) {
    if (kind == Kind.QUORUM && follow != null) {
      if (promoted() || restarts()) {
        return refuse("it is not a standby yet");
      }
      replica.follow(follow, newEpoch);
      return ok();
    }
    if (kind.checksEpochs() && newEpoch < floor) {
      return refuse("stale epoch");
    }
    if (host.has(Quirk.DEMOTION_FAILS)) {
      return refuse("demotion failed");
    }
    cluster.replication.write(this);
    if (promoted()) {
      world.log(this, "stands by in epoch " + newEpoch);
      replica.admitNobody();
      if (kind == Kind.QUORUM) {
        quorum().mustRestart = true;
      }
    }
    host.dropAddress();
    activated = false;
    floor = newEpoch;
    stepDowns++;
    connections++;
    pausedUntil = 0;
    if (follow != null) {
      replica.follow(follow, newEpoch);
    }
    return ok();
  }

  Outcome<Done> detach(long leaving) {
    return restarts() ? refuse("it is starting") : quorum().leave(leaving);
  }

  private boolean restarts() {
    if (quorum().mustRestart) {
      exit();
      host.startService();
    }
    return quorum().mustRestart;
  }

  Outcome<Done> serveCopies(long inEpoch, Position least) {
    if (promoted()) {
      return refuse("it is active");
    }
    if (kind == Kind.CONNECTION_BOUND) {
      if (host.data.position().compareTo(least) < 0) {
        return refuse("it has lost that");
      }
      world.log(this, "serves copies in epoch " + inEpoch);
      replica.feed(inEpoch);
    }
    return ok();
  }

  Outcome<Done> grant(long inEpoch, String instance, long newUntil) {
    if (!acting() || inEpoch != floor || !instance.equals(name)) {
      return refuse("not active in this epoch");
    }
    until = Math.max(until, newUntil);
    return ok();
  }

  void pauseWrites(long time) {
    pausedUntil = kind == Kind.CONNECTION_BOUND ? world.now() + time : 0;
  }

  /** As an operator would, behind the controller's back. */
  void setByHand(boolean active) {
    world.log(this, active ? "is promoted by hand" : "is demoted by hand");
    activated = active;
    replica.admitNobody();
    until = Long.MAX_VALUE;
  }

  /** As a step-down does that is accepted, and then fails to stop anything. */
  void raiseFloor() {
    floor++;
  }

  void exit() {
    world.log(this, "exits");
    if (activated && cluster.scenario.lingers) {
      host.lingering = this;
    } else {
      stopActing();
    }
    thread.kill();
    host.serviceExited();
  }

  void stopActing() {
    activated = false;
  }

  boolean dead() {
    return thread.dead();
  }

  private static Outcome<Done> ok() {
    return new Outcome.Ok<>(Done.DONE);
  }

  private static Outcome<Done> refuse(String why) {
    return new Outcome.Failed<>(why, true);
  }

  @Override
  public String toString() {
    return "svc " + name;
  }
}
