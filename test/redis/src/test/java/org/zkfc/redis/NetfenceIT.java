package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/** Runs {@link NetfenceCases} in a network namespace, whose rules are nobody else's. */
class NetfenceIT {
  @Test
  void aGroupBehindNetfence() throws Exception {
    Programs.assumeInstalled("redis-server", "redis-server");
    Programs.assumeInstalled("nft", "nftables");
    Programs.assumeInstalled("ip", "iproute2");
    try (Rig rig = new Rig("NetfenceIT")) {
      assumeTrue(
          rig.run(Command.of("unshare", "-Urn", "true")).exit() == 0,
          "user namespaces are not allowed");
      String script = "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && exec \"$@\"";
      Child cases =
          rig.start(
              "cases",
              Command.java(NetfenceCases.class, Command.home(), Command.build())
                  .under("unshare", "-Urn", "sh", "-c", script, "sh"));

      Await.await("the cases").atMost(Duration.ofMinutes(5)).until(() -> !cases.isAlive());
      assertThat(cases.awaitExit()).as(cases.log()).isZero();
    }
  }
}
