package org.zkfc.faults.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.faults.Fault.Outcome.EITHER;
import static org.zkfc.faults.Fault.Outcome.MOVES;
import static org.zkfc.faults.Fault.Outcome.TWICE;
import static org.zkfc.faults.Fault.paced;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.zkfc.faults.Fault;
import org.zkfc.faults.Member;
import org.zkfc.faults.Scene;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;

/** A second fault in the middle of a promotion, a switchover, a rewind or a clone. */
final class MidwayFaults {
  private interface Blow {
    void strike(Scene scene, Member member) throws IOException, InterruptedException;
  }

  private static final Blow CRASH = Scene::crash;

  /** A tool that it has started runs on, as under the shipped unit. */
  private static final Blow KILL_SIDECAR =
      (scene, member) -> member.sidecar().process().destroyForcibly();

  private static final Blow POWER_OFF = Scene::powerOff;

  /** What a server logs in the course of each. */
  private static final List<String> PROMOTION =
      List.of("received promote request", "selected new timeline", "ready to accept connections");

  private static final List<String> SHUTDOWN =
      List.of("received fast shutdown request", "checkpoint starting: shutdown");

  static final List<Fault> ALL =
      List.of(
          inPromotion("crash", CRASH),
          inPromotion("kill-sidecar", KILL_SIDECAR),
          inPromotion("power-off", POWER_OFF),
          inPromotion("isolate-host", Scene::isolate),
          inPromotion("freeze-host", Scene::freezeHost),
          inShutdown("crash", CRASH),
          inShutdown("kill-sidecar", KILL_SIDECAR),
          inShutdown("crash-target", (scene, old) -> scene.crash(scene.standby)),
          inSwitchover("power-off-target", POWER_OFF),
          inSwitchover("kill-sidecar-of-target", KILL_SIDECAR),
          paced("diverge", MOVES, MidwayFaults::divergeAndRejoin),
          inRewind("kill-sidecar", KILL_SIDECAR),
          inRewind("power-off", POWER_OFF),
          inRewind("crash-source", (scene, old) -> scene.crash(scene.serving())),
          inClone("kill-sidecar", KILL_SIDECAR),
          inClone("crash-source", (scene, empty) -> scene.crash(scene.active)));

  private MidwayFaults() {}

  /** The old primary returns, so the other two go on without knowing how far the winner came. */
  private static Fault inPromotion(String name, Blow blow) {
    return paced(
        name + "-in-promotion",
        TWICE,
        scene -> {
          Callable<Optional<Member>> winner = whoLogs(scene, scene.standbys(), PROMOTION);
          scene.crash(scene.active);
          blow.strike(scene, await("a promotion", winner));
          scene.revive(scene.active);
          scene.awaitWrites();
        });
  }

  private static Fault inShutdown(String name, Blow blow) {
    return paced(
        name + "-in-switchover", TWICE, scene -> switchOver(scene, scene.active, SHUTDOWN, blow));
  }

  private static Fault inSwitchover(String name, Blow blow) {
    return paced(
        name + "-in-switchover", TWICE, scene -> switchOver(scene, scene.standby, PROMOTION, blow));
  }

  private static void switchOver(Scene scene, Member watched, List<String> steps, Blow blow)
      throws IOException, InterruptedException {
    Callable<Optional<Member>> midway = whoLogs(scene, List.of(watched), steps);
    Child order = scene.orderHandover();
    blow.strike(scene, await("the switchover", midway));
    scene.last(0.5, 5);
    for (Member member : scene.members()) {
      scene.revive(member);
    }
    order.awaitExit();
  }

  private static Fault inRewind(String name, Blow blow) {
    return paced(
        name + "-in-rewind",
        TWICE,
        scene -> {
          diverge(scene);
          strikeWhileCopying(scene, scene.active, blow);
        });
  }

  private static Fault inClone(String name, Blow blow) {
    return paced(
        name + "-in-clone",
        EITHER,
        scene -> {
          scene.restartEmpty(scene.standby);
          strikeWhileCopying(scene, scene.standby, blow);
        });
  }

  private static void strikeWhileCopying(Scene scene, Member member, Blow blow)
      throws IOException, InterruptedException {
    await(
        "pg_rewind or pg_basebackup on " + member.id(),
        () ->
            member
                .sidecar()
                .process()
                .descendants()
                .flatMap(process -> process.info().command().stream())
                .filter(command -> command.matches(".*/pg_(rewind|basebackup)"))
                .findAny());
    scene.last(0, 0.4);
    blow.strike(scene, member);
    scene.last(0, 2);
  }

  /** Leaves the old primary starting, with commits that its successor lacks. */
  private static void diverge(Scene scene) throws IOException, InterruptedException {
    scene.isolate(scene.active);
    ServerFaults.loadWithoutWaiting(scene.active, 10_000);
    scene.powerOff(scene.active);
    scene.awaitSuccessor();
    scene.reconnect();
    scene.revive(scene.active);
  }

  private static void divergeAndRejoin(Scene scene) throws IOException, InterruptedException {
    List<Path> before = kept(scene.active);
    diverge(scene);
    Await.await("the old primary to stream")
        .ignoreExceptionsInstanceOf(IOException.class)
        .pollInterval(Duration.ofMillis(300))
        .until(
            () ->
                Postgreses.tell(scene.active, "SELECT status FROM pg_stat_wal_receiver")
                    .equals("streaming"));
    assertThat(kept(scene.active))
        .as("what %s has kept of its own WAL", scene.active.id())
        .hasSizeGreaterThan(before.size());
  }

  private static List<Path> kept(Member member) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(member.data() + ".zkfc"))) {
      return files.filter(file -> file.getFileName().toString().matches("[0-9A-F]{24}")).toList();
    }
  }

  /** Finds the server that, from now on, logs the step that the seed picks. */
  private static Callable<Optional<Member>> whoLogs(
      Scene scene, List<Member> members, List<String> steps) {
    String step = steps.get(scene.random.nextInt(steps.size()));
    List<Tail> tails = members.stream().map(member -> new Tail(member.service().log())).toList();
    return () -> {
      for (int i = 0; i < members.size(); i++) {
        if (tails.get(i).text().contains(step)) {
          return Optional.of(members.get(i));
        }
      }
      return Optional.empty();
    };
  }

  /** What a file has gained. */
  private record Tail(Path file, long from) {
    Tail(Path file) {
      this(file, file.toFile().length());
    }

    String text() throws IOException {
      try (var in = Files.newInputStream(file)) {
        in.skipNBytes(from);
        return new String(in.readAllBytes(), UTF_8);
      }
    }
  }

  /** These steps take milliseconds. */
  private static <T> T await(String what, Callable<Optional<T>> sign) {
    return Await.await(what)
        .pollInterval(Duration.ofMillis(2))
        .until(sign, Optional::isPresent)
        .orElseThrow();
  }
}
