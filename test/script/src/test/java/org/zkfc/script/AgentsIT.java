package org.zkfc.script;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.zkfc.rig.Await;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/** ClusterLabs' agents: the guide's OCF resources, and fence_dummy, whose switch is a file. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AgentsIT {
  private static final String SECRET = "hunter2 $HOME";
  private static final Path ADAPTER = Command.build().resolve("conf/scripts/ocf");

  private Cluster cluster;
  private Host active;
  private Host standby;

  @BeforeAll
  void start() throws Exception {
    Programs.assumeInstalled("fence_dummy", "fence-agents");
    Programs.assumeInstalled("ocf-tester", "resource-agents");
    cluster = new Cluster("AgentsIT", "a", "b");
    cluster.rig().write("stateful.ocf", fromTheGuide("Stateful"));
    cluster.rig().write("secret", SECRET);
    for (String action : List.of("status", "active", "standby")) {
      cluster.set("script." + action, "'" + ADAPTER + "' " + action + " stateful.ocf");
    }
    // fence_dummy has no password, and so quotes it as an unknown option.
    cluster.set("fencing.1", "agent(fence_dummy)").set("fencing.agent.password", "@secret");
    for (Host host : cluster.hosts()) {
      cluster.rig().write(host + ".power", "on");
      cluster
          .set("member." + host + ".service", "script://127.0.0.1:" + host.servicePort())
          .set("member." + host + ".fencing.status_file", host + ".power");
    }
    cluster.set("health.interval", "1s").zookeeper().start();
    for (Host host : cluster.hosts()) {
      host.startSidecar();
    }
  }

  /** The guide's file for this agent, with each member's state in the rig in place of /run. */
  private static String fromTheGuide(String agent) throws IOException {
    return Pattern.compile("agent=heartbeat/" + agent + "\n[^`]*")
        .matcher(Files.readString(Command.home().resolve("docs/scripts.md")))
        .results()
        .findFirst()
        .orElseThrow()
        .group()
        .replace("/run/reports", "$ZKFC_MEMBER");
  }

  @BeforeEach
  void settle() throws IOException {
    active = cluster.awaitSteady();
    standby = cluster.other(active);
    Await.until("a started standby", () -> state(standby).equals("slave"));
    assertThat(state(active)).isEqualTo("master");
  }

  @AfterAll
  void close() {
    if (cluster != null) {
      cluster.rig().close();
    }
  }

  @Test
  void aPromotableResourceIsHandedOverAndOutlastsACrashInEitherRole() throws Exception {
    Host first = active;
    Files.delete(file(standby + ".state"));
    settle();

    cluster.haadmin("-failover", standby).output();
    settle();
    assertThat(standby).isEqualTo(first);

    Files.delete(file(active + ".state"));
    Await.until("a promotion", () -> (state(active) + state(standby)).contains("master"));
    settle();
    assertThat(read("a.power") + read("b.power")).isEqualTo("onon");
  }

  @Test
  void aPlainResourceIsStartedAndStopped() throws Exception {
    String resource = fromTheGuide("symlink").replace("/srv/reports", "/");
    cluster.rig().write("symlink.ocf", resource);

    assertThat(adapter("status")).isEqualTo(7);
    assertThat(List.of(adapter("active"), adapter("active"), adapter("status"))).containsOnly(0);
    assertThat(file("c")).isSymbolicLink();
    assertThat(List.of(adapter("standby"), adapter("standby"))).containsOnly(0);
    assertThat(file("c")).doesNotExist();

    cluster.rig().write("symlink.ocf", "agent=heartbeat/absent");
    assertThat(adapter("status")).as("it cannot tell").isEqualTo(1);
  }

  @Test
  void aDeadHostIsReplacedOnlyOnceItIsSwitchedOff() throws Exception {
    Host dead = active;
    cluster.rig().write(dead + ".power", "unreachable");
    dead.sidecar().kill();
    standby.awaitReason("fence_dummy did not switch " + dead + " off");
    assertThat(state(standby)).isEqualTo("slave");

    cluster.rig().write(dead + ".power", "on");
    Await.until("the takeover", () -> state(standby).equals("master"));
    assertThat(read(dead + ".power")).isEqualTo("off");
    assertThat(read(standby + ".power")).isEqualTo("on");
    Await.until("the history", () -> standby.get("/history").body().contains("agent"));
    assertThat(standby.sidecar().log()).contains("password=<password>").doesNotContain("hunter2");
    for (String page : List.of("/status", "/settings", "/history")) {
      assertThat(standby.get(page).body()).isNotEmpty().doesNotContain("hunter2");
    }

    // It boots, with an empty /run.
    Files.delete(file(dead + ".state"));
    cluster.rig().write(dead + ".power", "on");
    dead.startSidecar();
  }

  @Test
  void theCheckAsksTheDeviceAndSwitchesNothing() throws Exception {
    assertThat(check().out())
        .contains("fence_dummy says that " + active + " is on")
        .contains("dead host: yes, a successor has the fence agent");
    assertThat(read(active + ".power")).isEqualTo("on");

    assertThat(cluster.rig().run(active.sidecarCommand().plus("-check")).out())
        .as("a resource with no port")
        .containsPattern("ok +process .* script.status alone");

    cluster.rig().write(active + ".power", "unreachable");
    assertFails(check(), "Unable to obtain correct plug status");

    cluster.rig().write(active + ".power", "off");
    assertFails(check(), "says that " + active + " is off, yet");
    try (ServerSocket service =
        new ServerSocket(active.servicePort(), 50, InetAddress.getLoopbackAddress())) {
      assertFails(check(), "is off, yet 127.0.0.1:" + service.getLocalPort() + " accepts");
    } finally {
      cluster.rig().write(active + ".power", "on");
    }
  }

  private static void assertFails(Rig.Result check, String words) {
    assertThat(check.exit()).isNotZero();
    assertThat(check.out()).contains(words, "dead host: no").doesNotContain("hunter2");
  }

  private Rig.Result check() throws Exception {
    return cluster.rig().run(standby.sidecarCommand().plus("-check"));
  }

  private int adapter(String action) throws Exception {
    return cluster
        .rig()
        .run(Command.of(ADAPTER, action, "symlink.ocf").with("ZKFC_MEMBER", "c"))
        .exit();
  }

  private String state(Host host) throws IOException {
    return read(host + ".state");
  }

  private String read(String name) throws IOException {
    return Files.exists(file(name)) ? Files.readString(file(name)).strip() : "";
  }

  private Path file(String name) {
    return cluster.rig().dir().resolve(name);
  }
}
