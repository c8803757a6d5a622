package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Programs;

/** The metrics and the hook, through real failovers. */
class MonitoringIT extends SharedCluster {
  /** It decides to hang before it writes its line, and never on a sidecar's first run. */
  private static final String HOOK =
      """
      if [ -e stall ] && [ -n "$ZKFC_PREVIOUS_ROLE" ]; then flag=stall; fi;
      echo "$ZKFC_CLUSTER $ZKFC_PREVIOUS_ROLE>$ZKFC_ROLE $ZKFC_EPOCH" >> "roles-$ZKFC_MEMBER";
      while [ -e "$flag" ]; do sleep 0.1; done""";

  @Override
  void boot() throws Exception {
    cluster
        .set("fencing.1", "kill")
        .set("hook.timeout", "10m")
        .set("hook.command", HOOK.replace('\n', ' '))
        .set("health.timeout", "30s")
        .knob("lease=false")
        .start();
  }

  private static double metric(Host host, String name, String... labels) {
    return host.get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith("zkfc_" + name + "{"))
        .filter(
            line -> List.of(labels).stream().allMatch(label -> line.contains('"' + label + '"')))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .findFirst()
        .orElse(Double.NaN);
  }

  private void awaitLastHook(Host host, String words) {
    Path file = cluster.rig().dir().resolve("roles-" + host);
    Await.await("the hook of " + host)
        .untilAsserted(
            () -> {
              assertThat(file).isNotEmptyFile();
              assertThat(Files.readAllLines(file)).last().asString().contains(words);
            });
  }

  @Test
  void theMetricsTellOfAFailoverAndPassPromtool() throws Exception {
    Path promtool = Programs.assumeInstalled("promtool", "prometheus");
    Await.until("a standby", () -> metric(active, "fit_standbys") == 1);
    assertThat(metric(standby, "eligible_standby")).isOne();
    assertThat(metric(active, "eligible_standby")).isZero();
    double downBefore = metric(standby, "downtime_seconds_total");

    active.turn("failStandby=true");
    active.service().send("healthy=false");
    long epoch = awaitFailover().epoch();

    assertThat(metric(standby, "role", "active")).isOne();
    assertThat(metric(standby, "epoch")).isEqualTo((double) epoch);
    assertThat(metric(standby, "failovers_total", "unhealthy")).isOne();
    assertThat(metric(standby, "failover_phase_seconds_count", "activate")).isPositive();
    assertThat(metric(standby, "downtime_seconds_total")).isGreaterThan(downBefore);
    assertThat(metric(standby, "no_active_seconds")).isZero();
    assertThat(metric(standby, "probe_duration_seconds", "0.5")).isStrictlyBetween(0.0, 60.0);
    assertThat(metric(standby, "zookeeper_duration_seconds", "write", "0.5")).isPositive();
    Await.until("the kill", () -> metric(active, "fence_attempts_total", "kill", "success") == 1);

    String text = standby.get("/metrics").body();
    Path scrape = cluster.rig().write("metrics.txt", text);
    Path rules = Command.home().resolve("conf/prometheus-alerts.yml");
    String checks = "\"$0\" check metrics < \"$1\" && \"$0\" check rules \"$2\"";
    assertThat(cluster.rig().run(Command.of("sh", "-c", checks, promtool, scrape, rules)).output())
        .contains("SUCCESS");
    assertThat(Pattern.compile("zkfc_\\w+").matcher(Files.readString(rules)).results())
        .isNotEmpty()
        .allSatisfy(used -> assertThat(text).contains("\n" + used.group() + "{"));
  }

  @Test
  void aDrainedMemberThatIsDownRaisesNoAlert() throws Exception {
    Path promtool = Programs.assumeInstalled("promtool", "prometheus");
    Path home = Command.home();
    Path dir = cluster.rig().dir();
    Files.copy(home.resolve("conf/prometheus-alerts.yml"), dir.resolve("prometheus-alerts.yml"));
    Files.copy(
        home.resolve("test/processes/src/test/resources/alerts-test.yml"), dir.resolve("test.yml"));

    cluster.rig().run(Command.of(promtool, "test", "rules", "test.yml")).output();
  }

  @Test
  void aHookThatHangsHoldsUpNoFailover() throws Exception {
    awaitLastHook(active, ">active");
    awaitLastHook(standby, ">standby");
    Path stall = cluster.rig().write("stall", "");
    try {
      cluster.haadmin("-failover", standby).output();
      awaitLastHook(standby, "orders standby>active " + standby.status("epoch"));
      awaitLastHook(active, "active>standby");
      cluster.awaitSteady();

      long killedAt = System.nanoTime();
      standby.service().kill();
      active.awaitTakeover(killedAt);
    } finally {
      Files.delete(stall);
    }

    awaitLastHook(standby, "active>down");
    awaitLastHook(active, "standby>active");
  }

  @Test
  void aSidecarThatHandsOverRunsItsHookBeforeItExits() throws Exception {
    awaitLastHook(active, ">active");

    assertThat(active.sidecar().terminate()).isZero();

    awaitLastHook(active, "active>standby");
  }
}
