package org.zkfc.fencing;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/** {@code shell(COMMAND)}: exit status 0 is the operator's word that the target is stopped. */
public final class ShellFence implements FenceMethod {
  private static final int LOGGED_LINES = 20;

  private final String command;
  private final Map<String, String> environment;

  ShellFence(String command, FenceSettings settings) {
    requireCommand(command);
    this.command = command;
    this.environment = settings.environment();
  }

  /** Refuses a command that would do nothing, and so always succeed. */
  public static void requireCommand(String command) {
    if (command
        .lines()
        .map(String::strip)
        .allMatch(line -> line.isEmpty() || line.startsWith("#"))) {
      throw new IllegalArgumentException(
          "shell has no command; write one, such as shell(/usr/local/bin/power-off \"$target_host\")");
    }
  }

  @Override
  public void fence(FenceTarget target, Duration timeout)
      throws FenceException, InterruptedException {
    Map<String, String> variables = new HashMap<>(environment);
    variables.put("target_id", target.id());
    variables.put("target_host", target.host());
    variables.put("target_port", Integer.toString(target.port()));
    variables.put("target_address", target.address());
    variables.put("target_epoch", Long.toString(target.epoch()));
    run(command, variables, target.id(), timeout);
  }

  @Override
  public FenceCheck check(FenceTarget target, Duration timeout)
      throws FenceException, InterruptedException {
    return ShellCheck.of(command, environment, timeout);
  }

  /** Runs a command that fences {@code member}, and logs its output. */
  public static void run(
      String command, Map<String, String> variables, String member, Duration timeout)
      throws FenceException, InterruptedException {
    CommandResult result = Command.shell(command, variables).runToFence("the command", timeout);
    // Output differs between attempts, so it goes to the log and stays out of the reason.
    for (String line : result.lastLines(LOGGED_LINES)) {
      log().info("fencing {}, the command printed: {}", member, line);
    }
    if (result.status() != 0) {
      String hint =
          switch (result.status()) {
            case 126 -> " (not executable)";
            case 127 -> " (not found)";
            default -> "";
          };
      throw new FenceException(
          "the command exited with status " + result.status() + hint + "; the log has its output");
    }
  }

  /** Not a field: haadmin uses this class, and would spend a sixth of its time starting Log4j. */
  private static Logger log() {
    return LogManager.getLogger(ShellFence.class);
  }
}
