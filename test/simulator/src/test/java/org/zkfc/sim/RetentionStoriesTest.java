package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.zkfc.core.turn.Event;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.HistoryEntry;

/** P8: ways to lose data that still exists. */
final class RetentionStoriesTest {
  @Test
  void aStandbyThatBootsLateCatchesUpBeforeItDeposes() {
    Story story = Story.of(Scenario.redis("a", "b"));
    story.strike(Fault.HOST_LOSES_POWER, "b");
    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.runFor(ofSeconds(25));
    Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");

    story.host("b").boot();
    story.staysWith("a", ofSeconds(20));
    Data written = story.host("a").data;
    catchUp.run();

    story.untilActs("b");
    assertThat(story.host("b").data.lacks(written)).isZero();
  }

  @Test
  void anActiveThatIsStoppedOrUnhealthyWaitsForALaggingStandby() {
    for (Fault fault : List.of(Fault.SIDECAR_IS_STOPPED, Fault.SERVICE_IS_UNHEALTHY)) {
      Story story = Story.of(Scenario.redis("a", "b"));
      Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");
      story.runFor(ofSeconds(2));

      story.strike(fault, "a");
      story.staysWith("a", ofMinutes(2));
      catchUp.run();

      story.untilActs("b");
      assertThat(story.host("b").data.lacks(story.host("a").data)).isZero();
    }
  }

  @Test
  void theWinnerCopiesFromAFresherMemberThatCannotBeElected() {
    for (String reason : List.of("priority 0", "unhealthy", "no sidecar")) {
      Story story =
          Story.of(
              Scenario.redis("a", "b", "c").priority("c", reason.equals("priority 0") ? 0 : 100));
      Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");
      if (!reason.equals("priority 0")) {
        story.strike(
            reason.equals("unhealthy") ? Fault.SERVICE_IS_UNHEALTHY : Fault.SIDECAR_CRASHES, "c");
      }
      story.runFor(ofSeconds(2));

      story.strike(Fault.SERVICE_CRASHES, "a");
      catchUp.run();
      Data confirmed = story.host("c").data;
      assertThat(story.host("b").data.lacks(confirmed)).isPositive();

      story.untilActs("b");
      assertThat(story.host("b").data.lacks(confirmed)).as(reason).isZero();
    }
  }

  @Test
  void aFresherMemberThatAnswersLateIsWaitedFor() {
    Story story = Story.of(Scenario.redis("a", "b", "c"));
    Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(2));
    Data confirmed = story.host("c").data;
    Runnable thaw = story.strike(Fault.HOST_FREEZES, "c");

    story.strike(Fault.SERVICE_CRASHES, "a");
    catchUp.run();
    story.nobodyActsFor(ofSeconds(2));
    thaw.run();

