package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What this host shows of the process that INFO names. In another PID namespace that is nothing.
 */
final class LocalProcess {
  private static final Pattern SERVER = Pattern.compile("\\S*(redis|valkey).*");
  private static final Pattern TITLED_PORT = Pattern.compile(" \\S*:(\\d{1,5})\\b");

  private LocalProcess() {}

  /** Whether this is the command line of a Redis whose title names no other port. */
  static boolean mayServe(String commandLine, long port) {
    String title = commandLine.split("\0", -1)[0];
    Matcher named = TITLED_PORT.matcher(title);
    return SERVER.matcher(title).matches()
        && (!named.find() || Long.parseLong(named.group(1)) == port);
  }

  static boolean runs(long pid) {
    return SERVER.matcher(program(pid)).matches();
  }

  /** Null unless {@code set-proc-title} is off: Redis writes its address over its arguments. */
  static @Nullable List<String> arguments(long pid) {
    return program(pid).matches("\\S*(redis|valkey)\\S*") ? commandLine(pid) : null;
  }

  private static String program(long pid) {
    return commandLine(pid).get(0);
  }

  private static List<String> commandLine(long pid) {
    try {
      Path file = Path.of("/proc", Long.toString(pid), "cmdline");
      return List.of(Files.readString(file, ISO_8859_1).split("\0", -1));
    } catch (IOException e) {
      return List.of("");
    }
  }
}
