package org.zkfc.core.candidate;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/**
 * Orders members: the newer data, then who is ready, then whom the operator meant, then priority,
 * then id.
 */
public final class Ranking {
  /** Members with no position are not all asked, so their readiness is not compared. */
  public record Candidate(String id, @Nullable Position position, boolean ready) {
    /** One of whose service nothing is known. */
    public Candidate(String id) {
      this(id, null, true);
    }

    Candidate(String id, @Nullable ServiceStatus service) {
      this(
          id,
          service == null ? null : service.position(),
          service == null || service.position() == null || service.ready());
    }
  }

  private Ranking() {}

  /** The better candidate is the greater. Earlier {@code favourites} win a tie of positions. */
  public static Comparator<Candidate> of(ControllerConfig config, List<String> favourites) {
    return Comparator.comparing(Candidate::position, Comparator.nullsFirst(Position::compareTo))
        .thenComparing(Candidate::ready)
        .thenComparingInt(
            c -> favourites.contains(c.id()) ? -favourites.indexOf(c.id()) : -favourites.size())
        .thenComparingInt(c -> config.priority(c.id()))
        .thenComparing(Candidate::id, Comparator.reverseOrder());
  }
}
