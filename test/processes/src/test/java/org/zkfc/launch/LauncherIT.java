package org.zkfc.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Rig;

class LauncherIT {
  private Rig rig;
  private Path home;

  @BeforeEach
  void copyTheLaunchers() throws IOException {
    rig = new Rig("launcher");
    home = rig.dir().toRealPath().resolve("my zkfc");
    Files.createDirectories(home.resolve("bin"));
    for (String file : List.of("bin/zkfc", "bin/haadmin", "bin/launch.sh")) {
      Files.copy(
          Command.build().resolve(file), home.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
    }
  }

  @AfterEach
  void close() {
    rig.close();
  }

  private Command installed(Object... arguments) throws IOException {
    if (Files.notExists(home.resolve("lib"))) {
      Files.createSymbolicLink(home.resolve("lib"), Command.build().resolve("target/lib"));
    }
    return Command.of(home.resolve("bin/zkfc")).plus(arguments);
  }

  /** A Java home whose {@code java} prints its arguments. */
  private Path echoingJava(String version) throws IOException {
    rig.write("jdk/release", "IMPLEMENTOR=\"x\"\nJAVA_VERSION=\"" + version + "\"\n");
    Path java = rig.write("jdk/bin/java", "#!/bin/sh\nprintf '%s\\n' \"$@\"\n");
    assertThat(java.toFile().setExecutable(true)).isTrue();
    return rig.dir().resolve("jdk");
  }

  @Test
  void worksThroughASymlinkIntoAPathWithSpaces() throws Exception {
    installed();
    Path link = Files.createSymbolicLink(rig.dir().resolve("link"), Path.of("my zkfc/bin/zkfc"));

    assertThat(rig.run(Command.of(link, "--version")).output()).matches("zkfc \\d+\\.\\d+.*");
  }

  @Test
  void hadoopsJarsLoadOnlyForAFolder() throws Exception {
    Path java = echoingJava("17.0.1");
    Path folder = rig.write("etc hadoop/core-site.xml", "").getParent();
    Path plugins = rig.write("more/x.jar", "").getParent();
    Command file =
        installed("--config", "a file")
            .with("HADOOP_CONF_DIR", folder)
            .with("ZKFC_PLUGINS", plugins)
            .with("ZKFC_OPTS", "-Da=1  *");

    assertThat(rig.run(file.with("JAVA_HOME", java)).output().lines())
        .endsWith(
            "-Da=1",
            "*",
            "-cp",
            "%1$s/lib/*:%1$s/plugins/*:%2$s/*:%2$s".formatted(home, plugins),
            "org.zkfc.cli.Zkfc",
            "--config",
            "a file");
    assertThat(rig.run(installed("--config=" + folder).with("JAVA_HOME", java)).output())
        .contains("%1$s/lib/*:%1$s/lib/hadoop/*:%2$s:".formatted(home, folder));
  }

  @Test
  void haadminKeepsAnArchiveOfItsClassesUntilAJarChanges() throws Exception {
    Path java = echoingJava("17.0.1");
    Files.writeString(
        java.resolve("bin/java"),
        "for a; do case $a in *AtExit=*) touch \"${a#*=}\" ;; esac; done\n",
        StandardOpenOption.APPEND);
    Path jar = rig.write("my zkfc/lib/zkfc.jar", "");
    Command status =
        Command.of(home.resolve("bin/haadmin"), "--config", rig.write("file", ""), "-status")
            .with("JAVA_HOME", java)
            .with("HOME", home);
    String shared = "-XX:SharedArchiveFile=" + home.resolve(".cache/zkfc");

    assertThat(rig.run(status).output()).doesNotContain(shared);
    Await.until("an archive", () -> rig.run(status).output().contains(shared));
    assertThat(rig.run(status.with("ZKFC_OPTS", "-Da=1")).output()).doesNotContain(shared);
    Files.writeString(jar, "a later release");
    assertThat(rig.run(status).output()).doesNotContain(shared);
    Await.until("a new archive", () -> rig.run(status).output().contains(shared));
  }

  @Test
  void saysWhatIsMissing() throws Exception {
    assertRefused(Command.of(home.resolve("bin/haadmin")), 255, "not built yet");
    assertRefused(installed().with("ZKFC_LOG_FORMAT", "xml"), 78, "text, journal or json");
    assertRefused(installed().with("ZKFC_LOG_DIR", home.resolve("bin/zkfc")), 78, "cannot write");
    assertRefused(installed().with("JAVA_HOME", rig.dir()), 1, "has no bin/java");
    assertRefused(installed().with("ZKFC_PLUGINS", "typo.jar"), 1, "typo.jar, which does not");
    assertRefused(installed().with("JAVA_HOME", echoingJava("11.0.2")), 1, "is Java 11.0.2");
  }

  private void assertRefused(Command command, int exit, String message) throws Exception {
    Rig.Result result = rig.run(command);

    assertThat(result.err()).contains(message).hasLineCount(1);
    assertThat(result.exit()).isEqualTo(exit);
  }
}
