package org.zkfc.elector.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.zkfc.elector.state.Samples.activeTerm;
import static org.zkfc.elector.state.Samples.member;
import static org.zkfc.elector.state.Samples.note;
import static org.zkfc.elector.zookeeper.LocalZooKeeper.LAYOUT;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.History;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.zookeeper.Hand;
import org.zkfc.elector.zookeeper.LocalZooKeeper;
import org.zkfc.elector.zookeeper.WriteProxy;

class FormatTest {
  private LocalZooKeeper server;
  private WriteProxy proxy;
  private ClusterClient client;
  private Hand hand;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    server = new LocalZooKeeper(folder);
    proxy = new WriteProxy(server.port());
    client = ClusterClient.open(LocalZooKeeper.settings(proxy.address(), "", ""));
    hand = new Hand(server.settings());
  }

  @AfterEach
  void stop() throws Exception {
    hand.close();
    client.close();
    proxy.close();
    server.close();
  }

  @Test
  void itKeepsOnlyTheHistoryAndTheEpoch() throws Exception {
    hand.put(LAYOUT.term(), activeTerm("a", 7));
    hand.put(LAYOUT.term() + "/token", "");
    hand.put(LAYOUT.breadcrumb(), "a");
    hand.put(LAYOUT.lock(), "made by hand");
    hand.put(LAYOUT.control(), new Control(true, Map.of("a", 7L), 3));
    hand.put(LAYOUT.base() + "/stray/child", "");
    hand.put(LAYOUT.history(), History.EMPTY.plus(note("before")));
    proxy.loseNextReply();

    format();

    assertThat(proxy.repliesLost()).isOne();
    assertThat(hand.children(LAYOUT.base())).containsExactly("control", "history");
    assertThat(client.view().control()).isEqualTo(new Control(false, Map.of("b", 0L), 7));
    assertThat(client.history().entries()).containsExactly(note("before"), note("formatted"));
  }

  @Test
  void withADamagedTermTheFloorComesFromWhatElseKnowsAnEpoch() throws Exception {
    hand.put(LAYOUT.term(), "oops");
    hand.put(LAYOUT.control(), new Control(false, Map.of(), 20));
    format();
    assertThat(floor()).isEqualTo(20);

    client.append(HistoryEntry.note(1, 30, HistoryEntry.Kind.RESIGNED, "a", "stopped"));
    client.format(Set.of(), note("again"));
    assertThat(floor()).isEqualTo(30);

    client.format(Set.of(), HistoryEntry.note(2, 40, HistoryEntry.Kind.OPERATOR, "", "once more"));
    assertThat(floor()).isEqualTo(40);

    client.format(
        Set.of(), HistoryEntry.note(50, 0, HistoryEntry.Kind.OPERATOR, "", "by the clock"));
    assertThat(floor()).isEqualTo(50);
  }

  @Test
  void itNamesTheLiveControllers() {
    hand.hold(LAYOUT.member("b"), member("standby", "following"));
    hand.hold(LAYOUT.lock(), "a");

    assertThatIOException()
        .isThrownBy(client::checkFormat)
        .withMessageContainingAll("a (it holds the lock), b (host:8019)", "expire");
  }

  @ParameterizedTest
  @ValueSource(strings = {"members/a", "ActiveStandbyElectorLock"})
  void aControllerThatStartsAfterTheCheckStopsIt(String znode) throws Exception {
    hand.put(LAYOUT.term(), activeTerm("a", 7));
    proxy.beforeNextWrite(() -> hand.hold(LAYOUT.base() + "/" + znode, "a"));

    assertThatIOException().isThrownBy(this::format).withMessageContaining("is live for a");
    assertThat(client.view().epoch()).isEqualTo(7);
  }

  @Test
  void aTermWrittenAfterTheCheckCountsForTheFloor() throws Exception {
    proxy.beforeNextWrite(() -> hand.put(LAYOUT.term(), activeTerm("a", 9)));

    format();

    assertThat(client.view().term()).isNull();
    assertThat(floor()).isEqualTo(9);
  }

  private void format() throws IOException {
    client.format(Set.of("b"), note("formatted"));
  }

  private long floor() throws IOException {
    return client.view().control().epochFloor();
  }
}
