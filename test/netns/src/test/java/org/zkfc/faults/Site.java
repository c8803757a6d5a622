package org.zkfc.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.zkfc.faults.Network.Node;
import org.zkfc.rig.Command;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/** What clusters run on: three hosts with ssh between them, a power switch, and ZooKeeper. */
public final class Site {
  /** The checkout or unpacked tarball whose sidecars run. */
  public final Path build;

  /** The build that an upgrade starts from. */
  final Path oldBuild;

  /** Multiplies the times within which sidecars must act. */
  final long slack;

  final Rig rig;
  final Network network;
  final Ensemble ensemble;
  public final List<Node> hosts = new ArrayList<>();
  private final Path sshKey;
  private final Path powerOff;
  private final Path sshdConfig;

  Site(Rig rig, Path build, Path oldBuild, long slack) throws IOException, InterruptedException {
    this.build = build;
    this.oldBuild = oldBuild;
    this.slack = slack;
    this.rig = rig;
    network = new Network(rig);
    ensemble = new Ensemble(rig, network);
    for (String id : List.of("a", "b", "c")) {
      hosts.add(network.add(id));
    }
    sshKey = key("fence-key");
    sshdConfig =
        rig.write(
            "sshd_config",
            """
            HostKey "%s"
            AuthorizedKeysFile "%s.pub"
            AuthenticationMethods publickey
            KexAlgorithms curve25519-sha256
            PidFile none
            PermitUserRC no
            SetEnv "HOME=%s"
            StrictModes no
            """
                .formatted(key("host-key"), sshKey, rig.dir()));
    // ssh finds its files through the password database, so only options keep it out of ~/.ssh.
    program(
        "ssh",
        "exec '%s' -F none -oIdentityAgent=none -oUserKnownHostsFile=known_hosts \"$@\""
            .formatted(Programs.assumeInstalled("ssh", "openssh-client")));
    // While a file of nftHold exists, a command of that kind waits on its way to the kernel.
    program(
        "nft",
        """
        PATH=/usr/sbin:/usr/bin:/sbin:/bin
        [ "$1" = -i ] || exec nft "$@"
        holds='%s'/hold-$(ip netns identify)
        while IFS= read -r line; do
          case $line in
            *' @timers '*) hold=$holds-rule ;;
            *' timers { '[0-9]*) hold=$holds-timer ;;
            *) hold= ;;
          esac
          [ ! -e "$hold" ] || echo held >>"$hold"
          while [ -e "$hold" ]; do sleep 0.05; done
          printf '%%s\\n' "$line"
        done | nft -i
        """
            .formatted(rig.dir()));
    powerOff =
        program(
            "power-off",
            """
            while pids=$(ip netns pids "$1") || exit; [ -n "$pids" ]; do
              kill -s KILL $pids 2>/dev/null
              sleep 0.02
            done
            # A dying process leaves its namespace a moment before its last thread has stopped.
            sleep 0.1
            """);
    // Nine JVMs that start at once can starve the first active of its lease.
    ensemble.leader();
  }

  Path nftHold(Node host, String step) {
    return rig.dir().resolve("hold-" + host.name() + "-" + step);
  }

  Command sshd() {
    return Command.of(
        Programs.assumeInstalled("sshd", "openssh-server"), "-D", "-e", "-f", sshdConfig);
  }

  /** The value of {@code fencing.N}, and any lines that go with it. */
  String fenceMethod(Setup.Fence fence) {
    return switch (fence) {
      case NETFENCE -> "netfence";
      case KILL -> "kill";
      case SSH -> "sshfence\nfencing.ssh.key = " + sshKey + "\nfencing.ssh.connect-timeout = 2s";
      case POWER_OFF -> "shell('" + powerOff + "' \"$target_id\")";
    };
  }

  Command command(Path home, String launcher) {
    return Command.of(home.resolve("bin").resolve(launcher))
        .with("PATH", rig.dir().resolve("bin") + ":" + System.getenv("PATH"));
  }

  List<Node> allBut(Node node) {
    return Stream.concat(hosts.stream(), ensemble.nodes.stream())
        .filter(other -> !other.equals(node))
        .toList();
  }

  private Path key(String name) throws IOException, InterruptedException {
    Path key = rig.dir().resolve(name);
    rig.run(Command.of("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)).output();
    return key;
  }

  private Path program(String name, String script) throws IOException {
    return Files.setPosixFilePermissions(
        rig.write("bin/" + name, "#!/bin/sh\n" + script + "\n"),
        PosixFilePermissions.fromString("rwx------"));
  }
}
