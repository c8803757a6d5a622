package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.state.HistoryEntry;

/** Ways to do harm: a second active, data lost that still existed, a service stopped for nobody. */
final class HarmStoriesTest {
  private static Scenario redis(String... members) {
    return Scenario.of(members).kind(Kind.CONNECTION_BOUND).replicating().kill();
  }

  private static StatusReport report(Story story, String id) {
    return story.host(id).sidecar.report();
  }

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
    Story story = restoredBehindTheActive(redis("a", "b"));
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
  void aStandbyThatBootsLateCatchesUpBeforeItDeposes() {
    Story story = Story.of(redis("a", "b"));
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
      Story story = Story.of(redis("a", "b"));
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
          Story.of(redis("a", "b", "c").priority("c", reason.equals("priority 0") ? 0 : 100));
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
    Story story = Story.of(redis("a", "b", "c"));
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
    Story story = Story.of(redis("a", "b", "c"));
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
    Story story = Story.of(redis("a", "b", "c").priority("c", 0));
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
  void aHungActiveIsNotKilledForAStandbyThatLacksItsLastKnownWrites() {
    Story story = Story.of(redis("a", "b"));
    story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(1));

    story.strike(Fault.SERVICE_FREEZES, "a");

    story.staysWith("a", ofSeconds(30));
    assertThat(story.reason("a")).contains("b: it has not caught up");
  }

  @Test
  void aStandbyThatIsReadyWinsATie() {
    Story story = Story.of(redis("a", "b", "c").priority("b", 200));
    story.host("a").service.pauseWrites(10 * World.SECOND);
    story.host("b").give(Quirk.NOT_READY);
    story.runFor(ofSeconds(2));

    story.strike(Fault.SERVICE_CRASHES, "a");

    story.untilActs("c");
  }

  @Test
  void aStandbyThatComesBackEmptySaysSoAtOnce() {
    Story story = Story.of(redis("a", "b"));
    story.strike(Fault.REPLICA_LAGS, "b");

    story.strike(Fault.SERVICE_LOSES_ITS_DATA, "b");
    story.host("b").startService();
    story.until(
        "a poll",
        () ->
            report(story, "b").service() != null
                && report(story, "b").service().position().dataEpoch() == 0);

    assertThat(report(story, "b").replicationFault()).isNotNull();
  }

