package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.health.HAService;
import org.zkfc.health.PeerService.ServesCopies;
import org.zkfc.health.Position;
import org.zkfc.health.ReplicationLink;
import org.zkfc.rig.Await;
import org.zkfc.rig.Ports;
import redis.clients.jedis.Jedis;

/** What a standby says of its link, and what being told again whom to follow does to that. */
class LinkIT extends AdapterCase {
  private static final ReplicationLink WORKING = new ReplicationLink("a", true, "");

  @Test
  void whatIsChangedByHandIsSeenAndMended() throws Exception {
    String user = userOfTheFirstRelease();
    HAService replica = open(b.start(user));
    replicate(open(a.start(user)), replica);
    assertThat(replica.poll(LONG).link()).isEqualTo(WORKING);

    b.call("CONFIG", "SET", "masterauth", "another");
    assertThat(awaitFault(replica).detail()).contains("masterauth");
    mend(replica, a.url());
    assertThat(a.info("sync_partial_ok")).isEqualTo("0");

    b.call("REPLICAOF", Ports.HOST, "" + Ports.free());
    assertThat(replica.poll(LONG).link().upstream()).isEmpty();
    mend(replica, a.url());
    assertThat(a.info("sync_full")).isEqualTo("1");
  }

  @Test
  void aFullCopyIsNeverRestarted() throws Exception {
    activate(open(a.start("repl-diskless-sync-delay 1", "rdb-key-save-delay 5000")), EPOCH);
    a.call("EVAL", "for i = 1, 200 do redis.call('SET', i, string.rep(i, 9000)) end", "0");
    HAService replica = open(b.start());
    replica.transitionToStandby(EPOCH, upstream(a.url()), LONG);
    Await.until("the request", () -> a.info("sync_full").equals("1"));
    List<String> said = new ArrayList<>();

    Await.until(
        "the copy",
        () -> {
          replica.transitionToStandby(EPOCH, upstream(a.url()), LONG);
          ReplicationLink link = replica.poll(LONG).link();
          said.add(String.valueOf(link));
          return WORKING.equals(link);
        });

    assertThat(said).anyMatch(link -> link.contains("full copy"));
    assertThat(a.info("sync_full")).isEqualTo("1");
  }

  @Test
  void aLinkThatFallsSilentIsMadeAnew() throws Exception {
    String pings = "repl-ping-replica-period 1";
    activate(open(a.start(pings)), EPOCH);
    HAService replica = open(b.start(pings));
    try (Wires wires = new Wires()) {
      String url = "redis://127.0.0.1:" + wires.port("b", "a", a.port);
      mend(replica, url);
      wires.lag((from, to) -> true);

      assertThat(awaitFault(replica).detail()).contains("silent");

      replica.transitionToStandby(EPOCH, upstream(url), LONG);
      wires.lag(Wires.NONE);
      mend(replica, url);
    }
    assertThat(a.info("sync_partial_ok")).isEqualTo("1");
  }

  @Test
  void bothUsersFollowANewPassword() throws Exception {
    HAService oldMaster = open(a.start());
    HAService oldReplica = open(b.start());
    replicate(oldMaster, oldReplica);
    oldReplica
        .ability(ServesCopies.class)
        .orElseThrow()
        .serveCopies(EPOCH, new Position(0, 0), LONG);
    List<String> before = passwordsOfOurUsers();
    assertThat(before).hasSize(4);
    for (Server server : List.of(a, b)) {
      server.call("ACL", "SETUSER", "default", ">new");
    }

    settings.put("service.password", "new");
    HAService master = open(a);
    HAService replica = open(b);
    replica.transitionToStandby(EPOCH, upstream(a.url()), LONG);

    Await.await("new passwords")
        .untilAsserted(
            () -> {
              master.poll(LONG);
              replica.poll(LONG);
              assertThat(passwordsOfOurUsers()).doesNotContainAnyElementsOf(before);
            });
    a.call("CLIENT", "KILL", "TYPE", "replica");
    Await.until("a new link", () -> a.info("sync_partial_ok").equals("1"));
  }

  private List<String> passwordsOfOurUsers() {
    List<String> hashes = new ArrayList<>();
    for (Server server : List.of(a, b)) {
      try (Jedis client = server.connect()) {
        client.aclList().stream()
            .filter(user -> user.startsWith("user zkfc-") && user.contains("#"))
            .forEach(user -> hashes.add(user.replaceFirst(".*#(\\w+).*", "$1")));
      }
    }
    return hashes;
  }

  private static ReplicationLink awaitFault(HAService replica) {
    return Await.await("a fault").until(() -> replica.poll(LONG).link(), l -> !WORKING.equals(l));
  }

  private static void mend(HAService replica, String master) throws IOException {
    replica.transitionToStandby(EPOCH, upstream(master), LONG);
    Await.until("a working link", () -> WORKING.equals(replica.poll(LONG).link()));
  }
}
