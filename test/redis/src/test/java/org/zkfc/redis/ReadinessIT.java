package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.HAService.PausesWrites;
import org.zkfc.health.HAService.Unblocks;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceBusyException;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.rig.Await;
import org.zkfc.rig.Relay;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/** What a poll makes of a server that is busy, full, locked or crippled. */
class ReadinessIT extends AdapterCase {
  @Test
  void onlyAPollChangesAnything() throws Exception {
    HAService master = open(a.start());
    activate(master, EPOCH);
    a.call("ACL", "DELUSER", "zkfc-replica", "zkfc-activator");

    for (int i = 0; i < 100; i++) {
      master.status(LONG);
    }
    assertThat((List<?>) a.call("ACL", "USERS")).hasSize(1);

    Await.until(
        "the repair",
        () -> master.poll(LONG).healthy() && a.call("ACL", "GETUSER", "zkfc-replica") != null);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aScriptOrFunctionThatHasWrittenNothingIsEnded(boolean fewRights) throws Exception {
    String user = fewRights ? userOfTheFirstRelease() : userOfTheManual();
    HAService service = open(a.startPlain(user, "busy-reply-threshold 20"));
    assertThat(service.poll(LONG).obstacle()).isNull();
    assertThat(service.ability(Unblocks.class).orElseThrow().unblock(LONG)).isFalse();
    String function = "redis.register_function('spin', function(KEYS, ARGV) %s end)";
    a.call("FUNCTION", "LOAD", "#!lua name=app\n" + function.formatted(Server.SPIN));

    for (String[] how : new String[][] {{"EVAL", Server.SPIN}, {"FCALL", "spin"}}) {
      CompletableFuture<?> run = a.spin(how[0], how[1], "0", "60");
      assertThatThrownBy(() -> service.poll(LONG)).isInstanceOf(ServiceBusyException.class);

      assertThat(service.ability(Unblocks.class).orElseThrow().unblock(LONG)).isTrue();

      assertThat(run).failsWithin(LONG).withThrowableThat().withMessageContaining("killed");
      assertThat(service.poll(LONG).healthy()).isTrue();
    }
    CompletableFuture<?> writing =
        a.spin("EVAL", "redis.call('SET', 'k', 1) " + Server.SPIN, "0", "60");
    assertThat(service.ability(Unblocks.class).orElseThrow().unblock(LONG)).isFalse();
    assertThat(writing).isNotDone();
  }

  @Test
  void aFullServerIsPromotedAndDemotedOverTheConnectionsThatAreHeld() throws Exception {
    HAService service = open(a.start(userOfTheFirstRelease()));
    service.poll(LONG);
    try (Jedis last = a.fill()) {
      assertThatThrownBy(() -> open(a).status(LONG))
          .isInstanceOf(LockedOutException.class)
          .hasMessageContaining("maxclients");
      assertThat(service.poll(LONG).obstacle()).isNull();

      activate(service, EPOCH);
      service.ability(PausesWrites.class).orElseThrow().pauseWrites(LONG, LONG);
      assertThat(service.poll(LONG).role()).isEqualTo(Role.ACTIVE);
      assertThat(last.info()).contains("role:master");

      service.transitionToStandby(EPOCH, null, LONG);
      ServiceStatus demoted = service.poll(LONG);
      assertThat(demoted.role()).isEqualTo(Role.STANDBY);
      assertThat(demoted.obstacle()).contains("maxclients");
    }
  }

  @Test
  void aHangUpOverTlsIsASignOfLifeOnlyWhileTheProcessRuns() throws Exception {
    int port = URI.create(startWithTls(a)).getPort();
    useTheCertificate();
    try (Relay relay = Relay.to(port)) {
      HAService service = open("rediss://" + relay.address());
      service.poll(LONG);
      try (Jedis last = a.fill()) {
        last.clientKill(ClientKillParams.clientKillParams().type(ClientType.NORMAL));

        assertThatThrownBy(() -> service.poll(LONG))
            .isInstanceOf(LockedOutException.class)
            .hasMessageContaining("maxclients");
      }

      a.service().kill();
      assertThatIOException()
          .isThrownBy(() -> service.poll(LONG))
          .isNotInstanceOf(ServiceRefusedException.class);
    }
  }

  @Test
  void aDemotionThatIsRefusedLeavesTheMasterItsClients() throws Exception {
    HAService service = open(a.startPlain(userOfTheManual() + " -replicaof"));
    try (Jedis client = a.connect()) {
      assertThatThrownBy(() -> service.transitionToStandby(EPOCH, null, LONG))
          .isInstanceOf(ServiceRefusedException.class);

      assertThat(client.set("k", "v")).isEqualTo("OK");
    }
  }

  @Test
  void connectionsThatASnapshotKeepsOpenAreNoHang() throws Exception {
    HAService service = open(a.startPlain());
    service.poll(LONG);
    a.beginALongSave();
    a.call("CLIENT", "KILL", "TYPE", "normal");

    for (int i = 0; i < 4; i++) {
      assertThat(service.poll(Duration.ofSeconds(5)).healthy()).isTrue();
    }
  }

  @Test
  void aChangedPasswordIsAnObstacleAtTheNextPoll() throws Exception {
    HAService service = open(a.start());
    assertThat(service.poll(LONG).obstacle()).isNull();
    try (Jedis operator = a.connect()) {
      operator.configSet("requirepass", "another");

      assertThat(service.poll(LONG).obstacle()).contains("service.password");
      assertThatThrownBy(() -> open(a).status(LONG)).isInstanceOf(LockedOutException.class);

      operator.configSet("requirepass", Server.PASSWORD);
      assertThat(service.poll(LONG).obstacle()).isNull();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"CONFIG", "REPLICAOF", "ACL", "FUNCTION", "CLIENT"})
  void aRenamedCommandIsNamedByTheFirstPollOfAMaster(String command) throws Exception {
    ServiceStatus status = open(a.startPlain("rename-command " + command + " x")).poll(LONG);

    assertThat(status.healthy()).isTrue();
    assertThat(status.obstacle()).contains("no command " + command + ",");
  }

  @Test
  void aRightThatIsTakenAwayIsNamed() throws Exception {
    HAService service = open(a.start(userOfTheFirstRelease()));
    assertThat(service.poll(LONG).obstacle()).isNull();

    a.call("ACL", "SETUSER", "zkfc", "-replicaof", "-client|kill");

    assertThat(Await.await("it").until(() -> service.poll(LONG).obstacle(), text -> text != null))
        .endsWith("ACL SETUSER zkfc +replicaof +client|kill");
  }

  @Test
  void priorityZeroBarsAReplicaAndNoStandbyTakesWrites() throws Exception {
    HAService master = open(a.startPlain("replica-priority 0", "replica-read-only no"));
    assertThat(master.poll(LONG).obstacle()).isNull();
    master.transitionToStandby(EPOCH, null, LONG);
    assertThatThrownBy(() -> a.call("SET", "k", "v")).hasMessageContaining("READONLY");

    a.call("CONFIG", "SET", "replica-read-only", "no");

    assertThat(master.poll(LONG).obstacle()).contains("replica-priority");
    assertThatThrownBy(() -> a.call("SET", "k", "v")).hasMessageContaining("READONLY");
  }

  /** The pause is aimed at the moment between the marker's refusal and its second try. */
  @Test
  void aPauseNeverFindsTheLimitsLifted() throws Exception {
    HAService master = open(a.start("maxmemory 100mb", "min-replicas-to-write 1"));
    try (Jedis operator = a.connect()) {
      for (int round = 0; round < 300; round++) {
        long epoch = EPOCH + round;
        Activation activation = master.prepareActivation(LONG);
        CompletableFuture<?> done =
            CompletableFuture.runAsync(
                () -> assertThatNoException().isThrownBy(() -> activate(activation, epoch)));
        for (int i = 0; i < round % 12; i++) {
          operator.ping();
        }
        operator.clientPause(LONG.toMillis(), ClientPauseMode.WRITE);
        while (!done.isDone() && operator.info("clients").contains("blocked_clients:0")) {
          Thread.onSpinWait();
        }

        assertThat(operator.configGet("maxmemory", "min-replicas-to-write"))
            .isEqualTo(Map.of("maxmemory", "104857600", "min-replicas-to-write", "1"));
        operator.clientUnpause();
        assertThat(done).succeedsWithin(LONG);
      }
    }
  }
}
