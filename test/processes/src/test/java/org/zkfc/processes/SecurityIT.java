package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.NoAuthException;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.zkfc.config.ConfigFile;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.elector.zookeeper.ZooKeeperZnodes;
import org.zkfc.rig.Await;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;
import org.zkfc.status.PeerClient;

/** A cluster with every secret, mutual TLS to ZooKeeper, and TLS between the sidecars. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SecurityIT {
  private static final String SECRET = "s3cret";

  /** The first bytes of a TLS record. */
  private static final byte[] HALF_A_HELLO = {22, 3, 1, 1};

  private Cluster cluster;
  private Rig rig;
  private String secureZooKeeper;
  private Setup setup;
  private Host active;
  private long start;

  @BeforeAll
  void boot() throws Exception {
    Programs.assumeInstalled("openssl", "openssl");
    cluster = new Cluster("SecurityIT", "a", "b");
    rig = cluster.rig();
    makeKey("ours");
    makeKey("other");
    int securePort = Ports.free();
    secureZooKeeper = "localhost:" + securePort;
    cluster
        .zookeeper()
        .configure(
            """
            serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory
            secureClientPort=%d
            secureClientPortAddress=%s
            ssl.keyStore.location=ours.p12
            ssl.keyStore.password=%s
            ssl.trustStore.location=ours.pem
            """
                .formatted(securePort, Ports.HOST, SECRET));
    rig.write("password", SECRET + "\n");
    cluster.set("zookeeper.connect", secureZooKeeper).set("zookeeper.tls", "true");
    cluster.set("zookeeper.auth", "digest:zkfc:" + SECRET);
    cluster.set("zookeeper.session-timeout", "1m").set("election.lease", "6s");
    cluster.set("service.token", SECRET).knob("token=" + SECRET);
    for (String prefix : List.of("zookeeper.tls.", "status.tls.")) {
      cluster.set(prefix + "ca", "ours.pem").set(prefix + "keystore", "ours.p12");
      cluster.set(prefix + "keystore-password", "@password");
    }
    for (Host host : cluster.hosts()) {
      cluster.set("member." + host + ".controller", "localhost:" + host.statusPort());
      host.startService();
    }
    cluster.zookeeper().start();
    for (Host host : cluster.hosts()) {
      host.startSidecar();
    }
    setup = ConfigFile.load(cluster.config());
    Await.await("an active and a standby")
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(
            () ->
                List.of(report("a").code(), report("b").code())
                    .containsAll(List.of("ACTIVE", "FOLLOWING")));
    active = cluster.host(report("a").code().equals("ACTIVE") ? "a" : "b");
    start = System.nanoTime();
  }

  /** {@code NAME.p12} and its certificate, {@code NAME.pem}, which names localhost alone. */
  private void makeKey(String name) throws Exception {
    String script =
        """
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=$0 \
          -addext subjectAltName=DNS:localhost -keyout $0.key -out $0.pem
        openssl pkcs12 -export -inkey $0.key -in $0.pem -out $0.p12 -passout pass:$1
        """;
    rig.run(Command.of("sh", "-ec", script, name, SECRET)).output();
  }

  private StatusReport report(String id) throws IOException {
    return PeerClient.ask(setup.member(id).orElseThrow(), false, Duration.ofSeconds(20));
  }

  @AfterAll
  void close() throws IOException {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void aClientWithNoCredentialsCanNeitherOrderAFailoverNorDeleteTheLock() throws Exception {
    Layout layout = new Layout(Cluster.BASE);
    byte[] none = {};
    ZooKeeper stranger = cluster.zookeeper().connect();
    try {
      assertThatThrownBy(() -> stranger.delete(layout.lock(), -1))
          .isInstanceOf(NoAuthException.class);
      assertThatThrownBy(() -> stranger.setData(layout.term(), none, -1))
          .isInstanceOf(NoAuthException.class);
      assertThatThrownBy(() -> stranger.setACL(Cluster.BASE, Ids.OPEN_ACL_UNSAFE, -1))
          .isInstanceOf(NoAuthException.class);
      assertThatThrownBy(
              () ->
                  stranger.create(layout.order(), none, Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL))
          .isInstanceOf(NoAuthException.class);
    } finally {
      stranger.close();
    }

    String anonymous =
        cluster
            .configText()
            .replaceAll("zookeeper.(auth|tls).*\n", "")
            .replace(secureZooKeeper, cluster.zookeeper().connectString());
    Path config = rig.write("anonymous", anonymous);
    Rig.Result order =
        rig.run(Command.haadmin("--config", config, "-failover", cluster.other(active)));
    assertThat(order.exit()).isEqualTo(255);
    assertThat(order.err()).contains("zookeeper.auth");
    cluster.journal().assertUndisturbed(active.id(), start, Duration.ZERO);
  }

  @Test
  void theHostsCertificateAloneOpensNothing() throws Exception {
    String text = cluster.configText().replaceAll("zookeeper.auth.*\n", "");
    var settings = ConfigFile.load(rig.write("certificate-only", text)).zookeeper();

    try (ClusterClient client = ClusterClient.open(settings)) {
      assertThatThrownBy(client::history).hasMessageContaining("does not let this client read");
    }
  }

  @Test
  void aZooKeeperWithAnotherAuthorityOrNameIsRefused() throws Exception {
    String good = cluster.configText();
    String byNumber = secureZooKeeper.replace("localhost", Ports.HOST);

    // ZooKeeper's TLS client sometimes fails one attempt by itself, and then makes the next.
    assertThat(firstNews(good, false)).isEqualTo("connected");
    assertThat(firstNews(good.replace("zookeeper.tls.ca = ours", "zookeeper.tls.ca = other"), true))
        .contains("no connection", "certificates");
    assertThat(firstNews(good.replace(secureZooKeeper, byNumber), true))
        .contains("no connection", "certificates");
  }

  private String firstNews(String config, boolean failuresCount) throws Exception {
    CompletableFuture<String> news = new CompletableFuture<>();
    var settings = ConfigFile.load(rig.write("variant", config)).zookeeper();
    try (ZooKeeperZnodes znodes = new ZooKeeperZnodes(settings, Runnable::run)) {
      znodes.start(
          new Znodes.Listener() {
            @Override
            public void connected(long session) {
              news.complete("connected");
            }

            @Override
            public void disconnected(String why) {
              if (failuresCount) {
                news.complete(why);
              }
            }

            @Override
            public void changed(String path) {}
          });
      return news.get(90, TimeUnit.SECONDS);
    }
  }

  @Test
  void noSecretShows() throws Exception {
    List<String> shown = new ArrayList<>();
    shown.add(cluster.haadmin("-history").output());
    for (Host host : cluster.hosts()) {
      shown.add(report(host.id()).toString());
      shown.add(host.sidecar().log());
      shown.add(Files.readString(Path.of("/proc/" + host.sidecar().pid() + "/cmdline")));
      assertThat(host.get("/status").code()).as("plain HTTP").isZero();
    }
    Path wrong = rig.write("wrong", cluster.configText().replace("@password", SECRET + "-not"));
    Rig.Result refusal = rig.run(Command.zkfc("--config", wrong, "--id", "a"));
    assertThat(refusal.exit()).isEqualTo(78);
    assertThat(refusal.err()).contains("tls.keystore", "password").hasLineCount(1);
    shown.add(refusal.err());

    assertThat(shown).allSatisfy(text -> assertThat(text).doesNotContain(SECRET, "\tat "));
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void theLeaseIsRenewedOverTlsPastSilentClientsWhileZooKeeperIsDown() throws Exception {
    try (SilentClients clients = new SilentClients()) {
      clients.besiege(cluster, HALF_A_HELLO);
      cluster.zookeeper().process().kill();
      cluster.journal().assertUndisturbed(active.id(), start, Duration.ofMillis(6500));
      assertThat(report(active.id()).code()).isEqualTo("ACTIVE_WITHOUT_ZOOKEEPER");
    }
  }
}
