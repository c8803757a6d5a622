package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Rig;

/** Crashes and restarts, with a health timeout so long that waiting for it would show. */
class CrashIT extends GroupCase {
  private static final Duration WELL_BEFORE_THE_TIMEOUT = Duration.ofSeconds(12);

  CrashIT() {
    super("health.timeout = 40s\n");
  }

  @Test
  void aFresherMemberWhoseSidecarDoesNotAnswerIsCopiedFrom() throws Exception {
    Server stale = replicas.get(0);
    Server fresh = replicas.get(1);
    lag(List.of(stale));
    String key = write(1);

    fresh.sidecar().freeze();
    master.service().kill();

    group.awaitActive(List.of(stale));
    assertThat(stale.list(key)).containsExactly("paid");
    fresh.sidecar().thaw();
    start(master);
    assertKept(key);
  }

  @Test
  void aFresherMemberThatHoldsBackAfterItsOwnFailureIsNotPassedOver() throws Exception {
    group.pause();
    lag(replicas);
    String key = write(0);
    master.save("SAVE");
    master.service().kill();
    start(master);
    master.awaitStatus("state", "standby");

    group.haadmin("-resume").output();
    awaitDecision(master, "ACTIVE");

    assertKept(key);
  }

  @Test
  void aCrashDuringASaveIsSeenAtOnce() throws Exception {
    master.beginALongSave();
    ProcessHandle parent = ProcessHandle.of(master.service().pid()).orElseThrow();
    List<ProcessHandle> children = parent.children().toList();
    assertThat(children).hasSize(1);
    try {
      parent.destroyForcibly();

      Await.await("a new master")
          .atMost(WELL_BEFORE_THE_TIMEOUT)
          .until(() -> replicas.stream().anyMatch(Server::isMaster));
    } finally {
      children.forEach(ProcessHandle::destroyForcibly);
    }
    // The failover does not wait for its port to close.
    master.service().awaitExit();
    start(master);
  }

  @Test
  void aServerThatRestartsAsAMasterIsDemotedWithoutWaitingForAPoll() throws Exception {
    Server stray = replicas.get(0);
    restartSidecar(stray, text -> text + "health.interval = 30s\n");
    stray.wipe();
    stray.awaitStatus("healthy", "false");

    stray.startPlain();

    Await.await("its demotion")
        .atMost(WELL_BEFORE_THE_TIMEOUT)
        .until(() -> stray.info("role").equals("slave"));
    restartSidecar(stray, text -> text.replace("health.interval = 30s\n", ""));
    Rig.Result check = group.check(stray);
    assertThat(check.exit()).isOne();
    assertThat(check.out()).containsPattern("FAIL .* restart as a master").contains("crash: no");
  }

  private void restartSidecar(Server member, UnaryOperator<String> edit) throws Exception {
    member.sidecar().terminate();
    group.editConfig(member, edit);
    group.startSidecar(member);
    settle();
  }
}
