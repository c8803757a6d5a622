package org.zkfc.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class RigIT {
  /** Stands for a test's JVM. */
  public static void main(String[] args) throws Exception {
    Child sleeper = new Rig("inner").start("sleep", Command.of("sleep", 300));
    Path name = Path.of("/proc/" + sleeper.pid() + "/comm");
    Await.until("setpriv to have run", () -> Files.readString(name).startsWith("sleep"));
    System.out.println(sleeper.pid());
    Runtime.getRuntime().halt(0);
  }

  @Test
  void processesDoNotOutliveATestThatDies() throws Exception {
    try (Rig rig = new Rig("rig")) {
      long pid = Long.parseLong(rig.run(Command.java(RigIT.class)).output());
      // A zombie has no command.
      Await.until(
          "the orphan's end",
          () -> ProcessHandle.of(pid).flatMap(orphan -> orphan.info().command()).isEmpty());
    }
  }

  @Test
  void startsZooKeeperAndAServiceAndEndsThemEvenIfFrozen() throws Exception {
    Host host;
    try (Cluster cluster = new Cluster("rig", "a")) {
      host = cluster.host("a");
      host.startService();
      cluster.zookeeper().start().connect().close();
      host.turn("healthy=false");
      assertThat(Web.get(Ports.HOST, host.servicePort(), "/ha/status").field("healthy"))
          .isEqualTo("false");
      host.service().freeze();
    }
    assertThat(Ports.isOpen(host.servicePort())).isFalse();
  }
}
