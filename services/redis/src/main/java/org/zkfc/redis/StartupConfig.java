package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Finding;
import org.zkfc.health.Finding.Kind;

/** Whom a Redis would follow after a restart, by its files and its command line. */
final class StartupConfig {
  private static final String LINE = "replicaof 127.0.0.1 0";
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|'([^']*)'|(\\S+)");
  private static final int MAX_FILES = 256;

  /** The arguments of the last {@code replicaof}; empty for a master. */
  private List<String> upstream = List.of();

  /** Relative paths count from the last {@code dir}, and before that from where it was started. */
  private @Nullable Path directory;

  private int files;

  private StartupConfig() {}

  static Finding judge(String configFile, long pid) {
    return judge(configFile, LocalProcess.arguments(pid));
  }

  /**
   * @param options its command line; null if that is not known
   */
  static Finding judge(String configFile, @Nullable List<String> options) {
    StartupConfig config = new StartupConfig();
    try {
      if (!configFile.isEmpty()) {
        config.read(Path.of(configFile));
      }
      if (options != null) {
        for (String option : (" " + String.join(" ", options)).split(" --", -1)) {
          config.apply(option);
        }
      }
    } catch (IOException e) {
      return unknown("its configuration cannot be read here (" + e + ")");
    }
    if (configFile.isEmpty() && options == null) {
      return unknown("it has no configuration file, and hides its command line");
    }
    String where = configFile.isEmpty() ? "its command line" : configFile;
    if (config.upstream.isEmpty()) {
      return new Finding(
          Kind.STARTS_ACTIVE,
          "by %s it would restart as a master, and take writes that are then lost. Add the line: %s%s"
              .formatted(
                  where,
                  LINE,
                  options == null ? " (an option on its command line cannot be seen)" : ""));
    }
    return config.upstream.get(1).equals("0")
        ? new Finding(Kind.OK, "by " + where + " it restarts as a replica of nowhere")
        : new Finding(
            Kind.WARNING,
            "by %s it would restart as a replica of %s, whoever is master then. Make that line: %s"
                .formatted(where, String.join(":", config.upstream), LINE));
  }

  private static Finding unknown(String why) {
    return new Finding(
        Kind.WARNING,
        "it may restart as a master: %s. Make sure that it starts with: %s".formatted(why, LINE));
  }

  private void read(Path file) throws IOException {
    if (++files > MAX_FILES) {
      throw new IOException("it includes more than " + MAX_FILES + " files");
    }
    for (String line : Files.readAllLines(file, ISO_8859_1)) {
      apply(line);
    }
  }

  private void apply(String line) throws IOException {
    List<String> words =
        WORD.matcher(line)
            .results()
            .map(word -> word.group(word.group(1) != null ? 1 : word.group(2) != null ? 2 : 3))
            .toList();
    if (words.size() < 2) {
      return;
    }
    switch (words.get(0).toLowerCase(Locale.ROOT)) {
      case "replicaof", "slaveof" ->
          upstream =
              words.size() < 3 || words.get(1).equalsIgnoreCase("no")
                  ? List.of()
                  : words.subList(1, 3);
      case "dir" -> directory = resolve(words.get(1));
      case "include" -> include(words.get(1));
      default -> {}
    }
  }

  private @Nullable Path resolve(String name) {
    Path path = Path.of(name);
    return path.isAbsolute() ? path : directory == null ? null : directory.resolve(path);
  }

  private void include(String name) throws IOException {
    Path path = resolve(name);
    if (path == null) {
      throw new IOException("it includes " + name + " from a folder that is not known");
    }
    Path folder = path.getParent();
    if (folder == null || !name.matches(".*[*?\\[].*")) {
      read(path);
      return;
    }
    List<Path> matches = new ArrayList<>();
    try (DirectoryStream<Path> found =
        Files.newDirectoryStream(folder, String.valueOf(path.getFileName()))) {
      found.forEach(matches::add);
    }
    matches.sort(null);
    for (Path match : matches) {
      read(match);
    }
  }
}
