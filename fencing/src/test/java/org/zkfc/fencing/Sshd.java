package org.zkfc.fencing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A real sshd on loopback. Neither it nor its clients read the user's own ssh files. */
final class Sshd implements AutoCloseable {
  static final String USER = System.getProperty("user.name");
  static final boolean AS_ROOT = USER.equals("root");
  private static final Duration LONG = Duration.ofSeconds(30);

  final Socket port = reservePort();
  private final Path folder;
  private final Process server;

  Sshd(Path folder) throws Exception {
    this.folder = folder;
    for (String program : List.of("/usr/sbin/sshd", "ssh", "ssh-keygen")) {
      assumeInstalled(program);
    }
    if (AS_ROOT) {
      // Its init script would make this, and it does not start without it.
      Files.createDirectories(Path.of("/run/sshd"));
    }
    Path config = folder.resolve("sshd_config");
    Files.writeString(
        config,
        """
        ListenAddress 127.0.0.1:%d
        HostKey "%s"
        AuthorizedKeysFile "%s"
        AuthenticationMethods publickey
        PidFile none
        PermitUserRC no
        SetEnv "HOME=%s"
        StrictModes no
        """
            .formatted(
                port.getLocalPort(), key("host", "-t", "ed25519"), authorizedKeys(), folder));
    Path log = folder.resolve("sshd.log");
    server =
        new ProcessBuilder("/usr/sbin/sshd", "-D", "-e", "-f", config.toString())
            .redirectError(log.toFile())
            .start();
    await().atMost(LONG).untilAsserted(() -> assertThat(log).content().contains("listening"));
  }

  /** Bound but not listening: it refuses connections, and no stranger can get the port. */
  static Socket reservePort() throws IOException {
    Socket socket = new Socket();
    socket.setReuseAddress(true);
    socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    return socket;
  }

  static void assumeInstalled(String program) throws Exception {
    assumeTrue(
        new ProcessBuilder("sh", "-c", "command -v " + program).start().waitFor() == 0,
        program + " is missing");
  }

  Path key(String name, String... options) throws Exception {
    Path key = folder.resolve(name);
    String generate = "ssh-keygen -q -N '' -f \"$key\" " + String.join(" ", options);
    assertThat(Command.shell(generate, Map.of("key", key.toString())).run(LONG).status()).isZero();
    return key;
  }

  /** Lets {@code key} in, under these options of authorized_keys. */
  Path authorize(Path key, String options) throws IOException {
    Files.writeString(
        authorizedKeys(),
        options + " " + Files.readString(Path.of(key + ".pub")),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    return key;
  }

  static SshFence fence(int port, Path key, Path knownHosts) {
    return fence("ssh", "none", port, key, knownHosts);
  }

  static SshFence fence(String ssh, String config, int port, Path key, Path knownHosts) {
    return new SshFence(
        List.of(ssh, "-F", config, "-oIdentityAgent=none", "-oUserKnownHostsFile=" + knownHosts),
        USER + ":" + port,
        new FenceSettings(List.of(key), Duration.ofSeconds(20), Map.of()));
  }

  private Path authorizedKeys() {
    return folder.resolve("authorized_keys");
  }

  @Override
  public void close() throws IOException {
    server.destroyForcibly();
    port.close();
  }
}
