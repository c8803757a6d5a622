package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Ports;

/** Services that act until they are stopped, and a fence method that always fails. */
class NoLeaseIT extends SharedCluster {
  @Override
  void boot() throws Exception {
    cluster.set("election.lease", "2s").set("zookeeper.session-timeout", "3s");
    cluster.set("fencing.1", "shell(echo no power switch for $target_id; exit 1)");
    cluster.knob("lease=false").start();
  }

  @Test
  void withNoProofNobodyIsPromotedUntilAnOperatorConfirms() throws Exception {
    active.freeze();
    standby.awaitReason("could not be fenced");
    assertThat(cluster.haadmin("-status").out())
        .contains("exited with status 1", "-confirmFenced " + active);
    Await.until("the log", () -> standby.sidecar().log().contains("no power switch for " + active));
    assertThat(cluster.haadmin("-confirmFenced", active).exit()).as("unanswered").isEqualTo(255);
    assertNobodyActivated();

    active.sidecar().kill();
    active.service().kill();
    cluster.haadmin("-confirmFenced", active, "-force").output();
    assertThat(awaitFailover().proof()).contains("confirmed");
  }

  @Test
  void aClosedPortIsNotTakenForAnExit() throws Exception {
    active.turn("deaf=true");
    assertThat(Ports.isOpen(active.servicePort())).isFalse();
    standby.awaitReason("could not be fenced");
    journal.assertUndisturbed(active.id(), start, Duration.ofSeconds(1));

    active.service().kill();
    assertThat(awaitFailover().proof()).startsWith("released");
  }

  @Test
  void aZombieIsTakenForAnExit() throws Exception {
    standby.service().kill();
    standby.startService(
        standby.serviceCommand().under("sh", "-c", "exec 3<&0; \"$@\" <&3 & exec sleep 600", "sh"));
    Await.until("the service", () -> Ports.isOpen(standby.servicePort()));
    cluster.awaitSteady();
    cluster.haadmin("-failover", standby).output();
    settle();

    Child parent = active.service();
    List<ProcessHandle> service = ProcessHandle.of(parent.pid()).orElseThrow().children().toList();
    assertThat(service).hasSize(1);
    service.get(0).destroyForcibly();
    assertThat(awaitFailover().proof()).contains("the process of " + active + " exited");
    // The exit is reported before the kernel has finished with the process.
    Path status = Path.of("/proc/" + service.get(0).pid() + "/status");
    Await.until("a zombie", () -> Files.readString(status).contains("zombie"));
    parent.kill();
  }

  @Test
  void whilePausedASidecarIsReplacedWithNoTransition() throws Exception {
    cluster.haadmin("-pause").output();
    active.awaitStatus("paused", "true");
    assertThat(active.sidecar().terminate()).isZero();
    journal.assertUndisturbed(active.id(), start, Duration.ofMillis(2500));

    active.startSidecar();
    Await.until("the adoption", () -> active.get("/active").code() == 200);
    cluster.haadmin("-resume").output();
    assertThat(cluster.awaitSteady()).isEqualTo(active);
    journal.assertUndisturbed(active.id(), start, Duration.ofSeconds(1));
  }

  @Test
  void aSecondSidecarAtAnotherAddressRefusesAndSaysWhereTheFirstIs() throws Exception {
    String first = Ports.HOST + ":" + active.statusPort();
    String moved = cluster.configText().replace(first, Ports.HOST + ":" + Ports.free());
    Path config = cluster.rig().write("moved.properties", moved);

    var second = cluster.rig().run(Command.zkfc("--config", config, "--id", active));
    assertThat(second.exit()).isNotZero();
    assertThat(second.err()).contains("is in use", first).doesNotContain("\tat ");
    assertThat(cluster.awaitSteady()).isEqualTo(active);
    journal.assertUndisturbed(active.id(), start, Duration.ZERO);
  }

  @Test
  void aRestartedSidecarDoesNotBelieveAnOlderZooKeeperThatNamesIt() throws Exception {
    cluster.zookeeper().backUp();
    cluster.zookeeper().start();
    Host former = cluster.awaitSteady();
    Host present = cluster.other(former);
    cluster.haadmin("-failover", present).output();
    assertThat(cluster.awaitSteady()).isEqualTo(present);

    former.sidecar().kill();
    cluster.zookeeper().restore();
    // The sidecar that knows better is late, so that the race is not left to luck.
    present.sidecar().freeze();
    cluster.zookeeper().start();
    former.startSidecar();
    former.awaitStatus("zookeeper", "true");
    Await.await("one active")
        .during(Duration.ofSeconds(3))
        .failFast(journal::assertOneAtATime)
        .until(() -> true);
    present.sidecar().thaw();

    cluster.awaitSteady().awaitTakeover(System.nanoTime());
  }
}
