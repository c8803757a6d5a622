package org.zkfc.elector.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.zkfc.elector.state.Samples.activeTerm;
import static org.zkfc.elector.state.Samples.member;
import static org.zkfc.elector.state.Samples.note;
import static org.zkfc.elector.zookeeper.LocalZooKeeper.LAYOUT;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.History;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.NodeNames;
import org.zkfc.elector.zookeeper.Hand;
import org.zkfc.elector.zookeeper.LocalZooKeeper;
import org.zkfc.elector.zookeeper.NoZooKeeperException;
import org.zkfc.elector.zookeeper.WriteProxy;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;

@Timeout(60)
class ClusterClientTest {
  private static final FailoverOrder ORDER = new FailoverOrder("one", "b", 7, false);
  private static final String NEWER = "{\"format\":2,\"data\":{}}";

  private LocalZooKeeper server;
  private WriteProxy proxy;
  private ClusterClient client;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    server = new LocalZooKeeper(folder);
    proxy = new WriteProxy(server.port());
    client = ClusterClient.open(LocalZooKeeper.settings(proxy.address(), "", ""));
  }

  @AfterEach
  void stop() throws Exception {
    client.close();
    proxy.close();
    server.close();
  }

  @Test
  void readingAnEmptyZooKeeperCreatesNothing() throws Exception {
    assertThat(client.view()).isEqualTo(new ClusterView(null, Map.of(), Control.NONE, null));
    assertThat(client.history()).isEqualTo(History.EMPTY);
    assertThat(server.has("/zkfc")).isFalse();
  }

  @Test
  void aChangeEndsTheWait() throws Exception {
    try (Hand hand = new Hand(server.settings())) {
      client.view();
      client.awaitChange(Duration.ZERO);
      hand.hold(LAYOUT.member("a"), member("active", "serving"));
      client.awaitChange(Duration.ofHours(1));
      assertThat(client.view().members()).containsOnlyKeys("a");

      hand.put(LAYOUT.term(), activeTerm("a", 7));
      client.awaitChange(Duration.ofHours(1));
      assertThat(client.view().active()).isEqualTo("a");
    }
  }

  @Test
  void aRacingWriterLosesNothing() throws Exception {
    try (Hand hand = new Hand(server.settings())) {
      proxy.beforeNextWrite(
          () -> {
            hand.put(LAYOUT.control(), new Control(false, Map.of("a", 3L), 5));
            hand.put(LAYOUT.history(), History.EMPTY.plus(note("theirs")));
          });
      client.setPaused(true, note("paused"));
      client.append(note("later"));

      assertThat(client.view().control()).isEqualTo(new Control(true, Map.of("a", 3L), 5));
      assertThat(client.history().entries())
          .containsExactly(note("theirs"), note("paused"), note("later"));
    }
  }

  @Test
  void aLostReplyIsNeitherAFailureNorASecondWrite() throws Exception {
    try (Hand hand = new Hand(server.settings())) {
      proxy.loseNextReply();
      client.setPaused(true, note("paused"));
      proxy.loseNextReply();
      client.place(ORDER);

      assertThat(proxy.repliesLost()).isEqualTo(2);
      assertThat(hand.node(LAYOUT.control()).version()).isZero();
      assertThat(client.history().entries()).containsExactly(note("paused"));
      assertThat(client.view().order()).isEqualTo(ORDER);
    }
  }

  @Test
  void damageIsReplacedButANewerFormatIsNot() throws Exception {
    try (Hand hand = new Hand(server.settings())) {
      hand.put(LAYOUT.control(), "oops");
      hand.put(LAYOUT.history(), "oops");
      hand.put(LAYOUT.order(), "oops");
      assertThatIOException().isThrownBy(client::history).withMessageContaining(LAYOUT.history());
      client.setPaused(true, note("paused"));
      client.place(ORDER);
      assertThat(client.view().control().paused()).isTrue();
      assertThat(client.view().order()).isEqualTo(ORDER);
      assertThat(client.history().entries()).containsExactly(note("paused"));

      hand.put(LAYOUT.history(), NEWER);
      client.setPaused(false, note("resumed"));
      hand.put(LAYOUT.control(), NEWER);
      assertThatIOException()
          .isThrownBy(() -> client.setPaused(true, note("again")))
          .withMessageContainingAll(LAYOUT.control(), "format 2");
      assertThat(hand.node(LAYOUT.control()).data()).asString().isEqualTo(NEWER);
      assertThat(hand.node(LAYOUT.history()).data()).asString().isEqualTo(NEWER);
    }
  }

  @Test
  void aConfirmationMustFitThePresentSuspect() throws Exception {
    client.confirmFenced("b", Control.NO_TERM, note("first start"));
    try (Hand hand = new Hand(server.settings())) {
      hand.put(LAYOUT.term(), activeTerm("a", 7));
      for (long stale : List.of(Control.NO_TERM, 6L)) {
        assertThatIOException()
            .isThrownBy(() -> client.confirmFenced("a", stale, note("stale")))
            .withMessageContaining("moved on");
      }
      client.confirmFenced("a", 7, note("down"));
    }
    assertThat(client.view().control().confirmed()).isEqualTo(Map.of("a", 7L, "b", 0L));
  }

  @Test
  void oneOrderStandsAtATimeAndDiesWithItsClient() throws Exception {
    FailoverOrder second = new FailoverOrder("two", "a", 7, false);
    try (ClusterClient first = ClusterClient.open(server.settings())) {
      first.place(ORDER);
      assertThatIOException()
          .isThrownBy(() -> client.place(second))
          .withMessageContaining("a failover to b is in progress");
      client.withdraw(second);
      assertThat(client.view().order()).isEqualTo(ORDER);
    }
    await().until(() -> !server.has(LAYOUT.order()));
    client.place(second);
    client.withdraw(second);
    assertThat(server.has(LAYOUT.order())).isFalse();
  }

  @Test
  void withAuthEveryZnodeIsPrivateAndTheParentCanBeShared() throws Exception {
    ACL ops =
        new ACL(Perms.ALL, new Id("digest", DigestAuthenticationProvider.generateDigest("ops:pw")));
    ACL shared = new ACL(Perms.READ | Perms.CREATE, new Id("world", "anyone"));
    try (ClusterClient owner = open(LAYOUT, "digest:ops:pw", "");
        ClusterClient neighbour = open(new Layout("/zkfc/other"), "digest:other:pw", "")) {
      owner.format(Set.of(), note("formatted"));
      owner.place(ORDER);
      neighbour.setPaused(true, note("paused"));

      for (String path :
          List.of(LAYOUT.base(), LAYOUT.control(), LAYOUT.order(), LAYOUT.history())) {
        assertThat(server.acl(path)).as(path).containsExactly(ops);
      }
      assertThat(server.acl("/zkfc")).containsExactlyInAnyOrder(ops, shared);
      assertThat(neighbour.view().control().paused()).isTrue();
      owner.withdraw(ORDER);
    }
  }

  @Test
  void aClientWithNoCredentialsIsRefused() throws Exception {
    try (Hand owner = new Hand(LocalZooKeeper.settings(server.address(), "digest:ops:pw", ""))) {
      owner.put(LAYOUT.control(), Control.NONE);
      String fix = "zookeeper.auth";
      assertThatIOException().isThrownBy(() -> client.place(ORDER)).withMessageContaining(fix);
      assertThatIOException()
          .isThrownBy(() -> client.setPaused(true, note("paused")))
          .withMessageContaining(fix);
      assertThatIOException()
          .isThrownBy(() -> client.format(Set.of(), note("formatted")))
          .withMessageContaining(fix);
      assertThat(owner.children(LAYOUT.base())).containsExactly("control");
      assertThat(owner.get(LAYOUT.control(), Control.class)).isEqualTo(Control.NONE);
    }
  }

  @Test
  void anExplicitAclIsSetAsWrittenButNeverOnAnExistingAncestor() throws Exception {
    client.setPaused(true, note("paused"));
    List<ACL> before = server.acl("/zkfc");
    try (ClusterClient other = open(new Layout("/zkfc/team/other"), "", "ip:127.0.0.1:rwcd")) {
      other.format(Set.of(), note("formatted"));
    }
    assertThat(server.acl("/zkfc")).isEqualTo(before);
    for (String path : List.of("/zkfc/team", "/zkfc/team/other", "/zkfc/team/other/control")) {
      assertThat(server.acl(path))
          .containsExactly(new ACL(Perms.ALL & ~Perms.ADMIN, new Id("ip", "127.0.0.1")));
    }
  }

  @Test
  void aMissingChrootIsNamed() {
    try (ClusterClient lost =
        ClusterClient.open(LocalZooKeeper.settings(server.address() + "/nowhere", "", ""))) {
      assertThatIOException()
          .isThrownBy(() -> lost.setPaused(true, note("paused")))
          .withMessageContaining("chroot");
    }
  }

  @Test
  void anImpatientClientDoesNotWaitForAServerThatIsDown() throws Exception {
    server.stop();
    try (ClusterClient hasty =
        ClusterClient.openImpatient(server.settings(), Duration.ofHours(1))) {
      assertThatThrownBy(hasty::view)
          .isInstanceOf(NoZooKeeperException.class)
          .hasMessage("no connection to ZooKeeper at " + server.address());
    }
  }

  private ClusterClient open(Layout layout, String auth, String acl) {
    return ClusterClient.open(
        new ZooKeeperSettings(
            server.address(),
            layout,
            Duration.ofSeconds(30),
            auth,
            acl,
            Map.of(),
            NodeNames.PLAIN));
  }
}
