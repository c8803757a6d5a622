package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.zkfc.core.turn.Request;

/** P1: ways to a second active. */
final class ExclusionStoriesTest {
  /** ZooKeeper names a again, though b is active and hears nothing of it. */
  private static Story restoredBehindTheActive(Scenario scenario) {
    Story story = Story.of(scenario);
    story.cluster.backups.take();
    story.failover("b", false);
    story.settlesOn("b");
    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "b");
    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.strike(Fault.ZOOKEEPER_IS_RESTORED, "a");
    return story;
  }

  @Test
  void aRestoredTermIsNotTrustedWhileASidecarKnowsALaterOne() {
    Story story = restoredBehindTheActive(Scenario.of("a", "b").kind(Kind.SCRIPT));

    story.host("a").startSidecar();

    story.staysWith("b", ofMinutes(1));
  }

  @Test
  void aRestoredTermIsNotTrustedWhileAnotherServiceIsActive() {
    Story story = restoredBehindTheActive(Scenario.of("a", "b").kind(Kind.CONNECTION_BOUND));
    story.strike(Fault.SIDECAR_CRASHES, "b");

    story.host("a").startSidecar();
    story.runFor(ofMinutes(1));

    assertThat(story.acting()).hasSize(1);
  }

  @Test
  void newerDataGivesARestoredTermAwayWhenNobodyElseRemembers() {
    Story story = restoredBehindTheActive(Scenario.redis("a", "b"));
    long latest = story.host("b").service.epoch;
    story.strike(Fault.HOST_LOSES_POWER, "b");
    story.host("b").boot();

    story.host("a").startSidecar();

    story.untilActs("a");
    assertThat(story.epoch()).isGreaterThan(latest);
  }

  @Test
  void aRestoredTermThatNamesAnEarlierRunOfTheSidecarDeposesNobody() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.cluster.backups.take();
    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.host("a").startSidecar();
    story.runFor(ofSeconds(30));

    story.strike(Fault.ZOOKEEPER_IS_RESTORED, "a");
    story.runFor(ofMinutes(1));

    story.settlesOn("a");
    assertThat(story.cluster.promotions).isOne();
  }

  @Test
  void aLongGrantIsWaitedOutBehindATermFromBeforeItsActivation() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));
    story.operator.failover("b", false);
    story.until("the claim of b", () -> story.cluster.term().heldBy("b"));
    story.cluster.backups.take();
    story.settlesOn("b");
    story.strike(Fault.OPERATOR_PAUSES, "b");
    story.runFor(ofSeconds(1));
    story.strike(Fault.SIDECAR_IS_STOPPED, "b");
    story.runFor(ofSeconds(1));

    story.strike(Fault.HOST_IS_ISOLATED, "b");
    story.cluster.backups.restore();
    story.operator.pause(false);

    assertThat(story.untilActs("a")).isBetween(ofSeconds(24), ofSeconds(32));
  }

  @Test
  void anActivationThatLandsBehindARestoredTermIsAdopted() {
    Story story = Story.of(Scenario.redis("a", "b"));
    SimService active = story.host("a").service;
    long lost = story.epoch() + 5;
    active.activate(active.connect(), lost, OptionalLong.empty());

    story.until("a later term", () -> story.epoch() > lost);
    story.settlesOn("a");
  }

  @Test
  void epochsGrowAfterARestoreOfTheVeryFirstTerm() {
    Story story = Story.cold(Scenario.of("a", "b").kind(Kind.SCRIPT));
    story.cluster.hosts().forEach(Host::boot);
    story.until("a term", () -> story.cluster.term() != null);
    story.cluster.backups.take();
    story.settlesOn("a");
    story.failover("b", false);
    story.runFor(ofSeconds(5));
    long latest = story.epoch();

    story.cluster.hosts().forEach(host -> host.sidecar.kill());
    story.strike(Fault.ZOOKEEPER_IS_RESTORED, "a");
    story.cluster.hosts().forEach(Host::startSidecar);

    story.settlesOn("a");
    assertThat(story.epoch()).isGreaterThan(latest);
  }

  @Test
  void selffenceEndsASlowScriptBeforeTheLease() {
    Story story = Story.of(Scenario.of("a", "b", "c").kind(Kind.SCRIPT).selfFence());
    story.cluster.slowness = 8 * World.SECOND;
    story.when(
        "b",
        Request.Activate.class::isInstance,
        () -> {
          story.strike(Fault.SLOW_TRANSITIONS, "b");
          story.strike(Fault.HOST_IS_ISOLATED, "b");
        });

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");

    story.untilActs("c");
    story.staysWith("c", ofMinutes(1));
  }

  @Test
  void aKillProvesNothingWhileTheScriptsAddressRemains() {
    Story story =
        Story.of(
            Scenario.of("a", "b").kind(Kind.SCRIPT).lingering().kill().fencing(Scenario.SSHFENCE));
    Runnable mend = story.strike(Fault.DEMOTIONS_FAIL, "a");

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");
    story.until("the kill", story.host("a")::serviceDown);
    story.staysWith("a", ofMinutes(1));

    mend.run();
    story.host("a").startService();
    story.untilActs("b");
  }

  @Test
  void aServiceThatRestartsAsActiveIsDemotedEvenWithoutZooKeeper() {
    Story story = Story.of(Scenario.redis("a", "b"));
    story.cluster.exclusion.waived = true;
    story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");
    story.runFor(ofSeconds(1));

    story.strike(Fault.SERVICE_RESTARTS_AT_ONCE, "b");
    story.host("b").service.setByHand(true);

    assertThat(story.until("b to stop", () -> story.acting().equals(List.of("a"))))
        .isLessThan(ofMillis(50));
  }

  @Test
  void aPeerThatNamesAnotherEpochRenewsNothing() {
    Story story = Story.of(Scenario.of("a", "b", "c").kind(Kind.LEASE_ENFORCING));
    story.strike(Fault.STALE_READS, "c");
    // By degrees, so that c misses no renewal.
    for (long lag = 0; lag <= 10_000; lag += 250) {
      story.host("c").route.lag = lag * World.MILLISECOND;
      story.runFor(ofSeconds(1));
    }
    story.runFor(ofSeconds(15));
    story.failover("b", false);

    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "b");

    assertThat(story.until("the lease to lapse", () -> story.acting().isEmpty()))
        .isLessThan(ofSeconds(3));
  }

  @Test
  void aConfirmationThatARestoreBringsBackCountsNoMore() {
    Story story = Story.cold(Scenario.of("a", "b").kind(Kind.SCRIPT));
    story.operator.confirmFenced("a");
    story.cluster.backups.take();
    story.host("b").boot();
    story.untilActs("b");
    story.host("a").boot();
    story.settlesOn("b");
    story.failover("a", false);
    story.settlesOn("a");
    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.strike(Fault.ZOOKEEPER_IS_RESTORED, "a");
    story.staysWith("a", ofMinutes(1));

    story.strike(Fault.OPERATOR_CONFIRMS, "a");
    story.untilActs("b");
  }

  @Test
  void aConfirmationEndsTheWaitBehindARestoredTerm() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.cluster.backups.take();
    story.failover("b", false);
    story.settlesOn("b");
    story.strike(Fault.ZOOKEEPER_IS_RESTORED, "a");
    story.strike(Fault.HOST_LOSES_POWER, "b");
    story.nobodyActsFor(ofMinutes(1));
    story.operator.confirmFenced("b");
    story.untilActs("a");
  }
}
