package org.zkfc.faults;

import static org.zkfc.faults.Fault.Outcome.EITHER;
import static org.zkfc.faults.Fault.Outcome.MOVES;
import static org.zkfc.faults.Fault.Outcome.STAYS;
import static org.zkfc.faults.Fault.paced;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** For a database whose every write is on two of the three, and whose successor must hear two. */
public final class QuorumFaults {
  /** These wait for a promotion on the word of one member, or for a write that no standby gets. */
  private static final Set<String> ASYNCHRONOUS =
      Set.of(
          "lag-one-and-crash-with-freshest-sidecar-dead",
          "kill-sidecar-and-standby-comes-late",
          "restart-standby-empty-and-crash",
          "slow-links-and-handover");

  private static final List<Fault> OWN =
      List.of(
          new Fault("freeze-standby-service", STAYS, scene -> scene.freezeService(scene.standby)),
          paced(
              "freeze-standby-service-and-handover",
              EITHER,
              scene -> {
                scene.freezeService(scene.third);
                scene.handOver();
              }),
          paced(
              "slow-links-and-handover",
              EITHER,
              scene -> {
                scene.slowLinks();
                scene.orderHandover().awaitExit();
              }),
          new Fault("lose-standbys-in-turn", STAYS, QuorumFaults::loseStandbys),
          new Fault(
              "isolate-standbys-in-turn",
              STAYS,
              scene -> {
                scene.isolate(scene.standby);
                scene.last(0.5, 2);
                scene.isolate(scene.third);
              }),
          paced(
              "lose-all-in-turn-and-standbys-return",
              MOVES,
              scene -> staleOneReturnsFirst(scene, scene.third)),
          paced(
              "lose-all-in-turn-and-active-returns",
              EITHER,
              scene -> staleOneReturnsFirst(scene, scene.active)),
          paced(
              "lose-standbys-in-turn-and-first-returns",
              MOVES,
              scene -> {
                loseStandbys(scene);
                scene.revive(scene.standby);
                scene.awaitWrites();
                scene.crash(scene.active);
                scene.revive(scene.third);
              }),
          paced(
              "crash-with-freshest-sidecar-dead",
              MOVES,
              scene -> {
                scene.lag(List.of(scene.standby), ReplicaFaults.FOR_GOOD);
                scene.third.sidecar().kill();
                scene.crash(scene.active);
                scene.last(3.5, 5);
                scene.revive(scene.third);
              }),
          paced(
              "wipe-freshest-and-crash",
              EITHER,
              scene -> {
                scene.lag(List.of(scene.standby), ReplicaFaults.FOR_GOOD);
                scene.crash(scene.third);
                scene.crash(scene.active);
                scene.restartEmpty(scene.third);
                scene.last(3.5, 5);
              }),
          paced(
              "power-off-every-host",
              EITHER,
              scene -> {
                for (Member member : scene.members()) {
                  scene.powerOff(member);
                }
              }),
          paced(
              "remove-and-add-member",
              STAYS,
              scene -> {
                ChangeFaults.remove(scene, scene.third);
                scene.last(1, 3);
                scene.assertStillServed();
                scene.restartEmpty(scene.third);
              }),
          paced(
              "remove-freshest-and-crash",
              EITHER,
              scene -> {
                scene.lag(List.of(scene.standby), ReplicaFaults.FOR_GOOD);
                ChangeFaults.remove(scene, scene.third);
                scene.crash(scene.active);
                scene.last(3.5, 5);
              }));

  public static final List<Fault> ALL =
      Stream.concat(
              ReplicaFaults.ALL.stream().filter(fault -> !ASYNCHRONOUS.contains(fault.name())),
              OWN.stream())
          .toList();

  private QuorumFaults() {}

  /** The third has writes that the standby lacks. */
  private static void loseStandbys(Scene scene) throws InterruptedException {
    scene.crash(scene.standby);
    scene.awaitWrites();
    scene.last(0.3, 1.5);
    scene.crash(scene.third);
    scene.last(0.3, 1.5);
  }

  /** It is alone for longer than a lease, and then one comes that has the last writes. */
  private static void staleOneReturnsFirst(Scene scene, Member fresh)
      throws IOException, InterruptedException {
    loseStandbys(scene);
    scene.powerOff(scene.active);
    scene.revive(scene.standby);
    scene.last(4, 6);
    scene.revive(fresh);
    scene.awaitWrites();
  }
}
