package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Host;
import org.zkfc.rig.Ports;

/** One open page, never reloaded, while the cluster behind it goes through its troubles. */
class StatusPageIT {
  private static final String MARKUP = "<img src=x onerror=alert(1)></p><b>disk</b> &amp; full";
  private static final String BACKGROUND = "getComputedStyle(document.body).backgroundColor";

  @Test
  void thePageFollowsAFailoverAndOutlastsZooKeeper() throws Exception {
    try (Cluster cluster = new Cluster("StatusPageIT", "east", "west")) {
      Browser browser = new Browser(cluster.rig());
      // With no lease to lose, a busy machine causes no failover of its own.
      cluster.knob("lease=false").set("health.timeout", "30s").set("election.lease", "30s").start();
      Host first = cluster.awaitSteady();
      Host second = cluster.other(first);
      browser.emulate(900, 730, "light");
      browser.open("http://" + Ports.HOST + ":" + second.statusPort() + "/");
      browser.awaitText("#verdict.good", first + " is active", "Could take over: " + second);

      first.service().kill();
      browser.awaitText("#verdict.warn", second + " is active", "Nobody could take over");
      browser.awaitText("#timeline", second + " took over from " + first, "exited", "activate");
      assertThat(browser.evaluate("document.querySelector('.bar span').offsetWidth").getAsInt())
          .isPositive();
      first.startService();
      browser.awaitText("#verdict.good", second + " is active");
      browser.screenshot("light");
      String light = browser.evaluate(BACKGROUND).getAsString();

      first.turn("complaint=" + MARKUP + "x".repeat(100));
      first.turn("healthy=false");
      browser.awaitText("[data-member=" + first + "]", "unhealthy", MARKUP);
      assertThat(browser.evaluate("document.querySelectorAll('img, b').length").getAsInt())
          .isZero();
      browser.emulate(360, 1100, "dark");
      assertThat(browser.evaluate(BACKGROUND).getAsString()).isNotEqualTo(light);
      assertThat(browser.evaluate("document.documentElement.scrollWidth").getAsInt())
          .isEqualTo(360);
      browser.screenshot("phone");

      cluster.zookeeper().process().kill();
      browser.awaitText("#notices", "cannot use ZooKeeper");
      first.turn("healthy=true");
      browser.awaitText("#verdict.warn", second + " is active", "Nobody could take over");
      browser.awaitText("#timeline", "took over");
      first.sidecar().kill();
      browser.awaitText("[data-member=" + first + "]", "No answer from its sidecar");
      browser.emulate(900, 800, "dark");
      browser.screenshot("dark");
      assertThat(browser.errors()).isEmpty();

      second.sidecar().kill();
      browser.awaitText("#verdict", "does not answer", ":" + first.statusPort());
    }
  }
}
