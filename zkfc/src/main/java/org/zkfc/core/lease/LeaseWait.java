package org.zkfc.core.lease;

import org.zkfc.core.turn.Turn;

/**
 * This member's promise not to take the holder's lease for expired. The holder may be counting on
 * whatever remains of it, so nothing ever shortens it.
 */
public final class LeaseWait {
  private final Turn turn;
  private long endsAt = Turn.LONG_AGO;

  LeaseWait(Turn turn) {
    this.turn = turn;
  }

  void restart(long leaseMillis) {
    endsAt = Math.max(endsAt, turn.now() + Turn.nanos(leaseMillis));
  }

  public boolean ranOut() {
    return turn.reached(endsAt);
  }

  public long endsAt() {
    return endsAt;
  }
}
