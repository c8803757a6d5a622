package org.zkfc.faults.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.faults.history.Look.Role.ACTIVE;
import static org.zkfc.faults.history.Look.Role.DOWN;
import static org.zkfc.faults.history.Look.Role.SILENT;
import static org.zkfc.faults.history.Look.Role.STANDBY;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.zkfc.faults.history.Look.Role;
import org.zkfc.faults.history.Outage.Kind;

/**
 * Each test changes one sound history, whose times are in seconds. All three hold write 1 when a
 * stops at 10. At 11 b is active, and it takes write 2. The priority of c is 0.
 */
class HistoryTest {
  private static final Map<String, String> SETTINGS = Map.of("maxmemory", "100");

  private final List<Ack> acks = new ArrayList<>();
  private final List<Look> looks = new ArrayList<>();
  private final List<Claim> claims = new ArrayList<>();
  private final List<Outage> outages = new ArrayList<>();
  private final List<Promotion> activations = new ArrayList<>();
  private Map<String, Long> extendedUntil = Map.of();
  private boolean synchronous;
  private boolean quorum;
  private int allowed = 1;

  @BeforeEach
  void aHandsOverToB() {
    ack(-1, "a", 1);
    look(1, "a", ACTIVE, "", 1);
    look(1, "b", STANDBY, "a", 1);
    look(1, "c", STANDBY, "a", 1);
    look(10, "a", STANDBY, "", 1);
    look(11, "b", ACTIVE, "", 1);
    ack(12, "b", 2);
    look(13, "a", STANDBY, "b", 1, 2);
    look(13, "c", STANDBY, "b", 1, 2);
    look(60, "b", ACTIVE, "", 1, 2);
    claim(14, 30, "a", false, true, true);
    claim(14, 30, "b", true, false, false);
    claim(14, 30, "c", false, true, false);
  }

  @Test
  void aSoundHistoryPasses() {
    assertSound();
    assertThat(history().promotions()).extracting(Promotion::member).containsExactly("b");
  }

  @Test
  void anOldActiveMayNotTakeAWriteAfterItsSuccessor() {
    look(39, "a", ACTIVE, "", 1);
    looks.removeIf(look -> look.member().equals("a") && look.is(STANDBY));
    claims.removeIf(claim -> claim.member().equals("a"));
    ack(40, "a", 2);
    look(41, "a", STANDBY, "b", 1, 2);
    claim(42, 43, "a", false, true, true);

    assertOnly("two actives: b");
  }

  @Test
  void anAnswerThatWasOnlyDelayedIsNoSecondActive() {
    acks.add(new Ack(at(9), at(40), "a", "term-a", 2));

    assertSound();
  }

  @Test
  void anOldActiveMayComeBackInANewTerm() {
    allowed = 2;
    acks.add(new Ack(at(70), at(70), "a", "another", 3));

    assertSound();
  }

  @Test
  void aSecondActiveThatAnOperatorMadeIsExcused() {
    outage("c", Kind.PROMOTED, 40, 41);
    acks.add(new Ack(at(40), at(40), "c", "by hand", 9));
    ack(50, "b", 2);

    assertSound();
  }

  @Test
  void aWriteThatTheDemotedActiveHadMayNotBeLost() {
    ack(9, "a", 9);

    assertOnly("lost writes: 1, the first of which a acknowledged at 9000 ms, and a still had");
  }

  @Test
  void aKillThatTheRunDidNotMakeExcusesNoLoss() {
    ack(9, "a", 9);
    look(9.5, "a", DOWN, "");

    assertOnly("lost writes: 1");
  }

  @ParameterizedTest
  @EnumSource(names = {"STOPPED", "CUT_OFF", "BLOCKED"})
  void theUnsentTailOfAServerThatWasPutOutMayBeLost(Kind kind) {
    ack(9, "a", 9);
    outage("a", kind, 9.5, 12);

    assertSound();
    assertThat(history().lost()).hasSize(1);
  }

  @Test
  void aSynchronousServiceHasNoUnsentTail() {
    synchronous = true;
    ack(9, "a", 9);
    outage("a", Kind.STOPPED, 9.5, 12);

    assertOnly("lost writes: 1");
  }

  @Test
  void aWriteThatOnlyAMemberOfPriority0HadMayNotBeLost() {
    ack(9, "a", 9);
    look(9.2, "c", STANDBY, "a", 1, 9);
    outage("a", Kind.STOPPED, 9.5, 12);

    assertOnly("lost writes: 1, the first of which a acknowledged at 9000 ms, and c still had");
  }

