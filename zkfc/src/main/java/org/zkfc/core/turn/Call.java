package org.zkfc.core.turn;

import org.jspecify.annotations.Nullable;

/**
 * A request that was started. A phase that is over no longer looks, so late replies are dropped.
 */
public final class Call<R> {
  public final long id;
  public final long startedAt;
  private long endedAt;
  private @Nullable Outcome<R> outcome;

  Call(long id, long startedAt) {
    this.id = id;
    this.startedAt = startedAt;
  }

  @SuppressWarnings("unchecked") // Request<R> fixes the type of its outcome
  void end(Outcome<?> ended, long now) {
    outcome = (Outcome<R>) ended;
    endedAt = now;
  }

  public boolean pending() {
    return outcome == null;
  }

  public long endedAt() {
    return endedAt;
  }

  /** Null unless it has succeeded. */
  public @Nullable R value() {
    return outcome instanceof Outcome.Ok<R> ok ? ok.value() : null;
  }

  public boolean succeeded() {
    return outcome instanceof Outcome.Ok<R>;
  }

  public boolean failed() {
    return outcome != null && !succeeded();
  }

  public boolean busy() {
    return outcome instanceof Outcome.Busy<R>;
  }

  public boolean lockedOut() {
    return outcome instanceof Outcome.LockedOut<R>;
  }

  /** Whether the other side said yes or no. */
  public boolean answered() {
    return outcome instanceof Outcome.Failed<R> failed ? failed.answered() : outcome != null;
  }

  public String failure() {
    if (outcome instanceof Outcome.Busy<R> busy) {
      return busy.why();
    }
    if (outcome instanceof Outcome.LockedOut<R> lockedOut) {
      return lockedOut.why();
    }
    return outcome instanceof Outcome.Failed<R> failed ? failed.why() : "no answer yet";
  }
}
