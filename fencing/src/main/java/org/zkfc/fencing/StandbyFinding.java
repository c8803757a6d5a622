package org.zkfc.fencing;

import java.time.Duration;
import java.util.List;

/**
 * What {@link FenceTarget#standbyTest} found on the target's host.
 *
 * @param words the last line that it printed
 */
record StandbyFinding(int status, String words) {
  private static final String END = "zkfc-standby-test: ";

  /**
   * Nothing runs until all of it has arrived. It ends by itself, as ssh's death does not end it.
   */
  static String script(String test, Duration timeout) {
    return "{ printf %%s %s | timeout -s KILL %d sh 2>&1; printf '\\n%s%%s\\n' $?; }\n"
        .formatted(ShellText.quote(test), timeout.toSeconds() + 1, END);
  }

  static StandbyFinding of(CommandResult result, String host) throws FenceException {
    List<String> lines = result.lastLines(2);
    String last = lines.isEmpty() ? "no message" : lines.get(lines.size() - 1);
    if (result.status() != 0 || !last.matches(END + "\\d{1,3}")) {
      throw new FenceException(
          "the status of the service on %s could not be read (%s)".formatted(host, last));
    }
    return new StandbyFinding(
        Integer.parseInt(last.substring(END.length())),
        lines.size() == 2 ? lines.get(0) : "no message");
  }

  boolean standby() {
    return status == 0;
  }

  boolean conclusive() {
    return standby() || status == FenceTarget.STILL_ACTS;
  }
}
