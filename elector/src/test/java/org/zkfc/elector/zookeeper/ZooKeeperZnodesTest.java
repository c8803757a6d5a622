package org.zkfc.elector.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static javax.security.auth.login.AppConfigurationEntry.LoginModuleControlFlag.REQUIRED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import org.apache.zookeeper.server.auth.DigestLoginModule;
import org.apache.zookeeper.server.auth.ProviderRegistry;
import org.apache.zookeeper.server.auth.SASLAuthenticationProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.NodeNames;
import org.zkfc.elector.zookeeper.Znodes.Code;

class ZooKeeperZnodesTest extends ZnodesContract {
  private final BlockingQueue<Runnable> callbacks = new LinkedBlockingQueue<>();
  private LocalZooKeeper server;
  private volatile String saslUser = "zkfc/a";

  @BeforeEach
  void startServer(@TempDir Path folder) throws Exception {
    server = new LocalZooKeeper(folder);
  }

  @AfterEach
  void stopServer() throws Exception {
    server.close();
  }

  @Test
  void aNewSessionAuthenticatesAgain() {
    Client client = start(LocalZooKeeper.settings(server.address(), "digest:ops:secret", ""));
    client.awaitConnection().write(create("/n", "private"));
    long first = client.session;

    server.expire(first);

    runUntil(() -> client.connected && client.session != first);
    client.write(update("/n", "still ours", 0));
    Client stranger = connect();
    assertThat(stranger.read("/n").code()).isEqualTo(Code.DENIED);
    assertThat(stranger.children("/n").code()).isEqualTo(Code.DENIED);
    assertThat(stranger.multi(update("/n", "", -1))).isEqualTo(Code.DENIED);
  }

  /** Restarts the server with SASL. Each session logs in as {@link #saslUser}. */
  private ZooKeeperSettings withSasl() throws Exception {
    Configuration.setConfiguration(
        new Configuration() {
          @Override
          public AppConfigurationEntry[] getAppConfigurationEntry(String section) {
            Map<String, String> options =
                section.equals("Server")
                    ? Map.of("user_zkfc/a", "secret", "user_zkfc/b", "secret")
                    : Map.of("username", saslUser, "password", "secret");
            return new AppConfigurationEntry[] {
              new AppConfigurationEntry(DigestLoginModule.class.getName(), REQUIRED, options)
            };
          }
        });
    // The server too allows a password login only outside FIPS mode.
    System.setProperty("zookeeper.fips-mode", "false");
    ProviderRegistry.initialize();
    ProviderRegistry.addOrUpdateProvider(authProvider());
    server.stop();
    server.start();
    return new ZooKeeperSettings(
        server.address(),
        LocalZooKeeper.LAYOUT,
        Duration.ofSeconds(30),
        "",
        "",
        Map.of("zookeeper.fips-mode", "false"),
        NodeNames.PLAIN);
  }

  @AfterEach
  void forgetSasl() {
    Configuration.setConfiguration(null);
    System.clearProperty("zookeeper.fips-mode");
  }

  @Test
  void aNewSessionLogsInAgainWithSasl() throws Exception {
    Client client = start(withSasl());
    runUntil(() -> client.connected || !client.heard.isEmpty());
    assertThat(client.heard).isEmpty();
    client.write(create("/n", "private"));
    long first = client.session;

    server.expire(first);

    runUntil(() -> client.connected && client.session != first);
    client.write(update("/n", "still ours", 0));
    assertThat(server.acl("/n")).extracting(acl -> acl.getId().getScheme()).containsExactly("sasl");
  }

  @Test
  void aHostWithAPrincipalOfItsOwnIsToldWhyItIsRefused() throws Exception {
    ZooKeeperSettings settings = withSasl();
    try (ClusterClient first = ClusterClient.open(settings)) {
      first.append(HistoryEntry.note(1, 1, HistoryEntry.Kind.OPERATOR, "", "noted"));
    }

    saslUser = "zkfc/b";

    try (ClusterClient second = ClusterClient.open(settings);
        AccessTrial trial = new AccessTrial(settings, Duration.ofMinutes(1))) {
      assertThatThrownBy(second::history).hasMessageContaining("removeHostFromPrincipal");
      assertThatThrownBy(trial::run).hasMessageContaining("removeHostFromPrincipal");
    }
  }

  private static String authProvider() {
    String key = ProviderRegistry.AUTHPROVIDER_PROPERTY_PREFIX + "sasl";
    System.setProperty(key, SASLAuthenticationProvider.class.getName());
    return key;
  }

  @Test
  void aRefusedLoginIsNamedAndTriedAgain() throws Exception {
    Client client = start(LocalZooKeeper.settings(server.address(), "nosuch:secret", ""));
    runUntil(() -> !client.heard.isEmpty());
    assertThat(client.heard)
        .singleElement()
        .asString()
        .contains("authentication to ZooKeeper at " + server.address() + " failed")
        .doesNotContain("secret");

    server.stop();

    runUntil(() -> client.heard.contains(noConnection(server.address())));
  }

