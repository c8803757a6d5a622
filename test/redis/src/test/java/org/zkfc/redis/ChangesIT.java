package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.rig.Admin;
import org.zkfc.rig.Await;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Rig;
import org.zkfc.status.PeerClient;
import redis.clients.jedis.Jedis;

/** The steps of docs/changes.md and docs/rotation.md, in turn, while a client writes. */
class ChangesIT {
  private static final Duration LONG = Duration.ofSeconds(20);

  private interface Steps {
    void take() throws Exception;
  }

  private Estate estate;
  private Rig rig;
  private Writer writer;
  private Server master;

  @Test
  void everyChangeLosesNoWriteAndOnlyHandoversInterruptTheClient() throws Exception {
    try (Estate opened = new Estate("ChangesIT")) {
      estate = opened;
      rig = estate.rig;
      List<Server> all = new ArrayList<>();
      for (String id : List.of("a", "b", "c", "d", "b", "c", "a")) {
        all.add(estate.server(id));
      }
      start(all.subList(0, 3));
      try (MasterWatch watch = new MasterWatch(all);
          Writer client = Writer.to(all)) {
        writer = client;
        unnoticed(() -> add(all.get(3)));
        Server old = estate.others(master).get(0);
        unnoticed(
            () ->
                replace(old, all.get(all.stream().map(Server::id).toList().lastIndexOf(old.id()))));
        unnoticed(() -> remove(estate.others(master).get(0)));
        unnoticed(this::rotateRedisPassword);
        unnoticed(this::rotateZooKeeperSecret);
        unnoticed(this::rotateSentinelPassword);
        unnoticed(this::rotateCertificates);
        unnoticed(this::halveTheLease);
        for (Server host : List.copyOf(estate.members)) {
          upgrade(host);
        }
        watch.awaitSight(master);
        writer.awaitProgress();
        writer.stop();
        estate.awaitSteady();
        estate.members.forEach(writer::assertAllOn);
      }
    }
  }

  private void start(List<Server> first) throws Exception {
    estate.makeAuthority("old");
    estate.makeAuthority("new");
    rig.write("ca.pem", estate.read("old-ca.pem"));
    rig.write("host.pem", estate.read("old.pem"));
    rig.write("redis.password", "old-password");
    rig.write("zookeeper.auth", "digest:zkfc:old");
    estate.settings = "election.lease = 8s\nsentinel.password = old\n";
    estate.members.addAll(first);
    estate.edit(first);
    for (Server server : first) {
      estate.start(server);
    }
    master = estate.awaitSteady();
  }

  /** The master stays, it holds up no write, and the client keeps its connection. */
  private void unnoticed(Steps steps) throws Exception {
    writer.awaitProgress();
    int failures = writer.failures();
    String interruptions = interruptions();
    steps.take();
    writer.awaitProgress();
    assertThat(estate.awaitSteady()).isEqualTo(master);
    assertThat(writer.failures()).as("failures of the client").isEqualTo(failures);
    assertThat(interruptions()).isEqualTo(interruptions);
  }

  private String interruptions() {
    try (Jedis client = master.connect()) {
      String calls = client.info("commandstats");
      return Server.field(calls, "cmdstat_client|pause") + Server.field(calls, "cmdstat_replicaof");
    }
  }

  /** In the least convenient order: the new member first, and then one host at a time. */
  private void add(Server added) throws Exception {
    List<Server> before = List.copyOf(estate.members);
    estate.members.add(added);
    estate.edit(List.of(added));
    estate.start(added);
    // A reload fails while a sidecar runs that has yet to register.
    try (ClusterClient zooKeeper = ClusterClient.open(estate.setup(estate.file()).zookeeper())) {
      Await.until("it to register", () -> zooKeeper.view().members().containsKey(added.id()));
    }
    for (Server host : before) {
      Await.await("the status to say how the files disagree")
          .untilAsserted(
              () ->
                  assertThat(estate.haadmin("-status").out())
                      .contains("members is ", "(a, b, c) for " + host.id(), "haadmin -reload")
                      .containsPattern("\nd +standby +healthy +no "));
      estate.edit(List.of(host));
      assertThat(estate.haadmin("-reload").output())
          .contains(
              host.id()
                  + ": reloaded: changed member.d.controller, member.d.sentinel, member.d.service, members");
    }
  }

  private void replace(Server old, Server replacement) throws Exception {
    estate.haadmin("-drain", old.id()).output();
    estate.stop(old);
    assertThat(estate.haadmin("-status").output()).contains("(OK)", old.id() + " is drained");
    old.wipe();
    estate.members.set(estate.members.indexOf(old), replacement);
    estate.edit(List.of(replacement));
    estate.start(replacement);
    assertThat(estate.haadmin("-undrain", old.id()).out()).contains("cannot follow", "Aborted");
    estate.edit(estate.members);
    Await.until("the new sidecar", () -> estate.haadmin("-reload").exit() == 0);
    estate.haadmin("-undrain", old.id()).output();
  }

  private void remove(Server removed) throws Exception {
    estate.haadmin("-drain", removed.id()).output();
    estate.stop(removed);
    estate.members.remove(removed);
    estate.edit(estate.members);
    estate.haadmin("-reload").output();
    estate.haadmin("-undrain", removed.id()).output();
  }

