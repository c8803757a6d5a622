package org.zkfc.postgresql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;

/** The ways in which a failover could lose an acknowledged commit. */
class FailoverIT extends ClusterCase {
  @Test
  void aCrashedPrimaryIsReplacedAndComesBackAsAStandbyWithNoSidecar() throws Exception {
    try (Writer writer = new Writer(cluster, "on")) {
      primary.crash();
      awaitSuccessor();
      writer.awaitMore();
      primary.sidecar().kill();
      primary.start();
      assertThat(primary.ask("SELECT pg_is_in_recovery()")).isEqualTo("t");
    }
  }

  @Test
  void theFurthestWinsThoughItsReplayIsPaused() throws Exception {
    second.ask("SELECT pg_wal_replay_pause()");
    starve(first);
    cluster.write(primary);
    primary.crash();

    assertThat(awaitSuccessor()).isEqualTo(second);
    primary.start();
  }

  @Test
  void aStandbyThatRestsBeforeItReadsItsLastWalStillWins() throws Exception {
    // After one broken stream, the end of the next is followed by this long a rest.
    second.ask("ALTER SYSTEM SET wal_retrieve_retry_interval = '5min'", "SELECT pg_reload_conf()");
    long receiver = second.pidOf("walreceiver");
    second.signal("TERM", receiver);
    second.awaitAnswer(
        "SELECT pg_reload_conf() FROM pg_stat_get_wal_receiver() WHERE CASE WHEN pid IS NULL THEN NOT pg_reload_conf() ELSE status = 'streaming' AND pid <> %d END"
            .formatted(receiver),
        "t");
    cluster.awaitSteady();
    long replayer = second.pidOf("startup");
    second.signal("STOP", replayer);
    starve(first);
    cluster.write(primary);
    primary.crash();
    second.awaitAnswer("SELECT count(*) FROM pg_stat_wal_receiver", "0");
    second.awaitAnswer("SHOW primary_conninfo", "");
    second.signal("CONT", replayer);
    assertThat(awaitSuccessor()).isEqualTo(second);
    second.ask("ALTER SYSTEM RESET wal_retrieve_retry_interval", "SELECT pg_reload_conf()");
    primary.start();
  }

  @Test
  void aStandbyThatIsBehindInReplayStopsConfirmingAndClientsLeaveTheOldPrimary() throws Exception {
    first.ask("SELECT pg_wal_replay_pause()");
    // A query that blocks the replay for ever.
    second.ask("ALTER SYSTEM SET max_standby_streaming_delay = -1", "SELECT pg_reload_conf()");
    primary.ask("CREATE TABLE locked ()");
    second.awaitAnswer("SELECT count(*) FROM locked", "0");
    try (Connection reader = second.connect();
        Connection bystander = second.connect();
        Connection old = primary.connect()) {
      reader.createStatement().execute("BEGIN; SELECT FROM locked");
      bystander.createStatement().execute("BEGIN; SELECT 1");
      primary.ask("DROP TABLE locked");
      primary.sidecar().kill();
      Postgres successor = awaitSuccessor();
      cluster.write(successor);
      assertThat(bystander.isValid(10)).isTrue();

      assertThatThrownBy(() -> cluster.write(old)).isInstanceOf(SQLException.class);
      primary.awaitAnswer("SHOW transaction_read_only", "on");
    }
    cluster.startSidecars();
    cluster.awaitSteady();
    cluster.haadmin("-failover", primary.id()).output();
    cluster.write(primary);
  }

  @Test
  void aSwitchoverLosesNoAsynchronousCommitAndWaitsForNoFrozenStandby() throws Exception {
    List<Path> rewinds = primary.kept("rewound");
    try (Writer writer = new Writer(cluster, "off")) {
      long receiver = second.pidOf("walreceiver");
      second.sidecar().freeze();
      second.signal("STOP", receiver);
      cluster.haadmin("-failover", first.id()).output();
      writer.awaitMore();
      second.signal("CONT", receiver);
      second.sidecar().thaw();
    }
    assertThat(cluster.awaitSteady()).isEqualTo(first);
    assertThat(primary.kept("rewound")).isEqualTo(rewinds);
  }

  @Test
  void aSwitchoverLosesNoAsynchronousCommitToASessionThatDoesNotEnd() throws Exception {
    try (Connection stuck = primary.connect();
        Writer writer = new Writer(cluster, "off")) {
      primary.signal("STOP", stuck.unwrap(PGConnection.class).getBackendPID());
      cluster.haadmin("-failover", first.id()).output();
      writer.awaitMore();
    }
  }

  @Test
  void aPrimaryThatIsAdoptedUnawareOfItsSuccessorHasNobodyRewound() throws Exception {
    primary.sidecar().kill();
    long row = cluster.write(awaitSuccessor());
    first.powerOff();
    second.powerOff();
    cluster.zookeeper().wipe();
    cluster.zookeeper().start();
    cluster.startSidecar(primary);
    primary.awaitReason("-confirmFenced");
    for (Postgres down : List.of(first, second)) {
      cluster.haadmin("-confirmFenced", down.id(), "-force").output();
    }
    primary.awaitStatus("phase", "active");
    for (Postgres ahead : List.of(first, second)) {
      cluster.powerOn(ahead);
      ahead.awaitReason("touch " + ahead.beside().resolve("discard"));
      assertThat(ahead.ask("SELECT count(*) FROM rows WHERE n = " + row)).isEqualTo("1");
    }
    // The election that follows goes to those with the later timeline.
    primary.crash();
    primary.start();
  }

