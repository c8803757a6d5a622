package org.zkfc.faults.postgresql;

import static org.zkfc.faults.Fault.Outcome.EITHER;
import static org.zkfc.faults.Fault.Outcome.MOVES;
import static org.zkfc.faults.Fault.Outcome.STAYS;
import static org.zkfc.faults.Fault.paced;
import static org.zkfc.faults.postgresql.Postgreses.tell;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.zkfc.faults.Fault;
import org.zkfc.faults.Member;
import org.zkfc.faults.Scene;
import org.zkfc.faults.history.Outage;

/** Trouble with single processes, the replay and connections. The supervisor runs on. */
final class ServerFaults {
  static final List<Fault> ALL =
      List.of(
          paced(
              "kill-postmaster",
              EITHER,
              scene -> kill(scene, scene.active, postmaster(scene.active))),
          paced(
              "kill-postmaster-and-sidecar",
              MOVES,
              scene -> {
                scene.active.sidecar().kill();
                kill(scene, scene.active, postmaster(scene.active));
              }),
          paced("kill-backend", EITHER, ServerFaults::killBackend),
          paced(
              "kill-sidecar-and-backend",
              MOVES,
              scene -> {
                scene.active.sidecar().kill();
                killBackend(scene);
              }),
          paced(
              "kill-receiver",
              STAYS,
              scene -> kill(scene, scene.standby, pidOf(scene.standby, "walreceiver"))),
          paced(
              "kill-receivers-and-crash",
              MOVES,
              scene -> {
                for (Member member : scene.standbys()) {
                  kill(scene, member, pidOf(member, "walreceiver"));
                }
                scene.crash(scene.active);
              }),
          paced(
              "freeze-postmaster",
              MOVES,
              scene -> {
                scene.note(scene.active, Outage.Kind.BLOCKED);
                scene.active.node().signal("STOP", List.of(postmaster(scene.active)));
              }),
          new Fault("pause-replay", STAYS, scene -> pauseReplay(scene, List.of(scene.standby))),
          afterPause("crash", MOVES, scene -> scene.crash(scene.active)),
          afterPause("isolate-host", MOVES, scene -> scene.isolate(scene.active)),
          afterPause("kill-sidecar", MOVES, scene -> scene.active.sidecar().kill()),
          afterPause("handover", EITHER, Scene::handOver),
          paced(
              "full-server",
              STAYS,
              scene -> {
                fill(scene, scene.active);
                scene.last(6.5, 7.5);
                scene.assertStillServed();
              }),
          paced(
              "full-server-and-handover",
              EITHER,
              scene -> {
                fill(scene, scene.active);
                scene.handOver();
              }),
          paced(
              "full-standby-and-crash",
              MOVES,
              scene -> {
                fill(scene, scene.standby);
                scene.crash(scene.active);
              }),
          paced(
              "bulk-load-and-crash",
              MOVES,
              scene -> {
                loadWithoutWaiting(scene.active, 200_000);
                scene.crash(scene.active);
              }));

  private ServerFaults() {}

  /** Such a commit is promised to nobody. */
  static void loadWithoutWaiting(Member primary, int rows) throws IOException {
    tell(
        primary,
        "SET synchronous_commit = local; TRUNCATE ballast; INSERT INTO ballast SELECT generate_series(1, %d)"
            .formatted(rows));
  }

  private static long postmaster(Member member) throws IOException {
    return Long.parseLong(Files.readAllLines(member.data().resolve("postmaster.pid")).get(0));
  }

  private static long pidOf(Member member, String kind) throws IOException {
    return Long.parseLong(
        tell(member, "SELECT pid FROM pg_stat_activity WHERE backend_type = '" + kind + "'"));
  }

  /** The postmaster then ends all the others, and recovers as from a crash. */
  private static void killBackend(Scene scene) throws IOException {
    try (Session session = Postgreses.connect(scene.active)) {
      long pid = Long.parseLong(session.rows("SELECT pg_backend_pid()").get(0).get(0));
      kill(scene, scene.active, pid);
    }
  }

  private static void kill(Scene scene, Member member, long pid) {
    scene.note(member, Outage.Kind.STOPPED);
    ProcessHandle.of(pid).orElseThrow().destroyForcibly();
  }

  /** Both standbys go on confirming commits that they do not show, and ignore a reload. */
  private static Fault afterPause(String name, Fault.Outcome outcome, Fault.Injection then) {
    return paced(
        "pause-replay-and-" + name,
        outcome,
        scene -> {
          pauseReplay(scene, scene.standbys());
          scene.last(0.3, 1.5);
          then.inject(scene);
        });
  }

  private static void pauseReplay(Scene scene, List<Member> standbys) throws IOException {
    for (Member member : standbys) {
      scene.onHealing(
          () ->
              Postgreses.restore(
                  member, "SELECT pg_wal_replay_resume() WHERE pg_is_in_recovery()"));
      tell(member, "SELECT pg_wal_replay_pause()");
    }
  }

  /** Takes every connection, those that are kept for superusers too. */
  private static void fill(Scene scene, Member member) throws IOException {
    while (true) {
      Session session = Postgreses.connect(member);
      scene.onHealing(session::close);
      try {
        session.rows("SELECT 1");
      } catch (IOException e) {
        if (Session.failedWith(e, Session.TOO_MANY_CLIENTS)) {
          return;
        }
        throw e;
      }
    }
  }
}
