package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Ports;

/** A standby is kept replicating, and says so when it is not. */
class StandbyIT extends GroupCase {
  StandbyIT() {
    super("");
  }

  @Test
  void aDetachedStandbySaysSoDuringAPauseAndIsBroughtBackAfterIt() throws Exception {
    Server detached = replicas.get(0);
    group.pause();

    detached.call("REPLICAOF", Ports.HOST, "" + Ports.free());

    Await.until("/standby to fail", () -> detached.get("/standby").code() == 503);
    assertThat(detached.status("candidate")).isEqualTo("false");
    assertThat(group.check(detached).out())
        .containsPattern("FAIL +service " + detached.id() + " +it is not replicating");
    group.haadmin("-resume").output();
    assertKept(write(2));
  }

  @Test
  void aChangedMasterauthIsPutBack() {
    replicas.get(0).call("CONFIG", "SET", "masterauth", "another");

    master.call("CLIENT", "KILL", "TYPE", "replica");

    assertKept(write(2));
  }

  @Test
  void replicasLogInAgainAfterThePasswordHasChanged() throws Exception {
    Server before = master;
    group.pause();
    // The test's own clients go on using the old one.
    group.servers.forEach(server -> server.call("ACL", "SETUSER", "default", ">another"));
    for (Server member : group.servers) {
      member.sidecar().terminate();
      group.editConfig(member, text -> text.replace(Server.PASSWORD, "another"));
      group.startSidecar(member);
      member.awaitStatus("zookeeper", "true");
    }
    group.haadmin("-resume").output();
    settle();

    master.call("CLIENT", "KILL", "TYPE", "replica");

    assertKept(write(2));
    assertThat(master).isEqualTo(before);
  }
}
