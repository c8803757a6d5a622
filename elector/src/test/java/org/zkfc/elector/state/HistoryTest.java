package org.zkfc.elector.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.zkfc.elector.state.HistoryEntry.Kind;

class HistoryTest {
  @Property(seed = "1", tries = 100)
  void itKeepsTheNewestInOrderAndAddsNothingTwice(@ForAll @Size(max = 250) List<Kind> kinds) {
    List<HistoryEntry> added = new ArrayList<>();
    History history = History.EMPTY;
    for (Kind kind : kinds) {
      HistoryEntry entry = HistoryEntry.note(added.size(), 1, kind, "m" + added.size() % 3, "");
      added.add(entry);
      history = history.plus(entry);
      assertThat(history.entries()).endsWith(entry).hasSizeLessThanOrEqualTo(History.LIMIT);
      assertThat(history.plus(entry)).isEqualTo(history);
    }
    List<HistoryEntry> kept = history.entries();
    assertThat(added.stream().filter(kept::contains)).containsExactlyElementsOf(kept);
    assertThat(added.subList(Math.max(0, added.size() - History.LIMIT), added.size()))
        .allMatch(entry -> entry.kind() == Kind.GAVE_UP || kept.contains(entry));
  }

  @Example
  void aLateResignationGoesBeforeThePromotionThatFollowedIt() {
    HistoryEntry first = HistoryEntry.note(1, 1, Kind.PROMOTED, "a", "");
    HistoryEntry resigned = HistoryEntry.note(2, 1, Kind.RESIGNED, "a", "crashed");
    HistoryEntry second = HistoryEntry.note(3, 2, Kind.PROMOTED, "b", "crashed");

    assertThat(History.EMPTY.plus(first).plus(second).plus(resigned).entries())
        .containsExactly(first, resigned, second);
  }

  @Property(seed = "2", tries = 50)
  void repeatedFailuresCannotFlushTheirCause(
      @ForAll @IntRange(min = 1, max = 500) int failures,
      @ForAll @IntRange(min = 1, max = 5) int members) {
    HistoryEntry cause = HistoryEntry.note(0, 1, Kind.RESIGNED, "m0", "crashed");
    History history = History.EMPTY.plus(cause);
    for (int i = 0; i < failures; i++) {
      history = history.plus(HistoryEntry.note(i, 2 + i, Kind.GAVE_UP, "m" + i % members, "no"));
    }
    assertThat(history.entries()).startsWith(cause).hasSize(1 + Math.min(failures, members));
  }
}
