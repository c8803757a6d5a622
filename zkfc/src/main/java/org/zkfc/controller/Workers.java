package org.zkfc.controller;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Event;
import org.zkfc.core.turn.Outcome;
import org.zkfc.fencing.FenceException;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.ServiceBusyException;
import org.zkfc.health.ServiceRefusedException;

/** Runs blocking calls off the control thread, and ends each by its deadline, whatever it does. */
final class Workers {
  private static final Logger LOG = LogManager.getLogger(Workers.class);

  /** Several calls for each member of the largest cluster. Beyond it, calls fail at once. */
  private static final int MAX_THREADS = 256;

  /** Lets a call report its own timeout, in better words, before it is cut off. */
  private static final Duration SLACK = Duration.ofMillis(250);

  private static final int THREADS_KEPT_READY = 3;

  private final Map<Long, Running> running = new ConcurrentHashMap<>();
  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          THREADS_KEPT_READY,
          MAX_THREADS,
          30,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          daemons("call"));
  private final ScheduledThreadPoolExecutor deadlines =
      new ScheduledThreadPoolExecutor(1, daemons("deadlines"));
  private final Consumer<Event.Completed> completions;

  Workers(Consumer<Event.Completed> completions) {
    this.completions = completions;
    deadlines.setRemoveOnCancelPolicy(true);
    deadlines.prestartCoreThread();
    pool.prestartAllCoreThreads();
  }

  private final class Running {
    private final long id;
    private final RequestCalls.Job job;
    private final FutureTask<@Nullable Void> task = new FutureTask<>(this::call, null);
    private volatile @Nullable Future<?> deadline;

    Running(long id, RequestCalls.Job job) {
      this.id = id;
      this.job = job;
    }

    private void call() {
      Outcome<?> outcome;
      try {
        outcome = new Outcome.Ok<>(job.work().call());
      } catch (LockedOutException e) {
        outcome = new Outcome.LockedOut<>(words(e));
      } catch (ServiceBusyException e) {
        outcome = new Outcome.Busy<>(words(e));
      } catch (ServiceRefusedException | FenceException e) {
        outcome = new Outcome.Failed<>(words(e), true);
      } catch (IOException | InterruptedException e) {
        outcome = new Outcome.Failed<>(words(e), false);
      } catch (RuntimeException | LinkageError e) {
        // Kinds of service and fence methods are plug-ins: their bugs fail the call alone.
        LOG.warn("a call failed unexpectedly", e);
        outcome = new Outcome.Failed<>(e.toString(), false);
      }
      if (running.remove(id, this)) {
        end(outcome);
      }
    }

    private void expire() {
      if (running.remove(id, this)) {
        task.cancel(true);
        Outcome<?> late =
            new Outcome.Failed<>("no answer within " + job.timeout().toMillis() + " ms", false);
        try {
          pool.execute(() -> end(late));
        } catch (RejectedExecutionException e) {
          end(late);
        }
      }
    }

    private void end(Outcome<?> outcome) {
      forgetDeadline();
      job.cleanUp().run();
      completions.accept(new Event.Completed(id, outcome));
    }

    private void forgetDeadline() {
      Future<?> scheduled = deadline;
      if (scheduled != null) {
        scheduled.cancel(false);
      }
    }
  }

  void start(long id, RequestCalls.Job job) {
    Running call = new Running(id, job);
    running.put(id, call);
    long limit = job.timeout().plus(SLACK).toNanos();
    call.deadline = deadlines.schedule(call::expire, limit, TimeUnit.NANOSECONDS);
    try {
      pool.execute(call.task);
    } catch (RejectedExecutionException e) {
      LOG.warn("{} calls are stuck, so another is left to time out", MAX_THREADS);
    }
  }

  void cancel(long id) {
    Running call = running.remove(id);
    if (call != null) {
      call.forgetDeadline();
      call.task.cancel(true);
    }
  }

  /** Interrupts every call, and gives fence methods a moment to end their processes. */
  void close() throws InterruptedException {
    deadlines.shutdownNow();
    pool.shutdownNow();
    if (!pool.awaitTermination(1, TimeUnit.SECONDS)) {
      LOG.debug("some calls are still out");
    }
  }

  private static String words(Exception e) {
    return requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
  }

  private static ThreadFactory daemons(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
