package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.elector.state.HistoryEntry;

/** What it takes to replace a member that has gone silent. */
final class FencingStoriesTest {
  @Test
  void aDeadSidecarsServiceIsAskedToStepDownAndIsNotFenced() {
    Story story = Story.of(Scenario.of("a", "b").fencing(Scenario.POWER));

    story.strike(Fault.SIDECAR_CRASHES, "a");

    assertThat(story.untilActs("b")).isBetween(ofSeconds(2), ofMillis(3100));
    assertThat(story.lastPromotion().proof()).startsWith("stepped down");
    assertThat(story.host("a").on()).isTrue();
  }

  @Test
  void aFrozenHostThatEnforcesTheLeaseIsReplacedWithinIt() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));

    Runnable thaw = story.strike(Fault.HOST_FREEZES, "a");
    assertThat(story.untilActs("b")).isLessThan(ofMillis(3100));
    thaw.run();

    story.settlesOn("b");
    story.staysWith("b", ofSeconds(30));
  }

  @Test
  void aFrozenHostsSilenceCountsAgainstItsGrace() {
    Story story = Story.of(Scenario.of("a", "b").fencing(Scenario.POWER));

    story.strike(Fault.HOST_FREEZES, "a");

    assertThat(story.untilActs("b")).isLessThan(ofMillis(3100));
  }

  @Test
  void aStandbyWaitsUntilTheOldActiveIsFenced() {
    Story story = Story.of(Scenario.of("a", "b").fencing(Scenario.POWER));
    Runnable repair = story.strike(Fault.FENCES_FAIL, "b");

    story.strike(Fault.HOST_IS_ISOLATED, "a");
    story.staysWith("a", ofMinutes(5));
    assertThat(story.history())
        .filteredOn(entry -> entry.kind() == HistoryEntry.Kind.GAVE_UP)
        .hasSize(1);

    repair.run();
    story.untilActs("b");
  }

  @Test
  void aHostThatIsOffCannotBeFencedBySshAndTheReasonSaysWhatToDo() {
    Story story = Story.of(Scenario.of("a", "b").fencing(Scenario.SSHFENCE));

    story.strike(Fault.HOST_LOSES_POWER, "a");
    story.nobodyActsFor(ofSeconds(50));
    assertThat(story.reason("b"))
        .contains("could not be fenced (sshfence: ", "haadmin -confirmFenced a");

    story.operator.confirmFenced("a");
    assertThat(story.untilActs("b")).isLessThan(ofMillis(50));
  }

  @Test
  void aConfirmationDoesNotSpeakForALaterEpoch() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.strike(Fault.OPERATOR_CONFIRMS, "a");
    story.untilActs("b");
    story.host("a").boot();
    story.settlesOn("b");
    assertThat(story.failover("a", false)).isEqualTo("done");

    story.strike(Fault.HOST_FREEZES, "a");

    story.staysWith("a", ofMinutes(2));
  }

  @Test
  void theNextMethodRunsWhenOneHangs() {
    Story story = Story.of(Scenario.of("a", "b").fencing(Scenario.SSHFENCE, Scenario.POWER));

    story.strike(Fault.HOST_FREEZES, "a");

    assertThat(story.untilActs("b")).isBetween(ofSeconds(30), ofSeconds(34));
    assertThat(story.lastPromotion().proof()).isEqualTo("fenced: a, by shell");
  }

  @Test
  void inAPartitionOnlyTheHolderFences() {
    Story story = Story.of(Scenario.of("a", "b").fencing(Scenario.POWER));

    story.strike(Fault.HOST_IS_ISOLATED, "b");
    story.staysWith("a", ofMinutes(2));

    assertThat(story.count(ReasonCode.FENCING)).isZero();
  }

  @Test
  void aFenceIsCancelledByAnotherProof() {
    Story story = Story.of(Scenario.of("a", "b").fencing(Scenario.POWER));
    story.cluster.slowness = 20 * World.SECOND;
    story.strike(Fault.FENCES_ARE_SLOW, "b");
    Runnable thaw = story.strike(Fault.HOST_FREEZES, "a");
    story.until("the fence to start", () -> story.count(ReasonCode.FENCING) > 0);

    thaw.run();
    story.settlesOn("b");
    story.runFor(ofMinutes(1));

    assertThat(story.host("a").on()).isTrue();
  }

  @Test
  void aStoreThatFencesReplacesADeadHostOnceTheMethodsHaveFailed() {
    Story story =
        Story.of(Scenario.of("a", "b").kind(Kind.STORAGE_FENCED).fencing(Scenario.SSHFENCE));

    story.strike(Fault.HOST_LOSES_POWER, "a");

    story.untilActs("b");
    assertThat(story.count(ReasonCode.FENCING)).isOne();
    assertThat(story.lastPromotion().proof()).startsWith("storage");
  }

  @Test
  void underSelffenceAnIsolatedSidecarDemotesItsOwnServiceFirst() {
    Story story = Story.of(Scenario.of("a", "b").selfFence());

    story.strike(Fault.HOST_IS_ISOLATED, "a");

    story.untilActs("b");
    assertThat(story.lastPromotion().proof()).startsWith("selffence");
  }

  @Test
  void selffenceIsNotTrustedOfASidecarThatSaidItFailed() {
    Story story = Story.of(Scenario.of("a", "b").selfFence());
    story.strike(Fault.DEMOTIONS_FAIL, "a");

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");

    story.staysWith("a", ofMinutes(2));
  }

  @Test
  void aMemberThatTheActiveDoesNotKnowMayNotUseTheLease() {
    Scenario scenario = Scenario.of("a", "b", "c").kind(Kind.LEASE_ENFORCING);
    scenario.newcomer = "c";
    Story story = Story.cold(scenario);
    story.host("b").startService();
    story.host("a").boot();
    story.untilActs("a");
    story.host("b").boot();
    story.host("c").boot();
    story.runFor(ofSeconds(5));

    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "a");
    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "b");
    story.host("c").to(story.host("a")).cut();

    story.staysWith("a", ofMinutes(2));
  }

  @Test
  void aStuckControlLoopStopsSayingThatItHolds() {
    Story story = Story.of(Scenario.of("a", "b"));

    story.strike(Fault.CONTROL_LOOP_STICKS, "a");

    assertThat(story.untilActs("b")).isLessThan(ofSeconds(5));
  }

  @Test
  void aStandbyThatWasFrozenAsksBeforeItClaims() {
    Story story = Story.of(Scenario.of("a", "b").fencing(Scenario.POWER));
    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "a");
    story.runFor(ofSeconds(2));

    Runnable thaw = story.strike(Fault.SIDECAR_FREEZES, "b");
    story.runFor(ofSeconds(5));
    thaw.run();

    story.staysWith("a", ofSeconds(30));
  }
}
