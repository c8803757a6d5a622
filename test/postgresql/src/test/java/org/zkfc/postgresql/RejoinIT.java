package org.zkfc.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;

/** Rewinds, clones and slots. Nothing may be deleted on the way. */
class RejoinIT extends ClusterCase {
  /** Leaves the primary down, with a table that no standby has. */
  private Postgres diverge(String mark) throws Exception {
    starve(first);
    starve(second);
    // Twice, as the header of a WAL page may cut one in two.
    primary.ask(
        LOCAL, "CREATE TABLE orphan AS SELECT '" + mark + "'::text FROM generate_series(1, 2)");
    primary.crash();
    return awaitSuccessor();
  }

  @Test
  void aPrimaryThatWentPastTheForkIsRewoundAndItsWalIsKept() throws Exception {
    primary.ask("CHECKPOINT", "ALTER SYSTEM SET work_mem = '5MB'");
    List<Path> clones = primary.kept("replaced");
    cluster.write(diverge("only on the old primary"));
    primary.start();
    cluster.awaitSteady();

    assertThat(primary.ask("SELECT to_regclass('orphan') IS NULL")).isEqualTo("t");
    assertThat(primary.ask("SHOW work_mem")).isEqualTo("5MB");
    assertThat(primary.kept("replaced")).isEqualTo(clones);
    primary.sh("grep -r 'only on the old primary' $0.zkfc/rewound-*");
    Await.until(
        "its note",
        () -> cluster.haadmin("-history").output().contains(primary.beside() + "/rewound-"));
  }

  @Test
  void aRewindThatWasCutShortIsClonedAndNotStarted() throws Exception {
    diverge("half rewound");
    primary.sidecar().kill();
    primary.sh("mkdir -p $0.zkfc; touch $0.zkfc/do-not-start");
    cluster.startSidecars();
    cluster.awaitSteady();

    assertThat(primary.ask("SELECT to_regclass('orphan') IS NULL")).isEqualTo("t");
    primary.sh("grep -r 'half rewound' $0.zkfc/replaced-*/pg_wal");
  }

  @Test
  void aMemberOfAnotherClusterIsRefusedAndAnEmptyOneIsCloned() throws Exception {
    second.powerOff();
    second.sh("mv $0 $0.before");
    second.init("");
    second.start();
    second.ask("CREATE TABLE theirs ()");
    cluster.startSidecars();
    second.awaitReason("holds another cluster");
    second.awaitAnswer("SELECT count(*) FROM theirs", "0");
    assertThat(second.get("/replica").code()).isEqualTo(503);

    second.stop();
    second.sh("mv $0 $0.theirs");
  }

  @Test
  void slotsAreAdvancedOnEveryMemberAndCapped() throws Exception {
    String before = primary.ask("SELECT pg_switch_wal()");
    primary.ask("CHECKPOINT");
    for (Postgres member : cluster.members()) {
      String moved =
          "SELECT count(*) FROM pg_replication_slots WHERE restart_lsn > '" + before + "'";
      String restartpoint = member.equals(primary) ? "SELECT 1" : "CHECKPOINT";
      Await.until(member + "'s slots", () -> member.ask(restartpoint, moved).equals("3"));
      member.awaitAnswer("SELECT current_setting('max_slot_wal_keep_size') <> '-1'", "t");
    }

    primary.ask(
        "ALTER SYSTEM SET max_slot_wal_keep_size = '1MB'",
        "ALTER SYSTEM SET wal_keep_size = '1MB'",
        "SELECT pg_reload_conf()");
    second.stop();
    for (int i = 0; i < 6; i++) {
      cluster.write(primary);
      primary.ask("SELECT pg_switch_wal()", "CHECKPOINT");
    }
    primary.ask(
        "ALTER SYSTEM RESET max_slot_wal_keep_size",
        "ALTER SYSTEM RESET wal_keep_size",
        "SELECT pg_reload_conf()");
    int clones = second.kept("replaced").size();
    second.start();
    Await.until("a new clone", () -> second.kept("replaced").size() > clones);
  }
}
