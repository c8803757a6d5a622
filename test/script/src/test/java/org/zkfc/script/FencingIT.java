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
import org.zkfc.rig.Forwarder;
import org.zkfc.rig.Host;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;

/** Being active means holding a file, as it might an address or a mount: no kill removes it. */
class FencingIT {
  private Cluster cluster;
  private Host a;
  private Host b;

  @BeforeEach
  void configure(TestInfo test) throws Exception {
    cluster = new Cluster("FencingIT-" + test.getTestMethod().orElseThrow().getName(), "a", "b");
    a = cluster.host("a");
    b = cluster.host("b");
    for (Host host : cluster.hosts()) {
      cluster.set("member." + host + ".service", "script://127.0.0.1:" + host.servicePort());
    }
    cluster
        .set("member.a.priority", "200")
        .set(
            "script.status",
            "test -e $ZKFC_MEMBER.on || exit 7; test ! -e $ZKFC_MEMBER.sick || exit 9")
        .set("script.active", "touch $ZKFC_MEMBER.on")
        .set("script.standby", "test ! -e $ZKFC_MEMBER.sick; rm -f $ZKFC_MEMBER.on");
    cluster.zookeeper().start();
  }

  @AfterEach
  void close() {
    cluster.rig().close();
  }

  @Test
  void aKillProvesNothingUntilTheStatusSaysStandby() throws Exception {
    cluster.set("fencing.1", "kill");
    startWithAProgramOnA(b.sidecarCommand());

    Files.createFile(file("a.sick"));

    assertReplacedOnlyOnceItsFileIsGone();
  }

  @Test
  void sshfenceProvesNothingUntilTheStatusSaysStandby() throws Exception {
    Path programs = startSshd();
    startWithAProgramOnA(b.sidecarCommand().with("PATH", programs + ":" + System.getenv("PATH")));

    a.sidecar().kill();

    assertReplacedOnlyOnceItsFileIsGone();
    assertThat(b.sidecar().log()).contains("script.status still says active");
  }

  @Test
  void withSelffenceASlowActivationIsEndedBeforeTheLeaseIs() throws Exception {
    cluster.set("fencing.1", "selffence");
    cluster.set(
        "script.active",
        "if test $ZKFC_MEMBER = a; then touch asked; timeout 90 sh -c 'until test -e b.on; do sleep 0.05; done'; fi;"
            + " touch $ZKFC_MEMBER.on $ZKFC_MEMBER.was-on");
    try (Forwarder toZooKeeper = new Forwarder(Ports.free(), cluster.zookeeper().port());
        Forwarder toA = new Forwarder(Ports.free(), a.statusPort());
        Forwarder toB = new Forwarder(Ports.free(), b.statusPort())) {
      String direct = cluster.configText();
      startSidecar(
          a,
          direct
              .replace(cluster.zookeeper().connectString(), toZooKeeper.address())
              .replace(Ports.HOST + ":" + b.statusPort(), toB.address()));
      startSidecar(b, direct.replace(Ports.HOST + ":" + a.statusPort(), toA.address()));
      Await.until("the activation of a", () -> Files.exists(file("asked")));

      toZooKeeper.cut();
      toA.cut();
      toB.cut();

      Await.until("the activation of b", () -> Files.exists(file("b.on")));
      assertStaysAway("a.was-on");
    }
  }

  private void startWithAProgramOnA(Command sidecarOfB) throws Exception {
    Path redis = Programs.assumeInstalled("redis-server", "redis-server");
    a.startService(Command.of(redis, "--bind", Ports.HOST, "--port", a.servicePort()));
    Await.until("the program", () -> Ports.isOpen(a.servicePort()));
    a.startSidecar();
    b.startSidecar(sidecarOfB);
    assertThat(cluster.awaitSteady()).isEqualTo(a);
  }

  private void assertReplacedOnlyOnceItsFileIsGone() throws Exception {
    assertThat(a.service().awaitExit()).as("it is killed").isEqualTo(128 + 9);
    assertStaysAway("b.on");

    Files.delete(file("a.on"));
    Await.until("the activation of b", () -> Files.exists(file("b.on")));
  }

  private void assertStaysAway(String name) {
    Await.await("no second active, which " + name + " would be")
        .during(Duration.ofSeconds(2))
        .failFast(() -> assertThat(file(name)).doesNotExist())
        .until(() -> true);
  }

  private void startSidecar(Host host, String config) throws IOException, InterruptedException {
    Path file = cluster.rig().write(host + ".properties", config);
    host.startSidecar(Command.zkfc("--config", file, "--id", host));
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
