package org.zkfc.processes;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Rig;

/** The sidecars' name server is a hosts file, which hangs when it is a pipe. */
class NamesIT {
  /** Longer than the lease, and the JVM's memory of a name. */
  private static final Duration OUTAGE = Duration.ofMillis(3500);

  @Test
  void sidecarsFollowAHostThatMovesAndOutlastTheirNameServer() throws Exception {
    try (Cluster cluster = new Cluster("NamesIT", "a", "b")) {
      Rig rig = cluster.rig();
      String unmoved = "127.0.0.1 localhost sidecar-a sidecar-b\n";
      Path hosts = rig.write("hosts", unmoved + "127.0.0.1 service-a service-b\n");
      for (Host host : cluster.hosts()) {
        cluster.set("member." + host + ".controller", "sidecar-" + host + ":" + host.statusPort());
        cluster.set(
            "member." + host + ".service", "http://service-" + host + ":" + host.servicePort());
        host.startService();
      }
      cluster.zookeeper().start();
      for (Host host : cluster.hosts()) {
        host.startSidecar(host.sidecarCommand().with("ZKFC_OPTS", "-Djdk.net.hosts.file=hosts"));
      }
      Host active = cluster.awaitSteady();
      Host standby = cluster.other(active);
      long start = System.nanoTime();

      standby.service().kill();
      standby.awaitReason("cannot be active");
      standby.startService(standby.serviceCommand().plus("bind=127.0.0.2"));
      String moved = "127.0.0.1 service-%s\n127.0.0.2 service-%s\n".formatted(active, standby);
      Files.move(rig.write("next", unmoved + moved), hosts, ATOMIC_MOVE);
      assertThat(cluster.awaitSteady()).isEqualTo(active);

      // With no ZooKeeper the lease rests on the peer, whose name the active has not yet needed.
      Files.move(rig.write("next", ""), hosts, ATOMIC_MOVE);
      String warning = "sidecar-" + standby + " does not resolve; still using 127.0.0.1";
      Await.until("the warning", () -> active.sidecar().log().contains(warning));
      cluster.zookeeper().process().kill();
      cluster.journal().assertUndisturbed(active.id(), start, OUTAGE);

      rig.run(Command.of("mkfifo", "next")).output();
      Files.move(rig.dir().resolve("next"), hosts, ATOMIC_MOVE);
      cluster.journal().assertUndisturbed(active.id(), start, OUTAGE.plusSeconds(2));
      assertThat(active.get("/active").code()).isEqualTo(200);
      assertThat(standby.get("/standby?reads").code()).isEqualTo(200);
    }
  }
}
