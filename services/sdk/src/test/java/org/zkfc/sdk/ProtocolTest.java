package org.zkfc.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.zkfc.health.HAService;
import org.zkfc.health.HAService.TakesGrants;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;

/** The SDK as the sidecar's own client sees it, on a clock that the test moves. */
@Timeout(60)
class ProtocolTest {
  private static final Duration LONG = Duration.ofSeconds(30);
  private static final long HOUR = 3_600_000;

  private final Puppet service = new Puppet();
  private final AtomicLong clock = new AtomicLong();
  private final CompletableFuture<Void> gate = new CompletableFuture<>();
  private ControlEndpoint endpoint;
  private HAService client;

  @BeforeEach
  void start() throws IOException {
    use(ControlEndpoint.builder(service, 0).clock(clock::get));
  }

  @AfterEach
  void stop() {
    gate.complete(null);
    endpoint.close();
  }

  private void use(ControlEndpoint.Builder builder) throws IOException {
    endpoint = builder.start();
    client = ControlEndpointTest.clientOf(endpoint, Map.of());
  }

  private ServiceStatus status() throws IOException {
    return client.status(LONG);
  }

  private void activate(long epoch, long until) throws IOException {
    client.prepareActivation(LONG).transitionToActive(epoch, OptionalLong.of(until), LONG);
  }

  private void becomeActive(long epoch, long until) throws IOException {
    activate(epoch, until);
    await(() -> status().role() == Role.ACTIVE);
  }

  private void grant(long epoch, long until) throws IOException {
    client.ability(TakesGrants.class).orElseThrow().grant(epoch, status().instance(), until, LONG);
  }

  private void standby(long epoch, String follow) throws IOException {
    var upstream =
        follow == null ? null : new org.zkfc.health.Upstream(follow, URI.create("http://b:1"));
    client.transitionToStandby(epoch, upstream, LONG);
  }

  private Future<?> standbyInBackground(long epoch, String follow) {
    FutureTask<?> call =
        new FutureTask<>(
            () -> {
              standby(epoch, follow);
              return null;
            });
    new Thread(call).start();
    return call;
  }

  private static void await(Callable<Boolean> condition) {
    Awaitility.await().atMost(LONG).pollInterval(Duration.ofMillis(5)).until(condition);
  }

  private static void assertRefused(ThrowingCallable call, String words) {
    assertThatThrownBy(call)
        .isInstanceOf(ServiceRefusedException.class)
        .hasMessageContaining(words);
  }

  private static void fail() throws IOException {
    throw new IOException("disk full");
  }

  @Test
  void startsAsStandbyAndActsOnlyBetweenTheTwoCalls() throws IOException {
    assertThat(status())
        .isEqualTo(
            new ServiceStatus(Role.STANDBY, true, true, status().instance(), 0, null, 0L, ""));
    standby(1, null);
    assertThat(service.lease.actingEpoch()).isEmpty();
    becomeActive(5, HOUR);
    Lease first = service.lease;
    assertThat(first.actingEpoch()).hasValue(5);
    standby(5, null);
    assertThat(status().role()).isEqualTo(Role.STANDBY);
    becomeActive(6, HOUR);
    assertThat(first.actingEpoch()).as("an ended lease stays ended").isEmpty();
    assertThat(service.calls).containsExactly("active", "standby", "active");
  }

  @Test
  void theFloorRefusesLateCalls() throws IOException {
    standby(5, null);
    assertRefused(() -> activate(5, HOUR), "not above the floor, 5");
    assertRefused(() -> grant(5, HOUR), "not active");
    becomeActive(6, HOUR);
    activate(6, HOUR);
    assertRefused(() -> standby(5, null), "below the floor, 6");
    assertRefused(() -> grant(7, HOUR), "not active in epoch 7");
    assertRefused(
        () -> client.ability(TakesGrants.class).orElseThrow().grant(6, "other", HOUR, LONG),
        "another process");
    assertThat(service.calls).containsExactly("active");
  }

  @Test
  void anActivationNeverReachesALaterProcess() throws IOException {
    var activation = client.prepareActivation(LONG);
    int port = endpoint.address().getPort();
    endpoint.close();
    use(ControlEndpoint.builder(service, port));
    assertRefused(
        () -> activation.transitionToActive(5, OptionalLong.of(HOUR), LONG), "another process");
  }

