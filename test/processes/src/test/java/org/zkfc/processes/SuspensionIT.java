package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Journal.Kind;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;
import org.zkfc.rig.Web;

/** A test cannot suspend its host, so it gives a service a boot clock of its own. */
class SuspensionIT {
  private static final long YEAR_SECONDS = 365 * 86_400L;

  @Test
  void theSdksLeaseEndsWhenTheBootClockSaysSo() throws Exception {
    try (Cluster cluster = new Cluster("SuspensionIT-sdk", "a", "b")) {
      Path uptime = cluster.rig().write("uptime", "1000.00 0.00\n");
      String mount = "mount --bind uptime /proc/uptime && exec \"$@\"";
      Object[] wrapper = {"unshare", "-Urm", "sh", "-c", mount, "sh"};
      assumeItRuns(cluster.rig(), wrapper);
      cluster.set("member.b.priority", "0").set("election.lease", "10m").zookeeper().start();
      Host host = cluster.host("a");
      host.startService(host.serviceCommand().under(wrapper));
      cluster.host("b").startService();
      host.startSidecar();
      host.awaitTakeover(Long.MIN_VALUE);
      host.sidecar().kill();

      long woke = System.nanoTime();
      Files.writeString(uptime, "9000", StandardOpenOption.WRITE);
      cluster.journal().await("a", Kind.STOPPED, woke);
    }
  }

  @Test
  void thePythonExampleTimesItsLeaseByTheBootClock() throws Exception {
    Path python = Programs.assumeInstalled("python3", "python3");
    Path example = Command.home().resolve("services/sdk/examples/ticker.py");
    try (Rig rig = new Rig("SuspensionIT-python")) {
      Object[] wrapper = {"unshare", "-UrTf", "--kill-child", "--boottime", 50 * YEAR_SECONDS};
      assumeItRuns(rig, wrapper);
      int port = Ports.free();
      rig.start("ticker", Command.of(python, example, port).under(wrapper));
      Await.until("the service", () -> Ports.isOpen(port));

      assertThat(Long.parseLong(Web.get(Ports.HOST, port, "/ha/status").field("clock")))
          .isGreaterThan(50 * YEAR_SECONDS * 1000);
    }
  }

  private static void assumeItRuns(Rig rig, Object[] wrapper)
      throws IOException, InterruptedException {
    assumeTrue(
        rig.run(Command.of("true").under(wrapper)).exit() == 0, "this user cannot make namespaces");
  }
}