    story.until("a successor", () -> !story.acting().isEmpty());
    assertThat(story.host(story.acting().get(0)).data.lacks(confirmed)).isZero();
  }

  @Test
  void aSlowMemberWhoseSidecarAnswersGetsTheHealthTimeout() {
    Story story = Story.of(Scenario.redis("a", "b", "c"));
    Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(2));
    Data confirmed = story.host("c").data;
    Runnable thaw = story.strike(Fault.SERVICE_FREEZES, "c");

    story.strike(Fault.SERVICE_CRASHES, "a");
    catchUp.run();
    story.nobodyActsFor(ofMillis(4500));
    thaw.run();

    story.until("a successor", () -> !story.acting().isEmpty());
    assertThat(story.host(story.acting().get(0)).data.lacks(confirmed)).isZero();
  }

  @Test
  void nothingIsCopiedFromASourceThatHasComeBackEmpty() {
    Story story = Story.of(Scenario.redis("a", "b", "c").priority("c", 0));
    Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(2));
    Data own = story.host("b").data;
    story.when(
        "b",
        Request.ServeCopies.class::isInstance,
        () -> {
          story.strike(Fault.SERVICE_LOSES_ITS_DATA, "c");
          story.host("c").startService();
        });

    story.strike(Fault.SERVICE_CRASHES, "a");
    catchUp.run();

    story.untilActs("b");
    assertThat(story.host("b").data.lacks(own)).isZero();
  }

  @Test
  void aFormerActiveThatHasComeBackEmptyAdmitsNoReplicaThatStillFollowsIt() {
    Story story = Story.of(Scenario.redis("a", "b"));
    Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(2));
    Data own = story.host("b").data;
    story.when(
        "b",
        Request.ServeCopies.class::isInstance,
        () -> {
          story.strike(Fault.SERVICE_LOSES_ITS_DATA, "a");
          story.host("a").startService();
          catchUp.run();
        });

    story.strike(Fault.SERVICE_RESTARTS_AT_ONCE, "a");
    story.strike(Fault.ACTIVATION_LOGIN_GOES_BAD, "a");
    story.runFor(ofSeconds(30));

    assertThat(story.host("a").emptiedAt).isPositive();
    assertThat(story.host("b").data.lacks(own)).isZero();
  }

  @Test
  void aHungActiveIsNotKilledForAStandbyThatLacksItsLastKnownWrites() {
    Story story = Story.of(Scenario.redis("a", "b"));
    story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(1));

    story.strike(Fault.SERVICE_FREEZES, "a");

    story.staysWith("a", ofSeconds(30));
    assertThat(story.reason("a")).contains("b: it has not caught up");
  }

  @Test
  void aStandbyThatIsReadyWinsATie() {
    Story story = Story.of(Scenario.redis("a", "b", "c").priority("b", 200));
    story.host("a").service.pauseWrites(10 * World.SECOND);
    story.host("b").give(Quirk.NOT_READY);
    story.runFor(ofSeconds(2));

    story.strike(Fault.SERVICE_CRASHES, "a");

    story.untilActs("c");
  }

  @Test
  void aStandbyThatComesBackEmptySaysSoAtOnce() {
    Story story = Story.of(Scenario.redis("a", "b"));
    story.strike(Fault.REPLICA_LAGS, "b");

    story.strike(Fault.SERVICE_LOSES_ITS_DATA, "b");
    story.host("b").startService();
    story.until(
        "a poll",
        () ->
            story.report("b").service() != null
                && story.report("b").service().position().dataEpoch() == 0);

    assertThat(story.report("b").replicationFault()).isNotNull();
  }

  @Test
  void unrelatedHistoriesElectNobodyUntilAnOperatorChooses() {
    Story story = Story.cold(Scenario.redis("a", "b"));
    story.host("a").data = story.cluster.replication.earlier(Data.EMPTY, 0, 1001);
    story.host("b").data = story.cluster.replication.earlier(Data.EMPTY, 0, 1);

    story.cluster.hosts().forEach(Host::boot);
    story.nobodyActsFor(ofMinutes(2));
    assertThat(story.cluster.reasons()).contains("1001 writes", "1 writes", "--forceactive");

    assertThat(story.failover("b", true)).isEqualTo("done");
  }

  @Test
  void aMemberThatRejoinsWithWritesOfItsOwnSaysHowMany() {
    Story story = Story.of(Scenario.redis("a", "b"));
    Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(2));
    story.strike(Fault.SERVICE_CRASHES, "a");
    catchUp.run();
    story.untilActs("b");
    long discarded = story.host("b").data.lacks(story.host("a").data);
    assertThat(discarded).isPositive();

    story.host("a").startService();
    story.settlesOn("b");

    assertThat(story.history())
        .map(HistoryEntry::toString)
        .anyMatch(entry -> entry.contains("discard") && entry.contains(" " + discarded + " "));
  }

  @Test
  void aStandbyThatCopiesNothingIsMended() {
    for (Fault fault :
        List.of(Fault.REPLICA_IS_DETACHED, Fault.REPLICA_LOGIN_GOES_BAD, Fault.REPLICA_IS_STUCK)) {
      Story story = Story.of(Scenario.redis("a", "b"));
      story.runFor(ofMinutes(1));

      story.strike(fault, "b");

      assertThat(story.until("b to copy", story.host("b").service.replica::copying))
          .isLessThan(ofSeconds(fault == Fault.REPLICA_IS_STUCK ? 60 : 1));
    }
  }

  @Test
  void aStandbyThatCannotBeMendedIsNoCandidateAndSaysWhy() {
    Story story = Story.of(Scenario.redis("a", "b"));
    story.operator.pause(true);
    story.runFor(ofSeconds(1));

    story.strike(Fault.REPLICA_IS_DETACHED, "b");
    story.runFor(ofSeconds(5));

    assertThat(story.host("b").service.upstream).isNull();
    assertThat(story.report("b").candidate()).isFalse();
    assertThat(story.report("b").replicationFault()).isNotEmpty();
  }

  @Test
  void aFormerActiveThatOnlyPassesTheLockOnVouchesForNoData() {
    Story story = Story.of(Scenario.redis("a", "b", "c"));
    story.operator.failover("b", false);
    story.untilActs("b");
    // b takes a write and fails. a cannot see that, and gives way to c.
    story.cluster.replication.write(story.host("b").service);
    story.strike(Fault.SERVICE_IS_DEMOTED_BY_HAND, "b");
    story.strike(Fault.SERVICE_IS_UNHEALTHY, "b");
    story.host("a").to(story.host("b")).cut();
    story.host("a").give(Quirk.NOT_READY);
    Runnable thaw = story.strike(Fault.CONTROL_LOOP_STICKS, "c");
    story.until("a to claim", () -> story.cluster.term().heldBy("a"));
    thaw.run();
    Data written = story.host("b").data;
    story.untilActs("c");
    assertThat(story.host("c").data.lacks(written)).isZero();
  }

  @Test
  void writesThatArriveDuringTheOrderToFollowAreCountedThoughTheActiveHasGone() {
    Story story = Story.of(Scenario.of("a", "b", "c").replicating());
    Runnable catchUpB = story.strike(Fault.REPLICA_LAGS, "b");
    Runnable catchUpC = story.strike(Fault.REPLICA_LAGS, "c");
    story.runFor(ofSeconds(2));
    story.cluster.slowness = 4 * World.SECOND;
    story.host("c").give(Quirk.SLOW_TRANSITIONS);
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.untilActs("b");
    story.runFor(ofSeconds(1));
    story.strike(Fault.SERVICE_CRASHES, "b");
    story.host("a").startService();
    catchUpB.run();
    catchUpC.run();
    story.runFor(ofSeconds(10));
    long discarded = story.host("b").data.lacks(story.host("c").data);
    assertThat(discarded).isPositive();
    story.host("b").startService();
    story.runFor(ofSeconds(3));

    assertThat(story.history())
        .anyMatch(
            entry -> entry.member().equals("c") && entry.cause().contains("discards " + discarded));
  }

  @Test
  void aDiscardThatComesThroughAnotherStandbyIsNotedToo() {
    Story story = Story.of(Scenario.of("a", "b", "c").replicating());
    Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(2));
    story.strike(Fault.SERVICE_CRASHES, "c");
    story.strike(Fault.SERVICE_CRASHES, "a");
    catchUp.run();
    story.untilActs("b");
    story.runFor(ofSeconds(1));
    long discarded = story.host("b").data.lacks(story.host("c").data);
    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "c");
    story.runFor(ofSeconds(10));
    story.host("a").startService();
    story.host("c").startService();
    story.runFor(ofSeconds(1));

    story.host("c").service.replica.follow("a", 0);
    story.runFor(ofSeconds(2));

    assertThat(story.cluster.world.trace())
        .anyMatch(line -> line.contains("zkfc c") && line.contains("discards " + discarded + " "));
  }

  @Test
  void whatASuccessorNeedsIsRememberedThroughALossOfZooKeepersData() {
    Story story = Story.of(Scenario.redis("a", "b"));
    story.strike(Fault.SERVICE_CRASHES, "b");
    story.runFor(ofSeconds(30));
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.strike(Fault.ZOOKEEPER_LOSES_ITS_DATA, "a");
    story.host("b").startService();
    story.runFor(ofSeconds(10));
    assertThat(story.report("b").candidate()).isFalse();

    story.operator.confirmFenced("a");
    story.nobodyActsFor(ofMinutes(1));
    assertThat(story.reason("b")).contains("which a had");
    story.host("a").startService();
    story.untilActs("a");
  }

  @Test
  void aDiscardIsNotedAtOnceThoughTheOrderToFollowIsStillOut() {
    Story story = Story.of(Scenario.of("a", "b").replicating());
    Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(2));
    story.strike(Fault.SERVICE_CRASHES, "a");
    catchUp.run();
    story.untilActs("b");
    story.cluster.slowness = 30 * World.SECOND;
    story.when(
        "a",
        request -> request instanceof Request.StepDown order && order.follow() != null,
        () -> {
          story.host("a").give(Quirk.SLOW_TRANSITIONS);
          story.host("a").service.replica.follow("b", story.epoch());
        });

    story.host("a").startService();
    story.runFor(ofSeconds(5));

    assertThat(story.history()).anyMatch(entry -> entry.cause().contains("discards"));
  }

  @Test
  void anAnswerThatWaitsWhileTheClaimantStandsStillCounts() {
    Story story = Story.of(Scenario.redis("a", "b", "c").priority("c", 0));
    Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(2));
    Data confirmed = story.host("c").data;
    story.host("c").to(story.host("b")).fixedLatency = World.SECOND / 10;

    story.strike(Fault.SERVICE_CRASHES, "a");
    catchUp.run();
    story.until("b to compare", () -> story.report("b").phase().equals("comparing"));
    story.runFor(ofMillis(20));
    Runnable thaw = story.strike(Fault.CONTROL_LOOP_STICKS, "b");
    story.host("b").sidecar.post(new Event.Tick());
    story.runFor(ofSeconds(5));
    thaw.run();
    story.untilActs("b");

    assertThat(story.host("b").data.lacks(confirmed)).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"REPLICA_IS_DETACHED", "SERVICE_RESTARTS_AT_ONCE"})
  void aStandbyThatStrayedWhileItLockedItsSidecarOutIsNoCandidateAfterwards(Fault stray) {
    Story story = Story.of(Scenario.redis("a", "b"));
    Runnable letIn = story.strike(Fault.SIDECARS_ARE_LOCKED_OUT, "b");
    story.strike(stray, "b");
    story.runFor(ofSeconds(3));

    letIn.run();
    story.until("a poll", () -> story.report("b").healthy());

    assertThat(story.report("b").candidate()).isFalse();
  }

  @Test
  void aStandbyThatTurnsHealthyMustHaveWhatTheActiveHasByThen() {
    Story story = Story.of(Scenario.redis("a", "b"));
    Runnable recover = story.strike(Fault.SERVICE_IS_UNHEALTHY, "b");
    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");
    story.runFor(ofSeconds(1));
    story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(5));
    recover.run();
    story.staysWith("a", ofMinutes(1));
  }
}
