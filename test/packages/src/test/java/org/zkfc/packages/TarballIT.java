package org.zkfc.packages;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zkfc.Sidecar;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Rig;

/** The tarball, unpacked away from the checkout, in a path with spaces. */
class TarballIT {
  @TempDir static Path folder;
  private static Rig rig;
  private static Path home;

  @BeforeAll
  static void unpack() throws Exception {
    rig = new Rig("TarballIT");
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    Path parent = Files.createDirectory(folder.resolve("my programs"));
    String top = "zkfc-" + Sidecar.version();
    Path tarball = Command.home().resolve("target/" + top + ".tar.gz");
    rig.run(Command.of("tar", "-xzf", tarball, "-C", parent)).output();
    assertThat(parent.toFile().list()).containsExactly(top);
    home = parent.resolve(top);
  }

  @AfterAll
  static void close() {
    rig.close();
  }

  private static Command notAsRoot(String launcher, Object... arguments) {
    Command command =
        Command.of("env", "-C", folder, home.resolve("bin").resolve(launcher)).plus(arguments);
    return System.getProperty("user.name").equals("root")
        ? command.under(
            "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--pdeathsig=keep")
        : command;
  }

  /** The files below, with a star for those that can be run. */
  private static List<String> files(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths
          .filter(Files::isRegularFile)
          .map(file -> root.relativize(file) + (Files.isExecutable(file) ? "*" : ""))
          .sorted()
          .toList();
    }
  }

  @Test
  void itHoldsWhatWasBuilt() throws Exception {
    for (String part : List.of("bin", "conf", "docs")) {
      assertThat(files(home.resolve(part))).isEqualTo(files(Command.home().resolve(part)));
    }
    assertThat(files(home.resolve("lib"))).isEqualTo(files(Command.home().resolve("target/lib")));
    assertThat(files(home.resolve("lib")))
        .contains("zkfc-redis.jar", "hadoop/zkfc-hadoop.jar", "spark/zkfc-spark.jar")
        .noneMatch(jar -> jar.contains("osx") || jar.contains("windows"));
    assertThat(home.resolve("CHANGELOG.md")).content().contains("## " + Sidecar.version());
    for (String name : List.of("zkfc", "haadmin")) {
      assertThat(rig.run(notAsRoot(name, "--version")).output())
          .isEqualTo(name + " " + Sidecar.version());
    }
  }

  @Test
  void theLicenceNamesEveryLibrary() throws IOException {
    List<PathMatcher> named =
        Pattern.compile("[\\w*-]+\\.jar")
            .matcher(Files.readString(home.resolve("LICENSE")))
            .results()
            .map(glob -> FileSystems.getDefault().getPathMatcher("glob:" + glob.group()))
            .toList();

    assertThat(files(home.resolve("lib")).stream().map(file -> Path.of(file).getFileName()))
        .filteredOn(jar -> !jar.toString().startsWith("zkfc"))
        .isNotEmpty()
        .allMatch(jar -> named.stream().anyMatch(glob -> glob.matches(jar)), "is in LICENSE");
  }

  @Test
  void bashCompletesFlagsAndMembers() throws Exception {
    Path config = rig.write("my.properties", "members = alpha, beta, $(touch ran) # bravo\r\n");

    assertThat(complete("haadmin", "-fai")).containsExactly("-failover");
    assertThat(complete("zkfc", "-fo")).containsExactly("-force", "-formatZK");
    assertThat(complete("haadmin", "--config", config, "-failover", "b")).containsExactly("beta");
    assertThat(rig.dir().resolve("ran")).doesNotExist();
  }

  private static List<String> complete(String launcher, Object... words) throws Exception {
    String script =
        """
        . "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _zkfc "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\\n' "${COMPREPLY[@]}"
        """;
    Command bash = Command.of("bash", "-c", script, home.resolve("conf/completion.bash"));
    return rig.run(bash.plus(home.resolve("bin/" + launcher)).plus(words))
        .output()
        .lines()
        .toList();
  }

  @Test
  void theDemoRunsAsAnotherUser() throws Exception {
    Child demo = rig.start("demo", notAsRoot("demo"));
    Await.await("the end of the demo").atMost(Duration.ofMinutes(3)).until(() -> !demo.isAlive());

    assertThat(demo.log()).contains("No two wrote at once").doesNotContain("Building");
    assertThat(demo.awaitExit()).isZero();
  }

  @Test
  void aRollingUpgradeNeverInterruptsAServiceThatEnforcesTheLease() throws Exception {
    try (Cluster cluster = new Cluster("upgrade", "a", "b")) {
      Host active = cluster.start().awaitSteady();
      long start = System.nanoTime();
      cluster.haadmin("-pause").output();
      Await.until("the pause", () -> active.status("paused").equals("true"));

      for (Host host : List.of(cluster.other(active), active)) {
        long stoppedAt = System.nanoTime();
        assertThat(host.sidecar().terminate()).isZero();
        if (host.equals(active)) {
          Duration longerThanTheLease = Duration.ofMillis(3500);
          cluster.journal().assertUndisturbed(active.id(), start, longerThanTheLease);
        }
        Path zkfc = home.resolve("bin/zkfc");
        host.startSidecar(Command.of(zkfc, "--config", cluster.config(), "--id", host));
        Await.until("the new sidecar", () -> host.status("healthy").equals("true"));
        assumeTrue(
            !host.equals(active) || System.nanoTime() - stoppedAt < SECONDS.toNanos(25),
            "this machine is too busy to start a JVM in the 30 s that the service is given");
        assertThat(cluster.awaitSteady()).isEqualTo(active);
      }
      cluster.haadmin("-resume").output();
      cluster.journal().assertUndisturbed(active.id(), start, Duration.ofMillis(500));

      active.service().kill();
      cluster.other(active).awaitTakeover(start);
    }
  }
}
