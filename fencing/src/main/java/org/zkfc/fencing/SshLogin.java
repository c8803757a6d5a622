package org.zkfc.fencing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a script on another host, with the system's ssh and the site's rules for host keys. */
final class SshLogin {
  private static final Pattern ARGUMENT = Pattern.compile("(\\w[\\w.@$-]*)?(?::(\\d{1,5}))?");
  private static final String KEY_CHANGED = "HOST IDENTIFICATION HAS CHANGED";
  private static final String KEY_REFUSED = "Host key verification failed";
  private static final String ACCEPT_NEW = "-oStrictHostKeyChecking=accept-new";
  private static final int NO_LOGIN = 255;

  private final List<String> ssh;
  private final List<Path> keys;

  /**
   * @param argument {@code [USER][:PORT]}
   */
  SshLogin(List<String> program, String argument, FenceSettings settings) {
    Matcher parts = ARGUMENT.matcher(argument);
    if (!parts.matches() || (parts.group(2) != null && !isPort(parts.group(2)))) {
      throw new IllegalArgumentException(
          "sshfence cannot use \"%s\"; write sshfence, sshfence(USER), sshfence(USER:PORT) or sshfence(:PORT), with a port from 1 to 65535"
              .formatted(OneLine.of(argument)));
    }
    long connectSeconds = Math.max(1, settings.sshConnectTimeout().plusMillis(999).toSeconds());
    List<String> line = new ArrayList<>(program);
    line.addAll(
        List.of(
            "-T",
            "-oBatchMode=yes",
            "-oConnectTimeout=" + connectSeconds,
            "-oServerAliveInterval=" + connectSeconds,
            // A shared connection may be dead, and its master would outlive a cancelled attempt.
            "-oControlPath=none",
            "-oClearAllForwardings=yes",
            "-oForwardAgent=no",
            "-oLogLevel=ERROR"));
    if (parts.group(1) != null) {
      line.addAll(List.of("-l", parts.group(1)));
    }
    if (parts.group(2) != null) {
      line.addAll(List.of("-p", parts.group(2)));
    }
    keys = settings.sshKeys();
    for (Path key : keys) {
      line.addAll(List.of("-oIdentitiesOnly=yes", "-i", key.toString()));
    }
    ssh = List.copyOf(line);
  }

  CommandResult run(String script, String host, Duration timeout)
      throws FenceException, InterruptedException {
    if (!keys.isEmpty() && keys.stream().noneMatch(Files::isReadable)) {
      throw new FenceException("cannot read the ssh key " + keys.get(0));
    }
    long deadline = System.nanoTime() + timeout.toNanos();
    CommandResult result = command(host, script).runToFence("ssh", timeout);
    if (failedWith(result, KEY_REFUSED) && mayAcceptNewKey(host, deadline)) {
      result = command(host, script, ACCEPT_NEW).runToFence("ssh", left(deadline));
    }
    if (!failedWith(result, KEY_REFUSED)) {
      return result;
    }
    throw new FenceException(
        result.output().contains(KEY_CHANGED)
            ? "the host key of %s has changed; if that is expected, remove the old one with ssh-keygen -R"
                .formatted(host)
            : "ssh does not trust the host key of %s; add it to /etc/ssh/ssh_known_hosts on this host"
                .formatted(host));
  }

  /**
   * Only where the site keeps ssh's default, which is to ask somebody who is not there. OpenSSH
   * before 7.6 cannot accept a new key and yet refuse a changed one.
   */
  private boolean mayAcceptNewKey(String host, long deadline)
      throws FenceException, InterruptedException {
    String settings = command(host, "", "-G").runToFence("ssh", left(deadline)).output();
    return settings.lines().anyMatch("stricthostkeychecking ask"::equals)
        && command(host, "", "-G", ACCEPT_NEW).runToFence("ssh", left(deadline)).status() == 0;
  }

  private Command command(String host, String script, String... options) {
    List<String> line = new ArrayList<>(ssh);
    line.addAll(List.of(options));
    line.addAll(List.of("--", host.replaceAll("[\\[\\]]", ""), "sh"));
    return new Command(line, Map.of(), script);
  }

  private static boolean failedWith(CommandResult result, String words) {
    return result.status() == NO_LOGIN && result.output().contains(words);
  }

  private static Duration left(long deadline) {
    return Duration.ofNanos(deadline - System.nanoTime());
  }

  private static boolean isPort(String digits) {
    int port = Integer.parseInt(digits);
    return port >= 1 && port <= 65535;
  }
}
