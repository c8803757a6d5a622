package org.zkfc.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.status.Verdict.Level.CRITICAL;
import static org.zkfc.status.Verdict.Level.OK;
import static org.zkfc.status.Verdict.Level.WARNING;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Samples;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;
import org.zkfc.status.Verdict.Step;

class VerdictTest {
  /** No member gives these as its reason while the cluster waits for that member. */
  private static final String NEED_NO_STEP =
      """
      ACTIVE
      HOLDER_BUSY HOLDER_LATE HOLDER_RECONNECTING PREFERRED_FIRST OUTRANKED AWAITING_ADOPTION
      UNBLOCKED DISCARDED DISCARDED_ALL SET_ASIDE WRITES_WAIT FEW_COPIES DETACHED FORCED
      STOOD_BY EXITED KILLED RELEASED LEASE_EXPIRED STEPPED_DOWN FENCED SELF_FENCED STORAGE CONFIRMED
      FIRST_TERM CHOSEN UNRECORDED_ACTIVE SERVICE_SILENT SERVICE_UNHEALTHY SERVICE_RESTARTED
      SERVICE_DEMOTED GRANTS_REFUSED LEASE_LOST HOLDER_SILENT RETAKEN SIDECAR_RESTARTED
      ACTIVATION_FAILED TIMED_OUT STRAY_BREADCRUMB DEPOSED HANDOVER HANDOVER_FAILED CEDED
      """;

  private static final Setup SETUP = new Setup("orders", null, List.of(), null, null, null);
  private static final Term A_ACTIVE = Samples.activeTerm("a", 7);
  private static final Term VACANT = A_ACTIVE.vacated(A_ACTIVE.succession());

  @Test
  void everyReasonThatCanLeaveNoActiveLeadsToACommand() {
    List<Step> none = verdict(VACANT, standby("b", "code:NEWER")).steps();

    assertThat(none).extracting(Step::command).containsExactly("haadmin -watch");
    assertThat(Arrays.stream(ReasonCode.values()).filter(code -> stepsFor(code).equals(none)))
        .as("the codes that NextSteps leaves out")
        .extracting(ReasonCode::name)
        .containsExactlyInAnyOrder(NEED_NO_STEP.strip().split("\\s+"));
    for (ReasonCode code : ReasonCode.values()) {
      assertThat(stepsFor(code)).as("%s", code).anyMatch(step -> step.command() != null);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "FENCE_FAILED, haadmin -confirmFenced a",
    "PAUSED,       haadmin -resume",
    "STALE,        haadmin -failover b --forceactive",
    "DIVERGED,     haadmin -failover b --forceactive"
  })
  void theCommandNamesTheMemberThatItIsFor(ReasonCode code, String command) {
    assertThat(stepsFor(code)).extracting(Step::command).contains(command);
  }

  @Test
  void aServiceThatTurnsItsSidecarAwayIsNotToBeStarted() {
    String cause = ReasonCode.LOCKED_OUT.with("b", "wrong password").text();
    String fields = "code:ACTIVE_DESPITE,healthy:false,reason:'still active, although %s'";

    assertThat(verdict(VACANT, standby("b", fields.formatted(cause))).steps())
        .extracting(Step::text)
        .anyMatch(text -> text.contains("right credentials"))
        .noneMatch(text -> text.contains("Start or mend"));
  }

  @Test
  void aGateThatIsOffIsAWarning() {
    String off = "netfence is off, so this host would not be replaced if it died: a socket";
    Sighting a = active("a", "service:{role:ACTIVE,healthy:true,ready:true,detail:'" + off + "'}");

    Verdict verdict = verdict(A_ACTIVE, a, standby("b", ""));

    assertThat(verdict.level()).isEqualTo(Verdict.Level.WARNING);
    assertThat(verdict.headline()).isEqualTo("a is active, but netfence is off");
  }

  @Test
  void aStandbyDoesNotCallAMemberActiveThatIsNotServing() {
    Sighting b = standby("b", "code:NOT_REPLICATING,active:a");
    List<Sighting> members = List.of(standby("a", "code:PAUSED_DESPITE"), b);
    var cluster = new Observation(SETUP, members, A_ACTIVE, null, List.of(), Disagreements.NONE);

    assertThat(MemberStatus.of(b, cluster).reason()).endsWith("a, which is not serving");
  }

