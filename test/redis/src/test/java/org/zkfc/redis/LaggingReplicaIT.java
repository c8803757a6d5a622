package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;

/** The only replica that can be elected lacks writes which a live server has. */
class LaggingReplicaIT extends GroupCase {
  LaggingReplicaIT() {
    super("member.c.priority = 0\n");
  }

  @Test
  void stoppingTheMastersSidecarLosesNothing() throws Exception {
    lag(replicas);
    String key = write(0);

    master.sidecar().terminate();
    awaitDecision(replicas.get(0), "HOLDER_SPARED", "COPYING");
    endLag();

    group.awaitActive(replicas);
    group.startSidecar(master);
    assertKept(key);
  }

  @Test
  void aMasterThatCannotSaveIsKeptUntilAReplicaHasItsWrites() throws Exception {
    Server broken = master;
    lag(replicas);
    String key = write(0);

    broken.call("CONFIG", "SET", "replica-ignore-disk-write-errors", "no");
    broken.breakDisk();
    Await.until(
        "it to be kept or replaced",
        () -> broken.status("reason").contains("has not caught up") || replicas.get(0).isMaster());
    endLag();

    assertThat(group.awaitActive(replicas).list(key)).containsExactly("paid");
    Await.until(
        "it to follow, though it still cannot save",
        () ->
            broken
                .info("slave_repl_offset")
                .equals(group.awaitActive(replicas).info("master_repl_offset")));
    broken.wipe();
    start(broken);
    assertKept(key);
  }

  @Test
  void aReplicaThatBootsLateDoesNotOverwriteAMasterWhoseSidecarIsDead() throws Exception {
    Server late = replicas.get(0);
    Server other = replicas.get(1);
    late.call("SAVE");
    for (Server replica : replicas) {
      replica.sidecar().kill();
      replica.service().kill();
    }
    master.sidecar().kill();
    String key = write(0);

    lag(List.of(late));
    start(late);
    group.startSidecar(late);
    Await.until(
        "it to wait for its copy, or to take over",
        () -> late.status("reason").contains("has not caught up") || late.isMaster());
    endLag();
    group.awaitActive(List.of(late));

    assertThat(late.list(key)).containsExactly("paid");
    start(other);
    group.startSidecar(other);
    group.startSidecar(master);
    assertKept(key);
  }

  @Test
  void aWriteThatOnlyAMemberOfPriorityZeroConfirmedSurvivesACrash() throws Exception {
    Server heir = replicas.get(0);
    lag(List.of(heir));
    String key = write(1);

    master.service().kill();

    group.awaitActive(List.of(heir));
    assertThat(heir.list(key)).containsExactly("paid");
    start(master);
    assertKept(key);
  }
}