  @Test
  void anOutageThatWasLongOverOrCameLaterExcusesNoLoss() {
    ack(9, "a", 9);
    outage("a", Kind.CUT_OFF, 2, 7);
    outage("a", Kind.STOPPED, 20, 21);

    assertOnly("lost writes: 1");
  }

  @Test
  void aWriteMayNotVanishWithoutAFailover() {
    ack(20, "b", 9);
    outage("b", Kind.BLOCKED, 0, 60);

    assertOnly("lost writes: 1, the first of which b acknowledged at 20000 ms, and no failover");
  }

  @Test
  void aWriteAfterTheLastLookIsNotLost() {
    ack(61, "b", 9);

    assertSound();
  }

  @Test
  void anActiveMayNotBeDemotedLongBeforeItsSuccessorComes() {
    look(2, "a", STANDBY, "", 1);

    assertOnly("stopped for nobody: a was demoted at 2000 ms");
  }

  @Test
  void aSuccessorMayWaitOutTheExtendedLeaseOfThatActiveAlone() {
    look(2, "a", STANDBY, "", 1);

    extendedUntil = Map.of("b", at(30));
    assertOnly("stopped for nobody: a was demoted");
    extendedUntil = Map.of("a", at(30));
    assertSound();
  }

  @Test
  void anActiveThatIsBusyMayNotBeKilledForNobody() {
    outage("b", Kind.BLOCKED, 61, 70);
    look(62, "b", SILENT, "");
    look(67, "b", DOWN, "");

    assertOnly("stopped for nobody: b was killed");
  }

  @Test
  void aMemberThatStartsOnlyAfterTheStopIsNoSuccessor() {
    look(5, "b", DOWN, "");

    assertOnly("stopped for nobody: a was demoted");
  }

  @Test
  void aKilledActiveIsNotItsOwnSuccessor() {
    allowed = 2;
    look(61, "b", DOWN, "");
    activations.add(new Promotion(at(62), "b", "another"));

    assertOnly("stopped for nobody: b was killed");
  }

  @Test
  void aDemotedActiveMayTakeTheRoleBack() {
    allowed = 2;
    look(61, "b", STANDBY, "", 1, 2);
    activations.add(new Promotion(at(62), "b", "another"));

    assertSound();
  }

  @Test
  void aCrashNeedsNoSuccessor() {
    outage("b", Kind.STOPPED, 61, 70);
    look(62, "b", DOWN, "");

    assertSound();
  }

  @Test
  void aHarmlessFaultMayCauseNoPromotion() {
    allowed = 0;

    assertOnly("needless failover: the fault may cause 0");
  }

  @Test
  void aPromotionThatOnlyTheServerRecordedCounts() {
    activations.add(new Promotion(at(10.5), "a", "brief"));

    assertOnly("needless failover: the fault may cause 1");
  }

  @Test
  void aSettingMayNotChangeEvenForAMoment() {
    add(5, "c", new Look.State(STANDBY, "", "a", true, bits(1), Map.of("maxmemory", "0")));

    assertOnly("changed setting: maxmemory on c");
  }

  @Test
  void aStandbyMayNotPassForActive() {
    claim(31, 35, "a", true, false, false);

    assertUntrue("a said /active 200");
  }

  @Test
  void anActiveMayNotBeHidden() {
    claim(31, 35, "b", false, false, false);

    assertUntrue("b said /active 503");
  }

  @Test
  void aStandbyThatReplicatesFromNobodyIsNone() {
    look(20, "c", STANDBY, "", 1, 2);

    assertUntrue("c said /standby 200");
  }

  @Test
  void aStandbyThatFollowsAnotherStandbyIsNoCandidate() {
    look(31, "a", STANDBY, "c", 1, 2);
    claim(31, 35, "a", false, false, true);

    assertUntrue("a said candidate");
  }

  @Test
  void aStandbyThatWouldRefuseWritesIsNoCandidate() {
    add(20, "a", new Look.State(STANDBY, "", "b", false, bits(1, 2), SETTINGS));

    assertUntrue("a said candidate");
  }

  @Test
  void aMemberOfPriority0IsNoCandidate() {
    claim(31, 35, "c", false, true, true);

    assertUntrue("c said candidate");
  }

  @Test
  void aStatusGetsTimeToSettleAfterEachChangeAndEachRestart() {
    look(15, "c", STANDBY, "", 1, 2);
    look(17.5, "c", STANDBY, "b", 1, 2);
    look(19, "c", DOWN, "");
    look(21.5, "c", STANDBY, "b", 1, 2);
    claim(31, 33, "b", false, false, false);
    claim(36, 38, "b", false, false, false);

    assertSound();
  }

