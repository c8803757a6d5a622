package org.zkfc.faults.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.faults.Fault.Outcome.EITHER;
import static org.zkfc.faults.Fault.Outcome.MOVES;
import static org.zkfc.faults.Fault.Outcome.STAYS;
import static org.zkfc.faults.Fault.paced;
import static org.zkfc.faults.redis.Redises.info;
import static org.zkfc.faults.redis.Redises.tell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.zkfc.faults.Fault;
import org.zkfc.faults.Member;
import org.zkfc.faults.ReplicaFaults;
import org.zkfc.faults.Scene;
import org.zkfc.faults.history.Outage;
import org.zkfc.rig.Await;

/** Snapshots, full syncs, and servers that cannot save and so answer MISCONF. */
final class DiskFaults {
  /** Well short of {@code health.timeout}, which is when a crash taken for a hang would be seen. */
  private static final Duration AT_ONCE = Duration.ofSeconds(3);

  private static final int BACKLOG_MEGABYTES = 16;

  static final List<Fault> ALL =
      List.of(
          paced(
              "snapshots",
              STAYS,
              scene -> {
                for (Member member : scene.members()) {
                  slowSaves(scene, member, Duration.ofSeconds(1));
                  save(member);
                }
                // The child now holds the other ends of the connections that this closes.
                tell(scene.active, "CLIENT KILL TYPE normal");
                for (Member member : scene.members()) {
                  awaitInfo(member, "rdb_bgsave_in_progress", "0");
                }
              }),
          paced("crash-during-snapshot", MOVES, DiskFaults::crashDuringSnapshot),
          paced("full-sync", STAYS, DiskFaults::startFullSync),
          paced(
              "crash-during-full-sync",
              MOVES,
              scene -> {
                startFullSync(scene);
                scene.crash(scene.active);
              }),
          paced(
              "handover-during-full-sync",
              EITHER,
              scene -> {
                startFullSync(scene);
                scene.handOver();
              }),
          paced(
              "kill-sidecar-and-standby-comes-far-behind",
              EITHER,
              DiskFaults::standbyComesFarBehind),
          paced("misconf", MOVES, scene -> misconf(scene, List.of(scene.active))),
          ReplicaFaults.afterLag("misconf", MOVES, scene -> misconf(scene, List.of(scene.active))),
          paced(
              "misconf-on-standby",
              STAYS,
              scene -> misconfForAWhile(scene, List.of(scene.standby))),
          paced("misconf-on-all", STAYS, DiskFaults::misconfOnAll));

  private DiskFaults() {}

  private static void crashDuringSnapshot(Scene scene) throws IOException {
    slowSaves(scene, scene.active, Duration.ofSeconds(20));
    save(scene.active);
    ProcessHandle server = scene.active.service().process();
    List<ProcessHandle> children = server.children().toList();
    assertThat(children).as("the snapshot's process").isNotEmpty();
    scene.onHealing(() -> children.forEach(ProcessHandle::destroyForcibly));
    scene.note(scene.active, Outage.Kind.STOPPED);
    long crashedAt = System.nanoTime();
    server.destroyForcibly();
    scene.awaitPromotion();
    assertThat(Duration.ofNanos(System.nanoTime() - crashedAt))
        .as("slow failover: the time from a crash during a snapshot to the promotion")
        .isLessThan(AT_ONCE);
  }

  /** The replicas lose their links, and miss more than the backlog holds. */
  private static void startFullSync(Scene scene) throws IOException {
    slowSaves(scene, scene.active, Duration.ofSeconds(1));
    String before = info(scene.active).get("sync_full");
    overflowBacklog(scene.active, "CLIENT KILL TYPE replica");
    Await.until("a full sync", () -> !info(scene.active).get("sync_full").equals(before));
  }

  private static void overflowBacklog(Member master, String... first) throws IOException {
    List<String> commands = new ArrayList<>(List.of(first));
    commands.addAll(Collections.nCopies(BACKLOG_MEGABYTES + 2, "SET big " + "x".repeat(1 << 20)));
    commands.add("DEL big");
    try (Session session = Redises.connect(master)) {
      session.atomically(commands.toArray(String[]::new));
    }
  }

  /** The standby needs a full sync, which takes longer than the dead sidecar's lease. */
  private static void standbyComesFarBehind(Scene scene) throws IOException, InterruptedException {
    slowSaves(scene, scene.active, Duration.ofSeconds(4));
    ReplicaFaults.standbyComesLate(scene, () -> overflowBacklog(scene.active));
  }

  /** As if it held much more. The delay is for each key, and there are one or two. */
  private static void slowSaves(Scene scene, Member member, Duration delay) throws IOException {
    tell(member, "CONFIG SET rdb-key-save-delay " + delay.toNanos() / 1000);
    scene.onHealing(() -> Redises.restore(member, "CONFIG SET rdb-key-save-delay 0"));
  }

  /** The active is mended first: once a standby can save, a failover to it would be right. */
  private static void misconfOnAll(Scene scene) throws IOException, InterruptedException {
    misconf(scene, scene.standbys());
    // The standbys' sidecars get time to notice.
    scene.last(0.8, 1);
    misconfForAWhile(scene, List.of(scene.active));
  }

  private static void misconfForAWhile(Scene scene, List<Member> members)
      throws IOException, InterruptedException {
    misconf(scene, members);
    scene.last(4, 4.5);
  }

  /** A folder in the snapshot's place makes each save fail, even root's. */
  private static void misconf(Scene scene, List<Member> members) throws IOException {
    for (Member member : members) {
      Path snapshot = member.data().resolve("dump.rdb");
      Files.deleteIfExists(snapshot);
      Files.createDirectory(snapshot);
      scene.onHealing(
          () -> {
            Files.delete(snapshot);
            if (member.service().isAlive()) {
              save(member);
              awaitInfo(member, "rdb_last_bgsave_status", "ok");
              // Its sidecar gets time to notice before the next is mended.
              scene.last(0.5, 0.6);
            }
          });
      save(member);
      awaitInfo(member, "rdb_last_bgsave_status", "err");
    }
  }

  /** A server refuses while it has another child, or loads a copy. */
  private static void save(Member member) {
    Await.await("a snapshot on " + member.id())
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> tell(member, "BGSAVE") != null);
  }

  private static void awaitInfo(Member member, String field, String value) {
    Await.await(field + " on " + member.id())
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> info(member).get(field), value::equals);
  }
}
