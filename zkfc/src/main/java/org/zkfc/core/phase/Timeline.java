package org.zkfc.core.phase;

import java.util.ArrayList;
import java.util.List;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.HistoryEntry;

/** How long each phase of one takeover took. */
public final class Timeline {
  private final Turn turn;
  private final List<HistoryEntry.Span> spans = new ArrayList<>();
  private long lastMark;

  Timeline(Turn turn) {
    this.turn = turn;
    lastMark = turn.now();
  }

  /** A phase that was over before the claim. */
  void before(String phase, long millis) {
    spans.add(new HistoryEntry.Span(phase, millis));
  }

  void ended(String phase) {
    long millis = Turn.millis(turn.now() - lastMark);
    int earlier = 0;
    while (earlier < spans.size() && !spans.get(earlier).phase().equals(phase)) {
      earlier++;
    }
    // A phase that comes round again is still one span, so that an entry stays small.
    millis += earlier < spans.size() ? spans.remove(earlier).millis() : 0;
    spans.add(earlier, new HistoryEntry.Span(phase, millis));
    lastMark = turn.now();
  }

  List<HistoryEntry.Span> spans() {
    return spans;
  }
}
