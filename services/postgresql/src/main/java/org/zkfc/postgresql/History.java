package org.zkfc.postgresql;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/**
 * A timeline and its ancestors.
 *
 * @param ends where each ancestor was left, by its number
 */
record History(long timeline, TreeMap<Long, Long> ends) {
  static String fileName(long timeline) {
    return "%08X.history".formatted(timeline);
  }

  static History parse(long timeline, String file) {
    TreeMap<Long, Long> ends = new TreeMap<>();
    for (String line : file.lines().map(String::strip).toList()) {
      if (!line.isEmpty() && !line.startsWith("#")) {
        String[] fields = line.split("\\s+", 3);
        ends.put(Long.parseLong(fields[0]), Lsn.parse(fields[1]));
      }
    }
    return new History(timeline, ends);
  }

  /** Up to where the WAL of both is the same. With one history that is for ever. */
  long sharedWith(History other) {
    long shared = 0;
    List<Long> ours = numbers();
    List<Long> theirs = other.numbers();
    for (int i = 0;
        i < Math.min(ours.size(), theirs.size()) && ours.get(i).equals(theirs.get(i));
        i++) {
      long end = ends.getOrDefault(ours.get(i), Long.MAX_VALUE);
      long otherEnd = other.ends.getOrDefault(ours.get(i), Long.MAX_VALUE);
      shared = Math.min(end, otherEnd);
      if (end != otherEnd) {
        break;
      }
    }
    return shared;
  }

  /** Whether one number stands for two timelines, which {@code pg_rewind} would take for one. */
  boolean clashesWith(History other) {
    return numbers().stream()
        .anyMatch(
            number ->
                other.numbers().contains(number)
                    && !ends.headMap(number).equals(other.ends.headMap(number)));
  }

  /** Whether a standby at this place of this history can stream from the other as it is. */
  boolean leadsTo(History other, long lsn) {
    return other.numbers().contains(timeline) && !clashesWith(other) && lsn <= sharedWith(other);
  }

  private List<Long> numbers() {
    List<Long> numbers = new ArrayList<>(ends.keySet());
    numbers.add(timeline);
    return numbers;
  }
}