  @Test
  void grantsOnlyExtendAndCannotReviveALease() throws IOException {
    becomeActive(5, HOUR);
    grant(5, 3 * HOUR);
    grant(5, 2 * HOUR);
    activate(5, HOUR);
    clock.set(3 * HOUR - 1);
    assertThat(service.lease.actingEpoch()).hasValue(5);
    clock.set(3 * HOUR);
    assertThat(service.lease.actingEpoch()).as("before any timer fires").isEmpty();
    assertRefused(() -> grant(5, 9 * HOUR), "not active");
    assertRefused(() -> activate(5, 9 * HOUR), "floor");
    await(() -> status().role() == Role.STANDBY);
    assertThat(status().detail()).isEqualTo("the lease of epoch 5 ran out");
  }

  @Test
  void aLapseStopsTheServiceWithNobodyAsking() throws IOException {
    becomeActive(5, 10);
    grant(5, 20);
    clock.set(20);
    await(() -> service.calls.contains("standby"));
  }

  @Test
  void anActivationWhoseLeaseHasRunOutStartsNothing() throws IOException {
    clock.set(HOUR);
    assertRefused(() -> activate(5, HOUR), "had run out");
    assertThat(status().role()).isEqualTo(Role.STANDBY);
    assertThat(service.calls).isEmpty();
  }

  @Test
  void aHigherEpochMovesAnActiveServiceAndReplacesItsLease() throws IOException {
    becomeActive(5, 9 * HOUR);
    activate(8, HOUR);
    assertThat(service.lease.actingEpoch()).hasValue(8);
    await(() -> service.calls.size() == 2);
    assertThat(service.calls).containsExactly("active", "epoch 8");
    clock.set(HOUR);
    assertThat(service.lease.actingEpoch()).isEmpty();
  }

  @Test
  void statusAndLeaseAreAnsweredDuringASlowActivation() throws IOException {
    service.position = new Position(4, 70);
    service.onActive = gate::join;
    activate(5, HOUR);
    await(() -> service.calls.contains("active"));
    assertThat(status().role()).isEqualTo(Role.RECOVERING);
    assertThat(status().healthy()).isTrue();
    assertThat(status().position().offset()).isEqualTo(70);
    grant(5, 2 * HOUR);
    clock.set(HOUR);
    gate.complete(null);
    await(() -> status().role() == Role.ACTIVE);
  }

  @Test
  void standbyDuringAnActivationWaitsUntilItHasEndedAndBeenUndone() throws Exception {
    service.onActive = gate::join;
    activate(5, HOUR);
    await(() -> service.calls.contains("active"));
    Future<?> standby = standbyInBackground(6, null);
    await(() -> status().epoch() == 6);

    assertThat(service.lease.actingEpoch()).isEmpty();
    assertThat(status().role()).isEqualTo(Role.RECOVERING);
    assertRefused(() -> activate(7, HOUR), "not yet become standby");
    assertThat(standby).isNotDone();
    gate.complete(null);
    standby.get();
    assertThat(service.calls).containsExactly("active", "standby");
    assertThat(status().role()).isEqualTo(Role.STANDBY);
  }

  @Test
  void standbyInterruptsAnActivationButNotItsOwnCallback() throws IOException {
    service.onActive = gate::get;
    service.onStandby = () -> Thread.sleep(1);
    activate(5, HOUR);
    await(() -> service.calls.contains("active"));
    standby(5, null);
    assertThat(status().role()).isEqualTo(Role.STANDBY);
  }

  @Test
  void aFailedActivationIsUndoneAndExplained() throws IOException {
    service.onActive =
        () -> {
          gate.join();
          throw new NoClassDefFoundError("Store");
        };
    activate(5, HOUR);
    gate.complete(null);
    await(() -> status().role() == Role.STANDBY);
    assertThat(status().detail()).contains("becomeActive threw", "Store");
    assertThat(service.calls).containsExactly("active", "standby");
    assertThat(service.lease.actingEpoch()).isEmpty();
  }

  @Test
  void aFailedStandbyIsNeverReportedAsStandby() throws IOException {
    becomeActive(5, HOUR);
    service.onStandby = ProtocolTest::fail;
    assertRefused(() -> standby(5, "b"), "disk full");
    assertRefused(() -> standby(5, "b"), "disk full");
    assertThat(status().role()).isEqualTo(Role.ACTIVE);
    assertThat(status().healthy()).isFalse();
    assertRefused(() -> activate(6, HOUR), "not yet become standby");

    service.onStandby = () -> {};
    standby(5, null);
    assertThat(status().role()).isEqualTo(Role.STANDBY);
    assertThat(status().healthy()).isTrue();
    assertThat(service.calls).containsExactly("active", "standby", "standby", "standby");
  }

