package org.zkfc.faults.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.faults.Fault.Outcome.EITHER;
import static org.zkfc.faults.Fault.Outcome.MOVES;
import static org.zkfc.faults.Fault.Outcome.STAYS;
import static org.zkfc.faults.Fault.paced;
import static org.zkfc.faults.redis.Redises.tell;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.zkfc.faults.Fault;
import org.zkfc.faults.Member;
import org.zkfc.faults.ReplicaFaults;
import org.zkfc.faults.Scene;
import org.zkfc.faults.history.Outage;
import org.zkfc.rig.Await;

/** Slow scripts, too many clients, and clients that are paused or killed. */
final class ClientFaults {
  /** In seconds: within the default {@code health.timeout}, and past it and the grace. */
  private static final double SHORT = 3;

  private static final double LONG = 7.5;
  private static final double UNTIL_KILLED = 70;
  private static final int MAX_CLIENTS = 30;
  private static final String READ = "redis.call('GET', 'script')";
  private static final String WRITE = "redis.call('INCR', 'script')";

  private static final String FULL_AND_ALONE = "maxclients-and-kill-sidecar";

  static final List<Fault> ALL =
      List.of(
          paced("short-reading-script", STAYS, scene -> script(scene, scene.active, READ, SHORT)),
          paced("short-writing-script", STAYS, scene -> script(scene, scene.active, WRITE, SHORT)),
          // SCRIPT KILL ends one that has not written.
          paced("long-reading-script", STAYS, scene -> script(scene, scene.active, READ, LONG)),
          paced("long-writing-script", MOVES, s -> startScript(s, s.active, WRITE, UNTIL_KILLED)),
          paced("long-reading-script-without-standbys", STAYS, scene -> alone(scene, READ)),
          paced("long-writing-script-without-standbys", STAYS, scene -> alone(scene, WRITE)),
          paced("long-script-on-standby", STAYS, scene -> script(scene, scene.standby, READ, LONG)),
          paced(
              "maxclients",
              STAYS,
              scene -> {
                fill(scene, scene.active, true);
                scene.last(LONG - 1, LONG);
              }),
          paced(
              FULL_AND_ALONE,
              EITHER,
              scene -> {
                fill(scene, scene.active, true);
                scene.active.sidecar().kill();
                scene.last(LONG - 1, LONG);
                scene.assertStillServed();
              }),
          paced(
              "maxclients-and-handover",
              EITHER,
              scene -> {
                fill(scene, scene.active, scene.random.nextBoolean());
                scene.handOver();
              }),
          paced(
              "maxclients-on-standby-and-handover",
              EITHER,
              scene -> {
                fill(scene, scene.standby, scene.random.nextBoolean());
                handOverIfCandidate(scene);
              }),
          paced(
              "maxclients-on-standby-and-crash",
              EITHER,
              scene -> {
                fill(scene, scene.third, scene.random.nextBoolean());
                scene.crash(scene.active);
                scene.awaitPromotion();
              }),
          paced(
              "client-kill",
              STAYS,
              scene -> {
                for (int round = 0; round < 3; round++) {
                  Redises.tellAll(scene, "CLIENT KILL TYPE normal");
                  scene.last(0, 0.4);
                }
              }),
          paced("client-kill-replicas", STAYS, s -> tell(s.active, "CLIENT KILL TYPE replica")),
          paced(
              "client-kill-on-standbys-and-crash",
              MOVES,
              scene -> {
                for (Member member : scene.standbys()) {
                  tell(member, "CLIENT KILL TYPE normal");
                }
                scene.crash(scene.active);
              }),
          paced("short-client-pause", STAYS, scene -> pause(scene, scene.active, "ALL", SHORT)),
          paced("long-client-pause", EITHER, scene -> pause(scene, scene.active, "ALL", LONG)),
          paced("long-write-pause", STAYS, scene -> pause(scene, scene.active, "WRITE", LONG)),
          paced("write-pauses-without-standbys", STAYS, ClientFaults::pauseAgainAndAgain),
          paced("client-pause-on-standby", STAYS, s -> pause(s, s.standby, "ALL", SHORT)),
          paced(
              "write-pause-and-handover",
              EITHER,
              scene -> {
                tell(
                    scene.random.nextBoolean() ? scene.active : scene.standby,
                    "CLIENT PAUSE 3000 WRITE");
                scene.handOver();
              }));

  private ClientFaults() {}

