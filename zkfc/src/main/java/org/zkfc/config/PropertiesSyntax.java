package org.zkfc.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The lines of a properties file. {@link java.util.Properties} would not do: it drops backslashes
 * from shell commands, lets a repeated key win silently, and forgets line numbers.
 */
final class PropertiesSyntax {
  private static final Pattern KEY = Pattern.compile("([^\\h=:]++)\\h*+[=:]");
  private static final Pattern DOTTED_KEY = Pattern.compile("[a-z]++\\.[\\w.-]++\\h*+=");
  private static final Pattern BLANK_THEN_HASH = Pattern.compile("\\h#");
  private static final Pattern QUOTED = Pattern.compile("([\"']).*\\1");

  private PropertiesSyntax() {}

  /** No message shows a line that could not be read, since it may hold a secret. */
  static List<Setting> parse(Path file, String text, Set<String> secretKeys) {
    List<String> lines = text.lines().map(PropertiesSyntax::trim).toList();
    List<Setting> settings = new ArrayList<>();
    int next = 0;
    while (next < lines.size()) {
      String line = lines.get(next++);
      if (line.isEmpty() || line.startsWith("#") || line.startsWith("!")) {
        continue;
      }
      Matcher key = KEY.matcher(line);
      if (!key.lookingAt()) {
        throw new ConfigException(
            "%s:%d: this line is not a setting. Write KEY = VALUE, or start a comment with #."
                .formatted(file, next));
      }
      Setting start = new Setting(file, next, key.group(1), "", secretKeys.contains(key.group(1)));
      StringBuilder value = new StringBuilder(line.substring(key.end()));
      while (continues(line)) {
        if (next == lines.size() || DOTTED_KEY.matcher(lines.get(next)).lookingAt()) {
          throw start
              .hidden()
              .wrong("a backslash ends line " + next + ", but the value does not go on. Drop it.");
        }
        if (start.secret()) {
          throw start.wrong("a secret cannot end a line with a backslash. Use @FILE.");
        }
        line = lines.get(next++);
        value.setLength(value.length() - 1);
        value.append(line);
      }
      settings.add(finish(start, value.toString()));
    }
    return settings;
  }

  private static Setting finish(Setting setting, String raw) {
    boolean literalSecret = setting.secret() && !trim(raw).startsWith("@");
    if (literalSecret && BLANK_THEN_HASH.matcher(raw).find()) {
      throw setting.wrong(
          "the # could be part of the secret or start a comment. Move the comment to a line of"
              + " its own, or put the secret in a file and write @FILE.");
    }
    String value = trim(raw.substring(0, commentStart(raw)));
    if (literalSecret && QUOTED.matcher(value).matches()) {
      throw setting.wrong(
          "the quotes would be part of the secret. Drop them, or put it in a file and write @FILE.");
    }
    if (value.indexOf('\uFFFD') >= 0) {
      throw setting.hidden().wrong("the value is not UTF-8. Save the file as UTF-8.");
    }
    return new Setting(setting.file(), setting.line(), setting.key(), value, setting.secret());
  }

  private static boolean continues(String line) {
    int end = line.length();
    while (end > 0 && line.charAt(end - 1) == '\\') {
      end--;
    }
    return (line.length() - end) % 2 == 1;
  }

  /** Like a shell's, a comment starts at a # after a blank, outside quotes and brackets. */
  private static int commentStart(String value) {
    char quote = 0;
    int depth = 0;
    boolean escaped = false;
    boolean afterBlank = false;
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c == '#' && afterBlank && quote == 0 && depth == 0) {
        return i;
      }
      afterBlank = !escaped && isBlank(c);
      if (escaped) {
        escaped = false;
      } else if (c == '\\' && quote != '\'') {
        escaped = true;
      } else if (quote != 0) {
        quote = c == quote ? 0 : quote;
      } else if (c == '\'' || c == '"' || c == '`') {
        quote = c;
      } else if (c == '(' || c == '{') {
        depth++;
      } else if ((c == ')' || c == '}') && depth > 0) {
        depth--;
      }
    }
    return value.length();
  }

  /** Also drops the no-break spaces that come with text copied from a web page. */
  static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isBlank(text.charAt(start))) {
      start++;
    }
    while (end > start && isBlank(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  private static boolean isBlank(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\uFEFF';
  }
}
