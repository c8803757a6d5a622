package org.zkfc.postgresql;

import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/**
 * Cases that share one cluster of three. Each finds it steady, and leaves it so with nothing lost.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ClusterCase {
  static final String LOCAL = "SET synchronous_commit = local";

  PgCluster cluster;
  Postgres primary;

  /** The standby that wins a tie. */
  Postgres first;

  Postgres second;

  private boolean spoilt;

  @BeforeAll
  void start() throws Exception {
    cluster = new PgCluster(getClass().getSimpleName(), "a", "b", "c");
    cluster.set("election.lease", "2s");
    startServers();
    cluster.startSidecars();
  }

  void startServers() throws Exception {
    cluster.startPrimary("");
  }

  @BeforeEach
  void findRoles() throws Exception {
    assertFalse(spoilt, "an earlier case has left the cluster unsteady");
    spoilt = true;
    primary = cluster.awaitSteady();
    first = cluster.others(primary).get(0);
    second = cluster.others(primary).get(1);
    cluster.write(primary);
  }

  @AfterEach
  void nothingIsLost() throws Exception {
    if (primary == null) {
      return;
    }
    primary = null;
    cluster.startSidecars();
    cluster.assertNothingLost(cluster.awaitSteady());
    spoilt = false;
  }

  @AfterAll
  void close() {
    if (cluster != null) {
      cluster.close();
    }
  }

  Postgres awaitSuccessor() {
    return cluster.awaitPrimary(List.of(first, second));
  }

  /** Freezes the sender too, or the WAL would wait in the standby's socket. Returns its pid. */
  String starve(Postgres standby) throws Exception {
    String sender =
        primary.ask(
            "SELECT active_pid FROM pg_replication_slots WHERE slot_name = 'zkfc_"
                + standby.id()
                + "'");
    primary.signal("STOP", sender);
    return sender;
  }
}
