package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.InterruptedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.HAService.PausesWrites;
import org.zkfc.health.PeerService.ServesCopies;
import org.zkfc.health.Position;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Upstream;
import org.zkfc.rig.Await;
import org.zkfc.rig.Relay;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** The calls that a controller makes, on real servers with no sidecars. */
class RedisServiceIT extends AdapterCase {
  @Test
  void aStepDownOfAReplicaEndsItsActivationAndDisturbsNothingElse() throws Exception {
    replicate(open(a.start()), open(b.start()));
    try (Jedis reader = b.connect()) {
      long readerId = reader.clientId();
      for (Upstream follow : new Upstream[] {null, upstream(a.url())}) {
        Activation late = open(b).prepareActivation(LONG);
        open(b).transitionToStandby(EPOCH, follow, LONG);

        assertThatIOException().isThrownBy(() -> activate(late, EPOCH + 1));
        assertThat(b.info("master_link_status")).isEqualTo("up");
      }
      assertThat(reader.clientId()).isEqualTo(readerId);
      assertThat(a.info("sync_full") + a.info("sync_partial_ok")).isEqualTo("10");
    }
  }

  @Test
  void aStepDownOfAMasterEndsItsActivationItsClientsAndTheWritesThatWerePaused() throws Exception {
    HAService master = open(a.start());
    HAService replica = open(b.start());
    replicate(master, replica);
    Activation late = master.prepareActivation(LONG);
    master.ability(PausesWrites.class).orElseThrow().pauseWrites(Duration.ofMinutes(5), LONG);
    CompletableFuture<?> held = CompletableFuture.runAsync(() -> a.call("RPUSH", "held", "1"));
    Await.until("the write to wait", () -> !a.info("blocked_clients").equals("0"));
    assertThat(master.status(LONG).role()).isEqualTo(Role.ACTIVE);

    open(a).transitionToStandby(EPOCH, null, LONG);

    assertThat(held)
        .failsWithin(LONG)
        .withThrowableThat()
        .withCauseInstanceOf(JedisConnectionException.class);
    assertThatIOException().isThrownBy(() -> activate(late, EPOCH + 1));
    ServiceStatus after = master.status(LONG);
    assertThat(after.role()).isEqualTo(Role.STANDBY);
    assertThat(a.list("held")).isEmpty();
    Await.until("the last writes", () -> replica.status(LONG).position().equals(after.position()));
  }

  @Test
  void resumingLetsAPausedWriteThrough() throws Exception {
    HAService master = open(a.startPlain());
    master.ability(PausesWrites.class).orElseThrow().pauseWrites(Duration.ofMinutes(5), LONG);
    CompletableFuture<?> held = CompletableFuture.runAsync(() -> a.call("RPUSH", "held", "1"));
    Await.until("the write to wait", () -> a.info("blocked_clients").equals("1"));

    master.ability(PausesWrites.class).orElseThrow().resumeWrites(LONG);

    assertThat(held).succeedsWithin(LONG);
  }

  @Test
  void anActivationNeverReachesALaterProcess() throws Exception {
    Activation late = open(a.start()).prepareActivation(LONG);
    a.service().kill();
    a.start();

    assertThatIOException().isThrownBy(() -> activate(late, EPOCH));
    assertThat(a.info("role")).isEqualTo("slave");
  }

  @Test
  void refreshingTheMarkerNeitherEndsNorUndoesAnAdoption() throws Exception {
    HAService master = open(a.start("appendonly yes"));
    HAService replica = open(b.start());
    awaitLoaded(master);
    replicate(master, replica);
    Activation adoption = master.prepareActivation(LONG);
    awaitRefresh(master);

    activate(adoption, EPOCH + 1);
    awaitRefresh(master);

    assertThat(open(a).status(LONG).position().dataEpoch()).isEqualTo(EPOCH + 1);
  }

  private void awaitRefresh(HAService master) {
    byte[] before = (byte[]) a.call("FCALL_RO", "zkfc_marker", "0");
    Await.await("a new marker")
        .untilAsserted(
            () -> {
              master.poll(LONG);
              assertThat((byte[]) a.call("FCALL_RO", "zkfc_marker", "0")).isNotEqualTo(before);
            });
  }

