package org.zkfc.fencing;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.logging.log4j.LogManager;

/**
 * {@code agent(PROGRAM)}: a ClusterLabs fence agent. Its action is {@code off}, which succeeds only
 * once the device says so. {@code reboot} may be a power cycle that nobody has seen happen.
 */
final class AgentFence implements FenceMethod {
  static final String NAME = "agent";

  private static final Pattern PROGRAM = Pattern.compile("[\\w./][\\w./+-]{0,255}");
  private static final int STATUS_ON = 0;
  private static final int STATUS_OFF = 2;
  private static final int LOGGED_LINES = 20;

  private final String program;
  private final AgentOptions options;
  private final Map<String, String> environment;

  AgentFence(String program, FenceSettings settings) {
    // With any argument, an agent ignores its standard input.
    if (!PROGRAM.matcher(program).matches()) {
      throw new IllegalArgumentException(
          "agent takes one program and no arguments, as in agent(fence_ipmilan); put its options in fencing.agent.OPTION and member.ID.fencing.OPTION");
    }
    this.program = program;
    options = settings.agentOptions();
    environment = new HashMap<>(settings.environment());
    // Agents are installed in sbin, which only root has on its PATH.
    String path = System.getenv().getOrDefault("PATH", "/usr/bin:/bin");
    environment.put("PATH", environment.getOrDefault("PATH", path) + ":/usr/sbin:/sbin");
  }

  @Override
  public void fence(FenceTarget target, Duration timeout)
      throws FenceException, InterruptedException {
    CommandResult result = run("off", target, timeout);
    // Output differs between attempts, so it goes to the log and stays out of the reason.
    for (String line : result.lastLines(LOGGED_LINES)) {
      LogManager.getLogger(AgentFence.class)
          .info("fencing {}, {} printed: {}", target.id(), program, line);
    }
    if (result.status() != 0) {
      throw new FenceException(
          "%s did not switch %s off (status %d); the log has its output"
              .formatted(program, target.id(), result.status()));
    }
  }

  @Override
  public FenceCheck check(FenceTarget target, Duration timeout)
      throws FenceException, InterruptedException {
    CommandResult result = run("status", target, timeout);
    String id = target.id();
    if (result.status() != STATUS_ON && result.status() != STATUS_OFF) {
      throw new FenceException(
          "%s cannot tell whether %s is on (status %d); check its options and the device. It said: %s"
              .formatted(program, id, result.status(), lastWords(result)));
    }
    boolean on = result.status() == STATUS_ON;
    return new FenceCheck(
        FenceCheck.Reach.HOST,
        "%s says that %s is %s".formatted(program, id, on ? "on" : "off"),
        !on);
  }

  private CommandResult run(String action, FenceTarget target, Duration timeout)
      throws FenceException, InterruptedException {
    CommandResult result =
        new Command(List.of(program), environment, options.input(target.id(), action))
            .runToFence(program, timeout);
    if (result.output().startsWith("setsid: ")
        && (result.status() == 126 || result.status() == 127)) {
      throw new FenceException(
          "%s is not a program that user %s can run; install it (package fence-agents), or give its full path"
              .formatted(program, System.getProperty("user.name")));
    }
    return new CommandResult(result.status(), options.hideIn(result.output(), target.id()));
  }

  /** After the cause, the agents' library may add a line that only points to the help. */
  private static String lastWords(CommandResult result) {
    return result.lastLines(2).stream()
        .filter(line -> !line.contains("'-h' for usage"))
        .reduce((earlier, later) -> later)
        .orElse("nothing");
  }
}
