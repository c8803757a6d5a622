package org.zkfc.script;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Rig;

/** The JDK changes under a running sidecar. */
class JdkUpdateIT {
  @Test
  void theSidecarStillStartsPrograms() throws Exception {
    try (Cluster cluster = new Cluster("JdkUpdateIT", "a", "b")) {
      for (Host host : cluster.hosts()) {
        cluster.set("member." + host + ".service", "script://127.0.0.1:" + host.servicePort());
      }
      cluster.set("script.status", "echo >>polls; exit 7");
      cluster.set("script.active", "true").set("script.standby", "true");
      Path polls = cluster.rig().write("polls", "");
      Path jdk = copyOfTheJdk(cluster.rig());
      Host a = cluster.host("a");
      a.startSidecar(a.sidecarCommand().with("JAVA_HOME", jdk));
      a.awaitStatus("healthy", "true");
      assertThat(Path.of("/proc/" + a.sidecar().pid() + "/maps"))
          .content()
          .contains(jdk.toRealPath() + "/lib/server/libjvm.so");

      Files.delete(jdk.resolve("lib/jspawnhelper"));

      long before = Files.size(polls);
      Await.until("more runs of the script", () -> Files.size(polls) > before + 2);
    }
  }

  /** Links to its files, but for those by whose real path Java finds its home. */
  private static Path copyOfTheJdk(Rig rig) throws Exception {
    Path real = Path.of(System.getProperty("java.home")).toRealPath();
    Path copy = rig.dir().resolve("jdk");
    rig.run(Command.of("cp", "-rs", real, copy)).output();
    for (String file : List.of("bin/java", "lib/libjli.so", "lib/server/libjvm.so")) {
      Files.delete(copy.resolve(file));
      Files.copy(real.resolve(file), copy.resolve(file));
    }
    return copy;
  }
}
