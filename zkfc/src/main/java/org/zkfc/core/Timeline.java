package org.zkfc.core;

import java.util.ArrayList;
import java.util.List;
import org.zkfc.elector.state.HistoryEntry;

/** How long each phase of one takeover took. */
final class Timeline {
  private final Agenda agenda;
  private final List<HistoryEntry.Span> spans = new ArrayList<>();
  private long lastMark;

  Timeline(Agenda agenda) {
    this.agenda = agenda;
    lastMark = agenda.now();
  }

  /** A phase that was over before the claim. */
  void before(String phase, long millis) {
    spans.add(new HistoryEntry.Span(phase, millis));
  }

  void ended(String phase) {
    long millis = Agenda.millis(agenda.now() - lastMark);
    int earlier = 0;
    while (earlier < spans.size() && !spans.get(earlier).phase().equals(phase)) {
      earlier++;
    }
    // A phase that comes round again is still one span, so that an entry stays small.
    millis += earlier < spans.size() ? spans.remove(earlier).millis() : 0;
    spans.add(earlier, new HistoryEntry.Span(phase, millis));
    lastMark = agenda.now();
  }

  List<HistoryEntry.Span> spans() {
    return spans;
  }
}
