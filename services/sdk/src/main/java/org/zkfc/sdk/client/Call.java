package org.zkfc.sdk.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.zkfc.sdk.client.FailoverClient.Operation;

/** The attempts of one call. Each runs on another thread, so that a hung one can be left behind. */
record Call<T, R extends @Nullable Object>(
    ActiveTracker<T> tracker,
    Executor threads,
    Operation<T, R> operation,
    boolean idempotent,
    long deadline) {
  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(10);
  private static final long LONGEST_PAUSE = MILLISECONDS.toNanos(1000);

  R run() throws NotPerformedException, OutcomeUnknownException, InterruptedException {
    NotPerformedException refusal = null;
    IOException doubt = null;
    long pause = FIRST_PAUSE;
    while (deadline - System.nanoTime() > 0 && !tracker.closed()) {
      Active<T> active = tracker.active();
      if (active == null) {
        tracker.await(() -> tracker.active() != null, deadline);
        continue;
      }
      try {
        return attempt(active);
      } catch (NotPerformedException e) {
        refusal = e;
      } catch (IOException e) {
        if (!idempotent) {
          throw new OutcomeUnknownException(
              "the call to " + active.id() + " may have taken effect: " + e.getMessage(), e);
        }
        doubt = e;
      }
      long now = System.nanoTime();
      long jittered = ThreadLocalRandom.current().nextLong(pause / 2, pause);
      tracker.await(() -> replaced(active), now + Math.min(jittered, deadline - now));
      pause = Math.min(pause * 2, LONGEST_PAUSE);
    }
    if (doubt != null) {
      throw new OutcomeUnknownException(
          whyItEnded() + ". An attempt may have taken effect: " + doubt.getMessage(), doubt);
    }
    throw refusal == null
        ? new NotPerformedException(whyItEnded())
        : new NotPerformedException(
            whyItEnded() + ". The last attempt: " + refusal.getMessage(), refusal);
  }

  private R attempt(Active<T> active) throws IOException, InterruptedException {
    // Never below a millisecond, which as a socket's timeout would mean none.
    Duration left = Duration.ofNanos(deadline - System.nanoTime()).plusMillis(1);
    Duration timeLeft = left.toMillis() < 1 ? Duration.ofMillis(1) : left;
    FutureTask<R> task =
        new FutureTask<>(() -> operation.run(active, timeLeft)) {
          @Override
          protected void done() {
            tracker.wake();
          }
        };
    try {
      threads.execute(task);
      // A call that cannot be repeated has nothing to gain by leaving: its answer may yet come.
      tracker.await(() -> task.isDone() || (idempotent && replaced(active)), deadline);
      if (!task.isDone()) {
        throw new IOException(active.id() + " did not answer");
      }
      return task.get();
    } catch (RejectedExecutionException e) {
      throw new NotPerformedException(
          "the client has " + FailoverClient.MAX_ATTEMPTS + " attempts under way, its limit", e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
    } finally {
      task.cancel(true);
    }
  }

  private boolean replaced(Active<T> tried) {
    Active<T> now = tracker.active();
    return now != null && now.epoch() > tried.epoch();
  }

  private String whyItEnded() {
    return tracker.closed()
        ? "the client is closed"
        : "no active took the call in time (" + tracker.reasons() + ")";
  }
}
