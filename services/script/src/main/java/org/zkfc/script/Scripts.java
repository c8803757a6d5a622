package org.zkfc.script;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zkfc.fencing.Command;
import org.zkfc.fencing.CommandResult;
import org.zkfc.fencing.FenceTarget;
import org.zkfc.fencing.ProcessTree;
import org.zkfc.fencing.ShellText;
import org.zkfc.health.Role;
import org.zkfc.health.Upstream;

/** One member's three commands, and the environment that they run in. */
final class Scripts {
  private final Map<String, String> commands;
  private final Map<String, String> environment;
  private final String transitionName;
  private final List<Program> programs;

  /**
   * @param commands by configuration key
   */
  Scripts(String cluster, String member, InetSocketAddress address, Map<String, String> commands) {
    this.commands = commands;
    environment =
        Map.of(
            "ZKFC_CLUSTER",
            cluster,
            "ZKFC_MEMBER",
            member,
            "ZKFC_HOST",
            address.getHostString(),
            "ZKFC_PORT",
            Integer.toString(address.getPort()));
    transitionName = "zkfc-transition:" + cluster + "/" + member;
    programs =
        Stream.of(ScriptKind.ACTIVE, ScriptKind.STANDBY)
            .flatMap(key -> Stream.ofNullable(Program.of(key, command(key))))
            .toList();
  }

  /** A member that could not be demoted again is no more fit than one that cannot be promoted. */
  @Nullable String obstacle(Duration timeout) throws IOException {
    for (Program program : programs) {
      String obstacle = program.obstacle(timeout);
      if (obstacle != null) {
        return obstacle;
      }
    }
    return null;
  }

  /**
   * Runs the status script from another host's login. It starts in this sidecar's folder if that
   * host has it, so that a relative path means what it means to the sidecar there.
   */
  String standbyTest(Mode mode) {
    return """
        cd %s 2>/dev/null || cd /
        %s
        code=$?
        case $code in
          %s) exit 0 ;;
          %s) printf '\\n%%s\\n' "%s still says active (status $code)"; exit %d ;;
        esac
        printf '\\n%%s\\n' "%5$s exited with status $code"
        exit 1
        """
        .formatted(
            ShellText.quote(System.getProperty("user.dir")),
            ShellText.bash(command(ScriptKind.STATUS), environment),
            pattern(Role.STANDBY, mode),
            pattern(Role.ACTIVE, mode),
            ScriptKind.STATUS,
            FenceTarget.STILL_ACTS);
  }

  private static String pattern(Role role, Mode mode) {
    return IntStream.range(0, 256)
        .filter(code -> StatusReader.roleOf(code, mode) == role)
        .mapToObj(Integer::toString)
        .collect(joining("|"));
  }

  CommandResult status(Duration timeout) throws IOException {
    String key = ScriptKind.STATUS;
    return run(key, Command.shell(command(key), environment), timeout, tree -> {});
  }

  Command transition(String key, long epoch, @Nullable Upstream follow) {
    InetSocketAddress upstream = follow == null ? null : ScriptKind.address(follow.service());
    Map<String, String> variables = new HashMap<>(environment);
    variables.put("ZKFC_EPOCH", Long.toString(epoch));
    variables.put("ZKFC_UPSTREAM_ID", follow == null ? "" : follow.id());
    variables.put("ZKFC_UPSTREAM_HOST", upstream == null ? "" : upstream.getHostString());
    variables.put("ZKFC_UPSTREAM_PORT", upstream == null ? "" : "" + upstream.getPort());
    return Command.named(transitionName, command(key), variables);
  }

  /** This member's transitions that still run, whichever sidecar started them. */
  List<ProcessTree> runningTransitions() {
    return ProcessTree.named(transitionName);
  }

  private String command(String key) {
    return requireNonNull(commands.get(key));
  }

  static CommandResult run(
      String key, Command command, Duration timeout, Consumer<ProcessTree> started)
      throws IOException {
    try {
      return command.run(timeout, started);
    } catch (TimeoutException e) {
      throw new InterruptedIOException(key + " was killed: " + e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(key + " was cut short");
    }
  }

  static String failure(String key, CommandResult result) {
    List<String> last = result.lastLines(1);
    return key
        + " exited with status "
        + result.status()
        + (last.isEmpty() ? "" : ": " + last.get(0));
  }
}