  @Test
  void anOrderToFollowThatArrivesAfterThePromotionDoesNothing() throws Exception {
    activate(open(a.start()), EPOCH);
    b.start();
    CompletableFuture<byte[]> held = new CompletableFuture<>();
    CompletableFuture<Void> promoted = new CompletableFuture<Void>().orTimeout(30, SECONDS);
    Relay.Tap holdOrders =
        new Relay.Tap() {
          @Override
          public void request(byte[] piece) {
            if (new String(piece, UTF_8).contains("REPLICAOF\r\n") && held.complete(piece)) {
              promoted.join();
            }
          }
        };
    try (Relay slow = Relay.to(URI.create(b.url()).getPort(), () -> holdOrders)) {
      HAService replica = open("redis://" + slow.address());
      FutureTask<Void> order =
          new FutureTask<>(
              () -> {
                replica.transitionToStandby(EPOCH, upstream(a.url()), LONG);
                return null;
              });
      new Thread(order).start();
      assertThat(held).succeedsWithin(LONG);
      activate(open(b), EPOCH + 1);
      promoted.complete(null);

      assertThat(order).failsWithin(LONG.multipliedBy(2));
      assertThat(b.isMaster()).isTrue();
    }
  }

  @Test
  void ordersToFollowUseUpNoConnectionAfterAChangeOfPassword() throws Exception {
    HAService replica = open(b.start());
    replicate(open(a.start()), replica);
    b.call("CONFIG", "SET", "requirepass", "unknown");

    for (int order = 0; order < 5; order++) {
      replica.transitionToStandby(EPOCH, upstream(a.url()), LONG);
    }

    assertThat(replica.status(LONG).link().up()).isTrue();
  }

  @Test
  void aServerThatHasComeBackEmptyServesNoCopies() throws Exception {
    ServesCopies source = open(a.start()).ability(ServesCopies.class).orElseThrow();

    assertThatThrownBy(() -> source.serveCopies(EPOCH, new Position(EPOCH, 14), LONG))
        .isInstanceOf(ServiceRefusedException.class);
    assertThat(a.call("ACL", "GETUSER", "zkfc-replica")).isNull();
  }

  @Test
  void aStepDownFromAnEarlierEpochIsRefused() throws Exception {
    HAService service = open(a.start());
    activate(service, EPOCH);

    assertThatThrownBy(() -> service.transitionToStandby(EPOCH - 1, null, LONG))
        .isInstanceOf(ServiceRefusedException.class);
    assertThat(a.isMaster()).isTrue();
  }

  @Test
  void theEpochIsHiddenFromApplicationsAndSurvivesThem() throws Exception {
    HAService master = open(a.start());
    HAService replica = open(b.start());
    assertThat(replica.status(LONG).position()).isEqualTo(new Position(0, 0));
    replicate(master, replica);
    assertThat(a.call("DBSIZE")).isEqualTo(0L);

    a.call("FLUSHALL");
    b.awaitCopyOf(a);
    assertThat(open(b).status(LONG).position().dataEpoch()).isEqualTo(EPOCH);

    a.call("FUNCTION", "FLUSH");
    a.call("ACL", "DELUSER", "zkfc-replica");
    a.call("RPUSH", "later", "1");
    Await.until(
        "the repair",
        () -> {
          assertThat(master.poll(LONG).position().dataEpoch()).isEqualTo(EPOCH);
          return b.info("master_link_status").equals("up")
              && b.list("later").size() == 1
              && open(b).status(LONG).epoch() == EPOCH;
        });
  }

  @Test
  void aSnapshotKeepsThePositionAndAStrayMasterCannotRaiseIt() throws Exception {
    HAService master = open(a.start());
    replicate(master, open(b.start()));
    a.call("RPUSH", "kept", "1");
    master.transitionToStandby(EPOCH, null, LONG);
    Position saved = master.status(LONG).position();
    a.call("SAVE");

    a.service().kill();
    assertThat(awaitLoaded(open(a.start())).position()).isEqualTo(saved);

    a.service().kill();
    HAService stray = open(a.startPlain());
    assertThat(awaitLoaded(stray).role()).isEqualTo(Role.ACTIVE);
    a.call("RPUSH", "stray", "1");
    assertThat(stray.status(LONG).position()).isEqualTo(saved);
    stray.transitionToStandby(EPOCH, null, LONG);
    assertThat(stray.status(LONG).position()).isEqualTo(saved);
  }

