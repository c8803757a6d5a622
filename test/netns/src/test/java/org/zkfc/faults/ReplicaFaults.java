package org.zkfc.faults;

import static org.zkfc.faults.Fault.Outcome.EITHER;
import static org.zkfc.faults.Fault.Outcome.MOVES;
import static org.zkfc.faults.Fault.Outcome.STAYS;
import static org.zkfc.faults.Fault.Outcome.TWICE;
import static org.zkfc.faults.Fault.paced;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;

/** Lag, restarts and upgrades, for a database whose standbys each keep a link to the active. */
public final class ReplicaFaults {
  // Each ends just before TCP sends again, which it does after about 3 s and 6.2 s.
  private static final Duration WITHIN_A_LEASE = Duration.ofMillis(2800);
  private static final Duration PAST_A_LEASE = Duration.ofSeconds(6);

  /** Until the healing. */
  static final Duration FOR_GOOD = Duration.ofMinutes(2);

  public static final Fault UPGRADE = paced("upgrade", STAYS, ReplicaFaults::upgrade);

  public static final List<Fault> ALL =
      List.of(
          paced(
              "lag-one-and-crash",
              MOVES,
              scene -> {
                scene.lag(List.of(scene.standby), FOR_GOOD);
                scene.crash(scene.active);
              }),
          paced(
              "lag-one-and-crash-with-freshest-sidecar-dead",
              MOVES,
              scene -> {
                scene.lag(List.of(scene.standby), FOR_GOOD);
                scene.third.sidecar().kill();
                scene.crash(scene.active);
                scene.awaitPromotion();
                // A server may take no writes until a standby follows it.
                scene.third.sidecar().revive();
              }),
          paced("lag-standby", STAYS, scene -> scene.lag(List.of(scene.standby), FOR_GOOD)),
          afterLag("crash", MOVES, scene -> scene.crash(scene.active)),
          afterLag("stop-sidecar", EITHER, scene -> scene.active.sidecar().stop()),
          paced(
              "lag-and-kill-sidecar",
              MOVES,
              scene -> {
                scene.lag(scene.standbys(), PAST_A_LEASE);
                scene.active.sidecar().kill();
              }),
          // The active may take the role back, and then lose it for want of a sidecar.
          paced(
              "slow-links-and-stop-sidecar",
              TWICE,
              scene -> {
                scene.slowLinks();
                scene.active.sidecar().stop();
              }),
          paced(
              "slow-links-and-handover",
              EITHER,
              scene -> {
                scene.slowLinks();
                scene.handOver();
              }),
          afterLag("handover", EITHER, Scene::handOver),
          afterLag("handover-whose-target-crashes", TWICE, ReplicaFaults::crashTarget),
          paced(
              "kill-sidecar-and-standby-comes-late",
              EITHER,
              scene -> standbyComesLate(scene, () -> {})),
          paced(
              "stop-sidecar-without-standbys",
              STAYS,
              scene -> {
                crashStandbys(scene);
                scene.active.sidecar().restartGracefully();
                Await.await("the new sidecar to adopt the active")
                    .pollInterval(Cluster.POLL)
                    .until(() -> scene.active.get("/active").code() == 200);
              }),
          paced(
              "freeze-service-without-standbys",
              STAYS,
              scene -> {
                crashStandbys(scene);
                scene.freezeService(scene.active);
                scene.last(7, 7.5);
              }),
          paced(
              "restart-service",
              EITHER,
              scene -> {
                scene.stopService(scene.active);
                scene.active.service().revive();
              }),
          paced(
              "crash-and-restart-service",
              EITHER,
              scene -> {
                scene.crash(scene.active);
                scene.active.service().revive();
              }),
          paced("restart-service-empty", MOVES, scene -> scene.restartEmpty(scene.active)),
          paced("restart-standby-empty", STAYS, scene -> scene.restartEmpty(scene.standby)),
          paced(
              "restart-standby-empty-and-crash",
              EITHER,
              scene -> {
                scene.restartEmpty(scene.third);
                scene.crash(scene.active);
                scene.awaitSuccessor();
              }),
          paced("restart-standby-service", STAYS, scene -> scene.stopService(scene.standby)),
          paced("restart-standby-sidecar", STAYS, scene -> scene.standby.sidecar().stop()),
          paced(
              "restart-every-service",
              EITHER,
              scene -> {
                for (Member member : scene.members()) {
                  scene.stopService(member);
                }
              }),
          paced(
              "restart-every-sidecar",
              EITHER,
              scene -> {
                for (Member member : scene.members()) {
                  member.sidecar().kill();
                }
              }),
          UPGRADE);

  private ReplicaFaults() {}

  /** A fault that strikes while both standbys are behind. They catch up after 3 or 6 s. */
  public static Fault afterLag(String name, Fault.Outcome outcome, Fault.Injection then) {
    return paced(
        "lag-and-" + name,
        outcome,
        scene -> {
          scene.lag(scene.standbys(), scene.random.nextBoolean() ? WITHIN_A_LEASE : PAST_A_LEASE);
          then.inject(scene);
        });
  }

  /** Leaves nobody who could take over. */
  public static void crashStandbys(Scene scene) throws InterruptedException {
    for (Member member : scene.standbys()) {
      scene.crash(member);
    }
  }

  private static void crashTarget(Scene scene) throws IOException, InterruptedException {
    Child order = scene.orderHandover();
    scene.last(0.5, 3);
    scene.crash(scene.standby);
    order.awaitExit();
  }

  /** The active serves on with no sidecar, so the term knows nothing of its last writes. */
  public static void standbyComesLate(Scene scene, Scene.Action meanwhile)
      throws IOException, InterruptedException {
    for (Member member : scene.standbys()) {
      member.sidecar().kill();
    }
    scene.active.sidecar().kill();
    scene.stopService(scene.standby);
    scene.lag(List.of(scene.third), FOR_GOOD);
    meanwhile.run();
    scene.last(0.5, 1.5);
    scene.standby.service().revive();
    scene.standby.sidecar().revive();
    scene.awaitPromotion();
  }

  private static void upgrade(Scene scene) throws IOException, InterruptedException {
    Site site = scene.cluster.site;
    if (!site.oldBuild.equals(site.build)) {
      scene.restartSidecars(site.oldBuild, () -> {});
    }
    scene.restartSidecars(() -> {});
  }
}
