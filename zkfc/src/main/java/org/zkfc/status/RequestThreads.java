package org.zkfc.status;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.zkfc.plumbing.Daemons;

/**
 * The status server's threads. The JDK's server reads and answers a request on one of them, so a
 * client that sends half a request, or does not take its answer, holds a thread. When too many do,
 * the one that has had longest is dropped.
 */
final class RequestThreads implements Executor, AutoCloseable {
  static final int MAX_AWAITING_CLIENT = 64;

  /** More than can ever be waiting, so that some are always left for the quick answers. */
  static final int MAX_THREADS =
      MAX_AWAITING_CLIENT + Routes.MAX_WAITING_READERS + Routes.MAX_WAITING_MEMBERS + 16;

  private static final int CROWD = 16;
  private static final int IDLE_SECONDS = 15;

  /** Makes the pool grow before it queues. It holds at most one request for each connection. */
  private static final class Backlog extends LinkedTransferQueue<Runnable> {
    private static final long serialVersionUID = 1;

    @Override
    public boolean offer(Runnable request) {
      return tryTransfer(request);
    }
  }

  private final Set<Thread> awaitingClient = new LinkedHashSet<>();
  private final AtomicInteger underWay = new AtomicInteger();
  private final Backlog backlog = new Backlog();
  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          1,
          MAX_THREADS,
          IDLE_SECONDS,
          SECONDS,
          backlog,
          Daemons.named("status-server"),
          (request, full) -> backlog.put(request));

  @Override
  public void execute(Runnable exchange) {
    underWay.incrementAndGet();
    pool.execute(
        () -> {
          awaitClient();
          try {
            exchange.run();
          } finally {
            doneWithClient();
            underWay.decrementAndGet();
          }
        });
  }

  /** The calling thread is about to read or to send, and may be dropped. */
  synchronized void awaitClient() {
    doneWithClient();
    if (awaitingClient.size() == MAX_AWAITING_CLIENT) {
      Thread slowest = awaitingClient.iterator().next();
      awaitingClient.remove(slowest);
      slowest.interrupt(); // closes the channel that it waits for
    }
    awaitingClient.add(Thread.currentThread());
  }

  /** The calling thread is no longer dropped. */
  synchronized void doneWithClient() {
    awaitingClient.remove(Thread.currentThread());
  }

  /** Whether more requests are under way than members and balancers alone would make. */
  boolean crowded() {
    return underWay.get() > CROWD;
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
