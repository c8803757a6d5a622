package org.zkfc.check;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.Daemons;

/** A call under way in the background, so that silent hosts are waited for together. */
final class Trial<T> {
  /** For one call. It is long, because the first of a kind also loads its classes. */
  static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final Executor THREADS = Executors.newFixedThreadPool(16, Daemons.named("check"));

  private final FutureTask<T> task;
  private @Nullable Throwable failure;

  /** The call must bring its own deadline. */
  Trial(Callable<T> call) {
    task = new FutureTask<>(call);
    THREADS.execute(task);
  }

  /** Waits for the result. Null if the call failed. */
  @Nullable T result() throws InterruptedException {
    try {
      return task.get();
    } catch (ExecutionException e) {
      failure = e.getCause();
      return null;
    }
  }

  /** Why {@link #result} was null. */
  String failure() {
    return failure == null ? "" : requireNonNullElse(failure.getMessage(), failure.toString());
  }

  boolean failedWith(Class<? extends Exception> cause) {
    return failure != null && (cause.isInstance(failure) || cause.isInstance(failure.getCause()));
  }
}
