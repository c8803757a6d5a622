package org.zkfc.script;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.zkfc.fencing.Command;
import org.zkfc.fencing.CommandResult;
import org.zkfc.fencing.FenceTarget;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.PeerService.HasStandbyTest;
import org.zkfc.health.Position;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Upstream;

class ScriptServiceTest {
  private static final Duration LONG = ofSeconds(60);

  /** A process with no tie to the script but its environment. */
  private static final String DAEMON =
      "(setsid sleep 120 & echo $! >daemon.tmp; mv daemon.tmp daemon)";

  private final String cluster = UUID.randomUUID().toString();
  private final Map<String, String> settings = new HashMap<>();
  @TempDir private Path dir;

  @AfterEach
  void endTheDaemon() throws IOException {
    if (Files.exists(dir.resolve("daemon"))) {
      ProcessHandle.of(daemon()).ifPresent(ProcessHandle::destroyForcibly);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "cold, 0, ACTIVE, true",
    "cold, 7, STANDBY, true",
    "cold, 5, STANDBY, false",
    "cold, 9, ACTIVE, false",
    "hot, 0, STANDBY, true",
    "hot, 8, ACTIVE, true",
    "hot, 190, STANDBY, true",
    "hot, 191, ACTIVE, true"
  })
  void exitCodesFollowOcf(String mode, int code, Role role, boolean healthy) throws Exception {
    settings.put("script.mode", mode);
    ServiceStatus status = status("echo disk is full; exit " + code);

    assertThat(status.role()).isEqualTo(role);
    assertThat(status.healthy()).isEqualTo(healthy);
    assertThat(status.detail()).isEqualTo(healthy ? "" : "disk is full");
    assertThat(status.position()).isNull();
    assertThat(standbyTest().status()).isEqualTo(role == Role.STANDBY ? 0 : FenceTarget.STILL_ACTS);
  }

  @Test
  void aHotServiceThatIsNotStartedSaysSoWhateverItsScriptPrints() throws Exception {
    settings.put("script.mode", "hot");
    ServiceStatus status = status("echo no pid file; exit 7");

    assertThat(status.role()).isEqualTo(Role.STANDBY);
    assertThat(status.healthy()).isFalse();
    assertThat(status.detail()).startsWith("it is not running; start it").contains("no pid file");
    assertThat(standbyTest().status()).isZero();
  }

  @Test
  void theStandbyTestRunsTheScriptAsItIsWrittenAndTakesNoErrorForStandby() throws Exception {
    script(
        "status",
        "printf '%s\\n' \"it's $ZKFC_MEMBER:$ZKFC_PORT\" '$(id) `id` \\ é' >said; cat; false; exit 7");
    CommandResult result = standbyTest();

    assertThat(result.status()).isOne();
    assertThat(result.lastLines(1)).containsExactly("script.status exited with status 1");
    assertThat(Files.readAllLines(dir.resolve("said")))
        .containsExactly("it's a:80", "$(id) `id` \\ é");
  }

  @Test
  void aStandbyMayNameItsUpstreamByIdOrByTheAddressThatItWasGiven() throws IOException {
    assertThat(status("exit 7").link()).isNull();
    assertThat(status("echo link=up b").link()).as("of an active").isNull();
    assertThat(status("echo link=none; exit 7").link())
        .isEqualTo(new ReplicationLink("", false, "it replicates from nobody"));
    assertThat(status("echo link=down b bad login; exit 7").link())
        .isEqualTo(new ReplicationLink("b", false, "bad login"));

    script("status", "echo link=up host_b:81; exit 7");
    HAService service = open("a");
    assertThat(service.status(LONG).link().upstream()).isEqualTo("host_b:81");
    service.transitionToStandby(8, new Upstream("b", URI.create("script://host_b:81")), LONG);
    assertThat(service.status(LONG).link()).isEqualTo(new ReplicationLink("b", true, ""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"script.active", "script.standby"})
  void aProgramThatCannotBeRunIsAnObstacleUntilItCan(String key) throws IOException {
    Path program = dir.resolve("promote");
    settings.put(key, "'" + program + "' now");
    HAService service = open("a");
    assertThat(service.poll(LONG).obstacle()).contains(key, program + " does not exist");
    assertThat(service.poll(LONG).healthy()).isTrue();

    Files.writeString(program, "");
    assertThat(service.poll(LONG).obstacle()).contains("not executable");
    assertThat(program.toFile().setExecutable(true)).isTrue();
    assertThat(service.poll(LONG).obstacle()).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "no-such-program start, true",
    "no-such-program; true, true",
    "sleep 1, false",
    "cd /, false",
    "if true; then true; fi, false",
    "MODE=fast no-such-program, false",
    "promote () { true; }; promote, false",
    "./no-such-program || true, false",
    "./no-such-$ZKFC_MEMBER, false"
  })
  void onlyACommandThatSurelyFailsIsAnObstacle(String command, boolean obstacle)
      throws IOException {
    settings.put("script.active", command);
    assertThat(open("a").poll(LONG).obstacle() != null).isEqualTo(obstacle);
  }

