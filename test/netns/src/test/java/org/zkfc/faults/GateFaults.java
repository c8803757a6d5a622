package org.zkfc.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.faults.Fault.Outcome.MOVES;
import static org.zkfc.faults.Fault.Outcome.STAYS;
import static org.zkfc.faults.Fault.Outcome.TWICE;
import static org.zkfc.faults.Fault.paced;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.zkfc.faults.history.Outage;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;

/** Trouble for a lease that nftables enforces: netfence's, or a floating IP's. */
public final class GateFaults {
  /** The two commands of a grant, as the site's {@code nft} tells them apart. */
  private static final List<String> STEPS = List.of("timer", "rule");

  public static final List<Fault> ALL =
      List.of(
          paced("late-timer", MOVES, scene -> lateGrant(scene, "timer")),
          paced("late-rule", MOVES, scene -> lateGrant(scene, "rule")),
          paced("late-first-grant", TWICE, GateFaults::lateFirstGrant),
          paced("strike-sidecar-in-handover", TWICE, GateFaults::strikeInHandover),
          paced("strike-sidecar-in-failover", TWICE, GateFaults::strikeInFailover),
          new Fault("flush-rules", STAYS, scene -> flush(scene.active)),
          new Fault("flush-rules-on-standby", STAYS, scene -> flush(scene.standby)),
          new Fault(
              "flush-rules-and-strike-sidecar",
              MOVES,
              scene -> {
                flush(scene.active);
                Await.until(
                    "the rules to be put back",
                    () -> scene.active.node().shell("nft list ruleset").contains("@timers"));
                // There may be a second table.
                scene.last(0.1, 0.2);
                strike(scene, scene.active);
              }),
          new Fault(
              "isolate-host-and-flush-rules",
              MOVES,
              scene -> {
                scene.isolate(scene.active);
                scene.last(0, 2);
                flush(scene.active);
              }),
          new Fault(
              "kill-nft",
              STAYS,
              scene -> {
                List<ProcessHandle> below = scene.active.sidecar().process().descendants().toList();
                assertThat(below).isNotEmpty();
                below.forEach(ProcessHandle::destroyForcibly);
              }));

  private GateFaults() {}

  /** The command reaches the kernel when another member has taken over. */
  private static void lateGrant(Scene scene, String step) throws IOException, InterruptedException {
    Path hold = hold(scene, scene.active, step);
    awaitHeld(hold);
    strike(scene, scene.active);
    scene.awaitSuccessor();
    Files.delete(hold);
    scene.last(1, 1.5);
  }

  /** The target of a handover stops within its first grant, which lands after a later takeover. */
  private static void lateFirstGrant(Scene scene) throws IOException, InterruptedException {
    Path hold = hold(scene, scene.standby, STEPS.get(scene.random.nextInt(STEPS.size())));
    Child order = order(scene);
    awaitHeld(hold);
    strike(scene, scene.standby);
    awaitWrites(scene);
    Files.delete(hold);
    scene.last(1, 1.5);
    order.kill();
  }

  private static void strikeInHandover(Scene scene) throws IOException, InterruptedException {
    String serving = scene.active.get("/status").field("phase");
    Child order = order(scene);
    Await.await("the handover to begin")
        .pollInterval(Duration.ofMillis(1))
        .until(() -> !scene.active.get("/status").field("phase").equals(serving));
    scene.last(0, 0.04);
    strike(scene, scene.random.nextBoolean() ? scene.active : scene.standby);
    order.kill();
    scene.last(0.2, 0.3);
    awaitWrites(scene);
  }

  private static void strikeInFailover(Scene scene) throws IOException, InterruptedException {
    scene.crash(scene.active);
    scene.last(0, 0.04);
    strike(scene, scene.members().get(scene.random.nextInt(3)));
    scene.last(0.2, 0.3);
    awaitWrites(scene);
  }

  /** Freezes or kills the sidecar alone, so its nft goes on with what it was sent. */
  private static void strike(Scene scene, Member member) throws IOException, InterruptedException {
    scene.note(member, Outage.Kind.BLOCKED);
    if (scene.random.nextBoolean()) {
      member.sidecar().freeze();
    } else {
      member.sidecar().process().destroyForcibly();
    }
  }

  private static Child order(Scene scene) throws IOException, InterruptedException {
    Cluster cluster = scene.cluster;
    return cluster.site.rig.start("haadmin", cluster.haadmin("-failover", scene.standby.id()));
  }

  /** From a member whose sidecar runs, since the one that was struck may serve out its lease. */
  private static void awaitWrites(Scene scene) {
    long after = System.nanoTime() + Cluster.LEASE.toNanos();
    Await.until("writes a lease later", () -> scene.cluster.serving(after).isPresent());
  }

  private static Path hold(Scene scene, Member member, String step) throws IOException {
    Path hold = Files.createFile(scene.cluster.site.nftHold(member.node(), step));
    scene.onHealing(() -> Files.deleteIfExists(hold));
    return hold;
  }

  private static void awaitHeld(Path hold) {
    Await.until("a grant to be held up", () -> Files.size(hold) > 0);
  }

  private static void flush(Member member) throws IOException, InterruptedException {
    member.node().shell("nft flush ruleset");
  }
}
