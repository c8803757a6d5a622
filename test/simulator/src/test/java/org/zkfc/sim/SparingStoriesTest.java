package org.zkfc.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.Term;

/** P7: ways to stop a working service for nobody. */
final class SparingStoriesTest {
  @Test
  void aStandbyThatJudgesItsDataByAnOldTermIsNoSuccessor() {
    Story story =
        Story.of(Scenario.of("a", "b").kind(Kind.SCRIPT).replicating().healthTimeout(1000));
    story.strike(Fault.REPLICA_LAGS, "b");
    Host b = story.host("b");
    story.until("b to be stale", () -> story.cluster.term().needs().offset() > b.data.offset());

    b.route.down.cut();
    story.strike(Fault.SERVICE_IS_BUSY, "a");

    story.staysWith("a", ofSeconds(15));
    assertThat(story.cluster.term().active()).isEqualTo("a");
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
  void anAilingActiveIsKeptWhileNobodyCanTakeOver() {
    for (Fault fault : List.of(Fault.SERVICE_IS_BUSY, Fault.SERVICE_IS_UNHEALTHY)) {
      Story story = Story.of(Scenario.redis("a", "b"));
      story.strike(Fault.SERVICE_CRASHES, "b");

      Runnable recover = story.strike(fault, "a");
      story.staysWith("a", ofMinutes(2));
      recover.run();

      story.staysWith("a", ofMinutes(1));
      assertThat(story.report("a").serving()).isTrue();
    }
  }

  @Test
  void aBusyActiveIsUnblockedBeforeItIsDeposed() {
    Story story = Story.of(Scenario.redis("a", "b"));

    story.strike(Fault.SERVICE_NEEDS_UNBLOCKING, "a");

    story.staysWith("a", ofMinutes(1));
    assertThat(story.count(Coverage.Event.UNBLOCKED)).isOne();
  }

  @Test
  void anActiveThatLocksTheSidecarsOutIsLeftServing() {
    Story story = Story.of(Scenario.redis("a", "b").fencing(Scenario.POWER));

    story.strike(Fault.SIDECARS_ARE_LOCKED_OUT, "a");
    story.staysWith("a", ofMinutes(1));

    story.strike(Fault.SIDECAR_CRASHES, "a");
    story.staysWith("a", ofMinutes(1));
  }

  @Test
  void noHandoverBeginsToAMemberWhoseActivationWouldFail() {
    for (Fault fault : List.of(Fault.ACTIVATION_LOGIN_GOES_BAD, Fault.SIDECARS_ARE_LOCKED_OUT)) {
      Story story = Story.of(Scenario.redis("a", "b"));
      story.strike(fault, "b");
      story.runFor(ofSeconds(1));
      assertThat(story.report("b").candidate()).isFalse();

      story.operator.failover("b", false);

      story.staysWith("a", ofSeconds(5));
      assertThat(story.operator.verdict).isNotNull().isNotEqualTo("done");
    }
  }

  @Test
  void anActiveIsKeptWhileItsRestartedSidecarIsTheLastToReachZooKeeper() {
    Story story = Story.of(Scenario.redis("a", "b"));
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
      Story story = Story.of(Scenario.redis("a", "b"));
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
  void thePeersRenewALeaseIfZooKeeperFailsDuringTheAdoption() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));
    story.when(
        "a",
        request ->
            request instanceof Request.WriteTerm write
                && write.write().term().stage() == Term.Stage.ACTIVATING,
        () -> story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "a"));
    story.strike(Fault.TERM_IS_DELETED, "a");

    story.staysWith("a", ofSeconds(30));
  }

  @Test
  void eachClaimOfAnAdoptionRenewsTheLease() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));
    for (int loss = 0; loss < 10; loss++) {
      story.when(
          "a",
          Request.Identify.class::isInstance,
          () -> story.host("a").to(story.host("a")).fixedLatency = World.SECOND / 4);
      story.strike(Fault.TERM_IS_DELETED, "a");
      story.staysWith("a", ofMillis(400));
    }
  }

  @Test
  void aSecondLossOfTheTermDuringTheAdoptionDeposesNobody() {
    Story story = Story.of(Scenario.redis("a", "b"));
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
    Story story = Story.of(Scenario.redis("a", "b"));
    story.when(
        "a",
        Request.StepDown.class::isInstance,
        () -> story.cluster.world.after(3 * World.SECOND, story.host("a").service.block(false)));

    assertThat(story.failover("b", false)).isEqualTo("done");

    assertThat(story.host("a").serviceDown()).isFalse();
  }

  @Test
  void aStoppingSidecarWhoseHandoverFailsLeavesItsServiceActive() {
    Story story = Story.of(Scenario.redis("a", "b"));
    story.when(
        "a", Request.StepDown.class::isInstance, () -> story.strike(Fault.HOST_LOSES_POWER, "b"));

    story.strike(Fault.SIDECAR_IS_STOPPED, "a");

    story.until("the sidecar to exit", story.host("a")::sidecarDown);
    assertThat(story.cluster.promotions).isEqualTo(2);
    story.staysWith("a", ofMinutes(1));
  }
}
