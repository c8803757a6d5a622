package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Host;
import org.zkfc.rig.Journal.Kind;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Web;

/** Services on the SDK that replicate, and say whom they follow. */
class CopyingIT {
  @Test
  void aStandbyIsKeptFollowingAndCopiesFromAFresherOneBeforeItIsPromoted() throws Exception {
    try (Cluster cluster = new Cluster("CopyingIT", "a", "b", "c")) {
      cluster.set("member.a.priority", "200").set("member.c.priority", "0").knob("position=1");
      cluster.zookeeper().start();
      for (Host host : cluster.hosts()) {
        host.startService();
      }
      Host active = cluster.host("a");
      Host heir = cluster.host("b");
      // Alone at first, as a priority counts only once its sidecar has registered.
      active.startSidecar();
      active.awaitTakeover(Long.MIN_VALUE);
      heir.startSidecar();
      cluster.host("c").startSidecar();
      cluster.journal().await("b", Kind.FOLLOWED, Long.MIN_VALUE);

      heir.turn("detach=true");
      active.turn("position=2");
      Await.until("b to follow again", () -> position(heir).equals("2"));

      heir.turn("ignores=a");
      active.turn("position=3");
      Await.until("c to have the write", () -> position(cluster.host("c")).equals("3"));
      Await.until("b to be shown as broken", () -> heir.get("/standby").code() == 503);
      long crash = System.nanoTime();
      active.service().kill();
      heir.awaitTakeover(crash);
      assertThat(position(heir)).isEqualTo("3");
    }
  }

  private static String position(Host host) {
    return Web.get(Ports.HOST, host.servicePort(), "/ha/status").field("position");
  }
}
