package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Rig;

class DemoIT {
  /** So that bin/zkfc then has every kind of service. */
  @Test
  void inANewCheckoutItBuildsAllThatShips() throws Exception {
    try (Rig rig = new Rig("DemoIT-build")) {
      Path checkout = rig.write("checkout/pom.xml", "").getParent();
      rig.run(Command.of("cp", "-r", Command.build().resolve("bin"), checkout)).output();
      Path maven = rig.write("path/mvn", "#!/bin/sh\necho \"$*\"\nexit 1\n");
      assertThat(maven.toFile().setExecutable(true)).isTrue();
      String path = maven.getParent() + ":" + System.getenv("PATH");

      assertThat(rig.run(Command.of(checkout.resolve("bin/demo")).with("PATH", path)).out())
          .contains("package", "-pl zkfc/packaging -am");
    }
  }

  @Test
  void theDemoTellsItsStoryStaysAndCleansUpOnCtrlC() throws Exception {
    try (Rig rig = new Rig("DemoIT")) {
      Path temporary = Files.createDirectory(rig.dir().resolve("tmp"));
      // A build that runs in the background hands down an ignored SIGINT.
      Command command =
          Command.of("env", "--default-signal=INT", Command.build().resolve("bin/demo"), "--stay")
              .with("JAVA_TOOL_OPTIONS", "'-Djava.io.tmpdir=" + temporary + "'");
      Child demo = rig.start("demo", command);
      Await.await("the end of the tour")
          .atMost(Duration.ofMinutes(3))
          .until(() -> !demo.isAlive() || demo.log().contains("Ctrl-C"));
      assertThat(demo.log())
          .containsSubsequence(
              "A crash",
              "exited",
              "A frozen host",
              "lease expired",
              "handover",
              "acknowledged standby",
              "No two wrote",
              "each in a higher epoch",
              "no error",
              "A cut-off host",
              "still running");
      Command trial = Command.of("unshare", "-Urn", "nft", "add table inet trial");
      boolean allowed =
          rig.run(trial.with("PATH", System.getenv("PATH") + ":/usr/sbin:/sbin")).exit() == 0;
      assertThat(demo.log())
          .containsSubsequence(
              allowed
                  ? List.of("netfence", "took its last request", "took its first", "lease expired")
                  : List.of("not shown", "user namespaces"));

      List<String> suggested =
          demo.log()
              .lines()
              .filter(line -> line.matches(" +(export|.*haadmin'? -status).*"))
              .toList();
      assertThat(rig.run(Command.of("sh", "-ec", String.join("\n", suggested))).output())
          .contains("active", "standby");

      List<ProcessHandle> children = ProcessHandle.of(demo.pid()).orElseThrow().children().toList();
      assertThat(children).hasSize(4);
      demo.signal("INT");
      demo.awaitExit();
      assertThat(children).noneMatch(ProcessHandle::isAlive);
      assertThat(temporary).isEmptyDirectory();
      assertThat(demo.log()).doesNotContain("demo: ");
    }
  }
}
