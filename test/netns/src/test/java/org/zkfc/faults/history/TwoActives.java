package org.zkfc.faults.history;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** No server may take a write between two that another took in one term. */
final class TwoActives {
  private record Span(Ack first, Ack last) {
    boolean surrounds(Ack other) {
      return !other.member().equals(first.member())
          && first.ackedAt() < other.sentAt()
          && other.ackedAt() < last.sentAt();
    }
  }

  private TwoActives() {}

  static Optional<String> find(History history) {
    Map<List<String>, Span> terms = new HashMap<>();
    for (Ack ack : history.acks()) {
      terms.merge(
          List.of(ack.member(), ack.term()),
          new Span(ack, ack),
          (earlier, later) -> new Span(earlier.first(), ack));
    }
    return terms.values().stream()
        .filter(span -> span.last().ackedAt() >= history.episode().from())
        .flatMap(
            span ->
                history.acks().stream()
                    .filter(span::surrounds)
                    .map(
                        other ->
                            "two actives: %s took a write at %s, and %s took them until %s"
                                .formatted(
                                    other.member(),
                                    history.time(other.ackedAt()),
                                    span.last().member(),
                                    history.time(span.last().ackedAt()))))
        .findFirst();
  }
}
