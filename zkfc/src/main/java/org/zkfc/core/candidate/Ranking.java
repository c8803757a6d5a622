package org.zkfc.core.candidate;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.health.Position;

/** Orders members: the newer data, then whom the operator meant, then priority, then id. */
public final class Ranking {
  /** A member with its position, if it has one. */
  public record Candidate(String id, @Nullable Position position) {}

  private Ranking() {}

  /** The better candidate is the greater. Earlier {@code favourites} win a tie of positions. */
  public static Comparator<Candidate> of(ControllerConfig config, List<String> favourites) {
    return Comparator.comparing(Candidate::position, Comparator.nullsFirst(Position::compareTo))
        .thenComparingInt(
            c -> favourites.contains(c.id()) ? -favourites.indexOf(c.id()) : -favourites.size())
        .thenComparingInt(c -> config.priority(c.id()))
        .thenComparing(Candidate::id, Comparator.reverseOrder());
  }
}
