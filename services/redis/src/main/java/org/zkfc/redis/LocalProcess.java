package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What this host shows of the process that INFO names. In another PID namespace that is nothing.
 */
final class LocalProcess {
  private LocalProcess() {}

  static boolean runs(long pid) {
    return program(pid).matches("\\S*(redis|valkey).*");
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
