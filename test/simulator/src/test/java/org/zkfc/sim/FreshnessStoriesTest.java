package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.core.turn.Request;

/** Who is chosen, and what may be lost. */
final class FreshnessStoriesTest {
  @Test
  void theFreshestWinsOverPriority() {
    Story story = Story.of(Scenario.of("a", "b", "c").replicating().priority("b", 200));
    story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(2));

    story.strike(Fault.SERVICE_CRASHES, "a");

    story.until("a successor", () -> !story.acting().isEmpty());
    assertThat(story.acting()).containsExactly("c");
  }

  @Test
  void theFreshestIsCopiedFromWhileItIsCutOffFromZooKeeper() {
    for (boolean reconnects : List.of(true, false)) {
      Story story = Story.of(Scenario.of("a", "b", "c").replicating());
      Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");
      story.runFor(ofSeconds(2));
      Runnable reconnect = story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "c");
      story.host("c").sidecar.znodes.disconnect();

      story.strike(Fault.SERVICE_CRASHES, "a");
      story.nobodyActsFor(ofSeconds(5));
      assertThat(story.reason("b")).contains("copying writes that only c has");
      (reconnects ? reconnect : catchUp).run();

      assertThat(story.until("a successor", () -> !story.acting().isEmpty()))
          .isLessThan(ofSeconds(3));
      assertThat(story.acting()).containsExactly(reconnects ? "c" : "b");
    }
  }

  @Test
  void nobodyWaitsForThePortOfAServiceThatHasExited() {
    Story story = Story.of(Scenario.of("a", "b").replicating());
    story.host("a").give(Quirk.SLOW_TEARDOWN);

    story.strike(Fault.SERVICE_CRASHES, "a");

    assertThat(story.untilActs("b").toNanos()).isLessThan(story.cluster.scenario.timing.moment());
  }

  @Test
  void aStandbyThatLocksOutOnlyItsOwnSidecarIsCopiedFrom() {
    Story story = Story.of(Scenario.of("a", "b", "c").replicating());
    story.strike(Fault.REPLICA_LAGS, "b");
    story.host("c").give(Quirk.STALE_PASSWORD);
    story.runFor(ofSeconds(2));

    story.strike(Fault.SERVICE_CRASHES, "a");

    story.until("b to copy", () -> story.reason("b").contains("copying writes that only c has"));
  }

  @Test
  void anActiveThatLocksOutOnlyItsOwnSidecarIsCopiedFrom() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING).replicating());
    story.strike(Fault.REPLICA_LAGS, "b");

    Fault.ailing(story.host("a"), story.host("a").give(Quirk.STALE_PASSWORD));

    story.until("b to copy", () -> story.reason("b").contains("copying writes that only a has"));
  }

  @Test
  void priorityAndThenIdBreakATie() {
    Story story = Story.of(Scenario.of("a", "b", "c", "d").priority("c", 200).priority("d", 200));

    story.strike(Fault.SERVICE_CRASHES, "a");

    story.until("a successor", () -> !story.acting().isEmpty());
    assertThat(story.acting()).containsExactly("c");
  }

  @Test
  void aReturningMemberOfHigherPriorityDisplacesNobody() {
    Story story = Story.of(Scenario.of("a", "b").priority("a", 200));
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.untilActs("b");

    story.host("a").startService();

    story.staysWith("b", ofMinutes(2));
  }

  @Test
  void withNobodyEligibleItWaitsAndNamesWhoIsMissing() {
    Story story = Story.of(Scenario.of("a", "b").replicating());
    story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(12));

    story.strike(Fault.SERVICE_CRASHES, "a");
    story.nobodyActsFor(ofMinutes(2));
    assertThat(story.reason("b"))
        .contains("not eligible", "which a had", "-failover b --forceactive");

    story.host("a").startService();
    story.untilActs("a");
  }

  @Test
  void anOperatorCanAcceptTheLoss() {
    Story story = Story.of(Scenario.of("a", "b").replicating());
    story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(12));
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.runFor(ofSeconds(1));

    assertThat(story.failover("b", true)).isEqualTo("done");
  }

  @Test
  void aServiceThatComesBackEmptyIsNotElected() {
    Story story = Story.of(Scenario.of("a", "b").replicating());
    story.strike(Fault.SERVICE_CRASHES, "b");

    story.strike(Fault.SERVICE_LOSES_ITS_DATA, "a");
    story.host("a").startService();
    story.nobodyActsFor(ofMinutes(1));

    story.host("b").startService();
    story.settlesOn("b");
  }

  @Test
  void aFirstStartKeepsTheNewestDataThoughItsSidecarIsDown() {
    Story story = Story.cold(Scenario.of("a", "b").replicating());
    story.holds("a", 7, 900);
    story.holds("b", 8, 20);
    story.cluster.hosts().forEach(Host::startService);

    story.host("a").startSidecar();

    story.untilActs("a");
    assertThat(story.lastPromotion().phases()).anyMatch(span -> span.phase().equals("copy"));
  }

  @Test
  void anActiveThatCameBackFromAnOldSnapshotIsNotAdopted() {
    Story story = Story.cold(Scenario.of("a", "b").kind(Kind.CONNECTION_BOUND).replicating());
    story.holds("a", 7, 1000);
    story.holds("b", 7, 2000);
    story.cluster.hosts().forEach(Host::startService);
    story.host("a").service.setByHand(true);

    story.cluster.hosts().forEach(Host::startSidecar);

    story.settlesOn("b");
    assertThat(story.host("b").data.offset()).isGreaterThanOrEqualTo(2000);
  }

  @Test
  void aFirstStartDoesNotWaitForAnAilingMemberThatHasNoDataToLoad() {
    Story story = Story.cold(Scenario.of("a", "b"));
    story.host("b").give(Quirk.UNHEALTHY);
    story.host("b").give(Quirk.NOT_READY);

    story.cluster.hosts().forEach(Host::boot);

    assertThat(story.untilActs("a")).isLessThan(ofSeconds(1));
  }

  @Test
  void aHolderThatComesBackDuringALongProofIsComparedToo() {
    Story story = Story.of(Scenario.of("a", "b", "c").priority("b", 200));
    Runnable thawC = story.strike(Fault.SIDECAR_FREEZES, "c");
    story.strike(Fault.HOST_LOSES_POWER, "a");
    story.until("b to claim", () -> story.cluster.term().heldBy("b"));
    thawC.run();
    Runnable thawB = story.strike(Fault.SIDECAR_FREEZES, "b");
    story.until("c to claim", () -> story.cluster.term().heldBy("c"));
    thawB.run();
    story.runFor(ofSeconds(10));

    story.operator.confirmFenced("a");

    story.until("a successor", () -> !story.acting().isEmpty());
    assertThat(story.acting()).containsExactly("b");
  }

  @Test
  void theMemberThatWinsTiesClaimsFirstThoughItHearsLast() {
    Story story = Story.of(Scenario.of("a", "b", "c", "d").priority("d", 200));
    story.host("d").route.lag = 10 * World.MILLISECOND;
    long before = story.epoch();

    story.strike(Fault.SERVICE_CRASHES, "a");

    story.untilActs("d");
    assertThat(story.epoch()).isEqualTo(before + 1);
  }

  @Test
  void aMemberWhoseActivationFailedIsNoCandidateEvenBeforeItHearsOfItsResignation() {
    Story story = Story.of(Scenario.of("a", "b", "c").priority("c", 200));
    story.strike(Fault.ACTIVATIONS_FAIL, "c");
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.until("c to resign", () -> story.host("c").sidecar.report().phase().equals("resigning"));

    assertThat(story.host("c").sidecar.report().candidate()).isFalse();
    story.untilActs("b");
  }

  @Test
  void theOthersClaimWhenThePreferredMemberDoesNot() {
    Story story = Story.of(Scenario.of("a", "b", "c").priority("c", 200));
    story.strike(Fault.STALE_READS, "c");
    story.host("c").route.lag = 60 * World.SECOND;

    story.strike(Fault.SERVICE_CRASHES, "a");
    story.when(
        "b",
        Request.WriteTerm.class::isInstance,
        () -> story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "c"));

    assertThat(story.untilActs("b")).isBetween(ofSeconds(3), ofMillis(3100));
  }
}
