package org.zkfc.core.candidate;

import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Turn;

/** Keeps a member that has just failed out of the election, for longer each time. */
public final class Backoff {
  private static final long FIRST = Turn.nanos(100);
  private static final long LONGEST = Turn.nanos(30_000);

  private final Turn turn;
  private long next = FIRST;
  private long endsAt = Turn.LONG_AGO;
  private String cause = "";

  Backoff(Turn turn) {
    this.turn = turn;
  }

  /** The service is at fault. */
  public void strike(Reason why) {
    yieldFor(next, why);
    next = Math.min(next * 2, LONGEST);
  }

  /** Others may do better, but this member has done nothing wrong. */
  public void yieldFor(long nanos, Reason why) {
    endsAt = turn.now() + nanos;
    cause = why.text();
  }

  public void forgive() {
    next = FIRST;
  }

  public boolean holdsBack() {
    return !turn.reached(endsAt);
  }

  public Reason reason() {
    return ReasonCode.BACKING_OFF.with(cause);
  }
}