  @Test
  void aLossIsOfferedLastAndOnlyOnTheFreshest() {
    String more = "service:{role:STANDBY,position:{dataEpoch:7,offset:99}}";

    assertThat(
            verdict(
                    VACANT,
                    standby("b", "code:STALE"),
                    standby("c", "code:STALE," + more),
                    silent("a", null))
                .steps())
        .extracting(Step::command)
        .containsExactly(null, "systemctl start zkfc", "haadmin -failover c --forceactive");
  }

  @Test
  void aHostThatIsCutOffDoesNotSayThatNobodyIsActive() {
    Verdict verdict =
        verdict(null, standby("a", "code:RESIGNING,zookeeper:false"), silent("b", null));

    assertThat(verdict.headline()).isEqualTo("no member is known to be active: no answer from b");
    assertThat(verdict.steps())
        .extracting(Step::text)
        .noneMatch(text -> text.startsWith("Wait"))
        .anyMatch(text -> text.contains("Restart no sidecar"));
  }

  @Test
  void theWritesAreSoughtOnTheActiveThatFellSilent() {
    assertThat(verdict(A_ACTIVE, silent("a", null), standby("b", "code:STALE")).steps())
        .extracting(Step::text)
        .contains("Bring back a, which has the latest writes.");
  }

  @Test
  void onlyALiveAndCurrentSidecarsWordMakesACandidate() {
    MemberRecord willing =
        new MemberRecord("host", "standby", true, true, 7, 0, "following", null, null);

    assertThat(verdict(A_ACTIVE, active("a", ""), standby("b", "")).level()).isEqualTo(OK);
    for (Sighting b :
        List.of(
            silent("b", willing),
            standby("b", "epoch:6"),
            standby("b", "candidate:false,version:null"))) {
      Verdict verdict = verdict(A_ACTIVE, active("a", ""), b);
      assertThat(verdict.headline()).isEqualTo("a is active, but nobody could take over");
      assertThat(verdict.details())
          .singleElement()
          .asString()
          .contains("b could not take over: its");
    }
  }

  @Test
  void aServiceThatServesWithNoSidecarHoldingTheRoleMayGetNoClients() {
    Sighting restarted = active("a", "holding:false,epoch:0,zookeeper:false,code:NO_ZOOKEEPER");

    Verdict verdict = verdict(null, restarted, standby("b", "zookeeper:false,candidate:false"));

    assertThat(verdict.level()).isEqualTo(CRITICAL);
    assertThat(verdict.headline())
        .isEqualTo("a acts as the active, but no sidecar is in charge of it");
    assertThat(verdict.details().get(0)).contains("/active", "straight to a are served");
  }

  @Test
  void anActiveThatCameBackWithLessIsNotSaidToHaveTheWrites() {
    String more = "service:{role:STANDBY,position:{dataEpoch:7,offset:99}}";

    Verdict verdict =
        verdict(A_ACTIVE, standby("a", "code:STALE"), standby("b", "code:STALE," + more));

    assertThat(verdict.steps().get(0).text())
        .contains("a came back without", "b has the most (position 99");
  }

