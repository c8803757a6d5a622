package org.zkfc.admin;

import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.Daemons;

/** A question under way on a thread of its own. The question brings its own deadline. */
public final class Inquiry<T> {
  private final FutureTask<T> task;
  private @Nullable Throwable failure;

  public Inquiry(Callable<T> question) {
    task = new FutureTask<>(question);
    Daemons.start("inquiry", task);
  }

  /** Waits for the answer. Null if the question failed. */
  public @Nullable T answer() throws InterruptedIOException {
    try {
      return task.get();
    } catch (ExecutionException e) {
      failure = Objects.requireNonNullElse(e.getCause(), e);
      return null;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for an answer");
    }
  }

  /** Why there is no answer; empty if there is one. */
  public String failure() throws InterruptedIOException {
    return answer() != null || failure == null ? "" : describe(failure);
  }

  /** For one whose answer has been waited for. */
  public boolean failedWith(Class<? extends Exception> cause) {
    return failure != null && (cause.isInstance(failure) || cause.isInstance(failure.getCause()));
  }

  static String describe(Throwable failure) {
    return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }
}
