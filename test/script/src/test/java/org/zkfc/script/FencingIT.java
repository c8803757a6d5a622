package org.zkfc.script;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.zkfc.rig.Await;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Relay;

/** Being active means holding a file, as it might an address or a mount: no kill removes it. */
class FencingIT {
  private static final String STATUS =
      """
      if [ -e $1.on ]; then [ ! -e $1.sick ] || exit 9; exit 0; fi
      [ ! -e $1.sick ] || exit 5
      exit 7
      """;
  private static final String SLOW_AT_FIRST =
      """
      if ln -sT $1 first; then
        timeout 90 sh -c 'until ls *.on; do sleep 0.05; done' 2>/dev/null
        touch finished
      fi
      touch $1.on
      """;

  private Cluster cluster;

  @BeforeEach
  void configure(TestInfo test) throws Exception {
    cluster = new Cluster("FencingIT-" + test.getTestMethod().orElseThrow().getName(), "a", "b");
    for (Host host : cluster.hosts()) {
      cluster.set("member." + host + ".service", "script://127.0.0.1:" + host.servicePort());
    }
    cluster
        .set("script.status", "sh status $ZKFC_MEMBER")
        .set("script.active", "touch $ZKFC_MEMBER.on")
        .set("script.standby", "test ! -e $ZKFC_MEMBER.sick; rm -f $ZKFC_MEMBER.on");
    cluster.rig().write("status", STATUS);
    cluster.zookeeper().start();
  }

  @AfterEach
  void close() {
    cluster.rig().close();
  }

  @Test
  void aKillProvesNothingUntilTheStatusSaysStandby() throws Exception {
    cluster.set("fencing.1", "kill");
    Host active = startWithPrograms(System.getenv("PATH"));

    Files.createFile(file(active + ".sick"));

    assertReplacedOnlyOnceItsFileIsGone(active);
  }

  @Test
  void sshfenceProvesNothingUntilTheStatusSaysStandby() throws Exception {
    Host active = startWithPrograms(startSshd() + ":" + System.getenv("PATH"));

    active.sidecar().kill();

    assertReplacedOnlyOnceItsFileIsGone(active);
  }

  /** The first activation of all takes until the other member is active. */
  @Test
  void withSelffenceASlowActivationIsEndedBeforeTheLeaseIs() throws Exception {
    cluster.set("fencing.1", "selffence").set("script.active", "sh slow $ZKFC_MEMBER");
    cluster.rig().write("slow", SLOW_AT_FIRST);
    Host a = cluster.host("a");
    Host b = cluster.host("b");
    try (Relay fromA = Relay.to(cluster.zookeeper().port());
        Relay fromB = Relay.to(cluster.zookeeper().port());
        Relay toA = Relay.to(a.statusPort());
        Relay toB = Relay.to(b.statusPort())) {
      startSidecar(a, fromA, toB);
      startSidecar(b, fromB, toA);
      Await.until("an activation", () -> Files.isSymbolicLink(file("first")));
      Host slow = cluster.host(Files.readSymbolicLink(file("first")).toString());

      (slow.equals(a) ? fromA : fromB).setCut(true);
      toA.setCut(true);
      toB.setCut(true);

      Await.until("the successor", () -> Files.exists(file(cluster.other(slow) + ".on")));
      assertStaysAway("finished");
    }
  }

  private Host startWithPrograms(String path) throws Exception {
    Path redis = Programs.assumeInstalled("redis-server", "redis-server");
    for (Host host : cluster.hosts()) {
      host.startService(Command.of(redis, "--bind", Ports.HOST, "--port", host.servicePort()));
      Await.until("the program", () -> Ports.isOpen(host.servicePort()));
      host.startSidecar(host.sidecarCommand().with("PATH", path));
    }
    return cluster.awaitSteady();
  }

  private void assertReplacedOnlyOnceItsFileIsGone(Host active) throws Exception {
    String successor = cluster.other(active) + ".on";
    assertThat(active.service().awaitExit()).as("it is killed").isEqualTo(128 + 9);
    assertStaysAway(successor);

    Files.delete(file(active + ".on"));
    Await.until("the successor", () -> Files.exists(file(successor)));
  }

  private void assertStaysAway(String name) {
    Await.await("no second active, which " + name + " would be")
        .during(Duration.ofSeconds(2))
        .failFast(() -> assertThat(file(name)).doesNotExist())
        .until(() -> true);
  }

  private void startSidecar(Host host, Relay toZooKeeper, Relay toPeer)
      throws IOException, InterruptedException {
    String config =
        cluster
            .configText()
            .replace(cluster.zookeeper().connectString(), toZooKeeper.address())
            .replace(cluster.other(host).statusAddress(), toPeer.address());
    Path file = cluster.rig().write(host + ".properties", config);
    host.startSidecar(host.sidecarCommand(file));
  }

  /** Lists sshfence, and returns a folder with an ssh that reads none of the user's own files. */
  private Path startSshd() throws IOException, InterruptedException {
    Path sshd = Programs.assumeInstalled("sshd", "openssh-server");
    Path ssh = Programs.assumeInstalled("ssh", "openssh-client");
    if (System.getProperty("user.name").equals("root")) {
      // Its init script would make this, and it does not start without it.
      Files.createDirectories(Path.of("/run/sshd"));
    }
    cluster
        .rig()
        .run(Command.of("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"))
        .output();
    int port = Ports.free();
    String config =
        """
        ListenAddress 127.0.0.1:%d
        HostKey "%s"
        AuthorizedKeysFile "%2$s.pub"
        AuthenticationMethods publickey
        PidFile none
        PermitUserRC no
        SetEnv "HOME=%s"
        StrictModes no
        """
            .formatted(port, file("key"), cluster.rig().dir());
    cluster
        .rig()
        .start(
            "sshd", Command.of(sshd, "-D", "-e", "-f", cluster.rig().write("sshd_config", config)));
    cluster.set("fencing.1", "sshfence(:" + port + ")").set("fencing.ssh.key", "key");
    String wrapper =
        "#!/bin/sh\nexec '%s' -F none -oIdentityAgent=none -oUserKnownHostsFile=known_hosts \"$@\"\n";
    Path program = cluster.rig().write("bin/ssh", wrapper.formatted(ssh));
    assertThat(program.toFile().setExecutable(true)).isTrue();
    return program.getParent();
  }

  private Path file(String name) {
    return cluster.rig().dir().resolve(name);
  }
}