  private void rotateRedisPassword() throws Exception {
    Server replica = estate.others(master).get(0);
    String oldLogin = replica.setting("masterauth");
    String oldActivator = passwordsOf("zkfc-activator", master);
    String syncs = syncs();
    rig.write("redis.password", "new-password");
    assertThat(estate.haadmin("-reload").out())
        .as("a step too early")
        .contains("not reloaded: with the new service.password")
        .doesNotContain("new-password");

    estate.members.forEach(server -> server.call("ACL", "SETUSER", "zkfc", ">new-password"));
    assertThat(estate.haadmin("-reload").output()).contains("changed service.password");
    estate.members.forEach(server -> server.call("ACL", "SETUSER", "zkfc", "<old-password"));

    for (Server server : estate.members) {
      Await.await("the old password to open nothing on " + server)
          .untilAsserted(
              () -> {
                assertThatThrownBy(() -> server.call("AUTH", "zkfc-replica", oldLogin))
                    .hasMessageContaining("WRONGPASS");
                assertThat(passwordsOf("zkfc-activator", server)).isNotEqualTo(oldActivator);
                assertThat(server.setting("masterauth")).isNotEqualTo(oldLogin);
              });
    }
    assertThat(syncs()).as("links that were made anew").isEqualTo(syncs);
    breakLinks();
  }

  private static String passwordsOf(String user, Server server) {
    try (Jedis client = server.connect()) {
      return client.aclList().stream()
          .filter(line -> line.startsWith("user " + user + " "))
          .map(line -> line.replaceAll(".*(#\\w+).*", "$1"))
          .findFirst()
          .orElse("none");
    }
  }

  private String syncs() {
    return master.info("sync_full") + " " + master.info("sync_partial_ok");
  }

  /** A link that is up hides a login or a certificate that no longer works. */
  private void breakLinks() {
    master.call("CLIENT", "KILL", "TYPE", "replica");
    writer.awaitProgress();
    estate.others(master).forEach(replica -> replica.awaitCopyOf(master));
  }

  private void rotateZooKeeperSecret() throws Exception {
    Setup old = estate.setup(estate.file());
    for (String secret : List.of("digest:zkfc:old, digest:zkfc:new", "digest:zkfc:new")) {
      rig.write("zookeeper.auth", secret);
      assertThat(estate.haadmin("-reload").output()).contains("changed zookeeper.auth");
    }
    assertThat(Admin.run(old, "-history").out()).contains("does not let this client");
    assertThat(Admin.run(old, "-pause").exit()).isEqualTo(255);
  }

  private void rotateSentinelPassword() throws Exception {
    String after = estate.settings.replace("sentinel.password = old", "sentinel.password = new");
    reloadWith(after + "sentinel.old-password = old\n");
    int port = estate.sentinelPort(master);
    try (Jedis moved = new Jedis(Ports.HOST, port, 30_000);
        Jedis late = new Jedis(Ports.HOST, port, 30_000)) {
      moved.auth("new");
      reloadWith(after);

      assertThat(moved.sentinelGetMasterAddrByName("cache")).hasSize(2);
      assertThatThrownBy(() -> late.auth("old")).hasMessageContaining("WRONGPASS");
    }
  }

  private void reloadWith(String settings) throws IOException {
    estate.settings = settings;
    estate.edit(estate.members);
    estate.haadmin("-reload").output();
  }

  private void rotateCertificates() throws Exception {
    String oldKey = estate.file().replace("host.pem", "old.pem");
    String oldAuthority = estate.file().replace("ca.pem", "old-ca.pem");
    Path file = rig.dir().resolve(master.id() + ".properties");
    Files.writeString(file, estate.file().replace("keystore = host.pem", "keystore = new.pem"));
    assertThat(estate.haadmin("-reload").out())
        .as("a step too early")
        .contains(master.id() + ": not reloaded: with the new status.tls.keystore");
    estate.edit(List.of(master));

    renew("ca.pem", estate.read("old-ca.pem") + estate.read("new-ca.pem"));
    renew("host.pem", estate.read("new.pem"));
    renew("ca.pem", estate.read("new-ca.pem"));
    breakLinks();

    Member trusting = estate.setup(oldAuthority).member(master.id()).orElseThrow();
    assertThatThrownBy(() -> PeerClient.ask(trusting, false, LONG)).hasMessageContaining("TLS");
    Member presenting = estate.setup(oldKey).member(master.id()).orElseThrow();
    assertThatThrownBy(() -> presenting.service().status(LONG)).isInstanceOf(IOException.class);
  }

  private void renew(String file, String content) throws Exception {
    rig.write(file, content);
    estate.members.forEach(server -> server.call("CONFIG", "SET", "tls-cert-file", "../host.pem"));
    assertThat(estate.haadmin("-reload").output()).contains("service.tls.", "status.tls.");
  }

  private void halveTheLease() throws Exception {
    reloadWith(estate.settings.replace("8s", "4s"));
    try (ClusterClient zooKeeper = ClusterClient.open(estate.setup(estate.file()).zookeeper())) {
      Await.until("the new lease", () -> zooKeeper.currentTerm().leaseMillis() == 4000);
    }
  }

  /** To the cluster, a new version of both programs is their restart. */
  private void upgrade(Server host) throws Exception {
    if (host.equals(master)) {
      estate.haadmin("-drain", host.id()).output();
      assertThat(host.isMaster()).isFalse();
      master = estate.others(host).stream().filter(Server::isMaster).findFirst().orElseThrow();
    }
    unnoticed(
        () -> {
          estate.haadmin("-drain", host.id()).output();
          estate.stop(host);
          estate.start(host);
          estate.haadmin("-undrain", host.id()).output();
        });
  }
}
