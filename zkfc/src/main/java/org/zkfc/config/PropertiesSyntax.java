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

  /** A setting, and hardly a part of a command or of a list of addresses. */
  private static final Pattern NEXT_SETTING =
      Pattern.compile("[a-z]++\\.[\\w.-]++\\h*+(=|:\\h)|(cluster|members)\\h++=");

  private static final Pattern BLANK_THEN_HASH = Pattern.compile("\\h#");
  private static final Pattern QUOTED = Pattern.compile("([\"']).*\\1");

  private final Path file;
  private final List<String> lines;

  /** The index of the next line, and so the number of the last one taken. */
  private int next;

  private PropertiesSyntax(Path file, String text) {
    this.file = file;
    this.lines = text.lines().toList();
  }

  /** No message shows a line that could not be read, since it may hold a secret. */
  static List<Setting> parse(Path file, String text, Set<String> secretKeys) {
    return new PropertiesSyntax(file, text).settings(secretKeys);
  }

  private List<Setting> settings(Set<String> secretKeys) {
    List<Setting> settings = new ArrayList<>();
    while (next < lines.size()) {
      String line = trim(lines.get(next++));
      if (line.isEmpty() || line.startsWith("#") || line.startsWith("!")) {
        continue;
      }
      Matcher key = KEY.matcher(line);
      if (!key.lookingAt()) {
        throw new ConfigException(
            ("%s:%d: this line is not a setting. Write KEY = VALUE, or start a comment with #. To"
                    + " continue a value, make a backslash the last character of the line before.")
                .formatted(file, next));
      }
      String name = key.group(1);
      Setting start =
          new Setting(file, next, name, "", secretKeys.contains(name) || AgentKeys.isSecret(name));
      Setting setting = finish(start, joined(start, line.substring(key.end())));
      if (setting.value().endsWith(",") && seemsToGoOn(start)) {
        throw start
            .hidden()
            .wrong(
                "the list seems to go on in line %d. End line %d with a backslash."
                    .formatted(next + 1, next));
      }
      settings.add(setting);
    }
    return settings;
  }

  /** The value with the lines that continue it, less the comments among them. */
  private String joined(Setting start, String first) {
    StringBuilder value = new StringBuilder();
    String line = first;
    while (continues(line)) {
      if (start.secret()) {
        throw start.wrong("a secret cannot end a line with a backslash. Use @FILE.");
      }
      value.append(line, 0, line.length() - 1);
      // Also inside shell(...), where the shell would take the lines after it for the comment.
      Scan scan = scan(value, "{");
      value.setLength(scan.commentStart());
      int last = next;
      while (upcoming().startsWith("#")) {
        line = trim(lines.get(next++));
        if (scan.inQuotes()) {
          throw start
              .hidden()
              .wrong(
                  "line %d starts with # inside quotes. Remove it, or join it to the line before."
                      .formatted(next));
        }
      }
      boolean ends = next == lines.size() || NEXT_SETTING.matcher(upcoming()).lookingAt();
      if (next > last && (continues(line) ? ends : !seemsToGoOn(start))) {
        return value.toString();
      }
      if (ends) {
        throw start
            .hidden()
            .wrong("a backslash ends line " + next + ", but the value does not go on. Drop it.");
      }
      line = trim(lines.get(next++));
    }
    return value.append(line).toString();
  }

  private String upcoming() {
    return next < lines.size() ? trim(lines.get(next)) : "";
  }

  /** Whether the next line is indented under this setting, and is no setting or comment. */
  private boolean seemsToGoOn(Setting start) {
    String line = upcoming();
    return !line.isEmpty()
        && !line.startsWith("#")
        && !line.startsWith("!")
        && !NEXT_SETTING.matcher(line).lookingAt()
        && lines.get(next).indexOf(line) > lines.get(start.line() - 1).indexOf(start.key());
  }

  private static Setting finish(Setting setting, String raw) {
    boolean literalSecret = setting.secret() && !trim(raw).startsWith("@");
    if (literalSecret && BLANK_THEN_HASH.matcher(raw).find()) {
      throw setting.wrong(
          "the # could be part of the secret or start a comment. Move the comment to a line of"
              + " its own, or put the secret in a file and write @FILE.");
    }
    String value = trim(raw.substring(0, scan(raw, "({").commentStart()));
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

  /** With no comment, {@code commentStart} is the length. */
  private record Scan(int commentStart, boolean inQuotes) {}

  /** Like a shell's, a comment starts at a # after a blank, outside quotes and these brackets. */
  private static Scan scan(CharSequence value, String brackets) {
    char quote = 0;
    int depth = 0;
    boolean escaped = false;
    boolean afterBlank = false;
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c == '#' && afterBlank && quote == 0 && depth == 0) {
        return new Scan(i, false);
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
      } else if (brackets.indexOf(c) >= 0) {
        depth++;
      } else if (depth > 0 && (c == '}' || (c == ')' && brackets.contains("(")))) {
        depth--;
      }
    }
    return new Scan(value.length(), quote != 0);
  }

  /** Also drops the no-break and zero-width spaces that come with text copied from a web page. */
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
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\uFEFF' || c == '\u200B';
  }
}
