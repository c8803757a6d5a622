package org.zkfc.core;

import org.jspecify.annotations.Nullable;

/**
 * A request that was started. A phase that is over no longer looks, so late replies are dropped.
 */
final class Call<R> {
  final long id;
  final long startedAt;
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

  boolean pending() {
    return outcome == null;
  }

  long endedAt() {
    return endedAt;
  }

  /** Null unless it has succeeded. */
  @Nullable R value() {
    return outcome instanceof Outcome.Ok<R> ok ? ok.value() : null;
  }

  boolean succeeded() {
    return outcome instanceof Outcome.Ok<R>;
  }

  boolean failed() {
    return outcome != null && !succeeded();
  }

  boolean busy() {
    return outcome instanceof Outcome.Busy<R>;
  }

  boolean lockedOut() {
    return outcome instanceof Outcome.LockedOut<R>;
  }

  /** Whether the other side said yes or no. */
  boolean answered() {
    return outcome instanceof Outcome.Failed<R> failed ? failed.answered() : outcome != null;
  }

  String failure() {
    if (outcome instanceof Outcome.Busy<R> busy) {
      return busy.why();
    }
    if (outcome instanceof Outcome.LockedOut<R> lockedOut) {
      return lockedOut.why();
    }
    return outcome instanceof Outcome.Failed<R> failed ? failed.why() : "no answer yet";
  }
}
