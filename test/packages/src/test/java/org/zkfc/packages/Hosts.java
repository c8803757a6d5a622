package org.zkfc.packages;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Rig;

/** Three copies of this machine, each with its own systemd, on a network that leads nowhere. */
final class Hosts {
  static final List<String> ALL = List.of("host-a", "host-b", "host-c");
  private static final String PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

  private final Rig rig;
  private final Path cgroup;
  private final Map<String, Long> systemd = new HashMap<>();

  Hosts(Rig rig) throws Exception {
    this.rig = rig;
    assumeTrue(rig.run(Command.of("unshare", "--mount", "true")).exit() == 0, "this needs root");
    Optional<String> mount =
        rig.run(Command.of("findmnt", "-nt", "cgroup2", "-o", "TARGET")).out().lines().findFirst();
    assumeTrue(mount.isPresent(), "this needs cgroup2");
    String own = rig.run(Command.of("sed", "-n", "s/^0:://p", "/proc/self/cgroup")).output();
    cgroup = Files.createTempDirectory(Path.of(mount.orElseThrow(), own), "zkfc-hosts-");
  }

  /** Root has these files in its home, and may log in to every host. */
  void boot(Path... files) throws Exception {
    Path home = home(files);
    String bridge = "ip link add lan up type bridge; echo ready; exec sleep infinity";
    Child lan = rig.start("lan", Command.of("unshare", "--net", "sh", "-ec", bridge));
    Await.until("the network", () -> lan.log().contains("ready"));
    Path script = Path.of("src/test/resources/boot-host.sh").toAbsolutePath();
    for (String host : ALL) {
      Child child =
          rig.start(
              host,
              Command.of("sh", script, host, cgroup.resolve(host), home)
                  .under("unshare", "--mount", "--pid", "--net", "--uts", "--ipc", "--kill-child"));
      ProcessHandle unshare = ProcessHandle.of(child.pid()).orElseThrow();
      Await.until(host + " to boot", () -> !child.isAlive() || init(unshare).isPresent());
      systemd.put(host, init(unshare).orElseThrow(() -> new AssertionError(host + " died")));
      String cable = "ip link add $0 up master lan type veth peer name eth0 netns $1";
      rig.run(
              Command.of(
                  "nsenter", "-n", "-t", lan.pid(), "sh", "-ec", cable, host, systemd.get(host)))
          .output();
      String address = "10.0.0." + (ALL.indexOf(host) + 1) + "/24";
      run(host, "ip address add " + address + " dev eth0; ip link set eth0 up").output();
    }
    for (String host : ALL) {
      Await.until(host + "'s units", () -> run(host, "systemctl is-system-running").exit() == 0);
    }
  }

  private Path home(Path... files) throws Exception {
    Path ssh = rig.write("home/.ssh/config", "StrictHostKeyChecking accept-new\n").getParent();
    Path key = ssh.resolve("id_ed25519");
    rig.run(Command.of("ssh-keygen", "-t", "ed25519", "-N", "", "-f", key)).output();
    Files.copy(ssh.resolve("id_ed25519.pub"), ssh.resolve("authorized_keys"));
    for (Path file : files) {
      Files.copy(file, ssh.resolveSibling(file.getFileName()));
    }
    return ssh.getParent();
  }

  private static Optional<Long> init(ProcessHandle unshare) {
    return unshare
        .children()
        .filter(child -> child.info().command().orElse("").endsWith("/systemd"))
        .map(ProcessHandle::pid)
        .findFirst();
  }

  /** Runs commands as root would in a terminal there, but stops at the first that fails. */
  Rig.Result run(String host, String commands, String... arguments)
      throws IOException, InterruptedException {
    return rig.run(
        Command.of("nsenter", "--all", "--target", systemd.get(host))
            .plus("env", "-i", "-C", "/root", "HOME=/root", "PATH=" + PATH)
            .plus("bash", "--norc", "-ec", commands, host)
            .plus((Object[]) arguments));
  }

  /** Keeps each host's journal beside the other logs, and ends the hosts. */
  void close() throws Exception {
    try {
      for (String host : systemd.keySet()) {
        rig.write("sidecar-" + host + ".log", run(host, "journalctl -o short-precise").out());
      }
    } finally {
      rig.close();
      Command remove = Command.of("find", cgroup, "-depth", "-type", "d", "-delete");
      Await.until("the hosts' cgroups to empty", () -> rig.run(remove).exit() == 0);
    }
  }
}
