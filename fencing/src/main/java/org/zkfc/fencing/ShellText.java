package org.zkfc.fencing;

import java.util.Map;
import java.util.TreeMap;

/** Text for a POSIX shell on another host. What a user wrote is only ever a quoted word in it. */
public final class ShellText {
  private ShellText() {}

  public static String quote(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }

  /** A command that does what {@link Command#shell} does, and keeps the script out of ps too. */
  public static String bash(String script, Map<String, String> environment) {
    StringBuilder text = new StringBuilder("printf '%s\\000' " + quote(script) + " | env");
    new TreeMap<>(environment)
        .forEach((name, value) -> text.append(' ').append(quote(name + "=" + value)));
    return text + " bash -e -c " + quote(Command.READ_AND_RUN);
  }
}