  /** There a master does not serve on with no sidecar, and is replaced though it lets nobody in. */
  static Fault behindAGate(Fault fault) {
    if (fault.name().equals("stop-sidecar-without-standbys")) {
      // A restart that outlasts the lease ends in a new promotion.
      return paced(fault.name(), EITHER, fault.injection());
    }
    return !fault.name().equals(FULL_AND_ALONE)
        ? fault
        : paced(
            FULL_AND_ALONE,
            MOVES,
            scene -> {
              fill(scene, scene.active, true);
              scene.active.sidecar().kill();
              scene.awaitPromotion();
            });
  }

  /** Once its status has settled, a standby that says that it could take over must be able to. */
  static void handOverIfCandidate(Scene scene) throws IOException, InterruptedException {
    scene.last(3, 3.1);
    boolean candidate = scene.saysCandidate(scene.standby);
    assertThat(scene.handOver() || !candidate)
        .as("untrue status: %s said candidate, and could not take over", scene.standby.id())
        .isTrue();
  }

  private static void alone(Scene scene, String first) throws IOException, InterruptedException {
    // The script goes first, since a master with no replica may refuse its write.
    startScript(scene, scene.active, first, LONG);
    ReplicaFaults.crashStandbys(scene);
    scene.last(LONG, LONG + 0.1);
  }

  private static void script(Scene scene, Member member, String first, double seconds)
      throws IOException, InterruptedException {
    startScript(scene, member, first, seconds);
    scene.last(seconds, seconds + 0.1);
  }

  private static void startScript(Scene scene, Member member, String first, double seconds)
      throws IOException {
    String script =
        """
        local function now() local t = redis.call('TIME') return t[1] + t[2] / 1e6 end
        local stop = now() + ARGV[1]
        %s
        while now() < stop do end
        """
            .formatted(first);
    scene.note(member, Outage.Kind.BLOCKED);
    Session session = Redises.connect(member);
    scene.onHealing(session::close);
    session.start("EVAL", script, "0", Double.toString(seconds));
    Await.until("the script to hold " + member.id() + " up", () -> !answers(member));
  }

  private static boolean answers(Member member) {
    try (Session session = new Session(member.node().address(), Duration.ofMillis(300))) {
      session.call("PING");
      return true;
    } catch (IOException busy) {
      return false;
    }
  }

  private static void pause(Scene scene, Member member, String what, double seconds)
      throws IOException, InterruptedException {
    if (what.equals("ALL")) {
      scene.note(member, Outage.Kind.BLOCKED);
    }
    tell(member, "CLIENT PAUSE " + (long) (seconds * 1000) + " " + what);
    scene.last(seconds, seconds + 0.1);
  }

  /** Pauses fall between a sidecar's commands, while min-replicas-to-write refuses its writes. */
  private static void pauseAgainAndAgain(Scene scene) throws IOException, InterruptedException {
    ReplicaFaults.crashStandbys(scene);
    try (Session operator = Redises.connect(scene.active)) {
      for (int round = 0; round < 10; round++) {
        operator.call("CLIENT PAUSE 2000 WRITE");
        scene.last(0.2, 0.4);
        if (round % 3 == 2) {
          operator.call("CLIENT KILL TYPE normal");
        }
        operator.call("CLIENT UNPAUSE");
      }
    }
  }

  /**
   * Leaves no room for another connection.
   *
   * @param evict the sidecars also lose those that they have
   */
  private static void fill(Scene scene, Member member, boolean evict) throws IOException {
    scene.note(member, Outage.Kind.BLOCKED);
    List<Session> crowd = new ArrayList<>();
    while (crowd.size() < MAX_CLIENTS) {
      crowd.add(Redises.connect(member));
      crowd.get(crowd.size() - 1).call("PING");
    }
    scene.onHealing(
        () -> {
          crowd.forEach(Session::close);
          Redises.restore(member, "CONFIG SET maxclients 10000");
        });
    Session operator = crowd.get(0);
    operator.call("CONFIG SET maxclients " + MAX_CLIENTS);
    if (evict) {
      String clients = Session.text(operator.call("CLIENT LIST TYPE normal").get(0));
      for (String client : clients.lines().toList()) {
        if (!client.contains(" user=" + Session.USER + " ")) {
          operator.call("CLIENT KILL ID " + client.substring("id=".length(), client.indexOf(' ')));
        }
      }
    }
  }
}
