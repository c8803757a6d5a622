package org.zkfc.health;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import org.zkfc.plumbing.Daemons;

/**
 * Gets one answer out of the service, or the reason why there is none. The calls run on other
 * threads, so that one which is stuck on a dead process's socket can be left to time out. For the
 * monitor's thread only, but for {@link #close}.
 */
final class Poller implements AutoCloseable {
  private static final long BUSY_GAP = MILLISECONDS.toNanos(25);
  private static final long LOOK_GAP = MILLISECONDS.toNanos(10);
  private static final long FIRST_LOOK_GAP = MILLISECONDS.toNanos(2);
  private static final long SPARE_CALL_GAP = MILLISECONDS.toNanos(5);

  /** More than any kind of service keeps idle connections. */
  private static final int MAX_CALLS = 8;

  private static final class Exited extends IOException {
    private static final long serialVersionUID = 1;

    Exited(String message) {
      super(message);
    }
  }

  private final HAService service;
  private volatile long timeout;
  private final ExitWatch exits;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Daemons.named("health-poll"));
  private long askedAt;

  Poller(HAService service, Duration timeout, ExitWatch exits) {
    this.service = service;
    setTimeout(timeout);
    this.exits = exits;
  }

  void setTimeout(Duration next) {
    timeout = next.toNanos();
  }

  /** The date of the last outcome of {@link #ask}. See {@link HealthReport#askedAt}. */
  long askedAt() {
    return askedAt;
  }

  /**
   * @param down the service has been reported as not responding, so it has had its time to be busy,
   *     and its exit is no news
   */
  ServiceStatus ask(boolean down) throws IOException, InterruptedException {
    long began = System.nanoTime();
    long deadline = began + timeout;
    ServiceBusyException busy = null;
    do {
      askedAt = System.nanoTime();
      try {
        return askTwice(deadline, down);
      } catch (ServiceBusyException e) {
        busy = e;
      } catch (ServiceRefusedException | Exited e) {
        throw e;
      } catch (IOException e) {
        boolean silence = e instanceof InterruptedIOException || left(deadline) <= 0;
        if (busy == null || !silence) {
          throw e;
        }
      }
    } while (!down && pause(deadline));
    askedAt = began;
    throw busy;
  }

  /** False if the deadline has come. No call is sent with too little time to be answered. */
  private static boolean pause(long deadline) throws InterruptedException {
    long left = left(deadline);
    boolean again = left >= 2 * BUSY_GAP;
    NANOSECONDS.sleep(again ? BUSY_GAP : left);
    return again;
  }

  private ServiceStatus askTwice(long deadline, boolean down)
      throws IOException, InterruptedException {
    try {
      return call(deadline, down);
    } catch (ServiceRefusedException | ServiceBusyException | InterruptedIOException | Exited e) {
      throw e;
    } catch (IOException e) {
      if (left(deadline) < System.nanoTime() - askedAt) {
        throw e;
      }
      // The service may only have closed a kept-alive connection.
      return call(deadline, down);
    }
  }

  private ServiceStatus call(long deadline, boolean down) throws IOException, InterruptedException {
    if (service.traits().addressIsTheRole() && exits.onlyTheDeadListens()) {
      throw new ServiceRefusedException("its process has exited");
    }
    CompletableFuture<ServiceStatus> first = new CompletableFuture<>();
    // A script answers for a service that has exited, too.
    boolean diesWithIt = service.traits().exitIsProof();
    int calls = 0;
    for (long lookGap = FIRST_LOOK_GAP; ; lookGap = Math.min(2 * lookGap, LOOK_GAP)) {
      String verdict = diesWithIt ? exits.verdict(down) : null;
      if (verdict != null) {
        askedAt = System.nanoTime();
        throw new Exited(verdict);
      }
      // After an exit each call uses up one of the dead connections, until one makes a new one.
      boolean spare = diesWithIt && exits.unsettled() && calls < MAX_CALLS;
      if (calls == 0 || spare) {
        calls++;
        start(first, Duration.ofNanos(Math.max(left(deadline), LOOK_GAP)));
      }
      try {
        ServiceStatus status = first.get(spare ? SPARE_CALL_GAP : lookGap, NANOSECONDS);
        exits.settled();
        return status;
      } catch (TimeoutException stillOut) {
        exits.look();
      } catch (ExecutionException e) {
        exits.settled();
        if (e.getCause() instanceof IOException failure) {
          throw failure;
        }
        throw new IllegalStateException(e.getCause());
      }
    }
  }

  private void start(CompletableFuture<ServiceStatus> outcome, Duration limit) {
    threads.execute(
        () -> {
          try {
            outcome.complete(service.poll(limit));
          } catch (Throwable failure) {
            outcome.completeExceptionally(failure);
          }
        });
  }

  private static long left(long deadline) {
    return deadline - System.nanoTime();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