  @Test
  void aQuorumsWriteMustBeOnASecondServerWhenItIsAcknowledged() {
    quorum = true;
    look(12.1, "a", STANDBY, "b", 1);
    add(12.1, "c", new Look.State(STANDBY, "", "b", true, bits(1), true, SETTINGS));
    assertSound();

    look(12.2, "c", STANDBY, "b", 1);
    assertOnly("single copy: b");
  }

  @Test
  void aServerThatWasDownThroughoutAWriteIsNoCopyOfIt() {
    quorum = true;
    look(12.1, "a", STANDBY, "b", 1);
    look(12.1, "c", DOWN, "");
    assertSound();

    look(11.9, "c", DOWN, "");
    assertOnly("single copy: b");
  }

  @Test
  void aQuorumAllowsNoWriteOnAServerThatWasPromotedByHand() {
    outage("c", Kind.PROMOTED, 40, 50);
    ack(41, "c", 3);
    assertSound();

    quorum = true;
    assertThat(history().violations()).anyMatch(found -> found.startsWith("lost writes: 1"));
  }

  @Test
  void aStandbyMayNotKeepAWriteThatTheActiveLacks() {
    quorum = true;
    look(50, "a", STANDBY, "b", 1, 2, 3);

    assertOnly("diverged: at 50000 ms, a");
  }

  @Test
  void aStandbyMayNotSkipAWrite() {
    quorum = true;
    look(50, "a", STANDBY, "b", 2);

    assertOnly("diverged: at 50000 ms, a");
  }

  @Test
  void aRecordWithoutWritesFails() {
    acks.removeIf(ack -> ack.member().equals("b"));

    assertOnly("empty record: no write");
  }

  @Test
  void aRecordWithoutAnActivesDataFails() {
    looks.removeIf(look -> look.is(ACTIVE));
    claims.removeIf(Claim::active);

    assertOnly("empty record: no active");
  }

  @Test
  void aRecordWithoutOneServerFails() {
    looks.removeIf(look -> look.member().equals("c"));

    assertOnly("empty record: the server or sidecar of c");
  }

  @Test
  void aRecordWithoutOneSidecarFails() {
    claims.removeIf(claim -> claim.member().equals("c"));

    assertOnly("empty record: the server or sidecar of c");
  }

  @Test
  void aRecordWithoutSettingsFails() {
    looks.removeIf(look -> look.member().equals("c"));
    add(13, "c", new Look.State(STANDBY, "", "b", true, bits(1, 2), Map.of()));

    assertOnly("empty record: the settings of c");
  }

  private void assertSound() {
    assertThat(history().violations()).isEmpty();
  }

  private void assertOnly(String start) {
    assertThat(history().violations()).singleElement().asString().startsWith(start);
  }

  private void assertUntrue(String what) {
    assertOnly("untrue status");
    assertThat(history().violations().get(0)).contains(what);
  }

  private History history() {
    return new History(
        new Promises(
            Set.of("a", "b"),
            synchronous,
            quorum,
            1,
            Map.of("a", SETTINGS, "b", SETTINGS, "c", SETTINGS)),
        new Episode("the fault", 0, at(100), allowed, outages, extendedUntil),
        acks,
        looks,
        claims,
        activations);
  }

  private void ack(double time, String member, int value) {
    acks.add(new Ack(at(time), at(time), member, "term-" + member, value));
  }

  private void look(double time, String member, Role role, String upstream, int... holds) {
    add(
        time,
        member,
        new Look.State(role, "term-" + member, upstream, true, bits(holds), SETTINGS));
  }

  private void add(double time, String member, Look.State state) {
    looks.add(new Look(at(time), at(time), member, state));
  }

  private void claim(
      int from, int to, String member, boolean active, boolean standby, boolean candidate) {
    IntStream.rangeClosed(2 * from, 2 * to)
        .forEach(half -> claims.add(new Claim(at(half / 2.0), member, active, standby, candidate)));
  }

  private void outage(String member, Kind kind, double from, double to) {
    outages.add(new Outage(member, kind, at(from), at(to)));
  }

  private static BitSet bits(int... values) {
    BitSet bits = new BitSet();
    IntStream.of(values).forEach(bits::set);
    return bits;
  }

  private static long at(double seconds) {
    return (long) (seconds * 1e9);
  }
}
