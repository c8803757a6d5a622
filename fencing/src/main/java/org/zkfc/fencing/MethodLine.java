package org.zkfc.fencing;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A fence method as it is configured: {@code NAME} or {@code NAME(ARGUMENT)}. */
record MethodLine(String name, String argument) {
  static final int MAX_LENGTH = 16 * 1024;
  private static final Pattern FORM =
      Pattern.compile("([\\w.$-]++)\\s*+(?:\\(([^\\x00]*)\\))?", Pattern.DOTALL);

  static MethodLine parse(String line) {
    if (line.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "a fence method has %d characters, over the limit of %d; put it in a script and use shell(SCRIPT)"
              .formatted(line.length(), MAX_LENGTH));
    }
    Matcher parts = FORM.matcher(line.strip());
    if (!parts.matches()) {
      // A command's arguments often hold a fence device's password.
      String start = OneLine.of(line).replaceFirst(" .*", " ...");
      throw new IllegalArgumentException(
          "\"%s\" is not a fence method; write NAME or NAME(ARGUMENT) with nothing after the bracket, such as sshfence(root:22) or shell(COMMAND)"
              .formatted(start));
    }
    return new MethodLine(parts.group(1), parts.group(2) == null ? "" : parts.group(2).strip());
  }
}
