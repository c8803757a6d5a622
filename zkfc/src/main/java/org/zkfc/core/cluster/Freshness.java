package org.zkfc.core.cluster;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;

/** Whether a member's data is fresh enough for it to be promoted. */
public final class Freshness {
  private Freshness() {}

  public static Term.Needs needs(Position position) {
    return new Term.Needs(position.dataEpoch(), position.offset());
  }

  public static boolean reaches(@Nullable Position has, Position least) {
    return has != null && has.compareTo(least) >= 0;
  }

  public static boolean suffices(@Nullable Position has, Term term) {
    Term.Needs needs = term.needs();
    return needs == null || reaches(has, new Position(needs.dataEpoch(), needs.offset()));
  }

  /** What it lacks; null if it is eligible. */
  public static @Nullable Reason shortfall(String member, @Nullable Position has, Term term) {
    Term.Needs needs = term.needs();
    if (needs == null || suffices(has, term)) {
      return null;
    }
    Position least = new Position(needs.dataEpoch(), needs.offset());
    String had = term.active() != null ? term.active() : term.succession().previous();
    return ReasonCode.STALE.with(
        has == null ? "no position" : has.toString(),
        least.toString(),
        requireNonNullElse(had, "another member"),
        member);
  }
}
