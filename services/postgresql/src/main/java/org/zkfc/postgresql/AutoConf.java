package org.zkfc.postgresql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The settings of {@code postgresql.auto.conf}. The sidecar writes the file itself: that works
 * while the server is down, and changes several settings in one step, which ALTER SYSTEM cannot.
 */
final class AutoConf {
  static final String FILE = "postgresql.auto.conf";

  private static final Pattern SETTING =
      Pattern.compile(
          "\\s*([\\w.]+)\\s*=?\\s*(?:'((?:[^'\\\\]|''|\\\\.)*+)'|([^\\s#']+))\\s*(?:#.*)?");

  private AutoConf() {}

  /** The last line for a name counts, as in PostgreSQL. */
  static Map<String, String> parse(String file) {
    Map<String, String> settings = new HashMap<>();
    for (String line : file.lines().toList()) {
      Matcher setting = SETTING.matcher(line);
      if (setting.matches()) {
        String value =
            setting.group(2) == null
                ? setting.group(3)
                : setting.group(2).replaceAll("'(')|\\\\(.)", "$1$2");
        settings.put(name(setting), new String(value.getBytes(ISO_8859_1), UTF_8));
      }
    }
    return settings;
  }

  /** Other lines stay as they are. Text is as {@link DataDirectory#read} gives it. */
  static String edit(String file, Map<String, String> set, Set<String> remove) {
    StringBuilder edited = new StringBuilder();
    for (String line : file.lines().toList()) {
      Matcher setting = SETTING.matcher(line);
      if (!setting.matches()
          || !(set.containsKey(name(setting)) || remove.contains(name(setting)))) {
        edited.append(line).append('\n');
      }
    }
    new TreeMap<>(set)
        .forEach(
            (name, value) -> {
              String quoted = Session.quote(value.replace("\\", "\\\\"));
              edited
                  .append(name)
                  .append(" = ")
                  .append(new String(quoted.getBytes(UTF_8), ISO_8859_1))
                  .append('\n');
            });
    return edited.toString();
  }

  private static String name(Matcher setting) {
    return setting.group(1).toLowerCase(Locale.ROOT);
  }
}
