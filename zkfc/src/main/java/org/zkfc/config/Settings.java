package org.zkfc.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The settings of one file by key, and the files that they name. */
final class Settings {
  static final int MAX_FILE_BYTES = 256 * 1024;

  /** Any other name stays out of messages: it could be a password that starts with @. */
  private static final Pattern PLAINLY_A_FILE =
      Pattern.compile(
          "(~|\\.{0,2})/.*|[a-z._/-]+|[\\w./-]+\\.[a-z]{2,8}|[\\w./-]*[_/-](password|token|secret|auth)");

  private final Path file;
  private final Map<String, Setting> byKey = new LinkedHashMap<>();

  /** By key, the content of each {@code @FILE} that was read. */
  private final Map<String, String> contents = new HashMap<>();

  Settings(Path file, Set<String> secretKeys) {
    this.file = file;
    String text;
    try {
      text = read(file);
    } catch (IOException e) {
      throw new ConfigException(file + " " + explain(e), e);
    }
    for (Setting setting : PropertiesSyntax.parse(file, text, secretKeys)) {
      Setting first = byKey.putIfAbsent(setting.key(), setting);
      if (first != null) {
        throw setting
            .hidden()
            .wrong("this key is already set on line " + first.line() + ". Keep one of the two.");
      }
    }
  }

  /** In the file's order, and with no variable put in. */
  Collection<Setting> all() {
    return byKey.values();
  }

  Optional<Setting> find(String key) {
    Setting setting = byKey.get(key);
    if (setting != null && setting.value().isEmpty()) {
      throw setting.hidden().wrong("it has no value. Give it one, or remove the line.");
    }
    return Optional.ofNullable(setting).map(raw -> Variables.expand(raw, System.getenv()));
  }

  /** For a key that is known to be in the file. */
  Setting given(String key) {
    return find(key).orElseThrow();
  }

  Setting require(String key, String example) {
    return find(key)
        .orElseThrow(
            () ->
                new ConfigException(
                    "%s: %s is missing. Add a line like: %s = %s"
                        .formatted(file, key, key, example)));
  }

  <T> T get(String key, Function<String, T> parser, T fallback) {
    return find(key).map(setting -> setting.as(parser)).orElse(fallback);
  }

  /** The value, or for a secret that starts with {@code @}, the content of that file. */
  String content(Setting setting) {
    // As it is written: a password from the environment may start with any character.
    if (!setting.secret() || !byKey.getOrDefault(setting.key(), setting).value().startsWith("@")) {
      return setting.value();
    }
    String name = PropertiesSyntax.trim(setting.value().substring(1));
    String subject = "the file named after @ (a relative name starts at " + folder() + ") ";
    String content;
    try {
      Path path = resolve(name);
      if (PLAINLY_A_FILE.matcher(name).matches() || Files.exists(path)) {
        subject = "the file " + path + " ";
      }
      content = PropertiesSyntax.trim(read(path));
    } catch (IOException e) {
      throw setting.wrong(subject + explain(e));
    } catch (InvalidPathException e) {
      throw setting.wrong(subject + "is no path in this locale. Set LC_ALL=C.UTF-8.");
    }
    if (content.isEmpty()) {
      throw setting.wrong(subject + "is empty. Put the secret in it.");
    }
    if (content.indexOf('\uFFFD') >= 0) {
      throw setting.wrong(subject + "is not UTF-8 text. Save it as UTF-8.");
    }
    contents.put(setting.key(), content);
    return content;
  }

  /** Call it last, when the secrets have been read. */
  Fingerprint fingerprint(Predicate<String> ofTheService) {
    Map<String, String> values = new HashMap<>(contents);
    byKey.forEach(
        (key, setting) ->
            values.computeIfAbsent(
                key, unread -> Fingerprint.withTlsFile(key, setting.value(), this::resolve)));
    return new Fingerprint(values, ofTheService);
  }

  Path resolve(String name) {
    String path = PropertiesSyntax.trim(name);
    return path.startsWith("~/")
        ? Path.of(System.getProperty("user.home"), path.substring(2))
        : folder().resolve(path);
  }

  private Path folder() {
    return file.toAbsolutePath().resolveSibling("");
  }

  private static String read(Path path) throws IOException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(path)) {
      bytes = in.readNBytes(MAX_FILE_BYTES + 1);
    }
    if (bytes.length > MAX_FILE_BYTES) {
      throw new IOException("it is larger than the limit of " + MAX_FILE_BYTES / 1024 + " KiB");
    }
    String text = new String(bytes, UTF_8);
    if (text.indexOf('\0') >= 0) {
      throw new IOException("it is UTF-16 or binary, and must be saved as UTF-8");
    }
    return text;
  }

  private static String explain(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "does not exist. Create it, or correct the name.";
    }
    if (failure instanceof AccessDeniedException) {
      return "cannot be read by user %s. Grant that, or run as the sidecar's user."
          .formatted(System.getProperty("user.name"));
    }
    String cause =
        failure instanceof FileSystemException named ? named.getReason() : failure.getMessage();
    return "cannot be read: " + cause + ".";
  }
}
