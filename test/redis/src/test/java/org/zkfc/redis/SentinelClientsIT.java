package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Lan;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/** Unchanged client libraries, set up for Sentinel, against sidecars on hosts of their own. */
class SentinelClientsIT {
  private Site site;
  private Apps apps;
  private String master;

  @Test
  void clientsWriteAndReadThroughEveryFault() throws Exception {
    Programs.assumeInstalled("redis-server", "redis-server");
    Programs.assumeInstalled("nft", "nftables");
    Programs.assumeInstalled("curl", "curl");
    try (Rig rig = new Rig("SentinelClientsIT")) {
      assumeTrue(
          rig.run(Command.of(Apps.PYTHON, "-c", "import redis")).exit() == 0,
          "redis-py is not installed (package python3-redis)");
      site = new Site(rig, Lan.apart(rig), true);
      apps = new Apps(site);
      master = site.awaitSteady();

      aHandoverLosesNothing();
      eachLibraryReadsFromReplicas();
      aCrash();
      aReplicaWhoseLinkIsCutIsNotOffered();
      aCutOffHostMisleadsNobody();
      aDeadHost();
    }
  }

  private void aHandoverLosesNothing() throws Exception {
    site.handOver(master);
    master = site.awaitSteady();
    apps.awaitWrites(Instant.now());
    for (String client : Apps.CLIENTS) {
      assertThat(apps.lost(client, Instant.EPOCH, master)).as("lost by " + client).isZero();
    }
  }

  private void eachLibraryReadsFromReplicas() throws Exception {
    List<String> replicas = Site.others(master);
    for (String replica : replicas) {
      site.redis(replica, "config resetstat");
    }
    Await.await("reads on the replicas")
        .untilAsserted(
            () ->
                assertThat(
                        site.redis(replicas.get(0), "info commandstats")
                            + site.redis(replicas.get(1), "info commandstats"))
                    .contains("cmdstat_llen", "cmdstat_lindex", "cmdstat_lrange"));
  }

  private void aCrash() throws Exception {
    String former = master;
    site.crash(former);
    writesGoOnAfter(former);
    site.revive(former, master);
    master = site.awaitSteady();
  }

  private void aReplicaWhoseLinkIsCutIsNotOffered() throws Exception {
    String replica = Site.others(master).get(0);
    String rules =
        """
        nft 'add table ip link
          add chain ip link arrivals { type filter hook input priority 0; }
          add rule ip link arrivals ip saddr %s tcp sport 6379 drop'
        """;
    site.lan.shell(replica, rules.formatted(Lan.address(master)));
    // The rule also hides the master from the replica's own sidecar.
    for (String host : Site.HOSTS) {
      Await.until("one replica only from " + host, () -> site.offered(host) == 1);
    }
    assertThat(site.redis(replica, "info replication")).contains("master_link_status:up");
    site.lan.shell(replica, "nft delete table ip link");
    master = site.awaitSteady();
  }

  /** Clients still reach it, and Lettuce asks it first. */
  private void aCutOffHostMisleadsNobody() throws Exception {
    if (!master.equals("a")) {
      site.handOver(master);
      master = site.awaitSteady();
    }
    String former = master;
    site.lan.cutOff(former);
    master = site.awaitMasterAfter(former);
    assertThat(site.named(former)).isEmpty();
    assertThat(site.offered(former)).isZero();
    writesGoOnAfter(former);
    site.lan.reconnect(former);
    master = site.awaitSteady();
  }

  private void aDeadHost() throws Exception {
    String former = master;
    site.powerOff(former);
    writesGoOnAfter(former);
  }

  private void writesGoOnAfter(String former) throws Exception {
    master = site.awaitMasterAfter(former);
    Instant replaced = Instant.now();
    apps.awaitWrites(replaced);
    for (String client : Apps.CLIENTS) {
      assertThat(apps.lost(client, replaced, master)).as("lost by " + client).isZero();
    }
  }
}
