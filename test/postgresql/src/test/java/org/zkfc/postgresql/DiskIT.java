package org.zkfc.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.RandomAccessFile;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.zkfc.health.HAService;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;

/** One server, with no sidecar around its adapter. */
class DiskIT {
  @Test
  void aWriteThatNeverEndsMakesItUnhealthyAndTheGuardHoldsWithNoSidecar() throws Exception {
    try (PgCluster cluster = new PgCluster("DiskIT", "a")) {
      Postgres server = cluster.member("a");
      server.init("");
      server.start();
      // A full pipe takes a write as a hung disk does.
      server.sh("mkfifo $0/pg_wal/pgsql_tmp.zkfc");
      Map<String, String> settings =
          Map.of(
              "postgresql.data",
              server.data().toString(),
              "postgresql.bin",
              Postgres.bin().toString(),
              "service.password",
              Postgres.PASSWORD);
      try (RandomAccessFile pipe =
              new RandomAccessFile(server.data().resolve("pg_wal/pgsql_tmp.zkfc").toFile(), "rw");
          HAService service =
              new PostgresKind()
                  .open(
                      "orders",
                      "a",
                      URI.create("postgresql://" + Ports.HOST + ":" + server.port()),
                      settings)) {
        pipe.write(new byte[65536]);
        assertThat(service.poll(Duration.ofSeconds(20)).healthy()).isTrue();
        Await.await("its verdict")
            .ignoreExceptions()
            .until(
                () ->
                    service
                        .poll(Duration.ofMillis(200))
                        .detail()
                        .contains("does not finish a write"));
        pipe.readFully(new byte[65536]);
        Await.until("its recovery", () -> service.poll(Duration.ofSeconds(20)).healthy());
      }

      // As after a crash in the middle of a promotion.
      server.stop();
      server.sh(
          "echo \"zkfc.member = 'orders/a'\" >>$0/postgresql.auto.conf; touch $0/pg_wal/00000002.history");
      Command guard =
          Postgres.asOwner(
              Command.of(Command.home().resolve("conf/postgresql/start-guard"), server.data()));
      cluster.rig().run(guard).output();
      server.start();
      assertThat(server.ask("SELECT pg_is_in_recovery()")).isEqualTo("t");
    }
  }
}
