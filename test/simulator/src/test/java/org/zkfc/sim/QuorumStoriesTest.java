package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.zkfc.core.turn.Request;

/** A service that replicates by quorum, as PostgreSQL does, with no fence method. */
class QuorumStoriesTest {
  private static Story of(int minCopies, String... members) {
    Scenario scenario = Scenario.of(members).kind(Kind.QUORUM).replicating();
    scenario.minCopies = minCopies;
    Story story = Story.cold(scenario);
    story.cluster.hosts().forEach(Host::boot);
    story.settlesOn("a");
    story.runFor(ofSeconds(15));
    return story;
  }

  @Test
  void aDeadHostIsReplacedByTheFurthestStandby() {
    Story story = of(0, "a", "b", "c");
    story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(2));
    story.strike(Fault.HOST_LOSES_POWER, "a");

    story.untilActs("c");
    story.until(
        "c to say why", () -> story.cluster.term().succession().proof().startsWith("detached"));
  }

  @Test
  void aPromotionThatFailsLeavesTheNextWaitingForNoMoreMembers() {
    Story story = of(1, "a", "b", "c", "d", "e");
    List.of("c", "d", "e").forEach(id -> story.strike(Fault.HOST_LOSES_POWER, id));
    story.until(
        "a quorum of two", () -> story.cluster.term().quorum().members().equals(List.of("a", "b")));
    story.runFor(ofSeconds(15));
    story.when(
        "b",
        Request.Activate.class::isInstance,
        () -> story.strike(Fault.SERVICE_RESTARTS_AT_ONCE, "b"));
    long epoch = story.epoch();

    story.strike(Fault.SERVICE_RESTARTS_AT_ONCE, "a");

    story.until(
        "an active, after the promotion that failed",
        () -> story.epoch() > epoch + 1 && story.cluster.term().active() != null);
  }

  @ParameterizedTest
  @EnumSource(names = {"CONTROL_LOOP_STICKS", "SIDECAR_FREEZES"})
  void anActiveWithNoFollowerOutlastsAStallOfItsSidecar(Fault stall) {
    Story story = of(0, "a", "b");
    story.strike(Fault.HOST_LOSES_POWER, "b");
    story.runFor(ofSeconds(5));
    long epoch = story.epoch();

    Runnable unstick = story.strike(stall, "a");
    // A freeze outlasts the session, so the renewal has to wait for a new one.
    story.runFor(ofSeconds(stall == Fault.SIDECAR_FREEZES ? 30 : 4));
    unstick.run();
    story.runFor(ofSeconds(5));

    assertThat(story.report("a").code()).isEqualTo("WRITES_WAIT");
    assertThat(story.epoch()).isEqualTo(epoch);
  }

  @Test
  void aReplacedActiveIsStoppedThoughItsSidecarKeepsStalling() {
    Story story = of(0, "a", "b", "c");
    SimService old = story.host("a").service;
    story.strike(Fault.HOST_IS_ISOLATED, "a");

    for (int stall = 0; stall < 6; stall++) {
      Runnable thaw = story.strike(Fault.SIDECAR_FREEZES, "a");
      story.runFor(ofSeconds(2));
      thaw.run();
      story.runFor(ofMillis(500));
    }

    assertThat(old.dead() || !old.promoted()).isTrue();
  }

  @Test
  void aStandbyThatWouldBeLeftAloneSoonSaysSoAndSparesTheActive() {
    Story story = of(0, "a", "b", "c");
    story.strike(Fault.SIDECAR_CRASHES, "c");

    assertThat(story.until("b to see it", () -> !story.report("b").candidate()))
        .isLessThan(ofSeconds(3));
    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.staysWith("a", ofSeconds(30));
  }

  @Test
  void aStandbyDoesNotCountOnOneThatZooKeeperHasStoppedAnswering() {
    Story story = of(0, "a", "b", "c");
    story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "c");
    story.until("c to see it", () -> !story.report("c").candidate());
    assertThat(story.until("b to see it", () -> !story.report("b").candidate()))
        .isLessThan(ofSeconds(2));
  }

  @Test
  void anOperatorsWordThatTheActiveIsDownSaysNothingOfItsWrites() {
    Story story = of(0, "a", "b", "c");
    story.strike(Fault.HOST_LOSES_POWER, "c");
    story.strike(Fault.OPERATOR_CONFIRMS, "a");

    story.nobodyActsFor(ofSeconds(200));
    assertThat(story.report("b").code()).isEqualTo("TOO_FEW_COPIES");
    story.host("c").boot();
    story.until("a successor", () -> !story.acting().isEmpty());
  }

  @Test
  void aWipedMemberIsNoWitnessAndIsNotTakenForDown() {
    Story story = of(0, "a", "b", "c");
    story.strike(Fault.HOST_LOSES_POWER, "a");
    story.strike(Fault.SERVICE_LOSES_ITS_DATA, "c");
    story.host("c").startService();
    story.operator.failover("b", false);

    story.nobodyActsFor(ofSeconds(60));
    assertThat(story.reason("b")).contains("1 of a, c (up, but its data has never caught up)");
  }

  @Test
  void writesThatWereNeverAcknowledgedKeepNobodyFromTakingOver() {
    Story story = of(0, "a", "b", "c");
    story.strike(Fault.HOST_LOSES_POWER, "b");
    story.strike(Fault.HOST_LOSES_POWER, "c");
    story.runFor(ofSeconds(60));
    assertThat(story.report("a").code()).isEqualTo("WRITES_WAIT");
    story.strike(Fault.HOST_LOSES_POWER, "a");

    story.host("b").boot();
    story.host("c").boot();
    story.until(
        "a successor", () -> story.cluster.term().active() != null && !story.acting().isEmpty());
  }

  @Test
  void aMemberLeavesTheTermsQuorumOnlyOnceTheRestHaveItsWrites() {
    Story story = of(0, "a", "b", "c");
    Runnable catchUp = story.strike(Fault.REPLICA_LAGS, "b");
    story.runFor(ofSeconds(2));

    story.host("a").file.without("c");
    story.runFor(ofSeconds(5));
    assertThat(story.cluster.term().quorum().members()).contains("c");
    catchUp.run();
    story.runFor(ofSeconds(1));
    assertThat(story.cluster.term().quorum().members()).containsExactly("a", "b");
  }

  @Test
  void oneCopyIsEnoughOnlyOnceZooKeeperSaysSo() {
    Story story = of(1, "a", "b");
    Runnable restart = story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");
    story.strike(Fault.SERVICE_CRASHES, "b");

    story.staysWith("a", ofSeconds(20));
    assertThat(story.report("a").code()).isEqualTo("WRITES_WAIT");
    restart.run();
    story.until("one copy", () -> story.report("a").code().equals("FEW_COPIES"));
  }

  @Test
  void anActiveThatIsCutOffIsStoppedButNotOneThatOnlyLacksZooKeeperAndOneMember() {
    Story story = of(0, "a", "b", "c");
    story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");
    story.strike(Fault.HOST_LOSES_POWER, "c");
    story.staysWith("a", ofSeconds(30));

    story.strike(Fault.HOST_IS_ISOLATED, "a");
    assertThat(story.until("a to stop", () -> !story.host("a").service.promoted()))
        .isLessThan(ofSeconds(3));
  }
}
