package org.zkfc.packages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.zkfc.Sidecar;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

class DebIT {
  private static final Path CONF = Command.home().resolve("conf");

  @Test
  void itInstallsRunsAsItsUserAndPurges() throws Exception {
    Programs.assumeInstalled("dpkg", "dpkg");
    try (Cluster cluster = new Cluster("DebIT", "a", "b")) {
      Rig rig = cluster.rig();
      assumeTrue(rig.run(Command.of("unshare", "--mount", "true")).exit() == 0, "this needs root");
      Path deb = Command.home().resolve("target/zkfc_" + Sidecar.version() + "_all.deb");
      Path script = Path.of("src/test/resources/try-deb.sh").toAbsolutePath();
      Command trial = Command.of("sh", script, deb, cluster.config());

      assertThat(rig.run(trial.under("unshare", "--mount", "--pid", "--kill-child")).output())
          .containsSubsequence(
              "haadmin " + Sidecar.version(),
              "the sample exits with 78",
              "runs as zkfc",
              "<6>zkfc " + Sidecar.version() + " starts as member a",
              "SIGTERM exits with 0",
              "an upgrade keeps the configuration")
          .endsWith("left behind:");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"zkfc.service", "zkfc@.service", "zkfc-zookeeper.service"})
  void aUnitIsSoundAndHardened(String unit) throws Exception {
    Path analyze = Programs.assumeInstalled("systemd-analyze", "systemd");
    try (Rig rig = new Rig("units")) {
      Path file = CONF.resolve(unit);
      Rig.Result verdict = rig.run(Command.of(analyze, "verify", file));

      assertThat(verdict.output() + verdict.err()).doesNotContain("zkfc");
      rig.run(Command.of(analyze, "security", "--offline=true", "--threshold=49", file)).output();
    }
  }

  @Test
  void theTemplateDiffersOnlyInItsNames() throws Exception {
    List<String> template =
        Files.readAllLines(CONF.resolve("zkfc@.service")).stream()
            .map(line -> line.replaceAll("@%i|@NAME| of %i", "").replace("%i", "zkfc"))
            .toList();

    assertThat(template).isEqualTo(Files.readAllLines(CONF.resolve("zkfc.service")));
  }
}
