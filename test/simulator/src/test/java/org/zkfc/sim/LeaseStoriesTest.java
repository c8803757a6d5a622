package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.zkfc.core.turn.Request;

/**
 * One story for each rule of the lease. In each, a successor takes the lease for expired at the
 * first moment that it may, so a grant that is too long shows as two actives.
 */
final class LeaseStoriesTest {
  @Test
  void aStandbysSidecarMayRestartWhileZooKeeperIsDown() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));
    story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");
    story.runFor(ofSeconds(10));

    story.strike(Fault.SIDECAR_CRASHES, "b");
    story.runFor(ofSeconds(1));
    story.host("b").startSidecar();

    story.staysWith("a", ofSeconds(60));
  }

  @Test
  void aSuccessorThatHasForgottenItsEpochDoesNotReviveTheOldLease() {
    Story story = Story.of(Scenario.of("a", "b").floatingIp());
    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "a");
    Runnable thaw = story.strike(Fault.SIDECAR_FREEZES, "a");
    story.until("b to have the address", story.host("b").kernel::answersForAddress);
    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "b");
    story.strike(Fault.SIDECAR_CRASHES, "b");
    story.host("b").startSidecar();

    thaw.run();
    story.runFor(ofSeconds(10));

    assertThat(story.host("a").kernel.answersForAddress()).isFalse();
  }

  private final Story story = Story.of(Scenario.of("a", "b", "c").kind(Kind.LEASE_ENFORCING));
  private final Host a = story.host("a");
  private final Host b = story.host("b");

  @Test
  void aQuestionThatIsLostHoldsUpNoOther() {
    story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");

    a.to(b).loss = 0.1;

    story.staysWith("a", ofSeconds(100));
  }

  @Test
  void peersNeedNotAnswerInTheSameRound() {
    story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");

    story.runFor(ofSeconds(5));

    for (int turn = 0; turn < 40; turn++) {
      Link silent = story.host(turn % 2 == 0 ? "b" : "c").to(a);
      silent.loss = 1;
      story.staysWith("a", ofMillis(375));
      silent.loss = 0;
    }
  }

  @Test
  void underAShortLeaseAStandbyGoesOnAskingForAWhileAfterALateRenewal() {
    Story quick = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING).shortLease());
    Runnable heal = quick.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "b");
    quick.runFor(ofSeconds(1));
    heal.run();
    quick.runFor(ofSeconds(20));

    assertThat(asksWithinASecond(quick, "b")).isTrue();
    quick.staysWith("a", ofSeconds(40));
    assertThat(asksWithinASecond(quick, "b")).isFalse();
  }

  private static boolean asksWithinASecond(Story story, String id) {
    boolean[] asked = {false};
    story.when(id, Request.AskPeer.class::isInstance, () -> asked[0] = true);
    story.runFor(ofSeconds(1));
    return asked[0];
  }

  @Test
  void aSidecarThatStartsWaitsAWholeLease() {
    story.strike(Fault.HOST_LOSES_POWER, "c");
    story.strike(Fault.SIDECAR_CRASHES, "b");
    story.runFor(ofSeconds(10));

    story.strike(Fault.HOST_IS_ISOLATED, "a");
    b.startSidecar();

    assertThat(story.untilActs("b")).isGreaterThan(ofSeconds(3));
  }

  @Test
  void aResignationDoesNotShortenTheWait() {
    story.strike(Fault.DEMOTIONS_FAIL, "a");

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");
    story.until("a to resign", () -> story.cluster.term().holder() == null);
    story.strike(Fault.SIDECAR_CRASHES, "a");

    assertThat(story.untilActs("b")).isGreaterThan(ofSeconds(3));
  }

  @Test
  void wordFromTheHolderDoesNotShortenTheWaitForALongerGrant() {
    Runnable resume = story.strike(Fault.OPERATOR_PAUSES, "a");
    story.runFor(ofSeconds(1));
    story.strike(Fault.SIDECAR_IS_STOPPED, "a");
    story.until("the sidecar to leave its long grant", a::sidecarDown);
    a.startSidecar();
    story.settlesOn("a");
    resume.run();
    story.runFor(ofSeconds(1));
    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "a");
    story.runFor(ofSeconds(3));

    story.strike(Fault.HOST_IS_ISOLATED, "a");

    assertThat(story.untilActs("b")).isGreaterThan(ofSeconds(20));
  }

  @Test
  void aRenewalThroughPeersIsWorthOnlyWhatIsLeftOfTheirWaits() {
    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "a");
    story.strike(Fault.STATUS_PORT_IS_BLOCKED, "a");

    successorTakesOverByTheLease();
  }

  @Test
  void oneSilentPeerVoidsARenewalThroughPeers() {
    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "a");
    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "c");
    b.to(a).cut();

    successorTakesOverByTheLease();
  }

  @Test
  void aRenewalThroughPeersCountsFromBeforeTheQuestion() {
    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "a");
    story.strike(Fault.STATUS_PORT_IS_BLOCKED, "a");
    b.to(a).fixedLatency = 700 * World.MILLISECOND;

    successorTakesOverByTheLease();
  }

  @Test
  void aRenewalThatIsAcknowledgedLateGrantsFromTheClockBeforeIt() {
    story.when(
        "a",
        Request.WriteTerm.class::isInstance,
        () -> {
          story.cluster.world.after(1200 * World.MILLISECOND, a.route.down.cut());
          cutFromPeers(a);
          story.when("a", Request.WriteTerm.class::isInstance, a.route.up::cut);
        });

    successorTakesOverByTheLease();
  }

  @Test
  void aRenewalWhoseOutcomeIsUnknownGrantsNothing() {
    story.when(
        "a",
        Request.WriteTerm.class::isInstance,
        () -> {
          story.strike(Fault.HOST_IS_ISOLATED, "a");
          story.cluster.world.after(0, a.sidecar.znodes::disconnect);
        });

    successorTakesOverByTheLease();
  }

  @Test
  void anActivationThatLandsLateConfersNoTime() {
    story.cluster.slowness = 10 * World.SECOND;
    story.strike(Fault.SLOW_TRANSITIONS, "b");
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.runFor(ofMillis(100));

    story.strike(Fault.SIDECAR_CRASHES, "b");
    story.strike(Fault.HOST_IS_ISOLATED, "b");

    story.untilActs("c");
    story.staysWith("c", ofSeconds(20));
  }

  @Test
  void aHolderCutOffFromZooKeeperLearnsFromAPeerThatItIsDeposed() {
    Story scripts = Story.of(Scenario.of("a", "b").kind(Kind.SCRIPT));

    scripts.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "a");
    scripts.strike(Fault.STATUS_PORT_IS_BLOCKED, "a");

    assertThat(scripts.until("a to stop", () -> scripts.acting().isEmpty()))
        .isLessThan(ofSeconds(4));
  }

  @Test
  void aGrantLeavesRoomForClocksThatDrift() {
    Scenario scenario = Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING);
    scenario.pollInterval = World.MILLISECOND * 10;
    Story drifting = Story.of(scenario);
    drifting.host("a").service.clock.setRate(0.96);
    drifting.host("b").clock.setRate(1.04);

    drifting.runFor(ofSeconds(5));

    drifting.strike(Fault.HOST_IS_ISOLATED, "a");

    drifting.untilActs("b");
    assertThat(drifting.acting()).containsExactly("b");
  }

  private void cutFromPeers(Host host) {
    story.cluster.hosts().stream()
        .filter(peer -> peer != host)
        .forEach(peer -> peer.to(host).cut());
  }

  private void successorTakesOverByTheLease() {
    story.untilActs("b");
    assertThat(story.lastPromotion().proof()).startsWith("lease expired");
  }
}
