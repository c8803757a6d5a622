package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.config.ConfigFile;
import org.zkfc.config.Setup;
import org.zkfc.rig.Admin;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Rig;

/** Reloads and drains, on a service that stops as soon as its sidecar fails to renew its lease. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ReloadIT extends SharedCluster {
  private static final Duration LEASE = Duration.ofSeconds(3);

  private Rig rig;

  @Override
  void boot() throws Exception {
    rig = cluster.rig();
    cluster.set("service.token", "@token").knob("tokenFile=" + rig.write("token", "first"));
    cluster.zookeeper().start();
    for (Host host : cluster.hosts()) {
      host.startService();
      startSidecar(host);
    }
  }

  private void startSidecar(Host host) throws Exception {
    Path file = edit(host, cluster.configText());
    host.startSidecar(asItsUnit(host, host.sidecarCommand(file)));
  }

  /** Relative, since the path of a socket must be short. */
  private Command asItsUnit(Host host, Command command) throws IOException {
    Files.createDirectories(rig.dir().resolve("run-" + host));
    return command.with("RUNTIME_DIRECTORY", "run-" + host);
  }

  private Path edit(Host host, String text) throws IOException {
    return rig.write(host + ".properties", text);
  }

  private Rig.Result haadmin(String... arguments) throws IOException {
    return Admin.run(ConfigFile.load(cluster.config()), arguments);
  }

  @AfterEach
  void restoreTheFiles() throws IOException {
    for (Host host : cluster.hosts()) {
      edit(host, cluster.configText());
    }
    haadmin("-reload").output();
  }

  @Test
  void sighupTakesAHookAndTheStatusSaysHowTheFilesDisagree() throws Exception {
    edit(
        active,
        cluster.configText() + "election.max-lag = 7s\nhook.command = echo $ZKFC_ROLE >told");
    active.sidecar().signal("HUP");

    Await.await("the hook")
        .untilAsserted(() -> assertThat(rig.dir().resolve("told")).hasContent("active"));
    assertThat(haadmin("-status").output())
        .contains("(OK)", "election.max-lag is ", "7s for " + active, "haadmin -reload");
    Await.await("the page of the other")
        .untilAsserted(
            () -> assertThat(standby.get("/cluster").body()).contains("7s for " + active));
    assertThat(standby.get("/metrics").body()).containsPattern("zkfc_settings_differing\\S+ 1");
    journal.assertUndisturbed(active.id(), start, Duration.ZERO);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          \\z                   | helth.timeout = 2s             | Did you mean health.timeout?
          \\z                   | zookeeper.session-timeout = 7s | zookeeper.session-timeout needs a restart
          \\z                   | fencing.1 = netfence           | netfence needs a restart
          (ID.service = .*:).*  | $11                            | member.ID.service needs a restart
          cluster = orders      | cluster = other                | cluster needs a restart
          (?<=[ .])ID(?=[.,\\s]) | z                              | members no longer lists ID
          @token                | s3cret                         | with the new service.token
          """)
  void aRefusedFileChangesNothing(String regex, String replacement, String error) throws Exception {
    String file = cluster.configText() + "election.max-lag = 7s\n";
    edit(active, file.replaceAll(regex.replace("ID", active.id()), replacement));

    Rig.Result result = haadmin("-reload");

    assertThat(result.exit()).isEqualTo(255);
    assertThat(result.out())
        .contains(active + ": not reloaded: ", error.replace("ID", active.id()))
        .contains(standby + ": reloaded: nothing changed")
        .doesNotContain("s3cret");
    assertThat(haadmin("-status").output())
        .contains(active + " refused its file")
        .doesNotContain("max-lag");
    assertThat(active.get("/metrics").body()).containsPattern("zkfc_reload_refused\\S+ 1");
    journal.assertUndisturbed(active.id(), start, Duration.ZERO);
  }

  @Test
  void theUnitsCommandFailsWithTheSidecarsError() throws Exception {
    Command reload = asItsUnit(standby, Command.zkfc("-reload"));
    edit(standby, cluster.configText() + "helth.timeout = 2s");
    Rig.Result refused = rig.run(reload);
    assertThat(refused.exit()).isEqualTo(78);
    assertThat(refused.err()).contains("helth.timeout").hasLineCount(1);

    edit(standby, cluster.configText() + "election.max-lag = 7s");
    rig.run(reload).output();
    assertThat(standby.get("/settings").body()).contains("\"election.max-lag\":\"7s\"");
  }

  @Test
  void theTokenChangesUnderARunningLease() throws Exception {
    rig.write("token", "first\nsecond\n");
    awaitAnswerTo("second", 0);
    rig.write("token", "second\nfirst\n");
    assertThat(haadmin("-reload").output()).contains(active + ": reloaded: changed service.token");
    rig.write("token", "second\n");
    awaitAnswerTo("first", 255);

    journal.assertUndisturbed(active.id(), start, LEASE);
  }

  private void awaitAnswerTo(String token, int exit) throws IOException {
    Setup setup =
        ConfigFile.load(rig.write("caller", cluster.configText().replace("@token", token)));
    for (Host host : cluster.hosts()) {
      Await.until(
          host + " and " + token, () -> Admin.run(setup, "-checkHealth", host.id()).exit() == exit);
    }
  }

  @Test
  void anActiveThatIsRemovedTooEarlyServesOnAndTheStatusSaysHowToFinish() throws Exception {
    String file =
        cluster
            .configText()
            .replace("a, b", standby.id())
            .replaceAll("member\\." + active + ".*\n", "");
    edit(active, file);
    Setup without = ConfigFile.load(edit(standby, file));
    assertThat(Admin.run(without, "-reload").out()).contains("haadmin -failover first");

    Await.await("the verdict")
        .untilAsserted(
            () ->
                assertThat(Admin.run(without, "-status").output())
                    .contains(
                        active + " is active, but this host's file lacks it",
                        "haadmin -failover " + standby)
                    .doesNotContain("Not proved"));
    journal.assertUndisturbed(active.id(), start, Duration.ZERO);

    Admin.run(without, "-failover", standby.id()).output();
    standby.awaitTakeover(start);
  }

  @Test
  void twoCommandsAtOnceAreBothAnswered() throws Exception {
    FutureTask<Rig.Result> other = new FutureTask<>(() -> haadmin("-reload"));
    new Thread(other).start();

    assertThat(List.of(haadmin("-reload").output(), other.get().output()))
        .allSatisfy(out -> assertThat(out).contains("a: reloaded", "b: reloaded"));
  }

  @Test
  void aDrainHandsOverAndOutlastsARestart() throws Exception {
    assertThat(haadmin("-drain", active.id()).output()).contains("Failover to " + standby);
    standby.awaitTakeover(start);
    assertThat(haadmin("-drain", standby.id()).out()).contains("last member that could be active");
    assertThat(haadmin("-failover").out()).contains("no standby could take over", "drained");

    active.sidecar().kill();
    assertThat(haadmin("-reload").output()).contains(active + ": not running");
    startSidecar(active);
    active.awaitStatus("code", "DRAINED");
    assertThat(active.get("/metrics").body()).containsPattern("zkfc_drained\\{\\S+ 1");
    assertThat(haadmin("-status").output())
        .containsPattern(active + " +standby +healthy +drained")
        .contains("haadmin -undrain " + active);

    haadmin("-undrain", active.id()).output();
    active.awaitStatus("candidate", "true");
    long back = System.nanoTime();
    assertThat(haadmin("-failover").output()).isEqualTo("Failover to " + active + " successful");
    active.awaitTakeover(back);
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aFenceMethodThatIsAddedEndsTheWaitForProof() throws Exception {
    standby.service().kill();
    standby.awaitStatus("healthy", "false");
    standby.startService(standby.serviceCommand().plus("lease=false"));
    cluster.awaitSteady();
    haadmin("-failover").output();
    cluster.awaitSteady();
    standby.sidecar().kill();
    standby.service().freeze();
    active.awaitStatus("code", "FENCE_FAILED");
    long blocked = System.nanoTime();

    edit(
        active,
        cluster.configText() + "fencing.1 = shell(kill -9 " + standby.service().pid() + ")");
    active.sidecar().signal("HUP");

    active.awaitTakeover(blocked);
    assertThat(standby.service().awaitExit()).as("it is killed").isEqualTo(128 + 9);
  }
}
