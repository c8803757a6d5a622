package org.zkfc.elector.state;

import java.util.ArrayList;
import java.util.List;

/** The content of {@code history}: the newest entries, oldest first. */
public record History(List<HistoryEntry> entries) {
  public static final int LIMIT = 100;
  public static final History EMPTY = new History(List.of());

  public History {
    entries = List.copyOf(entries);
  }

  /**
   * A member's repeated failures replace each other, so that they cannot flush what led to them.
   */
  public History plus(HistoryEntry entry) {
    List<HistoryEntry> next = new ArrayList<>(entries);
    if (next.contains(entry)) {
      return this;
    }
    if (entry.kind() == HistoryEntry.Kind.GAVE_UP) {
      for (int i = next.size() - 1; i >= 0 && next.get(i).kind() == entry.kind(); i--) {
        if (next.get(i).member().equals(entry.member())) {
          next.remove(i);
        }
      }
    }
    int place = next.size();
    // A resignation is written late, so as not to delay the promotion that it led to.
    while (entry.kind() == HistoryEntry.Kind.RESIGNED
        && place > 0
        && next.get(place - 1).epoch() > entry.epoch()) {
      place--;
    }
    next.add(place, entry);
    return new History(next.subList(Math.max(0, next.size() - LIMIT), next.size()));
  }
}
