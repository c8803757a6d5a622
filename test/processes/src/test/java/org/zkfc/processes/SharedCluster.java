package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.zkfc.elector.state.History;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.rig.Await;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Host;
import org.zkfc.rig.Journal;

/** Tests that take turns on one cluster of two. Each starts with an active and a standby. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SharedCluster {
  Cluster cluster;
  Journal journal;
  Host active;
  Host standby;

  /** The instant at which the test began. */
  long start;

  /** Configures the cluster and starts it. */
  abstract void boot() throws Exception;

  @BeforeAll
  void open() throws Exception {
    cluster = new Cluster(getClass().getSimpleName(), "a", "b");
    journal = cluster.journal();
    boot();
  }

  @BeforeEach
  void settle() throws Exception {
    for (Host host : cluster.hosts()) {
      host.heal();
    }
    active = cluster.awaitSteady();
    standby = cluster.other(active);
    start = System.nanoTime();
  }

  @AfterEach
  void checkJournal() throws IOException {
    journal.assertOneAtATime();
  }

  @AfterAll
  void close() throws IOException {
    cluster.close();
  }

  /** Waits for the standby to take over, and returns what the history says of it. */
  HistoryEntry awaitFailover() {
    long epoch = standby.awaitTakeover(start).epoch();
    HistoryEntry promotion =
        Await.await("epoch " + epoch + " in the history")
            .until(
                () ->
                    new Gson()
                        .fromJson(standby.get("/history").body(), History.class).entries().stream()
                            .filter(entry -> entry.epoch() == epoch)
                            .filter(entry -> entry.kind() == HistoryEntry.Kind.PROMOTED)
                            .findFirst(),
                Optional::isPresent)
            .orElseThrow();
    assertThat(promotion.member()).isEqualTo(standby.id());
    assertThat(promotion.previous()).isEqualTo(active.id());
    return promotion;
  }

  void assertNobodyActivated() throws IOException {
    assertThat(journal.since(start, Journal.Kind.ACTIVATED)).isEmpty();
  }
}
