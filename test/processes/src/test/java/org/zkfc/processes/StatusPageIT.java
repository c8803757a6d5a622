package org.zkfc.processes;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Browser;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Host;

/** One open page, never reloaded, while the cluster behind it goes through its troubles. */
class StatusPageIT {
  private static final String MARKUP = "<img src=x onerror=alert(1)></p><b>disk</b> &amp; full";
  private static final String BACKGROUND = "getComputedStyle(document.body).backgroundColor";

  /** Far longer than a takeover, so that the one cannot pass for the other. */
  private static final Duration OUTAGE = Duration.ofSeconds(3);

  private Cluster cluster;
  private Browser browser;

  @Test
  void thePageFollowsAClusterThroughItsTroubles() throws Exception {
    try (Cluster started = new Cluster("StatusPageIT", "east", "west")) {
      cluster = started;
      browser = new Browser(cluster.rig());
      // With no lease to lose, a busy machine causes no failover of its own.
      cluster.knob("lease=false").set("health.timeout", "30s").set("election.lease", "30s").start();
      Host first = cluster.awaitSteady();
      Host second = cluster.other(first);
      browser.open(second);
      browser.awaitText("#verdict.good", first + " is active, and " + second + " could take over");

      aPausedClusterLosesItsActive(first, second);
      theStandbyComesLate(second, first);
      aServicesWordsStayText(second);
      assertThat(browser.errors()).isEmpty();
      theSidecarsDie(first, second);
    }
  }

  private void aPausedClusterLosesItsActive(Host active, Host standby) throws Exception {
    cluster.haadmin("-pause").output();
    browser.awaitText("#verdict.warn", "paused by " + System.getProperty("user.name"), " at 20");
    browser.evaluate("getSelection().selectAllChildren(document.querySelector('.member dd a'))");

    long killedAt = System.nanoTime();
    active.service().kill();
    browser.awaitText("#verdict.bad", "no member is active", "haadmin -resume");
    browser.awaitText(card(active) + ".bad", "unhealthy");
    browser.awaitText(card(standby), "but for the pause", active + ", which is not serving");
    browser.assertLegible("no-active");
    assertThat(cluster.haadmin("-status").out()).contains("no member is active", "haadmin -resume");
    awaitOutageSince(killedAt);
    cluster.haadmin("-resume").output();

    assertOutageShown(active, standby, killedAt);
    browser.awaitText("#verdict.warn", standby + " is active, but nobody could take over");
    browser.awaitText("#timeline", "Proof", "activate");
    assertThat(browser.evaluate("document.querySelector('.bar span').offsetWidth").getAsInt())
        .isPositive();
    assertThat(browser.evaluate("getSelection().toString()").getAsString())
        .isEqualTo(active.statusAddress());
  }

  /** Its sidecar starts only during the outage, so it cannot have timed that itself. */
  private void theStandbyComesLate(Host active, Host standby) throws Exception {
    standby.startService();
    browser.awaitText("#verdict.good", standby + " could take over");
    standby.sidecar().kill();
    browser.awaitText("#verdict.warn", "nobody could take over", "systemctl start zkfc");
    assertThat(active.get("/metrics").body()).containsPattern("fit_standbys.* 0.0");

    long killedAt = System.nanoTime();
    active.service().kill();
    browser.awaitText("#verdict.bad", "no member is active", "haadmin -checkHealth " + active);
    awaitOutageSince(killedAt);
    standby.startSidecar();

    assertOutageShown(active, standby, killedAt);
    active.startService();
    browser.awaitText("#verdict.good", standby + " is active");
    browser.assertLegible("outages");
  }

  private void aServicesWordsStayText(Host standby) throws Exception {
    standby.turn("complaint=" + MARKUP + "x".repeat(100));
    standby.turn("healthy=false");
    browser.awaitText(card(standby), "unhealthy", MARKUP);
    assertThat(browser.evaluate("document.querySelectorAll('img, b').length").getAsInt()).isZero();
    browser.assertLegible("markup");
    String light = browser.evaluate(BACKGROUND).getAsString();
    browser.emulate(900, 800, "dark");
    assertThat(browser.evaluate(BACKGROUND).getAsString()).isNotEqualTo(light);
  }

  private void theSidecarsDie(Host other, Host shown) throws Exception {
    shown.sidecar().kill();
    browser.awaitText("#verdict", "This sidecar does not answer");
    browser.assertLegible("silent");

    browser.evaluate("document.querySelector('#verdict a').click()");
    browser.awaitText("#pulse", "Live from " + other);
    browser.awaitText(card(shown) + ".bad", "no answer");
  }

  private static void awaitOutageSince(long instant) {
    Await.until("a long outage", () -> System.nanoTime() - instant > OUTAGE.toNanos());
  }

  private void assertOutageShown(Host former, Host successor, long killedAt) throws Exception {
    double seconds = (successor.awaitTakeover(killedAt).at() - killedAt) / 1e9;
    browser.awaitText(".takeover", successor + " took over from " + former, "no active for");
    String shown = browser.evaluate("document.querySelector('.outage').textContent").getAsString();
    assertThat(shown).endsWith(" s");
    assertThat(Double.parseDouble(shown.replaceAll("[^0-9.]", "")))
        .isBetween(seconds - 1, seconds + 2);
  }

  private static String card(Host member) {
    return ".member[data-key=" + member + "]";
  }
}
