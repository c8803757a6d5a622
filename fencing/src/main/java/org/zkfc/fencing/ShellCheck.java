package org.zkfc.fencing;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Examines a shell command without running it. Messages quote only its program's name. */
public final class ShellCheck {
  private static final Pattern PROGRAM =
      Pattern.compile("\\s*(?:" + NetAdmin.REQUEST + ")?([\\w./+-]++)(?=$|[;&|]|\\s++(?!\\())");
  private static final Pattern ALWAYS_SUCCEEDS =
      Pattern.compile("\\s*((/usr)?(/bin/)?true|:|exit( 0)?)[\\s;]*");
  private static final String FIND =
      "case $zkfc_program in */*) [ -f \"$zkfc_program\" ] && [ -x \"$zkfc_program\" ] ;;"
          + " *) type -t -- \"$zkfc_program\" ;; esac";

  private ShellCheck() {}

  /**
   * Checks the syntax, and that the first word is something that this user can run.
   *
   * @throws FenceException with the cause and the fix
   */
  public static FenceCheck of(String command, Map<String, String> environment, Duration timeout)
      throws FenceException, InterruptedException {
    if (!succeeds(new Command(List.of("bash", "-n"), environment, command), timeout)) {
      throw new FenceException("bash cannot parse the command; try it with bash -n");
    }
    String found = "the command parses";
    Matcher first = PROGRAM.matcher(command);
    if (first.lookingAt()) {
      Map<String, String> variables = new HashMap<>(environment);
      variables.put("zkfc_program", first.group(1));
      if (!succeeds(Command.shell(FIND, variables), timeout)) {
        throw new FenceException(
            "%s is not a program that user %s can run; install it, make it executable, or give its full path"
                .formatted(first.group(1), System.getProperty("user.name")));
      }
      found += ", and " + first.group(1) + " is there";
    }
    return ALWAYS_SUCCEEDS.matcher(command).matches()
        ? new FenceCheck(FenceCheck.Reach.NOTHING, "the command does nothing, and always succeeds")
        : new FenceCheck(FenceCheck.Reach.TRUSTED, found + "; it was not run");
  }

  private static boolean succeeds(Command command, Duration timeout)
      throws FenceException, InterruptedException {
    try {
      int status = command.run(timeout).status();
      if (status == 127) {
        throw new FenceException("bash is missing; install it");
      }
      return status == 0;
    } catch (IOException | TimeoutException e) {
      throw new FenceException("cannot run bash: " + e.getMessage(), e);
    }
  }
}
