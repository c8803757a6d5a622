package org.zkfc.fencing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(90)
class SshFenceIT {
  private static final String HOST = "127.0.0.1";

  @TempDir static Path shared;
  private static Sshd sshd;
  private static Path key;

  @TempDir Path folder;
  private final List<ProcessHandle> started = new ArrayList<>();
  private Socket port;

  @BeforeAll
  static void startSshd() throws Exception {
    Sshd.assumeInstalled("python3");
    sshd = new Sshd(shared);
    key = sshd.authorize(sshd.key("default-format"), "restrict");
  }

  @AfterAll
  static void stopSshd() throws IOException {
    if (sshd != null) {
      sshd.close();
    }
  }

  @BeforeEach
  void reserve() throws IOException {
    port = Sshd.reservePort();
  }

  @AfterEach
  void stop() throws IOException {
    started.forEach(ProcessHandle::destroyForcibly);
    port.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {HOST, "0.0.0.0", "::ffff:127.0.0.1"})
  void killsTheListenerAndItsWorkers(String bound) throws Exception {
    serve(bound, "os.fork() or time.sleep(90)");

    fence(key, null);

    assertThat(started).hasSize(2).noneMatch(process -> CommandTest.runs(process.pid()));
    assertThat(knownHosts()).isNotEmptyFile();
  }

  @Test
  void killsAWorkerThatHoldsOnlyAConnection() throws Exception {
    serve(
        HOST,
        "client = socket.create_connection(at); served = port.accept(); os.fork() or (port.close(), time.sleep(90))");

    fence(key, null);

    assertThat(started).hasSize(2).noneMatch(process -> CommandTest.runs(process.pid()));
  }

  @Test
  void aCrashedServiceIsFencedAndItsNeighbourOnTheSamePortIsSpared() throws Exception {
    Process crashed = serve(HOST, "pass");
    String recorded = identity(crashed);
    crashed.destroyForcibly().waitFor();
    Process neighbour = serve("127.0.0.2", "pass");

    fence(key, recorded);
    fence(key, null);

    assertThat(neighbour.isAlive()).isTrue();
  }

  @Test
  void aClosedPortIsNoProofWhileTheRecordedProcessRuns() throws Exception {
    Process service = serve(HOST, "port.close()");
    String recorded = identity(service);

    assertFails(key, recorded, "closed its port but its process still runs");
    // The same pid in an earlier boot was another process.
    fence(key, "00000000" + recorded.substring(8));

    assertThat(service.isAlive()).isTrue();
  }

  @Test
  void aClosedPortIsNoProofWhileItsConnectionsAreServed() throws Exception {
    serve(HOST, "client = socket.create_connection(at); served = port.accept(); port.close()");

    assertFails(key, null, "still serves connections");
  }

  @Test
  void aPortThatAnswersWithNoSocketInSightIsNotFenced() throws Exception {
    serve(HOST, "pass");
    Path blind = forced("blind", "echo zkfc-sshfence: absent");

    assertFails(blind, null, "accepts connections");
  }

  @Test
  void aForwarderIsNotKilledInTheServicesPlace() throws Exception {
    serve(HOST, "open('/proc/self/comm', 'w').write('docker-proxy')");

    assertFails(key, null, "a port forwarder holds the port");
  }

  @Test
  void anotherUsersProcessIsAFailure() throws Exception {
    // An undumpable process hides its descriptors from all but root, just as another user's does.
    serve(HOST, "import ctypes; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)");

    if (Sshd.AS_ROOT) {
      assertFails(forced("nobody", "setpriv --reuid=65534 sh"), null, "another user's");
    } else {
      assertFails(key, null, "hidden even from its own user");
    }
  }

  @Test
  void aSitesStrictCheckingOfHostKeysHolds() throws Exception {
    Path site = Files.writeString(folder.resolve("config"), "StrictHostKeyChecking yes\n");

    assertNeedsAKnownHostKey("ssh", site.toString());
  }

  @Test
  void anSshWithoutAcceptNewWorksWithAKnownHostKey() throws Exception {
    Path old =
        Files.writeString(
            folder.resolve("old-ssh"),
            """
            #!/bin/sh
            case $* in *accept-new*) echo 'unsupported option "accept-new".'; exit 255 ;; esac
            exec ssh "$@"
            """);
    assertThat(old.toFile().setExecutable(true)).isTrue();

    assertNeedsAKnownHostKey(old.toString(), "none");
  }

  private void assertNeedsAKnownHostKey(String ssh, String config) throws Exception {
    Process service = serve(HOST, "pass");
    SshFence fence = Sshd.fence(ssh, config, sshd.port.getLocalPort(), key, knownHosts());

    assertThatThrownBy(() -> fence.fence(target(null), Duration.ofMinutes(1)))
        .hasMessageContainingAll("does not trust the host key", "ssh_known_hosts");
    assertThat(knownHosts()).doesNotExist();

    know(shared.resolve("host"));
    fence.fence(target(null), Duration.ofMinutes(1));
    assertThat(CommandTest.runs(service.pid())).isFalse();
  }

  private void know(Path hostKey) throws IOException {
    String line = Files.readString(Path.of(hostKey + ".pub"));
    Files.writeString(knownHosts(), "[%s]:%d %s".formatted(HOST, sshd.port.getLocalPort(), line));
  }

