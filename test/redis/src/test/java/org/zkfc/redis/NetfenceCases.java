package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.NetworkInterface;
import java.time.Duration;
import java.util.List;
import org.zkfc.elector.state.Suspect;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Rig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** One group's life with netfence. {@link NetfenceIT} runs this in a namespace. */
final class NetfenceCases {
  private static final String NETFENCE = "\nfencing.9 = netfence\n";
  private static final Duration LEASE = Duration.ofSeconds(2);

  private final Group group;
  private Server master;

  private NetfenceCases(Group group) throws Exception {
    this.group = group;
    for (Server server : group.servers) {
      server.start("busy-reply-threshold 100");
    }
    group.startSidecars();
    master = group.awaitSteady();
  }

  public static void main(String[] arguments) throws Exception {
    assertThat(NetworkInterface.networkInterfaces()).as("a namespace of its own").hasSize(1);
    System.setProperty("zkfc.home", arguments[0]);
    System.setProperty("zkfc.build", arguments[1]);
    String settings = "election.lease = " + LEASE.toMillis() + "ms";
    try (Group group = new Group("NetfenceCases", Group.DIRECT, settings)) {
      NetfenceCases cases = new NetfenceCases(group);
      cases.addingAndRemovingItInterruptsNoClient();
      cases.aMasterThatGivesNoStatusServesOn();
      cases.aFrozenHostIsReplacedAndThenAcknowledgesNothing();
      cases.aRestartedMasterFindsItShut();
      cases.aHandoverLosesNothingAndAUnixSocketIsNoProof();
      cases.withoutTheCapabilityItDoesNotStart();
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private void addingAndRemovingItInterruptsNoClient() throws Exception {
    try (Writer writer = Writer.to(List.of(master))) {
      group.pause();
      restartWith(master, NETFENCE, Suspect.Bound.SERVICE);
      restartWith(master, "", Suspect.Bound.NOTHING);
      Await.until("the table to go", () -> tables().isEmpty());
      restartWith(master, NETFENCE, Suspect.Bound.SERVICE);
      for (Server replica : group.others(master)) {
        restart(replica, NETFENCE);
      }
      group.haadmin("-resume").output();
      assertThat(group.awaitSteady()).isEqualTo(master);
      assertThat(writer.failures()).isZero();
    }
    assertThat(group.check(master).out())
        .contains("a trial gate let a reply out", "dead host: yes", "cut-off host: yes");
  }

  private void restart(Server member, String line) throws Exception {
    assertThat(member.sidecar().terminate()).isZero();
    group.editConfig(member, text -> text.replace(NETFENCE, "") + line);
    group.startSidecar(member);
  }

  private void restartWith(Server member, String line, Suspect.Bound bound) throws Exception {
    restart(member, line);
    Await.until("a lease that binds " + bound, () -> bound(member) == bound);
    group.awaitActive(List.of(member));
  }

  private Suspect.Bound bound(Server member) throws Exception {
    Suspect suspect = group.term().suspect(member.id());
    return suspect == null ? null : suspect.bound();
  }

  private void aMasterThatGivesNoStatusServesOn() throws Exception {
    long epoch = group.term().epoch();
    try (Jedis client = master.fill()) {
      assertThat(group.check(group.others(master).get(0)).out())
          .contains("cannot tell whether it covers", "unknown, because")
          .doesNotContain("Add netfence");
      client.sendCommand(() -> "CLIENT".getBytes(UTF_8), "KILL", "TYPE", "normal");
      master.awaitReason("still active");
      Await.await("the master to serve on")
          .during(LEASE.plusMillis(500))
          .until(() -> client.set("key", "value").equals("OK"));
      client.configSet("maxclients", "100");
    }
    group.awaitSteady();
    assertThat(master.spin("EVAL", "redis.call('SET', 'k', 1) " + Server.SPIN, "0", "3"))
        .succeedsWithin(60, SECONDS);
    assertThat(group.awaitSteady()).isEqualTo(master);
    assertThat(group.term().epoch()).isEqualTo(epoch);
  }

  private void aFrozenHostIsReplacedAndThenAcknowledgesNothing() throws Exception {
    Server old = master;
    Jedis client = old.connect();
    client.ping();
    old.freeze();
    master = group.awaitActive(group.others(old));
    int logged = old.service().log().length();
    old.service().thaw();
    assertThatThrownBy(() -> client.set("stale", "x")).isInstanceOf(JedisConnectionException.class);
    Await.until(
        "the successor to make it a replica, in case its rules are flushed",
        () -> old.service().log().substring(logged).contains("Connecting to MASTER"));
    old.sidecar().thaw();
    master = group.awaitSteady();
    assertThat(group.haadmin("-history").output()).contains("lease");
  }

  private void aRestartedMasterFindsItShut() throws Exception {
    Server old = master;
    Await.until(
        "its restart to be watched for",
        () ->
            nft("list", "chain", "inet", "zkfc/cache/" + old.id() + "/" + old.port, "wire")
                .contains("tripped"));
    old.sidecar().freeze();
    old.service().kill();
    old.startPlain();
    assertThatThrownBy(() -> old.call("SET", "stale", "x"))
        .isInstanceOf(JedisConnectionException.class);
    old.sidecar().thaw();
    group.awaitActive(group.others(old));
    master = group.awaitSteady();
  }

  private void aHandoverLosesNothingAndAUnixSocketIsNoProof() throws Exception {
    Server open = group.others(master).get(0);
    open.service().kill();
    open.start("unixsocket r.sock");
    group.awaitSteady();
    try (Writer writer = Writer.to(group.servers)) {
      group.haadmin("-failover", open.id()).output();
      writer.assertAllOn(group.awaitSteady());
    }
    open.awaitReason("netfence is off");
    assertThat(bound(open)).isEqualTo(Suspect.Bound.NOTHING);
    Command check = sidecarCommand(open).plus("-check");
    assertThat(group.rig.run(check.under("setpriv", "--bounding-set=-net_admin")).out())
        .contains("remove unixsocket", "dead host: no", "Mend netfence")
        .doesNotContain("lacks CAP_NET_ADMIN");
    master = open;
  }

  private void withoutTheCapabilityItDoesNotStart() throws Exception {
    Server standby = group.others(master).get(0);
    assertThat(standby.sidecar().terminate()).isZero();
    assertThat(tables()).doesNotContain("/" + standby.id() + "/").contains("/" + master.id() + "/");

    Command sidecar = sidecarCommand(standby);
    Rig.Result result = group.rig.run(sidecar.under("setpriv", "--bounding-set=-net_admin"));
    assertThat(result.exit()).isEqualTo(78);
    assertThat(result.err()).contains("lacks CAP_NET_ADMIN", "net-admin.conf");
  }

  private Command sidecarCommand(Server member) {
    return member.sidecarCommand(group.rig.dir().resolve(member.id() + ".properties"));
  }

  private String tables() throws Exception {
    return nft("list", "tables");
  }

  private String nft(Object... words) throws Exception {
    return group.rig.run(Command.of("nft").plus(words)).output();
  }
}
