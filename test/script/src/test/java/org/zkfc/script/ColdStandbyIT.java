package org.zkfc.script;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.zkfc.rig.Await;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;

/** A real daemon, redis-server with its files on a shared disk, that runs on one member only. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ColdStandbyIT {
  private static final String PROGRAM =
      """
      pidfile=$PWD/$ZKFC_MEMBER.pid
      runs() { grep -qs 'State:.[^Z]' "/proc/$(cat "$1" 2>/dev/null || echo none)/status"; }
      case $1 in
        status) runs "$pidfile" || exit 7 ;;
        active)
          [ ! -e "$ZKFC_MEMBER.barred" ] || exit 1
          if [ -e stall ]; then rm stall; sleep 120 & echo $! >stalled.tmp; mv stalled.tmp stalled; wait; fi
          for other in *.pid; do if runs "$other"; then echo "$other" >>two-at-once; fi; done
          redis-server --daemonize yes --bind 127.0.0.1 --port "$ZKFC_PORT" --pidfile "$pidfile" \\
            --appendonly yes --save ''
          until [ "$(redis-cli -p "$ZKFC_PORT" ping 2>&1)" = PONG ]; do sleep 0.02; done ;;
        standby)
          if runs "$pidfile"; then cp "$pidfile" "$pidfile.old"; kill "$(cat "$pidfile")"; fi
          while runs "$pidfile.old"; do sleep 0.02; done
          rm -f "$pidfile" "$pidfile.old" ;;
      esac
      """;

  private Cluster cluster;
  private Host active;
  private Host standby;

  @BeforeAll
  void start() throws Exception {
    Programs.assumeInstalled("redis-server", "redis-server");
    cluster = new Cluster("ColdStandbyIT", "a", "b");
    cluster.rig().write("program", PROGRAM);
    for (String action : List.of("status", "active", "standby")) {
      cluster.set("script." + action, "sh -e program " + action);
    }
    for (Host host : cluster.hosts()) {
      cluster.set("member." + host + ".service", "script://127.0.0.1:" + host.servicePort());
    }
    cluster.set("election.lease", "4s").set("health.timeout", "20s").zookeeper().start();
    for (Host host : cluster.hosts()) {
      host.startSidecar();
    }
  }

  @BeforeEach
  void settle() {
    active = cluster.awaitSteady();
    standby = cluster.other(active);
    assertThat(Ports.isOpen(standby.servicePort())).isFalse();
    assertThat(file("two-at-once")).doesNotExist();
  }

  @AfterAll
  void close() throws IOException {
    if (cluster != null) {
      cluster.rig().close();
      for (String name : List.of("a.pid", "b.pid")) {
        process(name).ifPresent(ProcessHandle::destroyForcibly);
      }
    }
  }

  @Test
  void aCrashAndAHandoverEachMoveTheProgramWithItsData() throws Exception {
    Host first = active;
    redis("rpush", "list", "before the crash");
    // Else the member that crashed may be elected again, as it holds back for only 100 ms.
    Path barred = cluster.rig().write(active + ".barred", "");
    process(active + ".pid").orElseThrow().destroyForcibly();
    Await.until("the takeover", () -> standby.get("/active").code() == 200);
    Files.delete(barred);
    settle();
    assertThat(standby).isEqualTo(first);

    redis("rpush", "list", "before the handover");
    cluster.haadmin("-failover", standby).output();
    settle();

    assertThat(active).isEqualTo(first);
    assertThat(redis("lrange", "list", "0", "-1").lines())
        .containsExactly("before the crash", "before the handover");
  }

  @Test
  void theDaemonOutlivesItsSidecar() throws Exception {
    ProcessHandle daemon = process(active + ".pid").orElseThrow();
    active.sidecar().kill();
    standby.awaitReason("could not be fenced");
    assertThat(redis("ping")).isEqualTo("PONG");

    active.startSidecar();
    Await.until("the standby script", () -> !runs(daemon));
    settle();
    assertThat(redis("ping")).isEqualTo("PONG");
  }

  @Test
  void aRestartedSidecarEndsTheActivationThatItsPredecessorLeft() throws Exception {
    cluster.rig().write("stall", "");
    process(active + ".pid").orElseThrow().destroyForcibly();
    Await.until("the activation to stall", () -> Files.exists(file("stalled")));
    ProcessHandle stalled = process("stalled").orElseThrow();
    // Neither has a position, so the member that crashed may be elected again.
    boolean again =
        ProcessHandle.of(active.sidecar().pid())
            .orElseThrow()
            .descendants()
            .anyMatch(stalled::equals);
    Host winner = again ? active : standby;
    winner.sidecar().signal("KILL");
    winner.sidecar().awaitExit();
    assertThat(runs(stalled)).isTrue();

    winner.startSidecar();
    settle();
    assertThat(runs(stalled)).isFalse();
  }

  private String redis(Object... words) throws IOException, InterruptedException {
    return cluster
        .rig()
        .run(Command.of("redis-cli", "-p", active.servicePort()).plus(words))
        .output();
  }

  private Path file(String name) {
    return cluster.rig().dir().resolve(name);
  }

  private Optional<ProcessHandle> process(String pidFile) throws IOException {
    return Files.exists(file(pidFile))
        ? ProcessHandle.of(Long.parseLong(Files.readString(file(pidFile)).strip()))
        : Optional.empty();
  }

  /** A zombie has no command. */
  private static boolean runs(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }
}
