package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.core.turn.Request;

/** Files that are edited one host at a time, and members that are drained. */
class ReloadStoriesTest {
  private static Story leased(String... members) {
    return Story.of(Scenario.of(members).kind(Kind.LEASE_ENFORCING));
  }

  @Test
  void aShorterLeaseIsInForceOnceTheLongerGrantsHaveRunOut() {
    Story story = leased("a", "b");

    story.host("a").file.lease(ofMillis(500));
    story.staysWith("a", ofSeconds(5));
    story.strike(Fault.HOST_FREEZES, "a");

    assertThat(story.untilActs("b")).isLessThan(ofMillis(700));
  }

  @Test
  void aMemberThatStartsJustAfterTheLeaseShrankWaitsOutTheLongerGrant() {
    Story story = leased("a", "b");
    story.strike(Fault.SIDECAR_CRASHES, "b");

    story.host("a").file.lease(ofMillis(500));
    story.runFor(ofMillis(50));
    story.strike(Fault.HOST_IS_ISOLATED, "a");
    story.host("b").startSidecar();

    assertThat(story.untilActs("b")).isGreaterThan(ofMillis(2500));
  }

  @Test
  void aLongerLeaseThatZooKeeperHasYetToHearOfCostsNoRenewal() {
    Story story = leased("a", "b");
    Runnable restart = story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");

    story.cluster.hosts().forEach(host -> host.file.lease(ofSeconds(60)));

    story.staysWith("a", ofSeconds(60));
    restart.run();
    story.until("the new lease", () -> story.cluster.term().leaseMillis() == 60_000);
  }

  @Test
  void theLeaseRestsOnTheRemainingMembersOnceOneIsRemoved() {
    Story story = leased("a", "b", "c");
    story.host("b").powerOff();

    story.host("a").file.without("b");
    story.runFor(ofSeconds(1));
    story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");

    story.staysWith("a", ofSeconds(60));
  }

  @Test
  void aMemberThatIsAddedAndHasYetToStartIsNotCountedOn() {
    Story story = leased("a", "b", "c");
    story.host("c").powerOff();
    Runnable addAgain = story.host("a").file.without("c");
    story.runFor(ofSeconds(15));
    addAgain.run();
    story.runFor(ofSeconds(1));

    story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");

    story.staysWith("a", ofSeconds(60));
  }

  @Test
  void aMemberThatAnotherCouldNotFollowIsNotElectedUntilTheFilesAgree() {
    Story story = Story.of(Scenario.of("a", "b", "c").priority("c", 200));
    Runnable addAgain = story.host("b").file.without("c");
    story.runFor(ofSeconds(1));
    assertThat(story.reason("c")).contains("b could not follow it");
    assertThat(story.failover("c", false)).contains("b could not follow it");

    story.strike(Fault.SERVICE_CRASHES, "a");
    story.untilActs("b");
    addAgain.run();
    story.runFor(ofSeconds(1));

    assertThat(story.failover("c", false)).isEqualTo("done");
  }

  @Test
  void aRemovedMemberDoesNotDeposeAnActiveWhoseSidecarIsAway() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.host("a").file.without("b");
    story.runFor(ofSeconds(1));

    story.strike(Fault.SIDECAR_CRASHES, "a");

    story.staysWith("a", ofSeconds(60));
  }

  @Test
  void aMemberIsNotElectedWhileAnotherFileHasMovedIt() {
    Story story = Story.of(Scenario.of("a", "b", "c").priority("c", 200));
    story.host("b").file.moving("c");
    story.runFor(ofSeconds(1));

    story.strike(Fault.SERVICE_CRASHES, "a");

    story.untilActs("b");
  }

  @Test
  void anAnswerFromTheNewAddressOfTheActiveWouldProveNothing() {
    Story story = Story.of(Scenario.redis("a", "b").fencing(Scenario.POWER));
    story.host("b").file.moving("a");
    story.runFor(ofSeconds(1));
    assertThat(story.reason("b")).contains("runs at a, and this member's file says elsewhere");
    assertThat(story.report("b").candidate()).isFalse();
    story.when(
        "b",
        Request.Fence.class::isInstance,
        () -> {
          throw new AssertionError("fenced the wrong host");
        });

    story.strike(Fault.HOST_IS_ISOLATED, "a");

    story.staysWith("a", ofSeconds(30));
    assertThat(story.reason("b")).contains("-confirmFenced a");
  }

  @Test
  void aFenceMethodThatIsAddedEndsAFailoverThatWasStuck() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.strike(Fault.HOST_FREEZES, "a");
    story.until("b to be stuck", () -> story.report("b").code().equals("FENCE_FAILED"));

    story.host("b").file.fencing(List.of(Scenario.POWER));

    assertThat(story.untilActs("b")).isLessThan(ofSeconds(1));
  }

  @Test
  void selfFenceIsTakenUpAndDroppedByAServingActive() {
    Story story = Story.of(Scenario.of("a", "b"));
    ConfigFile file = story.host("a").file;

    file.edit("selffence", () -> file.selfFences = true);
    story.runFor(ofSeconds(2));
    file.edit("no selffence", () -> file.selfFences = false);
    story.runFor(ofSeconds(2));
    Runnable heal = story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");
    story.strike(Fault.SIDECAR_CRASHES, "b");
    story.staysWith("a", ofSeconds(30));

    heal.run();
    story.host("b").startSidecar();
    file.edit("selffence", () -> file.selfFences = true);
    story.staysWith("a", ofSeconds(20));
    story.strike(Fault.HOST_IS_ISOLATED, "a");
    story.untilActs("b");
  }

  @Test
  void aDrainedMemberFollowsAndGivesItsDataButIsNotElected() {
    Story story = Story.of(Scenario.redis("a", "b", "c").priority("b", 200));
    story.operator.drain("b", true);
    story.strike(Fault.REPLICA_IS_STUCK, "c");
    story.runFor(ofMillis(500));
    assertThat(story.report("b").code()).isEqualTo("DRAINED");
    assertThat(story.failover("b", false)).contains("drained");

    story.strike(Fault.SERVICE_CRASHES, "a");
    story.untilActs("c");

    assertThat(story.host("c").data.lacks(story.host("b").data)).isZero();
    story.until("b to follow", () -> "c".equals(story.host("b").service.upstream));
  }

  @Test
  void anActiveThatCouldNotBeElectedStillComesBackFromAFailedHandover() {
    Story story = Story.of(Scenario.of("a", "b"));
    story.operator.drain("a", true);
    story.host("a").file.priority("a", 0);
    story.staysWith("a", ofSeconds(5));
    story.when("a", Request.StepDown.class::isInstance, story.host("b")::powerOff);

    assertThat(story.failover("b", false)).isNotEqualTo("done");

    assertThat(story.acting()).containsExactly("a");
  }
}
