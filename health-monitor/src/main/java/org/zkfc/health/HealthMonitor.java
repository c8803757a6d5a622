package org.zkfc.health;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;

/** Polls the local service on a thread of its own, and knows which process it is. */
public final class HealthMonitor implements AutoCloseable {
  private static final Logger LOG = LogManager.getLogger(HealthMonitor.class);

  private final HAService service;
  private final Duration interval;
  private final Duration timeout;
  private final Consumer<HealthReport> listener;
  private final ProcessTracker processes;
  private final PortWatcher port;
  private final Semaphore requests = new Semaphore(0);
  private final Thread poller = new Thread(this::run, "health-monitor");
  private volatile boolean closed;

  /**
   * @param listener gets every poll's result, on the monitor's thread, so it must not block
   */
  public HealthMonitor(
      HAService service, Duration interval, Duration timeout, Consumer<HealthReport> listener) {
    this.service = service;
    this.interval = interval;
    this.timeout = timeout;
    this.listener = listener;
    this.processes = new ProcessTracker(service.address(), new ProcFs(Path.of("/proc")));
    this.port = new PortWatcher(service.address(), this::pollNow);
    poller.setDaemon(true);
  }

  public void start() {
    port.start();
    poller.start();
  }

  /** Polls at once, or again right after the poll in flight. Calls in between count as one. */
  public void pollNow() {
    if (requests.availablePermits() == 0) {
      requests.release();
    }
  }

  /** The process already identified for this answer's instance, if it still runs. Never scans. */
  public @Nullable String processOf(ServiceStatus status) {
    return processes.running(status);
  }

  /**
   * Waits until {@code process} has exited, for at most {@code limit}; zero looks once.
   *
   * @param process from this monitor or an earlier one; anything else is {@code UNKNOWN}
   */
  public ProcessState awaitExit(String process, Duration limit) throws InterruptedException {
    return processes.awaitExit(process, limit);
  }

  /**
   * Sends SIGKILL, and returns once the process is gone.
   *
   * @throws IOException if this monitor has not itself seen it on the service's port, or it stays
   */
  public void kill(String process, Duration limit) throws IOException, InterruptedException {
    processes.kill(process, limit);
  }

  /** Stops polling. The service stays open: it belongs to the caller. */
  @Override
  public void close() {
    closed = true;
    poller.interrupt();
    port.close();
  }

  private void run() {
    try {
      while (!closed) {
        requests.drainPermits();
        HealthReport report = poll();
        if (closed) {
          return;
        }
        listener.accept(report);
        long left = interval.toNanos() - (System.nanoTime() - report.askedAt());
        // A service that is slower than the interval still gets a rest between polls.
        requests.tryAcquire(Math.max(left, interval.toNanos() / 4), TimeUnit.NANOSECONDS);
      }
    } catch (Throwable failure) {
      if (!closed) {
        LOG.error("the health monitor failed", failure);
        listener.accept(failed(Health.MONITOR_FAILED, System.nanoTime(), failure.toString()));
      }
    } finally {
      port.close();
    }
  }

  private HealthReport poll() {
    long askedAt = System.nanoTime();
    try {
      ServiceStatus status = ask(askedAt);
      ProcessTracker.Sighting sighting = processes.lookFor(status);
      if (sighting != null) {
        // Only the same instance on both sides of the look-up shows whose process that was.
        askedAt = System.nanoTime();
        status = ask(askedAt);
        processes.confirm(sighting, status);
      }
      String process = processes.known(status);
      if (status.healthy()) {
        return new HealthReport(Health.HEALTHY, status, process, askedAt, "");
      }
      String detail = status.detail().isEmpty() ? "it gives no reason" : status.detail();
      return new HealthReport(Health.UNHEALTHY, status, process, askedAt, detail);
    } catch (LockedOutException e) {
      return failed(Health.LOCKED_OUT, askedAt, describe(e));
    } catch (ServiceRefusedException e) {
      return failed(Health.UNHEALTHY, askedAt, describe(e));
    } catch (IOException e) {
      processes.expectRestart();
      return failed(Health.NOT_RESPONDING, askedAt, describe(e));
    }
  }

  private ServiceStatus ask(long askedAt) throws IOException {
    try {
      return service.poll(timeout);
    } catch (ServiceRefusedException | InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      Duration spent = Duration.ofNanos(System.nanoTime() - askedAt);
      if (closed || 2 * spent.toNanos() > timeout.toNanos()) {
        throw e;
      }
      // The service may only have closed a kept-alive connection.
      return service.poll(timeout.minus(spent));
    }
  }

  private static HealthReport failed(Health health, long askedAt, String detail) {
    return new HealthReport(health, null, null, askedAt, detail);
  }

  private static String describe(IOException e) {
    String message = e.getMessage();
    return message == null ? e.getClass().getSimpleName() : message;
  }
}
