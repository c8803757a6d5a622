package org.zkfc.faults;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.zkfc.faults.history.Look;
import org.zkfc.faults.history.UntrueStatus;
import org.zkfc.rig.Await;

/**
 * Takes a standby at its word: as soon as it says that it could take over, the active is killed.
 */
final class WordFaults {
  /** With a sidecar down too, the active can renew by neither path. */
  private static final String MAY_END_A_LEASE = "freeze-zookeeper-leader";

  /** Those that trouble a standby or ZooKeeper, and leave the active alone. */
  private static final Set<String> TROUBLES =
      Set.of(
          "kill-standby-service",
          "kill-standby-sidecar",
          "freeze-standby-host",
          "isolate-standby-host",
          "cut-standby-from-zookeeper",
          "kill-zookeeper",
          MAY_END_A_LEASE,
          "lag-standby",
          "restart-standby-empty",
          "long-script-on-standby",
          "client-pause-on-standby",
          "full-sync",
          "misconf-on-standby",
          "replicaof-no-one",
          "replicaof-nowhere",
          "replicaof-other-standby",
          "wrong-masterauth",
          "pause-replay",
          "pg_ctl-promote");

  private WordFaults() {}

  /** One for each of these faults that may leave a standby unable to take over. */
  static List<Fault> after(List<Fault> faults) {
    return faults.stream()
        .filter(fault -> TROUBLES.contains(fault.name()))
        .map(
            fault ->
                Fault.paced(
                    fault.name() + "-and-trust-it",
                    fault.name().equals(MAY_END_A_LEASE)
                        ? Fault.Outcome.TWICE
                        : Fault.Outcome.EITHER,
                    scene -> killOnItsWord(scene, fault)))
        .toList();
  }

  private static void killOnItsWord(Scene scene, Fault trouble)
      throws IOException, InterruptedException {
    // With a quorum, either's word is for both. Otherwise nobody else may make its word good.
    boolean quorum = scene.cluster.service.quorum();
    List<Member> trusted = quorum ? scene.standbys() : List.of(scene.standby);
    if (!quorum) {
      scene.third.sidecar().kill();
    }
    long troubledAt = System.nanoTime();
    trouble.injection().inject(scene);
    Thread.sleep(UntrueStatus.SETTLING.toMillis() * scene.cluster.site.slack);
    if (trusted.stream().noneMatch(scene::saysCandidate)) {
      scene.heal();
      scene.ensemble().revive();
      scene.revive(scene.standby);
      Await.await("the standby to say that it could take over")
          .pollInterval(Duration.ofMillis(10))
          .until(
              () ->
                  trusted.stream().anyMatch(scene::saysCandidate)
                      || seenActive(scene, trusted, troubledAt));
    }
    if (seenActive(scene, trusted, troubledAt)) {
      return;
    }
    scene.crash(scene.active);
    long killedAt = System.nanoTime();
    Await.await("untrue status: a standby said that it could take over")
        .atMost(Cluster.LEASE.multipliedBy(3 * scene.cluster.site.slack))
        .until(() -> seenActive(scene, trusted, killedAt));
  }

  private static boolean seenActive(Scene scene, List<Member> members, long since) {
    return members.stream()
        .flatMap(member -> scene.cluster.recorder.lastLookAt(member).stream())
        .anyMatch(look -> look.is(Look.Role.ACTIVE) && look.at() > since);
  }
}
