package org.zkfc.script;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.zkfc.fencing.Command;
import org.zkfc.fencing.NetAdmin;

/** The program that a command starts with, and surely fails without. */
final class Program {
  /** A literal first word, and no way for the shell to carry on after its failure. */
  private static final Pattern PLAIN =
      Pattern.compile("(?:" + NetAdmin.REQUEST + ")?(['\"]?)([\\w./+-]+)\\1(?:[ \\t;][^|&(]*)?");

  private final String key;
  private final String name;
  private volatile boolean builtIn;

  private Program(String key, String name) {
    this.key = key;
    this.name = name;
  }

  /** Null if only running the command can tell. */
  static @Nullable Program of(String key, String command) {
    Matcher plain = PLAIN.matcher(command);
    return plain.matches() ? new Program(key, plain.group(2)) : null;
  }

  /** Why it cannot be run; null if it can. While all is well this starts no process. */
  @Nullable String obstacle(Duration timeout) throws IOException {
    if (name.contains("/")) {
      File file = new File(name);
      if (runnable(file)) {
        return null;
      }
      return cannotRun(
          file.exists()
              ? "is not executable by this user; run chmod +x on it"
              : "does not exist, or is out of this user's reach");
    }
    if (builtIn || onThePath()) {
      return null;
    }
    Command ask = Command.shell("type -t -- \"$name\"", Map.of("name", name));
    String kind = Scripts.run(key, ask, timeout, tree -> {}).output().strip();
    builtIn = !kind.isEmpty() && !kind.equals("file");
    return kind.isEmpty()
        ? cannotRun("is not on the PATH; install it, or give its full path")
        : null;
  }

  private boolean onThePath() {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(":", -1))
        .anyMatch(folder -> runnable(new File(folder, name)));
  }

  private static boolean runnable(File file) {
    return file.isFile() && file.canExecute();
  }

  private String cannotRun(String why) {
    return key + " cannot be run: " + name + " " + why;
  }
}
