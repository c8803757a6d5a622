package org.zkfc.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.faults.Fault.Outcome.EITHER;
import static org.zkfc.faults.Fault.Outcome.MOVES;
import static org.zkfc.faults.Fault.Outcome.STAYS;

import java.util.List;
import java.util.function.Function;
import org.zkfc.faults.Ensemble.Server;
import org.zkfc.faults.Fault.Injection;
import org.zkfc.faults.history.Outage;

/** Crashes, freezes and partitions, which any kind of service meets. */
public final class HostFaults {
  static final Fault KILL_LEADER =
      onLeader("kill-zookeeper-leader", leader -> scene -> leader.process().kill());
  static final Fault FREEZE_LEADER =
      onLeader("freeze-zookeeper-leader", leader -> scene -> leader.process().freeze());

  public static final List<Fault> ALL =
      List.of(
          new Fault("kill-service", MOVES, scene -> scene.crash(scene.active)),
          new Fault("freeze-service", MOVES, scene -> scene.freezeService(scene.active)),
          new Fault("kill-sidecar", MOVES, scene -> scene.active.sidecar().kill()),
          new Fault("freeze-sidecar", MOVES, scene -> scene.active.sidecar().freeze()),
          new Fault("stop-sidecar", MOVES, scene -> scene.active.sidecar().restartGracefully()),
          new Fault(
              "restart-sidecar",
              EITHER,
              scene -> {
                scene.active.sidecar().kill();
                scene.active.sidecar().revive();
              }),
          new Fault(
              "kill-sidecar-and-service",
              MOVES,
              scene -> {
                scene.active.sidecar().kill();
                scene.crash(scene.active);
              }),
          new Fault(
              "freeze-sidecar-and-service",
              MOVES,
              scene -> {
                scene.active.sidecar().freeze();
                scene.freezeService(scene.active);
              }),
          new Fault("freeze-host", MOVES, scene -> scene.freezeHost(scene.active)),
          new Fault(
              "power-off-host",
              MOVES,
              scene -> {
                scene.isolate(scene.active);
                scene.note(scene.active, Outage.Kind.STOPPED);
                scene.active.node().signalAll("KILL");
              }),
          new Fault("isolate-host", MOVES, scene -> scene.isolate(scene.active)),
          new Fault(
              "drop-packets-to-host",
              MOVES,
              scene -> scene.cutOffActive().drop(scene.allButActive(), scene.activeHost())),
          new Fault(
              "drop-packets-from-host",
              MOVES,
              scene -> scene.cutOffActive().drop(scene.activeHost(), scene.allButActive())),
          new Fault(
              "drop-calls-from-host",
              EITHER,
              scene -> scene.cutOffActive().dropCalls(scene.activeHost(), scene.allButActive())),
          new Fault(
              "drop-calls-to-host",
              STAYS,
              scene -> scene.cutOffActive().dropCalls(scene.allButActive(), scene.activeHost())),
          new Fault(
              "cut-host-from-zookeeper",
              STAYS,
              scene -> scene.network().partition(scene.activeHost(), scene.ensemble().nodes)),
          new Fault(
              "cut-host-from-peers",
              STAYS,
              scene ->
                  scene
                      .cutOffActive()
                      .partition(
                          scene.activeHost(), List.of(scene.standby.node(), scene.third.node()))),
          new Fault(
              "handover",
              MOVES,
              scene -> assertThat(scene.handOver()).as("the handover succeeds").isTrue()),
          new Fault("kill-standby-service", STAYS, scene -> scene.crash(scene.standby)),
          new Fault("kill-standby-sidecar", STAYS, scene -> scene.standby.sidecar().kill()),
          new Fault("freeze-standby-host", STAYS, scene -> scene.freezeHost(scene.standby)),
          new Fault("isolate-standby-host", STAYS, scene -> scene.isolate(scene.standby)),
          new Fault(
              "cut-standby-from-zookeeper",
              STAYS,
              scene ->
                  scene.network().partition(List.of(scene.standby.node()), scene.ensemble().nodes)),
          KILL_LEADER,
          FREEZE_LEADER,
          onLeader("isolate-zookeeper-leader", leader -> scene -> scene.isolate(leader.node())),
          new Fault(
              "kill-zookeeper",
              STAYS,
              scene -> {
                for (Server server : scene.ensemble().servers) {
                  server.process().kill();
                }
              }),
          new Fault(
              "kill-zookeeper-leader-and-service",
              MOVES,
              scene -> {
                scene.ensemble().leader().process().kill();
                scene.crash(scene.active);
              }));

  private HostFaults() {}

  /** The fault lasts at least until the other servers have a leader. */
  private static Fault onLeader(String name, Function<Server, Injection> harm) {
    return new Fault(
        name,
        STAYS,
        scene -> {
          Server leader = scene.ensemble().leader();
          harm.apply(leader).inject(scene);
          scene.ensemble().awaitSuccessorOf(leader);
        });
  }
}
