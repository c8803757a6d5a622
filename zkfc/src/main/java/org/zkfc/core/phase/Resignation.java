package org.zkfc.core.phase;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Reason;

/**
 * Why and how a holder gives up the term.
 *
 * @param prefer who should claim next
 */
record Resignation(Reason cause, Kind kind, @Nullable String prefer) {
  /** What follows for the member that leaves. */
  enum Kind {
    /** Its service failed, so it backs off, for longer each time. */
    FAILURE,
    /** It steps aside for a moment. */
    BLAMELESS,
    /** Its service stops in good order, so a successor needs its final position. */
    PLANNED,
    /** As planned, but the operator accepts a successor that lags. */
    FORCED,
    /** It has found a better candidate. */
    OUTRANKED
  }

  static Resignation failure(Reason cause) {
    return new Resignation(cause, Kind.FAILURE, null);
  }

  static Resignation blameless(Reason cause) {
    return new Resignation(cause, Kind.BLAMELESS, null);
  }
}
