package org.zkfc.sim;

import static org.zkfc.sim.Exchange.ok;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.zkfc.core.turn.Outcome;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Request.Done;
import org.zkfc.core.turn.Timing;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.ProcessState;

/** What a sidecar does to a process that does not step down: it waits, kills or fences. */
final class SimFencing {
  /** The processes that this sidecar may kill. */
  final Set<String> seenListening = new HashSet<>();

  private final SimSidecar sidecar;
  private final Host host;
  private final SimCluster cluster;
  private final World world;

  SimFencing(SimSidecar sidecar) {
    this.sidecar = sidecar;
    host = sidecar.host;
    cluster = host.cluster;
    world = cluster.world;
  }

  void awaitExit(Exchange<ProcessState> exchange, String process, long left) {
    long pause = Math.min(left, cluster.scenario.lease() / 100);
    sidecar.workers.after(
        World.MILLISECOND,
        () -> {
          ProcessState state = host.stateOf(process);
          if (state != ProcessState.RUNNING || left <= 0) {
            exchange.end(ok(state));
          } else if (!exchange.ended) {
            world.after(
                pause, () -> awaitExit(exchange, process, left - pause - World.MILLISECOND));
          }
        });
  }

  void kill(Exchange<Boolean> exchange, String process) {
    long decidedAt = world.now();
    if (host.stateOf(process) == ProcessState.RUNNING) {
      requireCauseToKill(process);
    }
    sidecar.workers.after(
        World.MILLISECOND,
        () -> {
          if (!seenListening.contains(process) || host.has(Quirk.FENCING_FAILS)) {
            exchange.end(new Outcome.Failed<>("cannot kill " + process, true));
          } else {
            cluster.stability.struckBy(host, decidedAt);
            boolean ran = host.stateOf(process) == ProcessState.RUNNING;
            host.kill(process);
            exchange.end(ok(ran));
          }
        });
  }

  /** A service that nothing has disturbed steps down when it is asked, whatever its role. */
  private void requireCauseToKill(String process) {
    Timing timing = cluster.scenario.timing;
    Duration attempt = timing.stepDown().plus(timing.healthTimeout()).plus(timing.lease());
    world.coverage.count(Coverage.Check.KILL_HAD_A_CAUSE);
    long since = world.now() - attempt.toNanos();
    if (!host.faultedSince(since) && host.lockedOutAt < since && !onlyAnExitIsProof()) {
      throw new Violation("Kill", process + " is killed, though nothing was wrong on " + host);
    }
  }

  private boolean onlyAnExitIsProof() {
    Suspect suspect = cluster.term() == null ? null : cluster.term().suspect(host.id);
    return cluster.scenario.kind == Kind.PROCESS_BOUND && suspect != null && suspect.unanswered();
  }

  /** A method tells the truth, and ends when it is cancelled; but its command may be under way. */
  void fence(Exchange<Done> exchange, Request.Fence request) {
    Host target = cluster.host(request.suspect().member());
    boolean power =
        sidecar.plan.fenceMethods().get(target.id).get(request.method()).equals(Scenario.POWER);
    long decidedAt = world.now();
    sidecar.workers.after(
        host.has(Quirk.FENCING_IS_SLOW) ? cluster.slowTime() : 5 * World.MILLISECOND,
        () -> {
          if (exchange.ended) {
            return;
          }
          if (host.has(Quirk.FENCING_FAILS) || (request.activationInFlight() && !power)) {
            exchange.end(new Outcome.Failed<>("exit 1", true));
          } else if (power) {
            cluster.stability.struckBy(target, decidedAt);
            target.powerOff();
            exchange.end(ok(Done.DONE));
          } else {
            exchange.send(
                target,
                reply -> {
                  cluster.stability.struckBy(target, decidedAt);
                  reply.accept(sshfence(target, request.suspect().process()));
                });
          }
        });
  }

  /** A process that has closed its port is beyond it, but shows by its name or its connections. */
  private static Outcome<Done> sshfence(Host target, String recorded) {
    if (target.listener() != null) {
      target.kill(target.listener().name);
    }
    boolean stillThere =
        recorded != null ? target.stateOf(recorded) == ProcessState.RUNNING : !target.serviceDown();
    if (target.lingering != null) {
      return new Outcome.Failed<>("its status does not say standby", true);
    }
    return stillThere ? new Outcome.Failed<>("the process still runs", true) : ok(Done.DONE);
  }
}
