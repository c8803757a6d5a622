package org.zkfc.fencing;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a fence agent is told about each member. Any value may be a secret, so none is shown. */
public final class AgentOptions {
  public static final String NAME = "[A-Za-z][\\w-]*";

  /** Each of these would let an agent succeed and leave the host on. */
  private static final Set<String> NO_FENCE = Set.of("action", "option", "help", "version");

  private static final Pattern LINE_BREAK = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}&&[^\\t]]");
  private static final Pattern SWITCH_OR_COUNT =
      Pattern.compile("\\d{1,3}|yes|no|on|off|true|false");
  private static final int SHORTEST_INSIDE_A_WORD = 4;

  private final Map<String, String> common = new LinkedHashMap<>();
  private final Map<String, Map<String, String>> byMember = new HashMap<>();

  /**
   * Sets an option.
   *
   * @param member null for all members
   * @throws IllegalArgumentException with the cause and the fix, and without the value
   */
  public void put(@Nullable String member, String name, String value) {
    if (!name.matches(NAME)) {
      throw new IllegalArgumentException("an option's name has only letters, digits, _ and -.");
    }
    if (NO_FENCE.contains(name.toLowerCase(Locale.ROOT))
        && !(name.equals("action") && value.equals("off"))) {
      throw new IllegalArgumentException(
          "the agent is always told to switch the host off, as nothing else proves that it has"
              + " stopped. Remove this option.");
    }
    if (LINE_BREAK.matcher(value).find()) {
      throw new IllegalArgumentException(
          "the value has a line break or another control character, and an agent reads one option"
              + " from each line. Put it on one line.");
    }
    (member == null ? common : byMember.computeIfAbsent(member, id -> new LinkedHashMap<>()))
        .put(name, value);
  }

  /**
   * An agent learns which host is meant from its options alone.
   *
   * @throws IllegalArgumentException if they are the same for two of {@code members}
   */
  public void requireDistinct(List<String> members) {
    Map<Map<String, String>, String> seen = new HashMap<>();
    for (String id : members) {
      String twin = seen.putIfAbsent(of(id), id);
      if (twin != null) {
        throw new IllegalArgumentException(
            ("the agent has the same options for %s and %s, so it would switch off one host for"
                    + " both. Give each its own, such as member.%2$s.fencing.ip or"
                    + " member.%2$s.fencing.plug.")
                .formatted(twin, id));
      }
    }
  }

  /** The agent's standard input. */
  String input(String member, String action) {
    Map<String, String> options = of(member);
    options.put("action", action);
    return options.entrySet().stream()
        .map(option -> option.getKey() + "=" + option.getValue() + "\n")
        .collect(joining());
  }

  /**
   * Puts {@code <NAME>} for each value: an agent quotes, for one, an option that it does not know.
   */
  String hideIn(String output, String member) {
    Map<String, String> names = new HashMap<>();
    of(member).forEach((name, value) -> names.put(value, name));
    names.keySet().removeIf(value -> value.isEmpty() || SWITCH_OR_COUNT.matcher(value).matches());
    if (names.isEmpty()) {
      return output;
    }
    String values =
        names.keySet().stream()
            .sorted(comparingInt(String::length).reversed())
            .map(AgentOptions::pattern)
            .collect(joining("|"));
    return Pattern.compile(values)
        .matcher(output)
        .replaceAll(
            found ->
                Matcher.quoteReplacement("<" + requireNonNull(names.get(found.group())) + ">"));
  }

  private static String pattern(String value) {
    String quoted = Pattern.quote(value);
    return value.length() < SHORTEST_INSIDE_A_WORD ? "(?<!\\w)" + quoted + "(?!\\w)" : quoted;
  }

  /** A member's own come last, and so also win over a common one under another of its names. */
  private Map<String, String> of(String member) {
    Map<String, String> own = byMember.getOrDefault(member, Map.of());
    Map<String, String> options = new LinkedHashMap<>(common);
    options.keySet().removeAll(own.keySet());
    options.putAll(own);
    options.remove("action");
    return options;
  }
}