  @Test
  void anyOtherCodeLeavesTheRoleUnknown() {
    assertThatThrownBy(() -> status("no-such-program"))
        .isInstanceOf(ServiceRefusedException.class)
        .hasMessageContainingAll("script.status exited with status 127", "no-such-program");
  }

  @Test
  void statusMayPrintAPosition() throws IOException {
    assertThat(status("echo position=3:42; echo fine").position()).isEqualTo(new Position(3, 42));
    assertThat(status("printf 'position=42\\r\\n'").position()).isEqualTo(new Position(1, 42));
    assertThat(status("echo position=0").position()).isEqualTo(new Position(0, 0));
    assertThatThrownBy(() -> status("echo position=0/16B3748"))
        .hasMessageContainingAll("0/16B3748", "EPOCH:OFFSET");
  }

  @Test
  void aStatusThatHangsIsSilence() {
    script("status", "sleep 120");
    assertThatThrownBy(() -> open("a").status(ofMillis(100)))
        .isInstanceOf(InterruptedIOException.class);
  }

  @Test
  void transitionsGetTheEpochAndTheUpstream() throws IOException {
    String tell =
        "echo $ZKFC_MEMBER $ZKFC_HOST:$ZKFC_PORT $ZKFC_EPOCH"
            + " $ZKFC_UPSTREAM_ID/$ZKFC_UPSTREAM_HOST/$ZKFC_UPSTREAM_PORT >>told";
    script("active", tell);
    script("standby", tell);
    HAService service = open("a");

    activate(service, LONG);
    service.transitionToStandby(8, new Upstream("b", URI.create("script://host_b:81")), LONG);

    assertThat(Files.readAllLines(dir.resolve("told")))
        .containsExactly("a 127.0.0.1:80 7 //", "a 127.0.0.1:80 8 b/host_b/81");
  }

  @Test
  void theDaemonOfASuccessfulActivationLivesOn() throws IOException {
    script("active", DAEMON);
    try (HAService service = open("a")) {
      activate(service, LONG);
    }
    open("a").transitionToStandby(8, null, LONG);

    assertThat(runs(daemon())).isTrue();
  }

  @Test
  void aFailedActivationLeavesNothingBehind() throws IOException {
    script("active", DAEMON + "; echo no licence; exit 3");

    assertThatThrownBy(() -> activate(open("a"), LONG))
        .isInstanceOf(ServiceRefusedException.class)
        .hasMessage("script.active exited with status 3: no licence");
    assertThat(runs(daemon())).isFalse();
  }

  @Test
  void anActivationThatTimesOutLeavesNothingBehind() throws IOException {
    script("active", DAEMON + "; sleep 120");

    assertThatThrownBy(() -> activate(open("a"), ofSeconds(2)))
        .isInstanceOf(InterruptedIOException.class);
    assertThat(Files.exists(dir.resolve("daemon")) && runs(daemon())).isFalse();
  }

  @Test
  void closingEndsAnActivationInFlight() throws IOException {
    script("active", DAEMON + "; sleep 120");
    Activation activation = open("a").prepareActivation(LONG);
    Future<?> call = inFlight(activation);

    activation.close();

    assertThat(runs(daemon())).isFalse();
    assertThat(call).failsWithin(LONG);
  }

