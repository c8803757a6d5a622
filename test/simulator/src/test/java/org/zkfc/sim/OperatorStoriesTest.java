package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.core.turn.Event;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.HistoryEntry;

/** Handovers, pauses, and sidecars that are stopped or restarted. */
final class OperatorStoriesTest {
  @Test
  void theHistorySaysHowLongNoServiceWasActive() {
    for (Fault blow :
        List.of(Fault.SERVICE_CRASHES, Fault.HOST_LOSES_POWER, Fault.SIDECAR_CRASHES)) {
      for (Fault delay :
          List.of(Fault.FENCES_ARE_SLOW, Fault.OPERATOR_PAUSES, Fault.SERVICE_IS_UNHEALTHY)) {
        Story story =
            Story.of(Scenario.of("a", "b").kind(Kind.CONNECTION_BOUND).fencing(Scenario.POWER));
        story.cluster.world.after(34 * World.SECOND, story.strike(delay, "b"));
        story.runFor(ofSeconds(1));
        story.strike(blow, "a");
        story.until("a to stop", () -> !story.acting().contains("a"));
        long truth = story.untilActs("b").toMillis();

        // A host that dies is last heard of at a renewal.
        long slack = blow == Fault.HOST_LOSES_POWER ? 1100 : 300;
        assertThat(story.lastPromotion().outageMillis())
            .as(blow + " " + delay)
            .isBetween(truth - 10, truth + slack);
      }
    }
  }

  @Test
  void aStandbyDoesNotCallADeadActiveActiveDuringAPause() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.operator.pause(true);
    story.runFor(ofSeconds(1));
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.runFor(ofSeconds(1));

