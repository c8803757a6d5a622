package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Host;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Relay;
import org.zkfc.rig.Web;

class BindAddressIT {
  @Test
  void aSidecarBindsOneAddressAndIsReachedOnAnother() throws Exception {
    int bound = Ports.free();
    try (Cluster cluster = new Cluster("BindAddressIT", "a", "b");
        Relay unused = Relay.between(cluster.host("b").statusPort(), bound)) {
      // Only b's own file knows the address that it binds, and b is never elected.
      cluster.set("member.b.priority", "0");
      cluster.zookeeper().start();
      Host a = cluster.host("a");
      Host b = cluster.host("b");
      a.startService();
      b.startService();
      a.startSidecar();
      cluster.set("member.b.bind", Ports.HOST + ":" + bound);
      b.startSidecar();
      a.awaitTakeover(Long.MIN_VALUE);
      b.awaitStatus("active", "a");
      assertThat(Web.get(Ports.HOST, bound, "/status").field("id")).isEqualTo("b");

      // Without ZooKeeper, a keeps its lease only by reaching b.
      long start = System.nanoTime();
      cluster.zookeeper().process().kill();
      cluster.journal().assertUndisturbed("a", start, Duration.ofMillis(3500));
    }
  }
}
