package org.zkfc.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/** A cluster that insists on TLS: its adoption, its health, its clients, and changes to it. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RunningIT extends ClusterCase {
  private static final Duration HEALTH_TIMEOUT = Duration.ofSeconds(3);

  private List<String> starts;

  @Override
  void startServers() throws Exception {
    Programs.assumeInstalled("openssl", "openssl");
    Postgres a = cluster.member("a");
    Path dir = cluster.rig().dir();
    a.sh(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pg -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt");
    cluster
        .set("postgresql.sslrootcert", dir + "/tls.crt")
        .set("health.timeout", HEALTH_TIMEOUT.toSeconds() + "s");
    cluster.startPrimary(
        "max_connections = 12\nssl = on\nssl_cert_file = '%s/tls.crt'\nssl_key_file = '%1$s/tls.key'"
            .formatted(dir));
    a.sh("sed -i '1i hostnossl replication all all reject' $0/pg_hba.conf");
    cluster.member("b").cloneByHand(a);
    cluster.member("b").start();
    starts = List.of(a.startedAt(), cluster.member("b").startedAt());
  }

  @Test
  @Order(1)
  void runningServersAreAdoptedWithNoRestartAndAnEmptyOneIsCloned() throws Exception {
    assertThat(List.of(primary.startedAt(), first.startedAt())).isEqualTo(starts);
    assertThat(
            primary.ask(
                "SELECT DISTINCT ssl FROM pg_stat_replication JOIN pg_stat_ssl USING (pid)"))
        .isEqualTo("t");
  }

  @Test
  void aStandbyThatCannotJoinANewEpochSaysSoAndJoinsOnceItCan() throws Exception {
    String epoch = primary.status("epoch");
    String started = primary.startedAt();
    List<Child> senders = new ArrayList<>();
    String free =
        "SELECT current_setting('max_wal_senders')::int - count(*) FROM pg_stat_replication";
    // The sidecars' brief sessions are senders too, and leave room when they end.
    Await.until(
        "every WAL sender to be held",
        () -> {
          if (!primary.ask(free).equals("0")) {
            senders.add(holdSender());
          }
          return primary.ask(free + " WHERE backend_start < now() - interval '2s'").equals("0");
        });
    // ZooKeeper's data is lost, and the primary is adopted again.
    cluster.zookeeper().wipe();
    cluster.zookeeper().start();
    Await.until(
        "a new epoch",
        () -> primary.get("/primary").code() == 200 && !primary.status("epoch").equals(epoch));
    cluster.write(primary);
    Await.until("the cause", () -> first.status("whyNotCandidate").contains("max_wal_senders"));
    for (Child sender : senders) {
      sender.kill();
    }
    assertThat(cluster.awaitSteady().startedAt()).isEqualTo(started);
  }

  private Child holdSender() throws Exception {
    String login = "replication=database " + primary.conninfo();
    Child sender = cluster.rig().start("sender", primary.tool("psql", "-X", login));
    sender.send("SELECT 'held';");
    Await.until("a WAL sender", () -> !sender.isAlive() || sender.log().contains("held"));
    return sender;
  }

  @Test
  void checkTriesTheLoginsAndNamesWhatWouldLoseCommits() throws Exception {
    Command check = primary.sidecarCommand(cluster.config(primary)).plus("-check");
    assertThat(cluster.rig().run(check).output())
        .contains("could stream from it", "can be rewound", "dead host: yes");

    primary.ask("CREATE ROLE hasty", "ALTER ROLE hasty SET synchronous_commit = off");
    first.sh("sed -i '1i host replication all all reject' $0/pg_hba.conf");
    first.ask("SELECT pg_reload_conf()");
    Rig.Result result = cluster.rig().run(check);
    first.sh("sed -i 1d $0/pg_hba.conf");
    first.ask("SELECT pg_reload_conf()");
    assertThat(result.exit()).isEqualTo(1);
    assertThat(result.out())
        .contains("role hasty has synchronous_commit=off", "pg_hba.conf a line");
  }

  @Test
  void aFullServerWithAFrozenCheckpointerStaysAndCanBeHandedOverTo() throws Exception {
    long checkpointer = primary.pidOf("checkpointer");
    List<Connection> clients = new ArrayList<>();
    try {
      for (Postgres server : List.of(primary, first)) {
        for (boolean room = true; room; ) {
          try {
            clients.add(server.connect());
          } catch (SQLException full) {
            assertThat(full.getSQLState()).isEqualTo("53300");
            room = false;
          }
        }
      }
      primary.signal("STOP", checkpointer);
      Await.await("the primary to stay")
          .during(HEALTH_TIMEOUT.plusSeconds(2))
          .until(() -> primary.get("/primary").code() == 200 && cluster.write(clients.get(0)) > 0);
      primary.signal("CONT", checkpointer);
      cluster.haadmin("-failover", first.id()).output();
    } finally {
      for (Connection client : clients) {
        client.close();
      }
    }
  }

  @Test
  void aPrimaryWhosePostmasterHangsIsReplacedAndRestarted() throws Exception {
    primary.signal("STOP", primary.postmaster());
    cluster.write(awaitSuccessor());
  }

  @Test
  void aPrimaryThatHasThawedIsNotReplacedForItsFreeze() throws Exception {
    String epoch = primary.status("epoch");
    first.stop();
    primary.signalAll("STOP");
    primary.awaitStatus("code", "ACTIVE_DESPITE");
    primary.signalAll("CONT");
    primary.awaitStatus("state", "active");
    assertThat(primary.status("healthy")).isEqualTo("true");
    first.start();
    cluster.awaitSteady();
    assertThat(primary.status("epoch")).isEqualTo(epoch);
  }

  @Test
  void aPrimaryThatRecoversFromACrashedBackendIsNotKilledAndComesBackAsAStandby() throws Exception {
    String epoch = primary.status("epoch");
    String started = primary.startedAt();
    List<Path> rewinds = primary.kept("rewound");
    primary.signal("KILL", primary.pidOf("walwriter"));
    Await.until("an election", () -> !primary.status("epoch").equals(epoch));
    cluster.awaitSteady();
    assertThat(primary.startedAt().equals(started) || !primary.kept("rewound").equals(rewinds))
        .as("it was restarted only for a rewind")
        .isTrue();
  }

  @Test
  void aStandbyWithLessRoomThanThePrimarySaysSoAndIsNotResumed() throws Exception {
    first.ask("ALTER SYSTEM SET max_prepared_transactions = 3");
    first.stop();
    first.start();
    cluster.awaitSteady();
    cluster.haadmin("-failover", first.id()).output();
    for (Postgres behind : List.of(second, primary)) {
      behind.awaitReason("max_prepared_transactions is 0; set it to 3");
    }
    String started = second.startedAt();
    first.crash();
    first.start();
    // A standby that has claimed meanwhile cannot detach, and makes way.
    first.awaitStatus("code", "TOO_FEW_COPIES");
    second.awaitReason("max_prepared_transactions is 0; set it to 3");
    assertThat(second.startedAt()).isEqualTo(started);
    for (Postgres behind : List.of(second, primary)) {
      behind.sh(
          "echo 'max_prepared_transactions = 3' >>$0/postgresql.conf; $1/pg_ctl stop -D $0 || :",
          Postgres.bin());
      behind.start();
    }
  }

  @Test
  void aDelayedStandbyIsNoBacker() throws Exception {
    second.ask("ALTER SYSTEM SET recovery_min_apply_delay = '1h'", "SELECT pg_reload_conf()");
    Await.until("its peer to know", () -> first.status("candidate").equals("false"));
    assertThat(cluster.haadmin("-status").out())
        .contains("WARNING", "recovery_min_apply_delay")
        .doesNotContain("keeps " + first.id() + " from");
    second.ask("ALTER SYSTEM RESET recovery_min_apply_delay", "SELECT pg_reload_conf()");
  }

  @Test
  void aBusyBackendDoesNotOutliveItsPostmaster() throws Exception {
    try (Connection client = primary.connect();
        Statement statement = client.createStatement()) {
      CompletableFuture<Boolean> busy =
          CompletableFuture.supplyAsync(
              () -> {
                try {
                  return statement.execute("DO $$ BEGIN LOOP END LOOP; END $$");
                } catch (SQLException ended) {
                  return false;
                }
              });
      primary.awaitAnswer(
          "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'DO%'", "1");
      primary.signal("KILL", primary.postmaster());
      assertThat(busy.get(30, TimeUnit.SECONDS)).isFalse();
    }
    awaitSuccessor();
    primary.start();
  }

  @Test
  void haproxyFollowsADrainWithTheSampleAndWithPatronisChecks() throws Exception {
    Path haproxy = Programs.assumeInstalled("haproxy", "haproxy");
    int writes = Ports.free();
    int reads = Ports.free();
    int old = Ports.free();
    String sample = Files.readString(Command.home().resolve("conf/postgresql/haproxy.cfg"));
    String config =
        sample
            + sample
                .substring(sample.indexOf("listen primary"), sample.indexOf("listen standbys"))
                .replace("listen primary", "listen old")
                .replace("5000", "" + old)
                .replace("OPTIONS /primary", "GET /");
    config = config.replace(":5000", ":" + writes).replace(":5001", ":" + reads);
    for (Postgres member : cluster.members()) {
      config =
          config.replace(
              "host-" + member.id() + ":5432",
              Ports.HOST + ":" + member.port() + " port " + member.statusPort());
    }
    var balancer =
        cluster
            .rig()
            .start(
                "haproxy", Command.of(haproxy, "-f", cluster.rig().write("haproxy.cfg", config)));

    cluster.haadmin("-drain", primary.id()).output();
    Postgres successor = awaitSuccessor();
    for (int port : List.of(writes, old)) {
      Await.await("the primary, three times running")
          .until(
              () ->
                  Stream.of(1, 2, 3)
                      .allMatch(i -> through(port, "SHOW port").equals("" + successor.port())));
    }
    Await.await("standbys only")
        .until(
            () ->
                Stream.of(1, 2, 3)
                    .allMatch(i -> through(reads, "SELECT pg_is_in_recovery()").equals("t")));
    assertThat(successor.get("/replica").code()).isEqualTo(503);
    assertThat(successor.get("/read-only").code()).isEqualTo(200);
    balancer.kill();
    cluster.haadmin("-undrain", primary.id()).output();

    cluster.awaitSteady();
    primary.ask("SELECT pg_wal_replay_pause()");
    successor.ask("CREATE TABLE big AS SELECT generate_series(1, 9999)");
    // A poll from before its link came up gives 503 too, whatever the limit.
    Await.await("its lag to show")
        .until(
            () -> primary.get("/replica?lag=64kB"),
            reply -> reply.code() == 503 && reply.body().contains(" behind"));
    assertThat(primary.get("/replica?lag=1GB").code()).isEqualTo(200);
    primary.ask("SELECT pg_wal_replay_resume()");
  }

  private String through(int port, String sql) {
    try {
      String target =
          "host=%s port=%d user=postgres dbname=postgres connect_timeout=2"
              .formatted(Ports.HOST, port);
      return cluster.rig().run(primary.tool("psql", "-XAtc", sql, target)).out().strip();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @Test
  void aMemberLeavesTheQuorumOnlyOnceTheRestHaveItsCommits() throws Exception {
    List<Postgres> three = cluster.members();
    starve(first);
    cluster.write(primary);
    cluster.setMembers(List.of(primary, first)).reload();
    primary.awaitAnswer(
        "SELECT current_setting('synchronous_standby_names') LIKE '%" + second.id() + "\\_%'", "f");
    second.powerOff();
    // The one that is left lacks a commit, so it must not be enough.
    primary.powerOff();
    first.awaitStatus("code", "TOO_FEW_COPIES");
    cluster.powerOn(primary);
    Postgres leader = cluster.awaitPrimary(cluster.members());
    Postgres standby = cluster.others(leader).get(0);

    // With two members, commits wait for the other, unless one copy will do.
    standby.stop();
    CompletableFuture<Boolean> commit = cluster.writeThatWaits(leader);
    cluster.set("postgresql.min-copies", "1").reload();
    assertThat(commit.get(60, TimeUnit.SECONDS)).isTrue();
    leader.awaitStatus("code", "FEW_COPIES");
    leader.crash();
    standby.start();
    standby.awaitStatus("code", "TOO_FEW_COPIES");
    leader.start();
    cluster.awaitSteady();

    cluster.set("postgresql.min-copies", null).setMembers(three).reload();
    second.start();
  }
}
