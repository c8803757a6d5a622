package org.zkfc.postgresql;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileSystemException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.Daemons;

/**
 * Runs the changes of a server's role, one at a time and in order. A new one cancels the one
 * before, so that a clone which takes hours never holds up a failover.
 */
final class Jobs implements AutoCloseable {
  private static final Logger LOG = LogManager.getLogger(Jobs.class);

  /** What a job does. */
  interface Work {
    void run(Job job) throws IOException;
  }

  /** One change. */
  static final class Job {
    /** Jobs with equal goals are the same job. */
    final Object goal;

    private final CompletableFuture<Boolean> done = new CompletableFuture<>();
    private volatile Supplier<String> progress = () -> "";
    private @Nullable Thread thread;
    private @Nullable Session remote;
    private boolean cancelled;
    private boolean shielded;

    private Job(Object goal) {
      this.goal = goal;
    }

    void doing(Supplier<String> what) {
      progress = what;
    }

    /** What it is doing, or why it failed; empty if it has succeeded. */
    String progress() {
      return progress.get();
    }

    boolean running() {
      return !done.isDone();
    }

    /** A read from a dead host ignores interrupts, so cancelling closes this. */
    synchronized Session using(Session session) {
      remote = session;
      return session;
    }

    /** What follows must not be cut short. Throws if the job is cancelled already. */
    synchronized void shield() throws InterruptedIOException {
      requireWanted();
      shielded = true;
    }

    synchronized void unshield() throws InterruptedIOException {
      shielded = false;
      requireWanted();
    }

    synchronized void requireWanted() throws InterruptedIOException {
      if (cancelled) {
        throw new InterruptedIOException("something else is wanted by now");
      }
    }

    private synchronized void cancel() {
      cancelled = true;
      if (!shielded && thread != null) {
        thread.interrupt();
        if (remote != null) {
          remote.close();
        }
      }
    }

    private synchronized void runningOn(@Nullable Thread worker) {
      thread = worker;
    }

    /** False if it is still running at the deadline. */
    boolean await(Deadline deadline) throws IOException {
      try {
        return done.get(deadline.nanosLeft(), TimeUnit.NANOSECONDS);
      } catch (TimeoutException stillRunning) {
        return false;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("cancelled");
      } catch (ExecutionException e) {
        throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
      }
    }
  }

  private final ExecutorService worker =
      Executors.newSingleThreadExecutor(Daemons.named("postgresql-jobs"));
  private volatile @Nullable Job last;
  private String lastFailure = "";

  synchronized Job start(Object goal, Work work) {
    Job before = last;
    if (before != null && before.running()) {
      if (before.goal.equals(goal)) {
        return before;
      }
      before.cancel();
    }
    Job job = new Job(goal);
    if (before != null && before.running()) {
      job.doing(before.progress);
    }
    last = job;
    worker.execute(() -> run(job, work));
    return job;
  }

  synchronized void startIfIdle(Object goal, Work work) {
    if (idle()) {
      start(goal, work);
    }
  }

  boolean idle() {
    Job job = last;
    return job == null || !job.running();
  }

  @Nullable Job last() {
    return last;
  }

  private void run(Job job, Work work) {
    job.runningOn(Thread.currentThread());
    try {
      job.requireWanted();
      job.doing(() -> "");
      work.run(job);
      job.doing(() -> "");
      lastFailure = "";
      job.done.complete(true);
    } catch (IOException | RuntimeException e) {
      String why =
          e instanceof FileSystemException || e.getMessage() == null
              ? e.toString()
              : e.getMessage();
      job.doing(() -> why);
      if (job == last && !why.equals(lastFailure)) {
        LOG.warn("{}", why, e instanceof RuntimeException ? e : null);
        lastFailure = why;
      }
      job.done.completeExceptionally(e);
    } finally {
      job.runningOn(null);
      Thread.interrupted();
    }
  }

  @Override
  public synchronized void close() {
    Job job = last;
    if (job != null) {
      job.cancel();
    }
    worker.shutdown();
  }
}
