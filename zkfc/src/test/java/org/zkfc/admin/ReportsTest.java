package org.zkfc.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.zkfc.elector.zookeeper.LocalZooKeeper.LAYOUT;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.elector.state.History;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Samples;
import org.zkfc.health.Role;
import org.zkfc.health.Traits;

/** The commands that change nothing. */
class ReportsTest extends StagedCluster {
  private static final HistoryEntry PROMOTION =
      new HistoryEntry(
          1_800_000_000_123L,
          8,
          HistoryEntry.Kind.PROMOTED,
          "b",
          "a",
          "a crashed",
          "a was released",
          List.of(new HistoryEntry.Span("claim", 2), new HistoryEntry.Span("activate", 5)),
          34_000L);

  @Test
  void statusIsAnAlignedTableInWhichForeignTextStaysText() {
    b.healthy = false;
    b.reason = "bad\n\u009b2J";
    b.code = "AILING";
    b.unfit = "disk full";
    b.offset = 42;

    assertThat(haadmin("-status").succeeded().replaceAll(":\\d{5}", ":PORT0"))
        .isEqualTo(
            """
            orders: a is active, but nobody could take over (WARNING)
            b could not take over: disk full.

            MEMBER  ROLE     HEALTH     TAKEOVER  LINK  LAG        ADDRESS          VERSION
            a       active   healthy    -         -     -          127.0.0.1:PORT0  1.2.3
            b       standby  unhealthy  no        -     58 behind  127.0.0.1:PORT0  1.2.3

            a: serving
            b: bad\\u000a\\u009b2J

            What to do:
              Start or mend the service of b. To test it:
                  haadmin -checkHealth b
            """);
    String json = haadmin("-status -json").succeeded();
    JsonObject status = JsonParser.parseString(json).getAsJsonObject();
    assertThat(json).doesNotContain("\u009b");
    assertThat(status.keySet())
        .containsExactly(
            "cluster",
            "epoch",
            "active",
            "paused",
            "suspects",
            "failoverTo",
            "zookeeperError",
            "verdict",
            "members");
    assertThat(status.get("active").getAsString()).isEqualTo("a");
    assertThat(
            status.getAsJsonArray("members").get(1).getAsJsonObject().get("reason").getAsString())
        .isEqualTo(b.reason);
    onTerminal = true;
    assertThat(haadmin("-status").out()).contains("\033[32ma ", "\033[31mb ");
  }

  @Test
  void theSidecarsAloneWillDo() throws Exception {
    zooKeeper.stop();
    assertThat(haadmin("-status").succeeded())
        .contains(
            "a is active, and b could take over", "From the sidecars alone", zooKeeper.address());
    assertThat(haadmin("-getActive").succeeded()).isEqualTo("a\n");

    b.epoch = 8;
    assertThat(haadmin("-getActive").failed()).as("a is deposed").contains("no member is active");

    a.stopSidecar();
    b.stopSidecar();
    assertThat(haadmin("-status").failed()).contains(zooKeeper.address(), "no sidecar answers");
  }

  @Test
  void zooKeeperAloneWillDo() throws Exception {
    a.stopSidecar();
    b.stopSidecar();
    assertThat(haadmin("-status").succeeded())
        .contains("serving (from ZooKeeper; its sidecar")
        .doesNotContain(" yes ");
    assertThat(haadmin("-getActive").succeeded()).isEqualTo("a\n");

    hand.delete(LAYOUT.member("a"));
    assertThat(haadmin("-getActive").failed()).contains("a: its sidecar does not answer");
    assertThat(haadmin("-status").succeeded())
        .contains("no member is known to be active", "Not proved to have stopped: a");
  }

  @Test
  void aDeposedSilentMemberIsNotShownAsActive() {
    a.stopSidecar();
    b.role = Role.ACTIVE;
    b.epoch = 8;
    hand.put(LAYOUT.term(), Samples.activeTerm("b", 8));

    assertThat(haadmin("-status").succeeded()).contains("\na       unknown", "\nb       active");
  }

  @Test
  void aMemberThatSaysItIsNotServingIsNeverNamed() {
    a.healthy = false;
    a.reason = "disk full";

    assertThat(haadmin("-getActive").failed())
        .isEqualTo("Operation failed: no member is active (a: disk full; b: following)");
  }

  @Test
  void servicesAreAskedThemselvesAndAnswerInHadoopsForm() throws Exception {
    zooKeeper.stop();
    a.stopSidecar();
    b.healthy = false;
    assertThat(haadmin("-getServiceState a")).isEqualTo(new Result(0, "active\n", ""));
    assertThat(haadmin("-checkHealth a")).isEqualTo(new Result(0, "", ""));
    assertThat(haadmin("-checkHealth b").failed()).isEqualTo("Health check failed: following");

    b.reachable = false;
    String cause = "cannot ask the service of b: Connection refused";
    assertThat(haadmin("-getServiceState b").failed()).isEqualTo("Operation failed: " + cause);
    assertThat(haadmin("-getAllServiceState").succeeded().lines())
        .containsExactly(
            "127.0.0.1:1" + " ".repeat(40) + "active    ",
            "127.0.0.1:2" + " ".repeat(40) + "Failed to connect: " + cause);
  }

  @Test
  void aServiceThatPeersCannotReachIsAskedThroughItsSidecar() {
    b.binding = Traits.Binding.SENDER;
    b.reachable = false;
    assertThat(haadmin("-getServiceState b").succeeded()).isEqualTo("standby\n");
    b.tooSlowForAFreshPoll = true;
    assertThat(haadmin("-getServiceState b").succeeded()).isEqualTo("standby\n");
  }

  @Test
  void historyGivesCauseProofAndTimes() {
    assertThat(haadmin("-history").succeeded()).isEqualTo("Nothing has happened in orders yet\n");
    History history = History.EMPTY.plus(PROMOTION);
    hand.put(LAYOUT.history(), history);

    assertThat(haadmin("-history").succeeded())
        .startsWith("2027-01-1")
        .contains(":00.123")
        .endsWith(
            """
              epoch 8  b became active, after a
                cause: a crashed
                proof: a was released
                took:  7 ms (claim 2 ms, activate 5 ms)
                no active for 34.0 s
            """);
    assertThat(new Gson().fromJson(haadmin("-history -json").succeeded(), History.class))
        .isEqualTo(history);
  }

  @Test
  void watchPrintsEachChangeOnceAndOutlivesZooKeeper() throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Thread watch = new Thread(() -> capture("", out, terminal -> run("-watch", terminal)));
    watch.start();
    try {
      awaitLine(out, "b: standby, healthy: following");
      hand.put(LAYOUT.term(), Samples.activeTerm("b", 8));
      hand.put(LAYOUT.member("b"), Samples.member("active", "took over"));
      hand.put(LAYOUT.history(), History.EMPTY.plus(PROMOTION));
      awaitLine(out, "proof: a was released");
      awaitLine(out, "orders: b is active in epoch 8");
      assertThat(out.toString(UTF_8)).containsOnlyOnce("a: active, healthy: serving");

      b.role = Role.RECOVERING;
      zooKeeper.stop();
      awaitLine(out, "b: recovering");
    } finally {
      watch.interrupt();
      watch.join();
    }
  }

  private static void awaitLine(ByteArrayOutputStream out, String text) {
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(() -> assertThat(out.toString(UTF_8)).contains(text));
  }
}