  @Test
  void aRestartKeepsTheSessionAndItsEphemerals() throws Exception {
    Client client = connect();
    client.write(ephemeral("/n"));
    long session = client.session;

    server.stop();
    runUntil(() -> !client.connected);
    assertThat(client.read("/n").code()).isEqualTo(Code.UNKNOWN);
    server.start();

    assertThat(client.awaitConnection().session).isEqualTo(session);
    assertThat(client.read("/n").value().owner()).isEqualTo(session);
    assertThat(client.heard).containsExactly(noConnection(server.address()));
  }

  @Test
  void aWriteFromBeforeTheNewsOfABreakIsNotSent() throws Exception {
    Client client = connect();
    server.stop();
    server.start();
    await().atMost(Duration.ofSeconds(30)).until(() -> server.hasClient(client.session));

    assertThat(client.multi(create("/n", ""))).isEqualTo(Code.UNKNOWN);
    assertThat(client.awaitConnection().read("/n").code()).isEqualTo(Code.NO_NODE);
  }

  @Test
  void aWipedServerGetsANewSession() throws Exception {
    Client client =
        start(
            new ZooKeeperSettings(
                server.address(),
                LocalZooKeeper.LAYOUT,
                Duration.ofMillis(1500),
                "",
                "",
                Map.of(),
                NodeNames.PLAIN));
    client.awaitConnection().write(create("/n", ""));
    long first = client.session;

    server.stop();
    server.wipe();
    server.start();

    runUntil(() -> client.connected && client.session != first);
    assertThat(client.read("/n").code()).isEqualTo(Code.NO_NODE);
  }

  @Test
  void aLostReplyLeavesItAndLaterCallsUnknownInOrder() throws Exception {
    try (WriteProxy proxy = new WriteProxy(server.port())) {
      Client client = start(LocalZooKeeper.settings(proxy.address(), "", "")).awaitConnection();
      List<String> answers = new ArrayList<>();
      proxy.loseNextReply();
      client.znodes.children("/", read -> answers.add("before " + read.code()));
      client.znodes.multi(List.of(ephemeral("/n")), code -> answers.add("write " + code));
      client.znodes.read("/n", read -> answers.add("after " + read.code()));

      runUntil(() -> !client.connected);

      assertThat(client.awaitConnection().read("/n").value().owner()).isEqualTo(client.session);
      assertThat(answers).containsExactly("before OK", "write UNKNOWN", "after UNKNOWN");
    }
  }

  @Test
  void aCreationBetweenAReadAndItsWatchIsReportedBeforeLaterAnswers() throws Exception {
    String path = LocalZooKeeper.LAYOUT.term();
    try (WriteProxy proxy = new WriteProxy(server.port());
        Hand rival = new Hand(server.settings())) {
      Client client = start(LocalZooKeeper.settings(proxy.address(), "", "")).awaitConnection();
      proxy.beforeNextExists(() -> rival.put(path, ""));
      client.znodes.read(path, read -> client.heard.add("read " + read.code()));
      client.znodes.children(
          LocalZooKeeper.LAYOUT.base(), read -> client.heard.add("listed " + read.value()));

      assertThat(client.heardByNow())
          .containsExactly("read NO_NODE", "changed " + path, "listed [term]");
    }
  }

  @Test
  void itWaitsForAServerThatIsDownAtBoot() throws Exception {
    server.stop();
    Client client = start(server.settings());
    runUntil(() -> !client.heard.isEmpty());

    server.start();

    client.awaitConnection().write(create("/n", ""));
    assertThat(client.heard).containsExactly(noConnection(server.address()));
  }

  @Test
  void oneBadNameIsNamedAndNotFatal() throws Exception {
    server.stop();
    String connect = "typo.invalid:" + server.port() + ",localhost:" + server.port();
    Client client = start(LocalZooKeeper.settings(connect, "", ""));
    runUntil(() -> !client.heard.isEmpty());

    server.start();

    client.awaitConnection().write(create("/n", ""));
    assertThat(client.heard)
        .containsExactly(noConnection(connect) + ": cannot resolve typo.invalid");
  }

  @Test
  void closingAnswersEveryCall() {
    Client client = connect();
    List<Code> codes = new ArrayList<>();
    client.znodes.read("/n", read -> codes.add(read.code()));
    client.znodes.close();
    client.znodes.read("/n", read -> codes.add(read.code()));

    runUntil(() -> codes.size() >= 2);

    assertThat(client.read("/n").code()).isEqualTo(Code.UNKNOWN);
    assertThat(codes).hasSize(2).endsWith(Code.UNKNOWN);
    assertThat(client.heard).isEmpty();
  }

  private Client start(ZooKeeperSettings settings) {
    return new Client(new ZooKeeperZnodes(settings, callbacks::add));
  }

  private static String noConnection(String connect) {
    return "disconnected: no connection to ZooKeeper at " + connect;
  }

  @Override
  protected Znodes newZnodes() {
    return new ZooKeeperZnodes(server.settings(), callbacks::add);
  }

  @Override
  protected void runUntil(BooleanSupplier condition) {
    long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("time left").isPositive();
      try {
        Runnable callback = callbacks.poll(10, MILLISECONDS);
        if (callback != null) {
          callback.run();
        }
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  @Override
  protected void expire(long session) {
    server.expire(session);
  }
}
