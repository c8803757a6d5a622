package org.zkfc.sim;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;

/** What a sidecar that may kill does when its service refuses to step down. */
final class KillStoriesTest {
  @ParameterizedTest
  @EnumSource(names = {"LEASE_ENFORCING", "EPOCH_CHECKING"})
  void aStandbyThatTheWinnerReachedFirstSurvivesAColdStart(Kind kind) {
    Story story = Story.cold(Scenario.of("a", "b").kind(kind).kill());
    Host slow = story.host("b");
    slow.to(slow).fixedLatency = 100 * World.MILLISECOND;
    slow.boot();
    story.runFor(ofSeconds(1));

    story.host("a").boot();
    story.settlesOn("a");

    story.staysWith("a", ofSeconds(30));
    assertThat(story.cluster.settledActive()).isEqualTo("a");
  }

  @Test
  void aStepDownThatIsRefusedAsStaleIsRepeatedAtTheFloor() {
    Story story = Story.of(Scenario.of("a", "b").kill());
    SimService old = story.host("a").service;
    story.when("a", Request.StepDown.class::isInstance, () -> old.standBy(story.epoch() + 1, null));

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");

    assertThat(story.untilActs("b")).isLessThan(ofSeconds(1));
    story.until("a promotion", () -> "b".equals(story.cluster.term().active()));
    assertThat(story.lastPromotion().proof()).endsWith("acknowledged standby");
    assertThat(old.dead()).isFalse();
  }

  @Test
  void aStandbyThatASuccessorHasClearedIsNotKilledForALateAnswer() {
    Story story = Story.of(Scenario.of("a", "b").kill());
    story.cluster.slowness = 1000 * World.SECOND;
    Runnable quick = story.strike(Fault.SLOW_TRANSITIONS, "a");
    story.when("b", Request.StepDown.class::isInstance, quick);
    Runnable reconnect = story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "a");

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");
    story.untilActs("b");
    reconnect.run();

    story.staysWith("b", ofMinutes(3));
    assertThat(story.cluster.settledActive()).isEqualTo("b");
  }

  @Test
  void aServiceThatRaisesItsFloorForEverIsKilledAfterAll() {
    Story story = Story.of(Scenario.of("a", "b").kill());
    SimService old = story.host("a").service;
    story.cluster.onStep =
        (host, request) -> {
          if (host == old.host && request instanceof Request.StepDown asked) {
            old.standBy(asked.epoch() + 1, null);
          }
        };

    story.strike(Fault.SERVICE_IS_UNHEALTHY, "a");

    assertThat(story.untilActs("b")).isLessThan(ofSeconds(2));
    assertThat(story.count(ReasonCode.KILLED)).isOne();
  }

  @Test
  void underSelffenceAPollThatHangsDoesNotPutOffTheKill() {
    assertKilledBeforeTheSuccessorTrustsIt(service -> service.thread.freeze());
  }

  @Test
  void underSelffenceAFloorThatRisesDoesNotPutOffTheKill() {
    assertKilledBeforeTheSuccessorTrustsIt(
        service -> service.host.cluster.world.after(600 * World.MILLISECOND, service::raiseFloor));
  }

  private static void assertKilledBeforeTheSuccessorTrustsIt(Consumer<SimService> afterRefusing) {
    Story story = Story.of(Scenario.of("a", "b").selfFence().kill());
    SimService old = story.host("a").service;
    story.strike(Fault.DEMOTIONS_FAIL, "a");
    story.when("a", Request.AwaitExit.class::isInstance, () -> afterRefusing.accept(old));

    story.strike(Fault.HOST_IS_ISOLATED, "a");

    story.untilActs("b");
    assertThat(story.lastPromotion().proof()).startsWith("selffence");
    assertThat(old.dead()).isTrue();
  }
}
