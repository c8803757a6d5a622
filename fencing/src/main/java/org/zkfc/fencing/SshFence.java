package org.zkfc.fencing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * {@code sshfence([USER][:PORT])}: runs sshfence.sh on the target's host, and reads its verdict.
 */
final class SshFence implements FenceMethod {
  private static final Pattern PROCESS = Pattern.compile("[0-9a-f/@,-]{1,2048}");
  private static final String VERDICT = "zkfc-sshfence: ";
  private static final int MAX_CONNECT_MILLIS = 30_000;

  private final SshLogin ssh;
  private final FenceSettings settings;

  SshFence(String argument, FenceSettings settings) {
    this(List.of("ssh"), argument, settings);
  }

  /**
   * @param program ssh, with any options that come before ours
   */
  SshFence(List<String> program, String argument, FenceSettings settings) {
    this.ssh = new SshLogin(program, argument, settings);
    this.settings = settings;
  }

  @Override
  public void fence(FenceTarget target, Duration timeout)
      throws FenceException, InterruptedException {
    if (target.wholeHost() && target.standbyTest() == null) {
      throw new FenceException(
          "a script that starts the service may still be running, so sshfence proves nothing;"
              + " list an agent or a shell method that powers off or isolates the host");
    }
    long start = System.nanoTime();
    InetAddress address = resolve(target);
    requireVerdict(
        "killed",
        ssh.run(script("KILL", target, address), target.host(), timeout),
        target,
        address);
    StandbyFinding finding = testStandby(target, timeout.minusNanos(System.nanoTime() - start));
    if (finding != null && !finding.standby()) {
      throw new FenceException(
          "on %s, no process is left on the port, but %s; list an agent or a shell method that powers off or isolates the host"
              .formatted(target.host(), finding.words()));
    }
  }

  /** Null if the end of the process is proof enough. */
  private @Nullable StandbyFinding testStandby(FenceTarget target, Duration timeout)
      throws FenceException, InterruptedException {
    String test = target.standbyTest();
    if (test == null) {
      return null;
    }
    StandbyFinding finding =
        StandbyFinding.of(
            ssh.run(StandbyFinding.script(test, timeout), target.host(), timeout), target.host());
    if (!finding.conclusive()) {
      throw new FenceException(
          "on %s, %s; sshfence needs the status to be readable by the user that it logs in as"
              .formatted(target.host(), finding.words()));
    }
    return finding;
  }

  /** Runs the same script with signal 0, which only asks for the permission. */
  @Override
  public FenceCheck check(FenceTarget target, Duration timeout)
      throws FenceException, InterruptedException {
    InetAddress address = resolve(target);
    CommandResult result = ssh.run(script("0", target, address), target.host(), timeout);
    if (result.status() == 255) {
      throw new FenceException(
          "cannot log in to %s (%s); start sshd there, and authorize the key of this user or of fencing.ssh.key"
              .formatted(target.host(), String.join("", result.lastLines(1))));
    }
    String found = "logged in to " + target.host();
    boolean runs = requireVerdict("killable", result, target, address);
    found += runs ? ", and may kill the service's process" : ", where the service is not running";
    StandbyFinding finding = testStandby(target, timeout);
    if (finding != null) {
      found +=
          "; the status script runs there, and says " + (finding.standby() ? "standby" : "active");
    }
    return new FenceCheck(FenceCheck.Reach.PROCESS, found);
  }

  private static InetAddress resolve(FenceTarget target) throws FenceException {
    try {
      return InetAddress.getByName(target.host());
    } catch (UnknownHostException e) {
      throw new FenceException("cannot resolve " + target.host(), e);
    }
  }

  /** True for the {@code wanted} verdict, false if the service is surely absent; else it throws. */
  private boolean requireVerdict(
      String wanted, CommandResult result, FenceTarget target, InetAddress address)
      throws FenceException {
    String verdict = verdict(result, target);
    if (verdict.equals("absent")) {
      requireRefusal(new InetSocketAddress(address, target.port()), target);
    } else if (!verdict.equals(wanted)) {
      throw new FenceException("on " + target.host() + ", " + verdict);
    }
    return verdict.equals(wanted);
  }

  /** The script, after assignments that hold only digits, hex and punctuation. */
  private static String script(String signal, FenceTarget target, InetAddress address) {
    String process = target.process();
    String exact = kernelHex(address);
    boolean ipv4 = address instanceof Inet4Address;
    try (InputStream script =
        Objects.requireNonNull(SshFence.class.getResourceAsStream("sshfence.sh"))) {
      return "signal=%s port=%04X exact='%s' wildcard4=%s recorded=%s\n%s"
          .formatted(
              signal,
              target.port(),
              ipv4 ? exact + " 0000000000000000FFFF0000" + exact : exact,
              ipv4 ? "00000000" : "none",
              process != null && PROCESS.matcher(process).matches() ? process : "",
              new String(script.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read sshfence.sh from the jar", e);
    }
  }

  /** An address as a little-endian kernel prints it in /proc/net/tcp. */
  private static String kernelHex(InetAddress address) {
    ByteBuffer words = ByteBuffer.wrap(address.getAddress()).order(ByteOrder.LITTLE_ENDIAN);
    StringBuilder hex = new StringBuilder();
    while (words.hasRemaining()) {
      hex.append("%08X".formatted(words.getInt()));
    }
    return hex.toString();
  }

  /** An exit status of 0 is not enough: a forced command gives that without running the script. */
  private static String verdict(CommandResult result, FenceTarget target) throws FenceException {
    List<String> lines = result.lastLines(Integer.MAX_VALUE);
    for (String line : lines) {
      if (line.startsWith(VERDICT)) {
        return line.substring(VERDICT.length());
      }
    }
    String host = target.host();
    String last = lines.isEmpty() ? "no message" : lines.get(lines.size() - 1);
    throw new FenceException(
        switch (result.status()) {
          case 255 ->
              "cannot log in to %s (%s); a host that is down needs an agent or a shell method that powers it off, or haadmin -confirmFenced %s"
                  .formatted(host, last, target.id());
          case 127 -> "a program is missing (%s)".formatted(last);
          default ->
              "%s did not run the fence script (status %d); the account needs a shell and no forced command"
                  .formatted(host, result.status());
        });
  }

  /** Behind address translation a service answers on a port that its host shows no socket for. */
  private void requireRefusal(InetSocketAddress service, FenceTarget target) throws FenceException {
    String unproven = "no process listens on " + target.address() + ", yet the port ";
    // The kernel's own time-out, after minutes, would look like a refusal.
    long millis = Math.min(settings.sshConnectTimeout().toMillis() + 1, MAX_CONNECT_MILLIS);
    try (Socket socket = new Socket()) {
      socket.connect(service, (int) millis);
    } catch (ConnectException refused) {
      return;
    } catch (SocketTimeoutException e) {
      throw new FenceException(unproven + "is silent, where a closed one would refuse", e);
    } catch (IOException e) {
      throw new FenceException(unproven + "cannot be tried: " + e.getMessage(), e);
    }
    throw new FenceException(
        unproven + "accepts connections; a service in a container needs a shell method");
  }
}