  @Test
  void thePeersRenewALeaseBetweenTheLossOfTheTermAndTheAdoption() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));
    story.when(
        "a",
        request -> request instanceof Request.WriteTerm write && write.write().founding() != null,
        () -> story.strike(Fault.ZOOKEEPER_IS_DOWN, "a"));

    story.strike(Fault.TERM_IS_DELETED, "a");

    story.staysWith("a", ofSeconds(30));
  }

  @Test
  void unrelatedHistoriesElectNobodyUntilAnOperatorChooses() {
    Story story = Story.cold(redis("a", "b"));
    story.host("a").data = story.cluster.replication.earlier(Data.EMPTY, 0, 1001);
    story.host("b").data = story.cluster.replication.earlier(Data.EMPTY, 0, 1);

    story.cluster.hosts().forEach(Host::boot);
    story.nobodyActsFor(ofMinutes(2));
    assertThat(story.cluster.reasons()).contains("1001 writes", "1 writes", "--forceactive");

    assertThat(story.failover("b", true)).isEqualTo("done");
  }

  @Test
  void aMemberThatRejoinsWithWritesOfItsOwnSaysHowMany() {
    Story story = Story.of(redis("a", "b"));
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
  void aServiceThatRestartsAsActiveIsDemotedEvenWithoutZooKeeper() {
    Story story = Story.of(redis("a", "b"));
    story.cluster.exclusion.waived = true;
    story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");
    story.runFor(ofSeconds(1));

    story.strike(Fault.SERVICE_RESTARTS_AT_ONCE, "b");
    story.host("b").service.setByHand(true);

    assertThat(story.until("b to stop", () -> story.acting().equals(List.of("a"))))
        .isLessThan(ofMillis(50));
  }

  @Test
  void anAilingActiveIsKeptWhileNobodyCanTakeOver() {
    for (Fault fault : List.of(Fault.SERVICE_IS_BUSY, Fault.SERVICE_IS_UNHEALTHY)) {
      Story story = Story.of(redis("a", "b"));
      story.strike(Fault.SERVICE_CRASHES, "b");

      Runnable recover = story.strike(fault, "a");
      story.staysWith("a", ofMinutes(2));
      recover.run();

      story.staysWith("a", ofMinutes(1));
      assertThat(report(story, "a").serving()).isTrue();
    }
  }

  @Test
  void aBusyActiveIsUnblockedBeforeItIsDeposed() {
    Story story = Story.of(redis("a", "b"));

    story.strike(Fault.SERVICE_NEEDS_UNBLOCKING, "a");

    story.staysWith("a", ofMinutes(1));
    assertThat(story.count(Coverage.Event.UNBLOCKED)).isOne();
  }

  @Test
  void anActiveThatLocksTheSidecarsOutIsLeftServing() {
    Story story = Story.of(redis("a", "b").fencing(Scenario.POWER));

    story.strike(Fault.SIDECARS_ARE_LOCKED_OUT, "a");
    story.staysWith("a", ofMinutes(1));

    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.staysWith("a", ofMinutes(1));
  }

  @Test
  void noHandoverBeginsToAMemberWhoseActivationWouldFail() {
    for (Fault fault : List.of(Fault.ACTIVATION_LOGIN_GOES_BAD, Fault.SIDECARS_ARE_LOCKED_OUT)) {
      Story story = Story.of(redis("a", "b"));
      story.strike(fault, "b");
      story.runFor(ofSeconds(1));
      assertThat(report(story, "b").candidate()).isFalse();

      story.operator.failover("b", false);

      story.staysWith("a", ofSeconds(5));
      assertThat(story.operator.verdict).isNotNull().isNotEqualTo("done");
    }
  }

  @Test
  void anActiveIsKeptWhileItsRestartedSidecarIsTheLastToReachZooKeeper() {
    Story story = Story.of(redis("a", "b"));
    Runnable reconnect = story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "a");

    story.host("a").sidecar.kill();
    story.host("a").startSidecar();

    story.staysWith("a", ofSeconds(30));
    reconnect.run();
    story.settlesOn("a");
    assertThat(story.cluster.promotions).isOne();
  }

  @Test
  void aFailedAdoptionLeavesTheServiceActive() {
    for (Fault fault : List.of(Fault.ACTIVATION_LOGIN_GOES_BAD, Fault.ACTIVATIONS_FAIL)) {
      Story story = Story.of(redis("a", "b"));
      story.strike(fault, "b");
      Runnable mend = story.strike(fault, "a");

      story.strike(Fault.ZOOKEEPER_LOSES_ITS_DATA, "a");
      story.runFor(ofMinutes(2));
      story.host("a").sidecar.kill();
      mend.run();
      story.host("a").startSidecar();

      story.settlesOn("a");
      assertThat(story.cluster.promotions).isOne();
    }
  }

  @Test
  void aSecondLossOfTheTermDuringTheAdoptionDeposesNobody() {
    Story story = Story.of(redis("a", "b"));
    story.when(
        "a",
        Request.Activate.class::isInstance,
        () -> {
          story.cluster.slowness = World.SECOND;
          story.strike(Fault.SLOW_TRANSITIONS, "a");
          story.strike(Fault.TERM_IS_DELETED, "a");
        });

    story.strike(Fault.ZOOKEEPER_LOSES_ITS_DATA, "a");
    story.runFor(ofMinutes(1));

    story.settlesOn("a");
    assertThat(story.cluster.promotions).isOne();
  }

  @Test
  void aSurveyDoesNotPassOverAnActiveThatLocksItOut() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.STORAGE_FENCED));
    story.strike(Fault.SIDECARS_ARE_LOCKED_OUT, "a");
    story.strike(Fault.SIDECAR_CRASHES, "a");

    story.strike(Fault.ZOOKEEPER_LOSES_ITS_DATA, "a");

    story.staysWith("a", ofMinutes(2));
  }

  @Test
  void aServiceThatIsBusyAsItsHandoverBeginsIsNotKilled() {
    Story story = Story.of(redis("a", "b"));
    story.when(
        "a",
        Request.StepDown.class::isInstance,
        () -> story.cluster.world.after(3 * World.SECOND, story.host("a").service.block(false)));

    assertThat(story.failover("b", false)).isEqualTo("done");

    assertThat(story.host("a").serviceDown()).isFalse();
  }

  @Test
  void aStoppingSidecarWhoseHandoverFailsLeavesItsServiceActive() {
    Story story = Story.of(redis("a", "b"));
    story.when(
        "a", Request.StepDown.class::isInstance, () -> story.strike(Fault.HOST_LOSES_POWER, "b"));

    story.strike(Fault.SIDECAR_IS_STOPPED, "a");

    story.until("the sidecar to exit", story.host("a")::sidecarDown);
    assertThat(story.cluster.promotions).isEqualTo(2);
    story.staysWith("a", ofMinutes(1));
  }

  @Test
  void aStandbyThatCopiesNothingIsMended() {
    for (Fault fault :
        List.of(Fault.REPLICA_IS_DETACHED, Fault.REPLICA_LOGIN_GOES_BAD, Fault.REPLICA_IS_STUCK)) {
      Story story = Story.of(redis("a", "b"));
      story.runFor(ofMinutes(1));

      story.strike(fault, "b");

      assertThat(story.until("b to copy", story.host("b").service.replica::copying))
          .isLessThan(ofSeconds(fault == Fault.REPLICA_IS_STUCK ? 60 : 1));
    }
  }

  @Test
  void aStandbyThatCannotBeMendedIsNoCandidateAndSaysWhy() {
    Story story = Story.of(redis("a", "b"));
    story.operator.pause(true);
    story.runFor(ofSeconds(1));

    story.strike(Fault.REPLICA_IS_DETACHED, "b");
    story.runFor(ofSeconds(5));

    assertThat(story.host("b").service.upstream).isNull();
    assertThat(report(story, "b").candidate()).isFalse();
    assertThat(report(story, "b").replicationFault()).isNotEmpty();
  }

  @Test
  void aPeerThatNamesAnotherEpochRenewsNothing() {
    Story story = Story.of(Scenario.of("a", "b", "c").kind(Kind.LEASE_ENFORCING));
    story.strike(Fault.STALE_READS, "c");
    story.host("c").route.lag = 10 * World.SECOND;
    story.runFor(ofSeconds(15));
    story.failover("b", false);

    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "b");

    assertThat(story.until("the lease to lapse", () -> story.acting().isEmpty()))
        .isLessThan(ofSeconds(3));
  }
}
