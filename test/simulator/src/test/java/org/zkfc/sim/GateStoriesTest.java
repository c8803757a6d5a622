package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.gate.Tenant;

/** The kernel enforces the lease: {@code netfence}, and the floating IP. */
final class GateStoriesTest {
  private static Story gatedRedis() {
    return Story.of(Scenario.redis("a", "b", "c").netfence());
  }

  @Test
  void aDeadHostIsReplacedWithNoFenceDevice() {
    Story story = gatedRedis();

    story.strike(Fault.HOST_LOSES_POWER, "a");

    assertThat(story.untilActs("b")).isLessThan(ofSeconds(5));
    assertThat(story.count(ReasonCode.LEASE_EXPIRED)).isPositive();
  }

  @Test
  void aScriptWhoseSidecarDiedStaysShutUntilItHasStoodBy() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.SCRIPT).netfence());
    Host a = story.host("a");

    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.untilActs("b");
    assertThat(a.service.promoted()).isTrue();
    a.startSidecar();

    story.settlesOn("b");
    assertThat(a.kernel.shut()).isFalse();
  }

  @Test
  void anOldMasterWithNoSidecarIsDemotedOnceItCanBeReached() {
    Story story = gatedRedis();
    Host a = story.host("a");
    Runnable reconnect = story.strike(Fault.HOST_IS_ISOLATED, "a");
    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.untilActs("b");
    story.runFor(ofSeconds(10));
    assertThat(a.service.promoted()).isTrue();

    reconnect.run();
    story.until("its demotion", () -> !a.service.promoted());
    story.strike(Fault.RULES_ARE_FLUSHED, "a");

    story.runFor(ofSeconds(5));
    assertThat(story.acting()).containsExactly("b");
  }

  @Test
  void anActiveThatTurnsItsSidecarAwayKeepsItsLease() {
    Story story = gatedRedis();

    story.strike(Fault.SIDECARS_ARE_LOCKED_OUT, "a");

    story.staysWith("a", ofSeconds(30));
  }

  @Test
  void writesBehindAShutGateAreWaitedForIfItsSidecarTellsOfThem() {
    Story story =
        Story.of(Scenario.of("a", "b", "c").kind(Kind.CONNECTION_BOUND).replicating().netfence());
    Host a = story.host("a");
    story.cluster.slowness = 2 * World.SECOND;
    story.strike(Fault.SLOW_TRANSITIONS, "a");

    Runnable thaw = story.strike(Fault.SIDECAR_FREEZES, "a");
    Runnable bCopies = story.strike(Fault.REPLICA_LAGS, "b");
    Runnable cCopies = story.strike(Fault.REPLICA_LAGS, "c");
    story.until("the gate to shut", a.kernel::shut);
    Data written = a.data;
    bCopies.run();
    cCopies.run();
    story.until("b to compare", () -> story.report("b").phase().equals("comparing"));
    thaw.run();
    story.until("a successor", () -> !story.acting().isEmpty());

    assertThat(story.host(story.acting().get(0)).data.lacks(written)).isZero();
  }

  @Test
  void writesBehindAShutGateAreCopiedThoughItsSidecarIsDead() {
    for (int lagSeconds : new int[] {1, 30}) {
      Story story =
          Story.of(Scenario.of("a", "b", "c").kind(Kind.CONNECTION_BOUND).replicating().netfence());
      Host a = story.host("a");
      Runnable bCopies = story.strike(Fault.REPLICA_LAGS, "b");
      Runnable cCopies = story.strike(Fault.REPLICA_LAGS, "c");
      story.runFor(ofSeconds(lagSeconds));

      story.strike(Fault.SIDECAR_CRASHES, "a");
      story.until("the gate to shut", a.kernel::shut);
      Data written = a.data;
      bCopies.run();
      cCopies.run();
      story.until("a successor", () -> !story.acting().isEmpty());

      assertThat(story.host(story.acting().get(0)).data.lacks(written)).isZero();
    }
  }

  @Test
  void aServiceThatWasBusyForALeaseIsNotKilled() {
    Story story = gatedRedis();
    SimService b = story.host("b").service;
    story.when(
        "b",
        Request.Activate.class::isInstance,
        () -> story.cluster.world.after(ofMillis(3500).toNanos(), b.block(false)));

    story.strike(Fault.SERVICE_CRASHES, "a");
    story.runFor(ofSeconds(20));

    assertThat(story.acting()).hasSize(1);
    assertThat(story.count(ReasonCode.KILLING)).isZero();
  }

  @Test
  void aGrantThatLandsAfterATakeoverOpensNothing() {
    Story story = gatedRedis();

    story.settlesOn(grantLate(story, Request.Grant.class));

    assertThat(story.count(Coverage.Event.GRANT_CAME_TOO_LATE)).isPositive();
  }

  @Test
  void aGrantThatIsCountedFromItsArrivalMakesTwoActives() {
    Story story = gatedRedis();
    story.host("a").kernel.countsFromArrival = true;

    assertThatThrownBy(() -> grantLate(story, Request.Grant.class))
        .hasMessageContaining("two services act at once");
  }

  @Test
  void aLateRenewalDoesNotBringTheAddressBack() {
    Story story = Story.of(Scenario.redis("a", "b", "c").netfence().floatingIp());

    story.settlesOn(grantLate(story, Request.HoldAddress.class));
  }

  @Test
  void anAddressThatIsCountedFromItsArrivalIsOnTwoHosts() {
    Story story = Story.of(Scenario.redis("a", "b", "c").floatingIp());
    story.host("a").kernel.countsFromArrival = true;

    assertThatThrownBy(() -> grantLate(story, Request.HoldAddress.class))
        .hasMessageContaining("two hosts answer for the address");
  }

  @Test
  void aRestoredTermDoesNotBringTheAddressBackToAFormerActive() {
    Story story = Story.of(Scenario.of("a", "b").floatingIp());
    story.cluster.backups.take();
    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.until("b to have the address", story.host("b").kernel::answersForAddress);

    story.cluster.backups.restore();
    story.host("a").startSidecar();
    story.runFor(ofSeconds(30));

    assertThat(story.host("a").kernel.answersForAddress()).isFalse();
    assertThat(story.acting()).containsExactly("b");
  }

  @Test
  void aRunningSidecarPutsFlushedRulesBack() {
    Story story = gatedRedis();

    story.strike(Fault.RULES_ARE_FLUSHED, "a");
    story.strike(Fault.HOST_IS_ISOLATED, "a");

    story.untilActs("b");
    assertThat(story.cluster.exclusion.breached).isFalse();
  }

  @Test
  void itsNextPollIsEnoughForThat() {
    Story story = gatedRedis();
    Host a = story.host("a");
    Tenant before = a.kernel.rule();
    story.until("a grant", () -> !a.kernel.rule().equals(before));

    story.strike(Fault.RULES_ARE_FLUSHED, "a");
    story.strike(Fault.HOST_IS_ISOLATED, "a");
    story.runFor(ofMillis(400));
    story.strike(Fault.SIDECAR_CRASHES, "a");

    story.until("a successor", () -> story.acting().stream().anyMatch(id -> !id.equals("a")));
    assertThat(story.cluster.exclusion.breached).isFalse();
  }

  @Test
  void aFlushWithNoSidecarIsBeyondThePromise() {
    Story story = gatedRedis();

    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.strike(Fault.RULES_ARE_FLUSHED, "a");
    story.strike(Fault.HOST_IS_ISOLATED, "a");

    assertThatThrownBy(() -> story.untilActs("b")).hasMessageContaining("two services act at once");
    assertThat(story.cluster.exclusion.breached).isTrue();
  }

  @Test
  void soIsAFlushThatOnlyASidecarWithNoZooKeeperComesAfter() {
    Story story = gatedRedis();

    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.strike(Fault.RULES_ARE_FLUSHED, "a");
    story.strike(Fault.HOST_IS_ISOLATED, "a");
    story.host("a").startSidecar();

    assertThatThrownBy(() -> story.untilActs("b")).hasMessageContaining("two services act at once");
    assertThat(story.cluster.exclusion.breached).isTrue();
  }

  /** The active's sidecar freezes just before it passes a renewal on. Returns its successor. */
  private static String grantLate(Story story, Class<?> step) {
    Runnable[] thaw = new Runnable[1];
    story.when("a", step::isInstance, () -> thaw[0] = story.strike(Fault.SIDECAR_FREEZES, "a"));
    story.until("another to act", () -> story.acting().stream().anyMatch(id -> !id.equals("a")));
    String successor = story.cluster.term().holder().member();
    // So that its successor cannot demote it, and only the gate stops it.
    Runnable obeys = story.strike(Fault.DEMOTIONS_FAIL, "a");
    story.runFor(ofSeconds(1));
    obeys.run();
    thaw[0].run();
    story.runFor(ofSeconds(1));
    return successor;
  }
}
