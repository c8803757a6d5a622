package org.zkfc.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.Term;
import org.zkfc.elector.state.ZnodeCodec;

/** What the controller does when ZooKeeper, or what it holds, misbehaves. */
final class ZooKeeperStoriesTest {
  @Test
  void aStandbyThatIsCutOffSaysSoLongBeforeItsClientNotices() {
    for (Fault cut : List.of(Fault.ZOOKEEPER_IS_CUT_OFF, Fault.HOST_IS_ISOLATED)) {
      Story story = Story.of(Scenario.of("a", "b"));
      story.strike(cut, "b");
      assertThat(story.until("b to say so", () -> !story.report("b").candidate()))
          .isLessThan(ofMillis(2500));
    }
  }

  @Test
  void aNewClusterNamesNoFormerActiveAndNoProof() {
    Story story = Story.of(Scenario.redis("a", "b", "c"));
    assertThat(story.lastPromotion().previous()).isNull();
    assertThat(story.lastPromotion().proof()).isEmpty();
  }

  @Test
  void aServiceThatIsNotStartedIsNamedAsSuch() {
    Story story = Story.cold(Scenario.of("a", "b"));
    story.host("b").boot();
    story.host("a").startSidecar();
    story.runFor(ofSeconds(10));
    assertThat(story.reason("a"))
        .contains("the service of a to be up")
        .doesNotContain("confirmFenced");
  }

  private static final Layout LAYOUT = SimSidecar.LAYOUT;

  @ParameterizedTest
  @EnumSource(
      names = {
        "ZOOKEEPER_IS_DOWN",
        "ZOOKEEPER_STALLS",
        "ZOOKEEPER_IS_CUT_OFF",
        "ZOOKEEPER_REPLIES_ARE_LOST",
        "ZOOKEEPER_LINK_IS_SLOW",
        "STALE_READS",
        "SESSION_EXPIRES"
      })
  void aHealthyActiveOutlastsAnyTroubleWithZooKeeper(Fault fault) {
    for (String victim : List.of("a", "b")) {
      Story story = Story.of(Scenario.of("a", "b", "c").kind(Kind.LEASE_ENFORCING));

      Runnable end = story.strike(fault, victim);
      story.staysWith("a", ofMinutes(1));
      end.run();
      story.staysWith("a", ofSeconds(30));

      story.strike(Fault.SERVICE_CRASHES, "a");
      assertThat(story.untilActs("b")).isLessThan(ofMillis(100));
    }
  }

  @Test
  void aHolderGetsAWholeLeaseToComeBackAfterAnOutage() {
    Story story = Story.of(Scenario.of("a", "b").fencing(Scenario.POWER));
    Runnable restart = story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");
    Runnable reconnect = story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "a");
    story.host("b").to(story.host("a")).cut();
    story.runFor(ofSeconds(30));

    restart.run();
    story.until("b to reconnect", () -> story.host("b").sidecar.report().zookeeper());
    story.runFor(ofSeconds(1));
    reconnect.run();

