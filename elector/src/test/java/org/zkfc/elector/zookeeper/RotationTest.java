package org.zkfc.elector.zookeeper;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.zkfc.elector.zookeeper.LocalZooKeeper.LAYOUT;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zkfc.rig.Relay;

/** Changes of {@code zookeeper.auth}, {@code zookeeper.acl} and the servers, on a stock server. */
class RotationTest {
  private static final String OLD = "digest:zkfc:old";
  private static final String NEW = "digest:zkfc:new";
  private static final String BOTH = OLD + "\n" + NEW;

  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final List<Sidecar> sidecars = new ArrayList<>();
  private LocalZooKeeper server;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    server = new LocalZooKeeper(folder);
  }

  @AfterEach
  void stop() throws Exception {
    sidecars.forEach(sidecar -> sidecar.znodes.close());
    thread.shutdown();
    server.close();
  }

  @Test
  void twoStepsKeepEverySessionAndLeaveTheOldSecretNothing() throws Exception {
    makeZnodes(settings(OLD, ""));
    Sidecar a = new Sidecar(settings(OLD, ""));
    Sidecar b = new Sidecar(settings(OLD, ""));
    a.hold(LAYOUT.lock());

    a.reload(settings(BOTH, ""));
    b.hold(LAYOUT.member("b"));
    b.reload(settings(BOTH, ""));
    a.reload(settings(NEW, ""));
    b.hold(LAYOUT.order());
    b.reload(settings(NEW, ""));
    a.hold(LAYOUT.member("a"));

    for (String path :
        List.of(
            "/zkfc",
            LAYOUT.base(),
            LAYOUT.term(),
            LAYOUT.lock(),
            LAYOUT.order(),
            LAYOUT.member("a"),
            LAYOUT.member("b"))) {
      assertThat(passwords(path)).as(path).containsExactly(hash(NEW));
    }
    assertThat(a.sessions).hasSize(3).containsOnly(a.sessions.get(0));
    assertThatIOException()
        .isThrownBy(() -> tryAccess(settings(OLD, "")))
        .withMessageContaining("If zookeeper.auth was changed on the other members, copy it");
  }

  @Test
  void aStartTakesTheSameStepsAndSparesWhatOthersShare() throws Exception {
    String reader = "digest:" + hash("digest:monitor:x") + ":r";
    String neighbour = "digest:" + hash("digest:other:x");
    String shared = rule(OLD) + "," + neighbour + ":rwcda";
    new Sidecar(settings(OLD, shared)).create("/zkfc", false);
    makeZnodes(settings(OLD, rule(OLD) + "," + reader));

    new Sidecar(settings(BOTH, ""));
    await().until(() -> passwords(LAYOUT.base()).contains(hash(NEW)));
    new Sidecar(settings(NEW, ""));
    await().until(() -> !passwords(LAYOUT.base()).contains(hash(OLD)));

    assertThat(passwords(LAYOUT.term())).containsOnly(hash(NEW), hash("digest:monitor:x"));
    assertThat(passwords("/zkfc")).containsOnly(hash(NEW), hash("digest:other:x"));
  }

  @Test
  void aListedAclIsTakenUnlessItWouldShutUsOut() throws Exception {
    makeZnodes(settings(OLD, rule(OLD)));
    Sidecar a = new Sidecar(settings(OLD, rule(OLD)));

    a.take(settings(OLD, rule("digest:zkfc:typo")));
    assertThat(passwords(LAYOUT.term())).containsExactly(hash(OLD));

    a.reload(settings(BOTH, rule(OLD) + "," + rule(NEW)));
    a.reload(settings(NEW, rule(NEW)));
    assertThat(passwords(LAYOUT.term())).containsExactly(hash(NEW));
  }

  @Test
  void anAclThatIsNotOursToChangeIsReported() throws Exception {
    String noAdmin = rule(OLD).replace(":rwcda", ":rwcd");
    makeZnodes(settings(OLD, noAdmin));
    Sidecar a = new Sidecar(settings(OLD, noAdmin));

    a.take(settings(OLD, noAdmin));
    assertThatThrownBy(() -> a.take(settings(BOTH, ""))).hasMessageContaining("the permission a");
  }

  @Test
  void aChangeThatWouldCutTheSidecarOffIsRefused(@TempDir Path folder) throws Exception {
    ZooKeeperSettings running = settings(OLD, "");
    makeZnodes(running);

    assertThatIOException()
        .isThrownBy(() -> AccessTrial.vet(running, settings(NEW, "")))
        .withMessageContaining("first list both the old and the new secret");
    AccessTrial.vet(settings("digest:zkfc:stale", ""), running);
    try (LocalZooKeeper other = new LocalZooKeeper(folder)) {
      assertThatIOException()
          .isThrownBy(
              () -> AccessTrial.vet(running, LocalZooKeeper.settings(other.address(), OLD, "")))
          .withMessageContaining("is another ensemble");
    }
  }

  @Test
  void otherServersAreTakenInTheSameSession() throws Exception {
    makeZnodes(settings(OLD, ""));
    try (Relay relay = Relay.to(server.port())) {
      Sidecar a = new Sidecar(LocalZooKeeper.settings(relay.address(), OLD, ""));
      a.hold(LAYOUT.lock());
      a.reload(settings(OLD, ""));
    }

    Sidecar a = sidecars.get(0);
    a.hold(LAYOUT.member("a"));
    assertThat(a.sessions).hasSize(2).containsOnly(a.sessions.get(0));
    assertThat(server.has(LAYOUT.lock())).isTrue();
  }

  @Test
  void aReloadWithTheSamePasswordsDoesNotWaitForZooKeeper() throws Exception {
    Sidecar a = new Sidecar(settings(OLD, ""));
    server.stop();
    await().until(() -> !a.connected);

    assertThat(
            CompletableFuture.supplyAsync(() -> a.znodes.reconfigure(a.settings).isDone(), thread))
        .succeedsWithin(30, SECONDS)
        .isEqualTo(true);
  }

  private ZooKeeperSettings settings(String auth, String acl) {
    return LocalZooKeeper.settings(server.address(), auth, acl);
  }

  private static void makeZnodes(ZooKeeperSettings settings) throws Exception {
    try (Hand hand = new Hand(settings)) {
      List.of(LAYOUT.term(), LAYOUT.members(), LAYOUT.control()).forEach(at -> hand.put(at, ""));
    }
  }

  private static void tryAccess(ZooKeeperSettings settings) throws Exception {
    try (AccessTrial trial = new AccessTrial(settings, Duration.ofSeconds(30))) {
      trial.run();
    }
  }

  private List<String> passwords(String path) throws Exception {
    return server.acl(path).stream()
        .filter(rule -> rule.getId().getScheme().equals("digest"))
        .map(rule -> rule.getId().getId())
        .toList();
  }

  private static String rule(String auth) throws Exception {
    return "digest:" + hash(auth) + ":rwcda";
  }

  private static String hash(String auth) throws Exception {
    return DigestAuthenticationProvider.generateDigest(auth.substring("digest:".length()));
  }

  private final class Sidecar implements Znodes.Listener {
    final List<Long> sessions = new CopyOnWriteArrayList<>();
    final ZooKeeperZnodes znodes;
    private ZooKeeperSettings settings;
    private volatile boolean connected;

    Sidecar(ZooKeeperSettings settings) {
      this.settings = settings;
      znodes = ZooKeeperZnodes.forSidecar(settings, thread, () -> {});
      sidecars.add(this);
      znodes.start(this);
      awaitConnection();
    }

    void reload(ZooKeeperSettings next) throws Exception {
      AccessTrial.vet(settings, next);
      take(next);
    }

    void take(ZooKeeperSettings next) throws Exception {
      settings = next;
      CompletableFuture.completedFuture(next)
          .thenComposeAsync(znodes::reconfigure, thread)
          .get(30, SECONDS);
      awaitConnection();
    }

    void hold(String path) throws Exception {
      create(path, true);
    }

    void create(String path, boolean ephemeral) throws Exception {
      CompletableFuture<Znodes.Code> code = new CompletableFuture<>();
      List<Znodes.Op> ops = List.of(new Znodes.Create(path, new byte[0], ephemeral));
      thread.execute(() -> znodes.multi(ops, code::complete));
      assertThat(code.get(30, SECONDS)).isEqualTo(Znodes.Code.OK);
    }

    private void awaitConnection() {
      await().pollInterval(Duration.ofMillis(5)).until(() -> connected);
    }

    @Override
    public void connected(long session) {
      sessions.add(session);
      connected = true;
    }

    @Override
    public void disconnected(String why) {
      connected = false;
    }

    @Override
    public void changed(String path) {}
  }
}