  @Test
  void anActivationCannotStartAfterAStepDown() throws IOException {
    script("active", "touch started");
    HAService service = open("a");
    Activation activation = service.prepareActivation(LONG);
    service.transitionToStandby(8, null, LONG);

    assertThatIOException()
        .isThrownBy(() -> activation.transitionToActive(7, OptionalLong.empty(), LONG));
    assertThat(dir.resolve("started")).doesNotExist();
  }

  @Test
  void aStepDownFirstEndsWhatAnotherSidecarOfThisMemberStarted() throws IOException {
    script("active", DAEMON + "; exec sleep 120");
    Future<?> call = inFlight(open("a").prepareActivation(LONG));

    open("b").transitionToStandby(8, null, LONG);
    assertThat(runs(daemon())).isTrue();

    script("standby", "! grep -qs 'S (sleeping)' /proc/$(cat daemon)/status");
    open("a").transitionToStandby(8, null, LONG);
    assertThat(call).failsWithin(LONG);
  }

  @Test
  void aMissingScriptOrAWrongModeIsRefused() {
    URI url = URI.create("script://127.0.0.1:80");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new ScriptKind().open(cluster, "a", url, Map.of("script.status", "true")))
        .withMessageStartingWith("script.active has no command");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new ScriptKind().open(cluster, "a", URI.create("script://a"), settings))
        .withMessageContaining("script://HOST:PORT");
    settings.put("script.mode", "warm");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open("a"))
        .withMessageStartingWith("script.mode must be cold");
  }

  @ParameterizedTest
  @CsvSource({
    "loaded, active, disabled, ACTIVE, true",
    "loaded, activating, disabled, ACTIVE, false",
    "loaded, deactivating, disabled, ACTIVE, false",
    "loaded, inactive, static, STANDBY, true",
    "loaded, failed, disabled, STANDBY, true",
    "loaded, inactive, enabled, STANDBY, false",
    "not-found, inactive, '', STANDBY, false"
  })
  void theSystemdSampleReadsAUnitsState(
      String load, String state, String boot, Role role, boolean healthy) throws IOException {
    Path systemctl =
        Files.writeString(
            dir.resolve("systemctl"),
            "#!/bin/sh\necho LoadState=%s; echo ActiveState=%s; echo UnitFileState=%s\n"
                .formatted(load, state, boot));
    assertThat(systemctl.toFile().setExecutable(true)).isTrue();
    Path sample = Path.of("../../conf/scripts/systemd-unit").toAbsolutePath();

    ServiceStatus status = status("PATH=$PWD:$PATH '" + sample + "' status reports.service");

    assertThat(status.role()).isEqualTo(role);
    assertThat(status.healthy()).isEqualTo(healthy);
  }

  private void script(String name, String command) {
    settings.put("script." + name, "cd '" + dir + "'; " + command);
  }

  private HAService open(String member) {
    settings.putIfAbsent("script.status", "exit 7");
    settings.putIfAbsent("script.active", "true");
    settings.putIfAbsent("script.standby", "true");
    return new ScriptKind().open(cluster, member, URI.create("script://127.0.0.1:80"), settings);
  }

  private ServiceStatus status(String command) throws IOException {
    script("status", command);
    return open("a").status(LONG);
  }

  private CommandResult standbyTest() throws Exception {
    return new Command(
            List.of("sh"),
            Map.of(),
            open("a").ability(HasStandbyTest.class).orElseThrow().standbyTest())
        .run(LONG);
  }

  private static void activate(HAService service, Duration timeout) throws IOException {
    try (Activation activation = service.prepareActivation(LONG)) {
      activation.transitionToActive(7, OptionalLong.empty(), timeout);
    }
  }

  private Future<?> inFlight(Activation activation) {
    FutureTask<?> call =
        new FutureTask<>(
            () -> {
              activation.transitionToActive(7, OptionalLong.empty(), LONG.multipliedBy(2));
              return null;
            });
    new Thread(call).start();
    await().atMost(LONG).until(() -> Files.exists(dir.resolve("daemon")));
    return call;
  }

  private long daemon() throws IOException {
    return Long.parseLong(Files.readString(dir.resolve("daemon")).strip());
  }

  private static boolean runs(long pid) {
    try {
      return !Files.readString(Path.of("/proc/" + pid + "/status")).contains("zombie");
    } catch (IOException gone) {
      return false;
    }
  }
}