    story.staysWith("a", ofSeconds(30));
  }

  @Test
  void anActiveThatReachesNeitherZooKeeperNorEveryMemberStops() {
    Story story = Story.of(Scenario.of("a", "b", "c").kind(Kind.LEASE_ENFORCING));

    story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");
    story.strike(Fault.HOST_IS_ISOLATED, "c");

    assertThat(story.until("a to stop", () -> story.acting().isEmpty())).isLessThan(ofSeconds(3));
  }

  @Test
  void aClaimWhoseReplyIsLostIsStillOurs() {
    Story story = Story.of(Scenario.of("a", "b"));
    long before = story.epoch();
    story.when(
        "b",
        Request.WriteTerm.class::isInstance,
        () -> story.cluster.world.after(0, story.host("b").sidecar.znodes::disconnect));

    story.strike(Fault.SERVICE_CRASHES, "a");

    story.untilActs("b");
    assertThat(story.epoch()).isEqualTo(before + 1);
    assertThat(story.count(ReasonCode.DEPOSED)).isZero();
  }

  @Test
  void aLateClaimCannotLandOnATermThatWasMadeAgain() {
    Story story = Story.of(Scenario.of("a", "b"));
    Runnable[] heal = new Runnable[1];
    story.when(
        "b",
        Request.WriteTerm.class::isInstance,
        () -> heal[0] = story.strike(Fault.ZOOKEEPER_IS_CUT_OFF, "b"));
    story.strike(Fault.SERVICE_CRASHES, "a");
    story.until("the claim", () -> heal[0] != null);
    story.strike(Fault.SIDECAR_CRASHES, "a");
    Term old = story.cluster.term();
    int version = story.cluster.zookeeper.tree().node(LAYOUT.term()).version();

    story.cluster.zookeeper.delete(LAYOUT.term());
    Term next = old.heldAs(old.epoch() + 5, new Term.Holder("a", "x"), Term.Stage.PROVING, 3000);
    for (int i = 0; i <= version; i++) {
      story.cluster.put(LAYOUT.term(), ZnodeCodec.encode(next));
    }
    story.cluster.put(LAYOUT.term() + "/another", new byte[0]);
    heal[0].run();

    story.untilActs("b");
    assertThat(story.epoch()).isEqualTo(next.epoch() + 1);
  }

  @Test
  void itKeepsTryingWhenZooKeeperIsDownAtBoot() {
    Story story = Story.cold(Scenario.of("a", "b"));
    Runnable start = story.strike(Fault.ZOOKEEPER_IS_DOWN, "a");
    story.cluster.hosts().forEach(Host::boot);
    story.nobodyActsFor(ofMinutes(2));

    start.run();

    story.until("an active", () -> story.cluster.settledActive() != null);
  }

  @ParameterizedTest
  @EnumSource(names = "QUORUM", mode = EnumSource.Mode.EXCLUDE)
  void afterALossOfDataTheActiveIsAdoptedInAHigherEpoch(Kind kind) {
    Story story = Story.of(Scenario.of("a", "b").kind(kind).priority("b", 200));
    long before = story.epoch();
    story.host("a").wallOffsetMillis = -500_000;

    story.strike(Fault.ZOOKEEPER_LOSES_ITS_DATA, "a");
    story.runFor(ofSeconds(20));

    assertThat(story.cluster.settledActive()).isEqualTo("a");
    assertThat(story.epoch()).isGreaterThan(before);
    assertThat(story.history())
        .extracting(HistoryEntry::kind)
        .containsExactly(HistoryEntry.Kind.ADOPTED);
  }

  @Test
  void anActivationInFlightIsNotForgottenWithTheTerm() {
    Story story = Story.of(Scenario.of("a", "b", "c"));
    story.cluster.slowness = 20 * World.SECOND;
    Runnable quick = story.strike(Fault.SLOW_TRANSITIONS, "b");
    story.strike(Fault.SERVICE_RESTARTS_AT_ONCE, "a");
    story.runFor(ofMillis(50));
    quick.run();

    story.strike(Fault.SIDECAR_CRASHES, "b");
    story.strike(Fault.ZOOKEEPER_LOSES_ITS_DATA, "a");

    story.untilActs("a");
    story.staysWith("a", ofSeconds(30));
  }

  @Test
  void epochsRiseWhenEverythingHasForgotten() {
    Story story = Story.of(Scenario.of("a", "b"));
    assertThat(story.failover("b", false)).isEqualTo("done");
    long before = story.epoch();

    story.cluster.hosts().forEach(Host::powerOff);
    story.strike(Fault.ZOOKEEPER_LOSES_ITS_DATA, "a");
    story.cluster.hosts().forEach(Host::boot);

    story.until("an active", () -> story.cluster.settledActive() != null);
    assertThat(story.epoch()).isGreaterThan(before);
  }

  @Test
  void znodesThatAreDeletedOrGarbledByHandAreMadeAgain() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.LEASE_ENFORCING));
    List<String> paths =
        List.of(
            LAYOUT.lock(),
            LAYOUT.breadcrumb(),
            LAYOUT.member("a"),
            LAYOUT.member("b"),
            LAYOUT.term());

    for (String path : paths) {
      story.cluster.put(path, "?".getBytes(UTF_8));
      story.runFor(ofSeconds(2));
      assertThat(story.cluster.zookeeper.tree().node(path).data())
          .as(path)
          .isNotEqualTo("?".getBytes(UTF_8));
      story.cluster.zookeeper.delete(path);
      story.runFor(ofSeconds(2));
      assertThat(story.cluster.zookeeper.tree().node(path)).as(path).isNotNull();
      assertThat(story.cluster.settledActive()).as(path).isEqualTo("a");
    }
    assertThat(story.count(Coverage.Check.STOP_HAD_A_CAUSE)).isZero();
  }

  @Test
  void aTermFromALaterReleaseIsLeftAloneAndNamed() {
    Story story = Story.of(Scenario.of("a", "b"));
    byte[] future = "{\"format\":2,\"data\":{}}".getBytes(UTF_8);

    story.cluster.put(LAYOUT.term(), future);
    story.staysWith("a", ofSeconds(30));

    assertThat(story.cluster.zookeeper.tree().node(LAYOUT.term()).data()).isEqualTo(future);
    assertThat(story.reason("b")).contains("/zkfc/orders/term", "format 2", "upgrade");
  }

  @Test
  void aFirstStartFencesNobodyAndSaysForWhomItWaits() {
    Story story = Story.cold(Scenario.of("a", "b").fencing(Scenario.POWER));

    story.host("a").boot();
    story.nobodyActsFor(ofMinutes(2));
    assertThat(story.reason("a")).contains("waiting to hear from b", "-confirmFenced b");
    assertThat(story.host("b").on()).isTrue();

    story.operator.confirmFenced("b");
    story.untilActs("a");
  }

  @Test
  void aFirstStartAdoptsTheActiveThatItFinds() {
    Story story = Story.cold(Scenario.of("a", "b").kind(Kind.CONNECTION_BOUND).priority("a", 200));
    story.cluster.hosts().forEach(Host::startService);
    story.host("b").service.setByHand(true);

    story.host("a").startSidecar();
    story.runFor(ofSeconds(30));
    assertThat(story.reason("a"))
        .contains("the service of b is, and its own sidecar must take charge");
    story.host("b").startSidecar();

    story.settlesOn("b");
    assertThat(story.history())
        .extracting(HistoryEntry::kind)
        .containsExactly(HistoryEntry.Kind.ADOPTED);
  }

  @Test
  void twoActivesAreBothStoppedBeforeOneIsElected() {
    Story story = Story.cold(Scenario.of("a", "b"));
    story.cluster.hosts().forEach(Host::startService);
    story.cluster.hosts().forEach(host -> host.service.setByHand(true));

    story.cluster.hosts().forEach(Host::startSidecar);

    story.until("both to stop", () -> story.acting().isEmpty());
    story.until("an active", () -> story.cluster.settledActive() != null);
    assertThat(story.history())
        .extracting(HistoryEntry::kind)
        .doesNotContain(HistoryEntry.Kind.ADOPTED);
  }

  @Test
  void aSuspectThatHasLeftTheConfigurationWaitsForTheOperator() {
    Story story = Story.of(Scenario.of("a", "b", "c").fencing(Scenario.POWER));
    story.cluster.hosts().forEach(Host::powerOff);
    story.host("b").file.without("a");

    story.host("b").boot();
    story.nobodyActsFor(ofSeconds(30));
    assertThat(story.reason("b")).contains("not in this member's file", "-confirmFenced a");

    story.operator.confirmFenced("a");
    story.untilActs("b");
  }

  @Test
  void aReleaseThatARestoreBringsBackIsNoProofAgainstAServiceThatActs() {
    Story story = Story.cold(Scenario.of("a", "b").kind(Kind.SCRIPT).priority("b", 200));
    story.when("b", Request.Identify.class::isInstance, story.cluster.backups::take);
    story.cluster.hosts().forEach(Host::boot);
    story.settlesOn("b");
    story.cluster.hosts().forEach(host -> host.sidecar.kill());

    story.cluster.backups.restore();
    story.host("b").route.up.cut();
    story.cluster.hosts().forEach(Host::startSidecar);

    story.staysWith("b", ofSeconds(30));
  }

  @Test
  void aStockLockIsNeverTouchedAndItsBreadcrumbIsASuspect() {
    Story story = Story.of(Scenario.of("a", "b").kind(Kind.PROCESS_BOUND));
    story.strike(Fault.SIDECAR_CRASHES, "b");
    story.strike(Fault.SERVICE_RESTARTS_AT_ONCE, "a");
    story.until("the lock to be free", () -> story.cluster.term().holder() == null);

    story.cluster.put(LAYOUT.lock(), "b".getBytes(UTF_8));
    story.cluster.put(LAYOUT.breadcrumb(), "b".getBytes(UTF_8));
    story.host("b").service.setByHand(true);
    story.staysWith("b", ofSeconds(30));
    assertThat(story.host("a").sidecar.report().active()).isEqualTo("b");

    story.cluster.zookeeper.delete(LAYOUT.lock());
    story.untilActs("a");
    assertThat(story.acting()).containsExactly("a");
    assertThat(story.lastPromotion().proof()).startsWith("stepped down: the service of b");
  }
}