  @Test
  void unrelatedMastersAreFirstOfferedTheChoice() {
    String diverged =
        "holding:false,active:null,code:DIVERGED,service:{role:ACTIVE,lineage:{contents:'3 keys'}}";

    Verdict verdict =
        verdict(null, active("a", diverged), active("b", diverged), active("c", diverged));

    assertThat(verdict.headline()).isEqualTo("a, b and c are active at once");
    assertThat(verdict.steps().get(0).text()).contains("data of a (3 keys)");
    assertThat(verdict.steps().subList(0, 3))
        .allMatch(step -> step.command().endsWith("--forceactive"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ready:true,obstacle:\"the cause.\" | a is active, but a handover would be refused",
        "ready:false,detail:\"the cause\"   | a is active, but is not ready"
      })
  void aHinderedActiveIsAWarning(String fields, String headline) {
    Sighting a = active("a", "service:{role:ACTIVE,healthy:true," + fields + "}");

    Verdict verdict = verdict(A_ACTIVE, a, standby("b", ""));

    assertThat(verdict.level()).isEqualTo(WARNING);
    assertThat(verdict.headline()).isEqualTo(headline);
    assertThat(verdict.details()).singleElement().asString().endsWith(": the cause.");
    assertThat(verdict.steps()).extracting(Step::command).containsExactly("zkfc -check");
  }

  @Test
  void aConfirmationWarnsOfLostWritesOnlyWhereThereArePositions() {
    Sighting plain = standby("a", "code:SURVEYING,service:{role:STANDBY,healthy:true}");

    assertThat(verdict(null, standby("a", "code:SURVEYING"), silent("b", null)).steps())
        .anyMatch(
            step -> step.text().endsWith("two actives. Writes that only it has may be lost."));
    assertThat(verdict(null, plain, silent("b", null)).steps())
        .anyMatch(step -> step.text().endsWith("two actives."));
  }

  @ParameterizedTest
  @CsvSource({"7, false", "6, true"})
  void aConfirmationIsAskedForAgainOnlyIfItIsOutdated(long givenIn, boolean asked) {
    Control control = Control.NONE.confirming("b", Control.NO_TERM, givenIn);
    List<Sighting> members =
        List.of(standby("a", "code:SURVEYING"), silent("b", null), silent("c", null));

    List<String> commands =
        new Observation(SETUP, members, null, control, List.of(), Disagreements.NONE)
            .verdict().steps().stream().map(Step::command).toList();

    assertThat(commands).contains("haadmin -confirmFenced c");
    assertThat(commands.contains("haadmin -confirmFenced b")).isEqualTo(asked);
  }

  @Test
  void aMemberThatWaitsForItsOwnServiceIsToldOnlyToStartIt() {
    Sighting a = standby("a", "code:SURVEYING,healthy:false,service:null");

    assertThat(verdict(null, a, standby("b", "")).steps())
        .extracting(Step::command)
        .containsExactly("haadmin -checkHealth a");
  }

  @Test
  void aFrozenSidecarNeedsARestart() {
    Sighting b =
        Sighting.byZnode(
            Fixtures.member("orders", "b", 1), null, "127.0.0.1:1: no answer within 2000 ms");

    assertThat(verdict(A_ACTIVE, active("a", ""), b).steps())
        .extracting(Step::command)
        .containsExactly("systemctl restart zkfc");
  }

  @Test
  void aSilentActiveIsBelievedOnlyWhileAStandbySeesItRenew() {
    MemberRecord well = new MemberRecord("host", "active", true, false, 7, 0, "active", null, null);

    assertThat(verdict(A_ACTIVE, silent("a", well), standby("b", "")).level()).isEqualTo(WARNING);
    assertThat(verdict(A_ACTIVE, silent("a", well), standby("b", "code:HOLDER_LATE")).level())
        .isEqualTo(CRITICAL);
  }

  @ParameterizedTest
  @CsvSource({"1, 1 byte", "999, 999 bytes", "1000, 1.0 kB", "2500000, 2.5 MB"})
  void bytesAreInPlainUnits(long count, String text) {
    assertThat(Lag.bytes(count)).isEqualTo(text);
  }

  private static List<Step> stepsFor(ReasonCode code) {
    return verdict(VACANT, standby("b", "candidate:false,code:" + code)).steps();
  }

  private static Verdict verdict(Term term, Sighting... members) {
    return new Observation(SETUP, List.of(members), term, null, List.of(), Disagreements.NONE)
        .verdict();
  }

  private static Sighting active(String id, String changes) {
    return sighting(id, Fixtures.report(Role.ACTIVE, true, true, "why"), "code:ACTIVE", changes);
  }

  private static Sighting standby(String id, String changes) {
    return sighting(
        id, Fixtures.report(Role.STANDBY, true, false, "why"), "code:FOLLOWING", changes);
  }

  private static Sighting silent(String id, MemberRecord znode) {
    return Sighting.byZnode(Fixtures.member("orders", id, 1), znode, "127.0.0.1:1: refused");
  }

  /** Each change is fields of lenient JSON. */
  private static Sighting sighting(String id, StatusReport usual, String... changes) {
    JsonObject report = Wire.JSON.toJsonTree(usual).getAsJsonObject();
    report.addProperty("id", id);
    for (String change : changes) {
      Map<String, JsonElement> fields =
          JsonParser.parseString("{" + change + "}").getAsJsonObject().asMap();
      fields.forEach(report::add);
    }
    return Sighting.bySidecar(
        Fixtures.member("orders", id, 1), Wire.JSON.fromJson(report, StatusReport.class));
  }
}
