package org.zkfc.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.zkfc.admin.Terminal;
import org.zkfc.admin.Terminal.Tone;

/** Prints one line for each thing that was checked, and counts those that are not well. */
final class Findings {
  private final Terminal terminal;
  private final Map<String, List<String>> failed = new HashMap<>();
  private int warnings;
  private int failures;

  Findings(Terminal terminal) {
    this.terminal = terminal;
  }

  void ok(String subject, String text) {
    print("ok", subject, text, Tone.PLAIN);
  }

  void warn(String subject, String text) {
    warnings++;
    print("WARN", subject, text, Tone.DOUBTFUL);
  }

  /** A service often tells its sidecar what it has told this check, and once is enough. */
  void fail(String subject, String text) {
    List<String> said = failed.computeIfAbsent(subject, key -> new ArrayList<>());
    if (said.stream().anyMatch(earlier -> earlier.contains(text))) {
      return;
    }
    said.add(text);
    failures++;
    print("FAIL", subject, text, Tone.BAD);
  }

  boolean failed(String subject) {
    return failed.containsKey(subject);
  }

  boolean failed() {
    return failures > 0;
  }

  String tally() {
    return count(failures, "failure") + ", " + count(warnings, "warning") + ".";
  }

  private void print(String verdict, String subject, String text, Tone tone) {
    terminal.print("%-4s  %-16s  %s".formatted(verdict, subject, text), tone);
  }

  private static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