  /**
   * Redis changes its replication id when its first replica attaches. No poll renews the marker.
   */
  @Test
  void writesCountFromTheMomentThatTheFirstReplicaAttaches() throws Exception {
    activate(open(a.start()), EPOCH);
    HAService replica = open(b.start());
    replica.transitionToStandby(EPOCH, upstream(a.url()), LONG);
    b.awaitCopyOf(a);
    a.call("RPUSH", "early", "1");
    Position written = new Position(EPOCH, Long.parseLong(a.info("master_repl_offset")));
    b.awaitCopyOf(a);
    assertThat(replica.status(LONG).position()).isGreaterThanOrEqualTo(written);

    HAService former = open(a);
    former.transitionToStandby(EPOCH, null, LONG);
    assertThat(former.status(LONG).position()).isGreaterThanOrEqualTo(written);

    a.service().kill();
    Await.until("the link to break", () -> b.info("master_link_status").equals("down"));
    assertThat(replica.status(LONG).position()).isGreaterThanOrEqualTo(written);

    b.call("REPLICAOF", "NO", "ONE"); // as by an activation that got no further
    replica.transitionToStandby(EPOCH, null, LONG);
    assertThat(replica.status(LONG).position()).isGreaterThanOrEqualTo(written);
  }

  @Test
  void aServerThatIsLoadingHasNoPosition() throws Exception {
    a.startPlain().call("EVAL", "for i = 1, 5000 do redis.call('SET', i, i) end", "0");
    assertThat(open(a).status(LONG).position().dataEpoch()).isEqualTo(1);
    a.call("SAVE");
    a.service().kill();
    a.startPlain("key-load-delay 20000", "loading-process-events-interval-bytes 1024");
    HAService service = open(a);

    ServiceStatus status = service.status(LONG);

    assertThat(status.healthy() || status.ready()).isFalse();
    assertThat(status.position()).isNull();
    assertThatThrownBy(() -> service.transitionToStandby(EPOCH, null, LONG))
        .hasMessageContaining("loading");
  }

  @Test
  void limitsThatRefuseWritesStopNoTransitionAndStayAsTheyWere() throws Exception {
    HAService service =
        open(a.start("maxmemory 1000", "min-replicas-to-write 1", "replica-serve-stale-data no"));

    activate(service, EPOCH);
    service.transitionToStandby(EPOCH, null, LONG);

    ServiceStatus status = service.status(LONG);
    assertThat(status.role()).isEqualTo(Role.STANDBY);
    assertThat(status.position().dataEpoch()).isEqualTo(EPOCH);
    assertThat(a.setting("maxmemory") + " " + a.setting("min-replicas-to-write"))
        .isEqualTo("1000 1");
  }

  @Test
  void aFrozenServerTimesOut() throws Exception {
    HAService service = open(a.start());
    a.service().freeze();

    assertThatThrownBy(() -> service.status(Duration.ofMillis(200)))
        .isInstanceOf(InterruptedIOException.class);
  }

  @Test
  void theUserInTheManualHasTheRightsItNeeds() throws Exception {
    String user = userOfTheManual();
    HAService master = open(a.start(user));
    replicate(master, open(b.start(user)));
    master.ability(PausesWrites.class).orElseThrow().pauseWrites(LONG, LONG);
    master.ability(PausesWrites.class).orElseThrow().resumeWrites(LONG);
    master.transitionToStandby(EPOCH, null, LONG);
    assertThat(a.info("role")).isEqualTo("slave");

    settings.put("service.password", "hunter2");
    assertThatThrownBy(() -> open(a).status(LONG))
        .isInstanceOf(ServiceRefusedException.class)
        .hasMessageContaining("Check service.password")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void tlsCarriesCallsAndReplicationAndChecksTheName() throws Exception {
    String urlA = startWithTls(a);
    String urlB = startWithTls(b);
    assertThatThrownBy(() -> open(urlA).status(LONG)).hasMessageContaining("service.tls.ca");

    useTheCertificate();
    activate(open(urlA), EPOCH);
    open(urlB).transitionToStandby(EPOCH, upstream(urlA), LONG);
    b.awaitCopyOf(a);

    assertThatThrownBy(() -> open(urlA.replace("127.0.0.1", "localhost")).status(LONG))
        .hasMessageContainingAll("TLS failed", "localhost");
  }
}
