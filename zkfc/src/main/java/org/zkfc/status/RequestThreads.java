package org.zkfc.status;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.zkfc.plumbing.Daemons;

/**
 * The status server's threads. The JDK's server reads a request on one of them, so a client that
 * sends half of one holds a thread. When too many do, the one that has had longest is dropped.
 */
final class RequestThreads implements Executor, AutoCloseable {
  private static final int MAX_THREADS = 256;
  static final int MAX_READING = 64;
  private static final int IDLE_SECONDS = 15;

  private final Set<Thread> reading = new LinkedHashSet<>();
  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          1,
          MAX_THREADS,
          IDLE_SECONDS,
          SECONDS,
          new SynchronousQueue<>(),
          Daemons.named("status-server"));

  @Override
  public void execute(Runnable exchange) {
    pool.execute(
        () -> {
          startReading();
          try {
            exchange.run();
          } finally {
            doneReading();
          }
        });
  }

  private synchronized void startReading() {
    if (reading.size() == MAX_READING) {
      Thread slowest = reading.iterator().next();
      reading.remove(slowest);
      slowest.interrupt(); // closes the channel that it reads
    }
    reading.add(Thread.currentThread());
  }

  /** The calling thread has its whole request, and is no longer dropped. */
  synchronized void doneReading() {
    reading.remove(Thread.currentThread());
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
