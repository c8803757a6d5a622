package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.Term;

/** What the controller does when a service misbehaves. */
final class ServiceStoriesTest {
  @ParameterizedTest
  @EnumSource(
      names = {"SCRIPT", "QUORUM"},
      mode = EnumSource.Mode.EXCLUDE)
  void aCrashIsProofEnoughAndWaitsForNoTimer(Kind kind) {
    Story story = Story.of(Scenario.of("a", "b").kind(kind));

    story.strike(Fault.SERVICE_CRASHES, "a");

    assertThat(story.untilActs("b")).isLessThan(ofMillis(50));
    assertThat(story.lastPromotion().proof()).contains("process of a exited");
  }

  @Test
  void standbysClaimInTurnIfTheBestDoesNot() {
    Story five = Story.of(Scenario.of("a", "b", "c", "d", "e"));
    Set<String> claimants = new TreeSet<>();
    five.cluster.onStep =
        (host, request) -> {
          if (request instanceof Request.WriteTerm write
              && write.write().term().stage() == Term.Stage.PROVING) {
            claimants.add(host.id);
          }
        };

    five.strike(Fault.SIDECAR_FREEZES, "b");
    five.strike(Fault.SERVICE_CRASHES, "a");
    five.untilActs("c");

    assertThat(claimants).containsExactly("c");
  }

  @Test
  void aRestartBetweenTwoPollsIsNoticedByTheInstance() {
    Story story = Story.of(Scenario.of("a", "b"));

    story.strike(Fault.SERVICE_RESTARTS_AT_ONCE, "a");

    story.settlesOn("b");
    assertThat(story.lastPromotion().cause()).isEqualTo("the service of a was restarted");
  }

  @Test
  void aDemotionByHandIsNoticedByTheRole() {
    Story story = Story.of(Scenario.of("a", "b"));

    story.strike(Fault.SERVICE_IS_DEMOTED_BY_HAND, "a");

    story.settlesOn("b");
    assertThat(story.lastPromotion().cause()).contains("became standby");
  }

  @Test
  void aPromotionByHandIsUndone() {
    Story story = Story.of(Scenario.of("a", "b"));

    story.host("b").service.setByHand(true);

    assertThat(story.until("b to stop", () -> story.acting().equals(List.of("a"))))
        .isLessThan(ofMillis(300));
  }

  @Test
  void aClosedPortIsNotAnExit() {
    Story story = Story.of(Scenario.of("a", "b"));

    Runnable exit = story.strike(Fault.SERVICE_CLOSES_ITS_PORT, "a");
    story.staysWith("a", ofSeconds(30));
    assertThat(story.reason("b")).contains("a may still be active", "-confirmFenced a");

    exit.run();
    story.untilActs("b");
  }

  @ParameterizedTest
  @EnumSource(names = {"EPOCH_CHECKING", "PROCESS_BOUND", "SCRIPT"})
  void aNewProcessOnThePortDoesNotSpeakForOneThatStillWorks(Kind kind) {
    Story story = Story.of(Scenario.of("a", "b").kind(kind));
    SimService old = story.host("a").service;

    Runnable exit = story.strike(Fault.SERVICE_CLOSES_ITS_PORT, "a");
    story.host("a").startService();
    story.runFor(ofSeconds(30));
    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.host("a").startSidecar();
    story.runFor(ofSeconds(30));
    assertThat(old.acting()).isTrue();
    assertThat(story.acting()).containsExactly("a");

    exit.run();
    story.until("a successor", () -> story.cluster.settledActive() != null);
  }

  @Test
  void aHungServiceIsKilledAfterTheHealthTimeout() {
    Story story = Story.of(Scenario.of("a", "b").kill());

    story.strike(Fault.SERVICE_FREEZES, "a");

    assertThat(story.untilActs("b")).isBetween(ofSeconds(5), ofMillis(5400));
    assertThat(story.lastPromotion().proof()).contains("killed");
  }

