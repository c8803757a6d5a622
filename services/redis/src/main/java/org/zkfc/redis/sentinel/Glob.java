package org.zkfc.redis.sentinel;

/** Redis's patterns: {@code *}, {@code ?}, {@code [a-z]}, {@code [^a]} and {@code \}. */
final class Glob {
  private Glob() {}

  /** It goes back only to the last star, so the time is at most the product of the lengths. */
  static boolean matches(String pattern, String text) {
    int at = 0;
    int afterStar = -1;
    int starEnd = 0;
    for (int next = 0; next < text.length(); ) {
      if (at < pattern.length() && pattern.charAt(at) == '*') {
        afterStar = ++at;
        starEnd = next;
        continue;
      }
      int after = at < pattern.length() ? pass(pattern, at, text.charAt(next)) : -1;
      if (after >= 0) {
        at = after;
        next++;
      } else if (afterStar >= 0) {
        at = afterStar;
        next = ++starEnd;
      } else {
        return false;
      }
    }
    return pattern.substring(at).chars().allMatch(rest -> rest == '*');
  }

  /** Where the pattern goes on if its element at {@code at} takes this character; else -1. */
  private static int pass(String pattern, int at, char given) {
    char first = pattern.charAt(at);
    if (first == '[') {
      return passSet(pattern, at + 1, given);
    }
    if (first == '\\' && at + 1 < pattern.length()) {
      return pattern.charAt(at + 1) == given ? at + 2 : -1;
    }
    return first == '?' || first == given ? at + 1 : -1;
  }

  private static int passSet(String pattern, int start, char given) {
    boolean negated = pattern.startsWith("^", start);
    boolean found = false;
    int at = negated ? start + 1 : start;
    for (; at < pattern.length() && pattern.charAt(at) != ']'; at++) {
      char from = pattern.charAt(at);
      char to = from;
      if (from == '\\' && at + 1 < pattern.length()) {
        from = pattern.charAt(++at);
        to = from;
      } else if (at + 2 < pattern.length() && pattern.charAt(at + 1) == '-') {
        at += 2;
        to = pattern.charAt(at);
      }
      found |= given >= Math.min(from, to) && given <= Math.max(from, to);
    }
    return found == negated ? -1 : Math.min(at + 1, pattern.length());
  }
}