  @Test
  void followIsCalledOnChangeAndAgainAfterAFailure() throws IOException {
    standby(5, "b");
    standby(5, "b");
    standby(6, null);
    service.onFollow = ProtocolTest::fail;
    assertRefused(() -> standby(6, "c"), "disk full");
    service.onFollow = () -> {};
    standby(6, null);
    assertThat(service.calls)
        .containsExactly("follow b5", "follow nobody", "follow c6", "follow nobody");
  }

  @Test
  void followIsCalledAgainWhileTheLinkIsDownOrGoesElsewhere() throws IOException {
    service.link = Link.up("b");
    standby(5, "b");
    standby(5, "b");
    assertThat(service.calls).hasSize(1);

    service.link = Link.down("b", "refused");
    assertThat(status().link()).isEqualTo(new ReplicationLink("b", false, "refused"));
    standby(5, "b");
    service.link = Link.up("c");
    standby(5, "b");
    assertThat(service.calls).containsExactly("follow b5", "follow b5", "follow b5");
  }

  @Test
  void aSlowHealthCheckGetsTheWholeTimeoutAndDoesNotHoldUpTheClock() throws IOException {
    becomeActive(5, HOUR);
    service.onHealth = gate::join;
    clock.set(7);
    assertThat(client.poll(LONG))
        .returns(true, ServiceStatus::healthy)
        .returns(7L, ServiceStatus::clock);

    Duration timeout = Duration.ofSeconds(2);
    await(() -> !client.poll(timeout).healthy());
    assertThat(client.poll(timeout).detail()).contains("has not returned within 2000 ms");
    gate.complete(null);
    await(() -> client.poll(timeout).healthy());
  }

  @Test
  void aLeaseThatEndsInASuspensionStopsTheServiceWithNoCall() throws IOException {
    becomeActive(5, HOUR);
    clock.set(HOUR);
    await(() -> service.calls.contains("standby"));
  }

  @Test
  void aStandbyReportsItsFinalPositionDuringASlowFollow() throws IOException {
    service.position = new Position(5, 1);
    becomeActive(5, HOUR);
    service.onStandby = () -> service.position = new Position(5, 2);
    service.onFollow = gate::join;
    Future<?> standby = standbyInBackground(6, "b");
    await(() -> service.calls.contains("follow b6"));
    assertThat(status().position().offset()).isEqualTo(2);
    assertThat(standby).isNotDone();
  }

  @Test
  void healthIsPassedOnAndAThrowIsUnhealthy() throws IOException {
    service.health = Health.notReady("cache is cold" + "!".repeat(100_000));
    assertThat(status().healthy()).isTrue();
    assertThat(status().ready()).isFalse();
    assertThat(status().detail()).startsWith("cache is cold");
    service.onHealth = ProtocolTest::fail;
    assertThat(status().healthy()).isFalse();
    assertThat(status().detail()).contains("disk full");
  }

  @Test
  void aHealthCheckThatHangsOutsideATransitionIsNotCoveredUp() {
    service.onHealth = gate::join;
    assertThatThrownBy(() -> client.status(Duration.ofMillis(400)))
        .hasMessageContaining("no answer");
  }

  @Test
  void withoutTheLeaseItReportsNoClockAndActsUntilClosed() throws IOException {
    endpoint.close();
    use(ControlEndpoint.builder(service, 0).clock(clock::get).withoutLease());
    assertThat(status().clock()).isNull();
    client.prepareActivation(LONG).transitionToActive(5, OptionalLong.empty(), LONG);
    clock.set(1000 * HOUR);
    await(() -> status().role() == Role.ACTIVE);
    assertThat(service.lease.actingEpoch()).hasValue(5);
    endpoint.close();
    assertThat(service.lease.actingEpoch()).isEmpty();
    assertThat(service.calls).containsExactly("active", "standby");
  }

  @Test
  void progressShowsWhileRecoveryHoldsTheServicesLock() throws IOException {
    service.onActive =
        () -> {
          service.lease.reportProgress("3 of 9 workers");
          gate.get();
        };
    activate(5, HOUR);
    await(() -> status().detail().equals("3 of 9 workers"));
    assertThat(status().role()).isEqualTo(Role.RECOVERING);
    gate.complete(null);
    await(() -> status().role() == Role.ACTIVE);
    assertThat(status().detail()).isEmpty();
  }

  @Test
  void onlyALeaseThatRunsOutCountsAsLapsed() throws IOException {
    becomeActive(5, HOUR);
    standby(5, null);
    becomeActive(6, HOUR);
    clock.set(HOUR);
    standby(7, null);
    assertThat(service.lapses).containsExactly(6L);
    assertThat(service.calls).containsExactly("active", "standby", "active", "standby");
  }
}