  @Test
  void aHungServiceThatEnforcesTheLeaseNeedsNoFence() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));

    story.strike(Fault.SERVICE_FREEZES, "a");

    assertThat(story.untilActs("b")).isLessThan(ofMillis(5400));
    assertThat(story.lastPromotion().proof()).startsWith("lease expired");
  }

  @Test
  void aColdStartElectsAServiceThatIsNotReadyButAHandoverRefusesIt() {
    Story story = Story.cold(Scenario.of("a", "b").kind(Kind.STORAGE_FENCED));
    story.cluster.hosts().forEach(host -> host.give(Quirk.NOT_READY));
    story.cluster.hosts().forEach(Host::boot);
    story.until("an active", () -> story.cluster.settledActive() != null);
    String standby = story.acting().contains("a") ? "b" : "a";

    assertThat(story.failover(standby, false)).contains("not ready", "--forceactive");
    assertThat(story.failover(standby, true)).isEqualTo("done");
  }

  @Test
  void clientsAreNotPointedAtAServiceThatIsStillRecovering() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));
    story.cluster.slowness = 20 * World.SECOND;
    story.strike(Fault.SLOW_RECOVERY, "b");

    story.strike(Fault.SERVICE_CRASHES, "a");
    story.untilActs("b");
    story.staysWith("b", ofSeconds(19));

    assertThat(story.host("b").sidecar.report().serving()).isFalse();
    assertThat(story.cluster.term().active()).isNull();
    story.until("b to serve", () -> story.host("b").sidecar.report().serving());
  }

  @Test
  void aRecoveryThatNeverEndsLetsAnotherTry() {
    Story story = Story.of(Scenario.of("a", "b", "c"));
    story.cluster.slowness = 1000 * World.SECOND;
    story.strike(Fault.SLOW_RECOVERY, "b");

    story.strike(Fault.SERVICE_CRASHES, "a");

    assertThat(story.untilActs("c")).isBetween(ofMinutes(1), ofSeconds(61));
  }

  @Test
  void healthCallsThatBlockDuringATransitionCauseNoFailover() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.STORAGE_FENCED).kill());
    story.cluster.slowness = 12 * World.SECOND;
    story.host("b").give(Quirk.BLOCKS_HEALTH);
    story.strike(Fault.SLOW_TRANSITIONS, "b");
    long before = story.epoch();

    story.strike(Fault.SERVICE_CRASHES, "a");
    story.untilActs("b");

    story.staysWith("b", ofMinutes(1));
    assertThat(story.epoch()).isEqualTo(before + 1);
  }

  @Test
  void aFailedActivationIsUndoneAndAnotherTries() {
    Story story = Story.of(Scenario.of("a", "b", "c"));
    story.strike(Fault.ACTIVATIONS_FAIL, "b");

    story.strike(Fault.SERVICE_CRASHES, "a");

    assertThat(story.untilActs("c")).isLessThan(ofMillis(100));
    assertThat(story.history()).anyMatch(entry -> entry.cause().contains("activation of b failed"));
  }

  @ParameterizedTest
  @EnumSource(names = {"EPOCH_CHECKING", "CONNECTION_BOUND", "PROCESS_BOUND", "SCRIPT"})
  void anActivationThatTimesOutCannotLandLater(Kind kind) {
    Story story = Story.of(Scenario.of("a", "b", "c").kind(kind).kill());
    story.cluster.slowness = 100 * World.SECOND;
    story.when(
        "b",
        Request.Activate.class::isInstance,
        () -> story.cluster.world.after(World.SECOND, story.strike(Fault.SLOW_TRANSITIONS, "b")));

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");
    story.untilActs("c");

    story.staysWith("c", ofMinutes(2));
  }

  @ParameterizedTest
  @EnumSource(names = {"LEASE_ENFORCING", "EPOCH_CHECKING", "CONNECTION_BOUND"})
  void aSidecarThatFreezesJustBeforeItActivatesDoesNoHarm(Kind kind) {
    Story story = Story.of(Scenario.of("a", "b", "c").kind(kind));
    Runnable[] thaw = new Runnable[1];
    story.when(
        "b",
        Request.Activate.class::isInstance,
        () -> thaw[0] = story.strike(Fault.SIDECAR_FREEZES, "b"));

    story.strike(Fault.SERVICE_CRASHES, "a");
    story.untilActs("c");
    thaw[0].run();

    story.staysWith("c", ofSeconds(30));
  }

  @Test
  void aLateActivationDoesNotReachTheProcessThatReplacedAFencedOne() {
    Story story =
        Story.of(Scenario.of("a", "b", "c").kind(Kind.PROCESS_BOUND).fencing(Scenario.SSHFENCE));
    Runnable[] thaw = new Runnable[1];
    story.when(
        "b",
        Request.Activate.class::isInstance,
        () -> thaw[0] = story.strike(Fault.SIDECAR_FREEZES, "b"));
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.untilActs("c");
    assertThat(story.lastPromotion().proof())
        .as("a step-down does not stop it")
        .isEqualTo("fenced: b, by sshfence");

    story.host("b").startService();
    thaw[0].run();

    story.staysWith("c", ofSeconds(30));
  }

  @Test
  void anAnswerToAnActivationThatComesAfterTheDeposalIsDropped() {
    Story story = Story.of(Scenario.of("a", "b", "c"));
    Runnable[] thaw = new Runnable[1];
    story.when(
        "b",
        Request.Activate.class::isInstance,
        () -> thaw[0] = story.strike(Fault.CONTROL_LOOP_STICKS, "b"));
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.untilActs("c");

    thaw[0].run();

    story.staysWith("c", ofSeconds(30));
    assertThat(story.reason("b")).isEqualTo("standby: c is active");
  }

  @Test
  void killingAProcessThatAScriptDidNotActivateProvesNothing() {
    Story story = Story.of(Scenario.of("a", "b", "c").kind(Kind.SCRIPT).kill());
    story.strike(Fault.DEMOTIONS_FAIL, "b");
    story.when(
        "b",
        Request.Activate.class::isInstance,
        () -> story.strike(Fault.SERVICE_RESTARTS_AT_ONCE, "b"));

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");
    story.untilActs("b");
    story.staysWith("b", ofSeconds(10));
    story.strike(Fault.SERVICE_IS_UNHEALTHY, "b");

    story.untilActs("c");
    assertThat(story.host("b").serviceDown()).isTrue();
  }

  @Test
  void anOrphanedScriptIsEndedBeforeItsOwnMemberIsReleased() {
    Story story =
        Story.of(Scenario.of("a", "b", "c").kind(Kind.SCRIPT).kill().fencing(Scenario.SSHFENCE));
    story.cluster.slowness = 40 * World.SECOND;
    Runnable quick = story.strike(Fault.SLOW_TRANSITIONS, "b");
    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");
    story.runFor(ofSeconds(2));
    quick.run();

    story.strike(Fault.SIDECAR_CRASHES, "b");
    story.nobodyActsFor(ofSeconds(20));
    story.host("b").startSidecar();
    story.until("a successor", () -> !story.acting().isEmpty());

    story.staysWith(story.acting().get(0), ofMinutes(1));
  }

  @Test
  void aFailedDemotionIsNeverRecordedAsStandbyAndEscalates() {
    Story story = Story.of(Scenario.of("a", "b").fencing(Scenario.POWER));
    story.strike(Fault.DEMOTIONS_FAIL, "a");

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");

    story.untilActs("b");
    assertThat(story.lastPromotion().proof()).isEqualTo("fenced: a, by shell");
  }

  @Test
  void aDemotionThatHangsEscalatesAtItsDeadline() {
    Story story = Story.of(Scenario.of("a", "b").kill());
    story.cluster.slowness = 1000 * World.SECOND;
    story.strike(Fault.SLOW_TRANSITIONS, "a");

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");

    assertThat(story.untilActs("b")).isBetween(ofMinutes(1), ofSeconds(64));
    assertThat(story.host("a").serviceDown()).isTrue();
  }

  @Test
  void aServiceThatHasLapsedButSaysOtherwiseIsReplaced() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));
    story.host("a").give(Quirk.HIDES_LAPSE);

    story.strike(Fault.SERVICE_IS_DEMOTED_BY_HAND, "a");

    assertThat(story.untilActs("b")).isLessThan(ofSeconds(5));
    assertThat(story.lastPromotion().cause()).contains("refuses its lease");
  }

  @Test
  void aServiceThatClosesItsPortGetsItsGraceToExit() {
    Story story = Story.of(Scenario.of("a", "b").kill());

    Runnable exit = story.strike(Fault.SERVICE_CLOSES_ITS_PORT, "a");
    story.staysWith("a", ofMillis(900));
    exit.run();

    story.untilActs("b");
    assertThat(story.lastPromotion().proof()).endsWith("exited");
  }

  @Test
  void aFailingServiceThatGoesSilentWhileSteppingDownIsNotWaitedFor() {
    Story story = Story.of(Scenario.of("a", "b").kill());
    story.when(
        "a", Request.StepDown.class::isInstance, () -> story.strike(Fault.SERVICE_FREEZES, "a"));

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");

    assertThat(story.untilActs("b")).isLessThan(ofSeconds(6));
  }

  @Test
  void aLoneMemberThatCrashesAfterEveryActivationGetsItsTurnEverMoreSlowly() {
    Story story = Story.of(Scenario.of("a", "b").priority("b", 0));
    List<Duration> gaps = new ArrayList<>();

    for (int i = 0; i < 12; i++) {
      story.strike(Fault.SERVICE_RESTARTS_AT_ONCE, "a");
      gaps.add(story.untilActs("a"));
      story.runFor(ofMillis(50));
    }

    assertThat(gaps.subList(0, 9)).isSorted();
    assertThat(gaps.get(0)).isLessThan(ofMillis(200));
    assertThat(gaps.get(11)).isBetween(ofSeconds(30), ofSeconds(31));
  }

  @Test
  void anObserverIsNeverElected() {
    Story story = Story.of(Scenario.of("a", "b", "c").kind(Kind.STORAGE_FENCED));
    story.host("b").give(Quirk.OBSERVER);
    story.runFor(ofSeconds(1));

    assertThat(story.failover("b", true)).contains("observer");
    story.strike(Fault.SERVICE_CRASHES, "a");

    story.untilActs("c");
  }

  @Test
  void aStandbyThatRestartsIsToldAgainWhomToFollow() {
    Scenario scenario = Scenario.of("a", "b").kind(Kind.SCRIPT);
    scenario.processesVisible = false;
    Story story = Story.of(scenario);

    story.strike(Fault.SERVICE_RESTARTS_AT_ONCE, "b");

    story.until("b to follow", () -> "a".equals(story.host("b").service.upstream));
  }
}
