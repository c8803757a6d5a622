package org.zkfc.config;

import static java.util.Comparator.comparingInt;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses a key that nothing reads, and names the one that was probably meant. */
final class KnownKeys {
  static final Pattern ANY_MEMBER = Pattern.compile("^member\\.(.+)\\.([^.]+)$");
  private static final Pattern MEMBER =
      Pattern.compile("member\\.(.+)\\.(controller|bind|service|priority)");
  private static final Pattern MIDDLE = Pattern.compile("[^.]*\\.(.+)\\.[^.]*");
  private static final int MAX_COMPARED = 100;

  private KnownKeys() {}

  static void check(Settings settings, Set<String> serviceKeys) {
    check(settings, serviceKeys, "");
  }

  /** Only the keys that start with {@code prefix}. */
  static void check(Settings settings, Set<String> serviceKeys, String prefix) {
    Set<String> known = new TreeSet<>(CommonKeys.FIXED);
    known.addAll(List.of("cluster", "members", EnsembleConfig.DATA));
    known.addAll(TlsKeys.ALL);
    known.addAll(FloatingIpKeys.ALL);
    known.addAll(serviceKeys);
    for (Setting setting : settings.all()) {
      String key = setting.key();
      if (key.startsWith(prefix)
          && !known.contains(generic(key))
          && !MEMBER.matcher(key).matches()
          && !CommonKeys.AGENT_OPTION.matcher(key).matches()
          && !CommonKeys.FENCE_METHOD.matcher(key).matches()) {
        // The value stays hidden: this may be a secret's key, misspelt.
        throw setting.hidden().wrong("unknown key. " + advice(key, known));
      }
    }
  }

  /** The key as a kind of service declares it. */
  static String generic(String key) {
    return ANY_MEMBER.matcher(key).replaceFirst("member.ID.$2");
  }

  /** The opposite of {@link #generic}. */
  static String of(String member, String key) {
    return key.replace("member.ID.", "member." + member + ".");
  }

  private static String advice(String key, Set<String> known) {
    String typed = key.substring(0, Math.min(key.length(), MAX_COMPARED));
    Matcher middle = MIDDLE.matcher(typed);
    String id = middle.matches() ? middle.group(1) : "ID";
    Set<String> candidates = new TreeSet<>();
    known.forEach(each -> candidates.add(of(id, each)));
    candidates.add("fencing.1");
    for (String part : List.of("controller", "bind", "service", "priority")) {
      candidates.add("member." + id + "." + part);
    }
    String last = typed.substring(typed.lastIndexOf('.') + 1);
    if (typed.contains("agent.")) {
      candidates.add("fencing.agent." + last);
    }
    if (typed.startsWith("member.") && id.contains(".")) {
      candidates.add("member." + id.substring(0, id.indexOf('.')) + ".fencing." + last);
    }
    candidates.remove(typed);
    String nearest = Collections.min(candidates, comparingInt(other -> distance(typed, other)));
    return distance(typed, nearest) <= Math.max(2, typed.length() * 2 / 5)
        ? "Did you mean " + nearest + "?"
        : "Remove it, or find its name in docs/configuration.md.";
  }

  /** Levenshtein's, ignoring case. */
  private static int distance(String one, String other) {
    String from = one.toLowerCase(Locale.ROOT);
    String to = other.toLowerCase(Locale.ROOT);
    int[] row = new int[to.length() + 1];
    Arrays.setAll(row, j -> j);
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j < row.length; j++) {
        int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
