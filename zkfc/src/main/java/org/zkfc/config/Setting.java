package org.zkfc.config;

import java.nio.file.Path;
import java.util.function.Function;

/**
 * One {@code key = value} of a file, which knows how to say that it is wrong.
 *
 * @param secret no message may show the value
 */
record Setting(Path file, int line, String key, String value, boolean secret) {
  private static final int MAX_SHOWN = 200;

  /** Applies a parser whose {@link IllegalArgumentException} gives the cause and the fix. */
  <T> T as(Function<String, T> parser) {
    try {
      return parser.apply(value);
    } catch (IllegalArgumentException e) {
      throw wrong(String.valueOf(e.getMessage()));
    }
  }

  ConfigException wrong(String causeAndFix) {
    if (secret) {
      return new ConfigException("%s:%d: %s: %s".formatted(file, line, shown(key), causeAndFix));
    }
    String escapes = value.contains("\\:") ? " Backslashes are not escapes here: drop them." : "";
    return new ConfigException(
        "%s:%d: %s = %s: %s%s".formatted(file, line, key, shown(value), causeAndFix, escapes));
  }

  Setting hidden() {
    return new Setting(file, line, key, value, true);
  }

  /** Leaves the value out. */
  @Override
  public String toString() {
    return key + " on line " + line;
  }

  private static String shown(String text) {
    return text.length() <= MAX_SHOWN ? text : text.substring(0, MAX_SHOWN) + "...";
  }
}