  @Test
  void aRestartedStandbyIsWaitedForAndSoIsOneThatWasWiped() throws Exception {
    starve(first);
    cluster.write(primary);
    second.powerOff();
    primary.powerOff();
    first.awaitStatus("code", "TOO_FEW_COPIES");

    // It comes back as a copy of the one that lacks the row, which proves nothing.
    second.sh("mv $0 $0.whole");
    second.cloneByHand(first);
    cluster.powerOn(second);
    Await.until(
        "its report", () -> second.get("/status").body().matches("(?s).*\"detached\":[1-9].*"));
    Await.await("no promotion")
        .during(Duration.ofSeconds(1))
        .until(() -> !first.isPrimary() && !second.isPrimary());

    second.powerOff();
    second.sh("rm -r $0; mv $0.whole $0");
    cluster.powerOn(second);
    assertThat(awaitSuccessor()).isEqualTo(second);
    primary.start();
  }

  @Test
  void aStandbyThatWasPromotedByHandAcknowledgesNothingAndIsNotElected() throws Exception {
    second.sidecar().kill();
    second.ask("SELECT pg_promote()");
    CompletableFuture<Boolean> stray = cluster.writeThatWaits(second);
    cluster.write(primary);
    primary.powerOff();
    cluster.startSidecar(second);
    assertThat(stray.get(60, TimeUnit.SECONDS)).isFalse();
    Await.until(
        "a wait for the primary",
        () -> Stream.of(first, second).anyMatch(it -> it.status("code").equals("TOO_FEW_COPIES")));
    primary.start();
  }

  @Test
  void aTimelineThatNobodySawIsNotUsedAgain() throws Exception {
    long timeline = primary.timeline();
    first.sh("sed -i '1i host replication all all reject' $0/pg_hba.conf");
    first.ask("SELECT pg_reload_conf()");
    starve(second);
    cluster.write(primary);
    primary.crash();
    Await.until("its promotion", first::isPrimary);
    first.awaitStatus("state", "recovering");
    assertThat(first.get("/primary").code()).isEqualTo(503);
    first.ask(LOCAL, "CREATE TABLE unseen ()");
    first.powerOff();

    primary.start();
    Postgres successor = cluster.awaitPrimary(List.of(primary, second));
    assertThat(successor.timeline()).isEqualTo(timeline + 2);

    first.sh("sed -i 1d $0/pg_hba.conf");
    cluster.powerOn(first);
    cluster.awaitSteady();
    assertThat(first.ask("SELECT to_regclass('unseen') IS NULL")).isEqualTo("t");
  }

  @Test
  void aPrimaryIsLeftWorkingIfTooFewCouldReplaceIt() throws Exception {
    second.powerOff();
    primary.sidecar().kill();
    first.awaitReason("acknowledged writes may be on");
    cluster.write(primary);
    second.start();
  }

  @Test
  void commitsWaitForAStandbyAndNoOtherNameOrSettingReleasesThem() throws Exception {
    first.stop();
    second.stop();
    primary.awaitStatus("code", "WRITES_WAIT");
    CompletableFuture<Boolean> commit = cluster.writeThatWaits(primary);
    Path received = Path.of(primary.sh("mktemp -d $0.received.XXX"));
    Child impostor =
        cluster
            .rig()
            .start(
                "impostor",
                primary.tool(
                    "pg_receivewal",
                    "--synchronous",
                    "-D",
                    received,
                    "-d",
                    primary.conninfo() + " application_name=" + first.id()));
    primary.awaitAnswer(
        "SELECT flush_lsn >= pg_current_wal_flush_lsn() FROM pg_stat_replication WHERE state = 'streaming'",
        "t");
    assertThat(commit).isNotDone();
    assertThat(primary.get("/primary").code()).isEqualTo(200);
    impostor.kill();

    first.start();
    assertThat(commit.get(60, TimeUnit.SECONDS)).isTrue();
    second.start();

    String names = primary.ask("SHOW synchronous_standby_names");
    primary.sh("rm $0/standby.signal");
    primary.ask("ALTER SYSTEM RESET synchronous_standby_names", "SELECT pg_reload_conf()");
    primary.awaitAnswer(
        "SELECT setting FROM pg_file_settings WHERE name = 'synchronous_standby_names'", names);
    primary.awaitAnswer("SHOW synchronous_standby_names", names);
    Await.until("its guard", () -> Files.exists(primary.data().resolve("standby.signal")));
  }

  @Test
  void aForcedPromotionNamesWhomItDidNotHearAndNothingIsRewoundUnasked() throws Exception {
    starve(first);
    long row = cluster.write(primary);
    second.powerOff();
    primary.crash();
    first.awaitStatus("code", "TOO_FEW_COPIES");
    cluster.set("postgresql.min-copies", "1").config(first);
    first.sidecar().signal("HUP");
    cluster.haadmin("-failover", first.id(), "--forceactive", "-force").output();
    cluster.forget(row);
    cluster.write(first);
    assertThat(cluster.haadmin("-history").output()).contains("has not heard from", second.id());

    cluster.set("postgresql.min-copies", null).config(first);
    first.sidecar().signal("HUP");
    primary.start();
    cluster.powerOn(second);
    for (Postgres ahead : List.of(primary, second)) {
      ahead.awaitReason("touch " + ahead.beside().resolve("discard"));
      assertThat(ahead.ask("SELECT count(*) FROM rows WHERE n = " + row)).isEqualTo("1");
      ahead.sh("touch $0.zkfc/discard");
    }
  }
}