  @Test
  void aMissingToolIsAFailure() throws Exception {
    serve(HOST, "pass");

    assertFails(forced("bare", "PATH=/nonexistent /bin/sh"), null, "awk is missing");
  }

  @Test
  void aLoginThatSucceedsWithoutRunningTheScriptIsAFailure() throws Exception {
    serve(HOST, "pass");

    assertFails(forced("true", "true"), null, "did not run the fence script");
  }

  @Test
  void aWrongOrMissingKeyIsNamed() throws Exception {
    assertFails(sshd.key("unknown", "-t", "ed25519"), null, "Permission denied");
    assertFails(folder.resolve("absent"), null, "cannot read the ssh key");
  }

  @Test
  void aCheckTriesEverythingButTheKill() throws Exception {
    SshFence fence = Sshd.fence(sshd.port.getLocalPort(), key, knownHosts());
    SshFence keyless =
        Sshd.fence(sshd.port.getLocalPort(), sshd.key("stranger", "-t", "ed25519"), knownHosts());
    Duration patience = Duration.ofMinutes(1);
    assertThat(fence.check(target(null), patience).finding()).contains("is not running");

    Process service = serve(HOST, "pass");

    assertThat(fence.check(target(null), patience).finding()).contains("may kill");
    assertThatThrownBy(() -> keyless.check(target(null), patience))
        .hasMessageContainingAll("Permission denied", "authorize the key");
    assertThat(CommandTest.runs(service.pid())).isTrue();
  }

  @Test
  void whatOutlivesTheProcessIsFencedOnlyOnceItsTestSaysSo() throws Exception {
    SshFence fence = Sshd.fence(sshd.port.getLocalPort(), key, knownHosts());
    Duration patience = Duration.ofMinutes(1);
    Path mount = Files.createFile(folder.resolve("it's mounted"));
    String test = "test ! -e %s || { echo it is mounted; exit 3; }";
    FenceTarget target = outliving(test.formatted(ShellText.quote(mount.toString())));
    Process service = serve(HOST, "pass");

    assertThat(fence.check(target, patience).finding()).contains("the status script runs there");
    assertThatThrownBy(() -> fence.check(outliving("no-such-program"), patience))
        .hasMessageContaining("no-such-program");
    assertThatThrownBy(() -> fence.fence(outliving(null), patience))
        .hasMessageContaining("proves nothing");
    assertThat(CommandTest.runs(service.pid())).isTrue();

    assertThatThrownBy(() -> fence.fence(target, patience))
        .hasMessageContaining("but it is mounted");
    assertThat(CommandTest.runs(service.pid())).isFalse();
    Files.delete(mount);
    fence.fence(target, patience);
  }

  private FenceTarget outliving(String standbyTest) {
    return new FenceTarget("a", HOST, port.getLocalPort(), 1, true, null, standbyTest);
  }

  @Test
  void aChangedHostKeyIsRefused() throws Exception {
    serve(HOST, "pass");
    know(sshd.key("former", "-t", "ed25519"));

    assertFails(key, null, "the host key of 127.0.0.1 has changed");
  }

  @Test
  void aHostThatIsDownIsAFailureThatSaysWhatToDo() {
    SshFence fence = Sshd.fence(port.getLocalPort(), key, knownHosts());

    assertThatThrownBy(() -> fence.fence(target(null), Duration.ofMinutes(1)))
        .hasMessageContainingAll("cannot log in", "powers it off", "haadmin -confirmFenced a");
  }

  private void assertFails(Path key, String recorded, String message) {
    assertThatThrownBy(() -> fence(key, recorded))
        .isInstanceOf(FenceException.class)
        .hasMessageContaining(message);
    assertThat(started).allMatch(ProcessHandle::isAlive);
  }

  private void fence(Path key, String recorded) throws Exception {
    Sshd.fence(sshd.port.getLocalPort(), key, knownHosts())
        .fence(target(recorded), Duration.ofMinutes(1));
  }

  private FenceTarget target(String recorded) {
    return new FenceTarget("a", HOST, port.getLocalPort(), 1, false, recorded, null);
  }

  private Path knownHosts() {
    return folder.resolve("known_hosts");
  }

  private static Path forced(String name, String command) throws Exception {
    return sshd.authorize(sshd.key(name, "-t", "ed25519"), "command=\"" + command + "\"");
  }

  private Process serve(String host, String afterListening) throws IOException {
    String program =
        """
        import os, socket, time
        at = ("%s", %d)
        port = socket.socket(socket.AF_INET6 if ":" in at[0] else socket.AF_INET)
        port.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        port.bind(at)
        port.listen()
        %s
        print("ready", flush=True)
        time.sleep(90)
        """
            .formatted(host, port.getLocalPort(), afterListening);
    Process process =
        new ProcessBuilder("python3", "-c", program).redirectErrorStream(true).start();
    started.add(process.toHandle());
    assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("ready");
    process.children().forEach(started::add);
    return process;
  }

  /** The process as the health monitor names it. */
  private static String identity(Process process) throws IOException {
    String[] stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat")).split(" ", -1);
    String boot = Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
    return "%s/%s/%s/%d@%s/1"
        .formatted(boot, namespace("pid"), namespace("time"), process.pid(), stat[21]);
  }

  private static String namespace(String kind) throws IOException {
    Path link = Path.of("/proc/self/ns", kind);
    return Files.exists(link) ? Files.readSymbolicLink(link).toString().replaceAll("\\D", "") : "0";
  }
}