    assertThat(story.reason("b")).contains("its service is not healthy");
  }

  @Test
  void anOutageThatBeginsWhileZooKeeperStandsStillCountsInFull() {
    for (int seconds : List.of(2, 15)) {
      Story story = Story.of(Scenario.of("a", "b"));
      story.cluster.world.after(
          2L * seconds * World.SECOND, story.strike(Fault.ZOOKEEPER_STALLS, "a"));
      story.runFor(ofSeconds(seconds));
      story.strike(Fault.SERVICE_CRASHES, "a");
      long truth = story.untilActs("b").toMillis();

      assertThat(story.lastPromotion().outageMillis())
          .satisfiesAnyOf(
              told -> assertThat(told).isNull(),
              told -> assertThat(told).isBetween(truth - 10, truth + 2500));
    }
  }

  @Test
  void aServiceThatWasGoneBeforeTheKillIsNotSaidToHaveBeenKilled() {
    Story story = Story.of(Scenario.redis("a", "b"));
    story.when("a", Request.Kill.class::isInstance, story.host("a")::killService);
    story.host("a").service.pauseWrites(20 * World.SECOND);
    story.runFor(ofSeconds(1));
    story.strike(Fault.SERVICE_FREEZES, "a");
    story.untilActs("b");

    assertThat(story.lastPromotion().proof()).contains("exited");
  }

  @Test
  void anOutageThatNobodySawBeginIsGivenNoLength() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.strike(Fault.HOST_LOSES_POWER, "a");
    story.strike(Fault.HOST_LOSES_POWER, "b");
    story.runFor(ofSeconds(60));

    story.cluster.hosts().forEach(Host::boot);
    story.until("an active", () -> !story.acting().isEmpty());
    story.runFor(ofSeconds(1));

    assertThat(story.lastPromotion().epoch()).isEqualTo(story.cluster.term().epoch());
    assertThat(story.lastPromotion().outageMillis()).isNull();
  }

  @Test
  void aSidecarThatStartsDuringAnOutageKnowsItsLengthToo() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.strike(Fault.SIDECAR_CRASHES, "b");
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.runFor(ofSeconds(34));
    story.host("b").startSidecar();
    story.untilActs("b");

    assertThat(story.lastPromotion().outageMillis()).isBetween(34_000L, 34_500L);
  }

  @Test
  void aHandoverLosesNothing() {
    Story story = Story.of(Scenario.of("a", "b", "c").replicating().priority("b", 200));

    assertThat(story.failover("c", false)).isEqualTo("done");

    story.settlesOn("c");
    assertThat(story.count(Coverage.Check.HANDOVER_LOST_NOTHING)).isOne();
  }

  @Test
  void aHandoverToATargetThatCannotCatchUpDisturbsNothing() {
    Story story = Story.of(Scenario.of("a", "b").replicating());
    story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(1));

    story.operator.failover("b", false);
    story.staysWith("a", ofSeconds(30));

    assertThat(story.operator.verdict).contains("did not catch up");
  }

  @Test
  void aTargetThatMissesTheLastWritesGivesTheRoleBack() {
    Story story = Story.of(Scenario.of("a", "b").replicating());
    story.when(
        "a", Request.StepDown.class::isInstance, () -> story.strike(Fault.REPLICA_LAGS, "b"));

    assertThat(story.failover("b", false))
        .startsWith("the handover to b failed: it did not catch up");

    assertThat(story.acting()).containsExactly("a");
  }

  @Test
  void aTargetThatFailsMidwayGivesTheRoleBackToTheOldActive() {
    Story story = Story.of(Scenario.of("a", "b", "c").priority("c", 200));
    story.strike(Fault.ACTIVATIONS_FAIL, "b");

    assertThat(story.failover("b", false)).contains("handover to b failed", "activation");

    story.settlesOn("a");
  }

  @Test
  void aSlowStepDownThatBlocksHealthCallsIsNotCutShort() {
    Story story = Story.of(Scenario.of("a", "b").kill().replicating());
    story.cluster.slowness = 12 * World.SECOND;
    story.host("a").give(Quirk.BLOCKS_HEALTH);
    story.strike(Fault.SLOW_TRANSITIONS, "a");

    assertThat(story.failover("b", false)).isEqualTo("done");

    assertThat(story.host("a").serviceDown()).isFalse();
  }

  @Test
  void aCrashThatRacesAHandoverEndsWithOneActiveAndATrueVerdict() {
    for (String victim : List.of("a", "b")) {
      Story story = Story.of(Scenario.of("a", "b"));
      story.when(
          "a",
          Request.StepDown.class::isInstance,
          () -> story.strike(Fault.SERVICE_CRASHES, victim));

      String verdict = story.failover("b", false);

      assertThat(story.acting()).containsExactly(victim.equals("a") ? "b" : "a");
      assertThat(verdict.equals("done")).isEqualTo(victim.equals("a"));
    }
  }

  @Test
  void whilePausedNothingIsPromotedDemotedOrFenced() {
    Story story = Story.of(Scenario.of("a", "b").kill().fencing(Scenario.POWER));
    Runnable resume = story.strike(Fault.OPERATOR_PAUSES, "a");

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");
    story.staysWith("a", ofMinutes(1));
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.nobodyActsFor(ofMinutes(1));
    assertThat(story.reason("a")).contains("paused", "-resume");
    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.nobodyActsFor(ofMinutes(1));
    assertThat(story.host("a").on()).isTrue();

    resume.run();
    story.untilActs("b");
  }

  @Test
  void aPauseSurvivesTheLossOfZooKeepersData() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.strike(Fault.OPERATOR_PAUSES, "a");
    story.runFor(ofSeconds(1));

    story.strike(Fault.ZOOKEEPER_LOSES_ITS_DATA, "a");
    story.runFor(ofSeconds(10));

    assertThat(story.operator.control().paused()).isTrue();
    assertThat(story.cluster.settledActive()).isEqualTo("a");
  }

  @Test
  void anOperatorCanHandOverWhilePaused() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.strike(Fault.OPERATOR_PAUSES, "a");

    assertThat(story.failover("b", false)).isEqualTo("done");

    story.settlesOn("b");
  }

  @Test
  void aSidecarThatIsStoppedHandsOverFirst() {
    Story story = Story.of(Scenario.of("a", "b").replicating());

    story.strike(Fault.SIDECAR_IS_STOPPED, "a");
    story.until("the sidecar to exit", story.host("a")::sidecarDown);

    assertThat(story.host("a").sidecar.exit.failure()).isFalse();
    assertThat(story.acting()).containsExactly("b");
    assertThat(story.host("a").service.upstream).isEqualTo("b");
  }

  @Test
  void aStandbyThatHasOnlyJustRecoveredIsAskedToo() {
    Story story = Story.of(Scenario.of("a", "b"));
    Runnable cure = story.strike(Fault.SERVICE_IS_UNHEALTHY, "b");
    story.runFor(ofSeconds(1));

    cure.run();
    story.strike(Fault.SIDECAR_IS_STOPPED, "a");

    assertThat(story.untilActs("b")).isLessThan(ofMillis(100));
  }

  @Test
  void withNobodyToTakeOverItLeavesTheServiceActive() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.strike(Fault.HOST_LOSES_POWER, "b");

    story.strike(Fault.SIDECAR_IS_STOPPED, "a");
    story.staysWith("a", ofSeconds(30));

    assertThat(story.host("a").sidecar.exit.reason().text()).contains("no standby can take over");
  }

  @Test
  void aSidecarIsUpgradedWhilePausedWithNoTransitionEvenUnderTheLease() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));
    Runnable resume = story.strike(Fault.OPERATOR_PAUSES, "a");
    story.runFor(ofSeconds(1));

    story.strike(Fault.SIDECAR_IS_STOPPED, "a");
    story.staysWith("a", ofSeconds(20));
    assertThat(story.host("a").sidecarDown()).isTrue();
    story.host("a").startSidecar();
    resume.run();
    story.staysWith("a", ofSeconds(40));

    story.strike(Fault.HOST_FREEZES, "a");
    assertThat(story.untilActs("b")).isLessThan(ofMillis(3100));
  }

  @Test
  void aStopThatOvertakesTheNewsOfAPauseHandsNothingOver() {
    Story story = Story.of(Scenario.redis("a", "b"));

    story.strike(Fault.OPERATOR_PAUSES, "a");
    story.strike(Fault.SIDECAR_IS_STOPPED, "a");

    story.staysWith("a", ofSeconds(20));
    assertThat(story.host("a").sidecarDown()).isTrue();
  }

  private static void upgradeTheActive(Story story) {
    Runnable resume = story.strike(Fault.OPERATOR_PAUSES, "a");
    story.runFor(ofSeconds(1));
    story.strike(Fault.SIDECAR_IS_STOPPED, "a");
    story.runFor(ofSeconds(1));
    story.host("a").startSidecar();
    resume.run();
  }

  @Test
  void theLongerLeaseOfAnUpgradeIsWaitedOut() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));
    upgradeTheActive(story);
    story.runFor(ofSeconds(2));

    story.strike(Fault.HOST_FREEZES, "a");

    assertThat(story.untilActs("b")).isBetween(ofSeconds(24), ofSeconds(30));
  }

  @Test
  void theLongerLeaseOfAnUpgradeEndsWithAHandover() {
    Story story = Story.of(Scenario.of("a", "b", "c").kind(Kind.LEASE_ENFORCING));
    upgradeTheActive(story);
    story.runFor(ofSeconds(1));
    story.failover("b", false);
    story.settlesOn("b");

    story.strike(Fault.HOST_FREEZES, "b");

    assertThat(story.untilActs("a")).isLessThan(ofMillis(3100));
  }

  @Test
  void aRestartedSidecarCarriesOnAtOnceDespiteItsOldSession() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));

    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.runFor(ofMillis(500));
    story.host("a").startSidecar();

    story.staysWith("a", ofMinutes(1));
  }

  @Test
  void aRestartedSidecarSeesThatItsServiceExitedMeanwhile() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.nobodyActsFor(ofSeconds(20));

    story.host("a").startSidecar();

    assertThat(story.untilActs("b")).isLessThan(ofMillis(100));
  }

  @Test
  void aMemberThatCedesStaysOutForThatLong() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.host("a").trouble.lasts(World.SECOND);

    story.host("a").sidecar.post(new Event.Cede(ofSeconds(10)));
    story.untilActs("b");
    story.strike(Fault.SERVICE_CRASHES, "b");

    assertThat(story.untilActs("a")).isBetween(ofMillis(9900), ofMillis(10_100));
  }

  @Test
  void aStepOfTheWallClockChangesNothing() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));

    story.host("a").wallOffsetMillis = -900_000;
    story.host("b").wallOffsetMillis = 86_400_000;

    story.staysWith("a", ofMinutes(1));
  }

  @Test
  void theHistorySaysWhyItFailedOverAndHowLongEachPhaseTook() {
    Story story = Story.of(Scenario.of("a", "b").fencing(Scenario.POWER));

    story.strike(Fault.HOST_FREEZES, "a");
    story.untilActs("b");

    HistoryEntry entry = story.lastPromotion();
    assertThat(List.of(entry.previous(), entry.member(), entry.cause(), entry.proof()))
        .containsExactly(
            "a", "b", "the sidecar of a stopped renewing its lease", "fenced: a, by shell");
    assertThat(entry.phases())
        .extracting(HistoryEntry.Span::phase)
        .containsExactly("wait", "claim", "prove", "compare", "activate", "recover");
    assertThat(entry.phases().get(0).millis()).isBetween(3000L, 3010L);
  }
}
