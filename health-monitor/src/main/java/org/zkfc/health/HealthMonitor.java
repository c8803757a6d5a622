package org.zkfc.health;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.Daemons;

/** Polls the local service on a thread of its own, and knows which process it is. */
public final class HealthMonitor implements AutoCloseable {
  private static final Logger LOG = LogManager.getLogger(HealthMonitor.class);

  private volatile Duration interval;
  private final Consumer<HealthReport> listener;
  private final ProcessTracker processes;
  private final PortWatcher port;
  private final boolean holdsConnection;
  private final ExitWatch exits;
  private final Poller poller;
  private final Semaphore requests = new Semaphore(0);
  private final Thread thread = Daemons.unstarted("health-monitor", this::run);
  private volatile boolean closed;

  /**
   * @param listener gets every poll's result, on the monitor's thread, so it must not block. A
   *     service that is busy has no result until it answers or the timeout has run.
   */
  public HealthMonitor(
      HAService service, Duration interval, Duration timeout, Consumer<HealthReport> listener) {
    this.interval = interval;
    this.listener = listener;
    this.holdsConnection = service.ability(HAService.MindsIdleConnections.class).isEmpty();
    ProcFs proc = ProcFs.SYSTEM;
    this.processes =
        new ProcessTracker(service.address(), proc, HiddenHolder.witnessOf(service, timeout));
    this.port = new PortWatcher(service.address(), this::pollNow);
    this.exits = new ExitWatch(processes, proc, port::renew);
    this.poller = new Poller(service, timeout, exits);
  }

  /** From the next poll on. */
  public void setTimes(Duration nextInterval, Duration timeout) {
    interval = nextInterval;
    poller.setTimeout(timeout);
  }

  public void start() {
    if (holdsConnection) {
      port.start();
    }
    thread.start();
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
   * Sends SIGKILL, and returns once the process is gone. False if it had gone by itself.
   *
   * @throws IOException if this monitor has not itself seen it on the service's port, or it stays
   */
  public boolean kill(String process, Duration limit) throws IOException, InterruptedException {
    return processes.kill(process, limit);
  }

  /** Reads /proc as it would after an exit, so that this code is warm by then. Changes nothing. */
  public void exercise() {
    processes.exercise();
  }

  /** Stops polling. The service stays open: it belongs to the caller. */
  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    poller.close();
    port.close();
  }

  private void run() {
    try {
      boolean down = false;
      while (!closed) {
        requests.drainPermits();
        HealthReport report = poll(down);
        if (closed) {
          return;
        }
        listener.accept(report);
        port.reported(report.health());
        down = report.health() == Health.NOT_RESPONDING;
        long left = interval.toNanos() - (System.nanoTime() - report.askedAt());
        // A service that is slower than the interval still gets a rest between polls.
        rest(Math.max(left, interval.toNanos() / 4));
      }
    } catch (Throwable failure) {
      if (!closed) {
        LOG.error("the health monitor failed", failure);
        listener.accept(failed(Health.MONITOR_FAILED, System.nanoTime(), failure.toString()));
      }
    } finally {
      exits.close();
      poller.close();
      port.close();
    }
  }

  /** Ends early on a request, or when the process exits. */
  private void rest(long nanos) throws InterruptedException {
    long endsAt = System.nanoTime() + nanos;
    long gap = exits.lookGap(port.connected());
    boolean looks = gap > 0;
    for (long left = nanos; left > 0; left = endsAt - System.nanoTime()) {
      long pause = looks ? Math.min(left, exits.nextLookIn(gap)) : left;
      if (requests.tryAcquire(pause, TimeUnit.NANOSECONDS) || (looks && exits.look())) {
        return;
      }
    }
  }

  private HealthReport poll(boolean down) throws InterruptedException {
    try {
      ServiceStatus status = poller.ask(down);
      ProcessTracker.Sighting sighting = processes.lookFor(status);
      if (sighting != null) {
        // Only the same instance on both sides of the look-up shows whose process that was.
        exits.answered(status);
        status = poller.ask(down);
        processes.confirm(sighting, status);
      }
      processes.dropChildren();
      exits.answered(status);
      String process = processes.known(status);
      if (status.healthy()) {
        return new HealthReport(Health.HEALTHY, status, process, poller.askedAt(), "");
      }
      String detail = status.detail().isEmpty() ? "it gives no reason" : status.detail();
      return new HealthReport(Health.UNHEALTHY, status, process, poller.askedAt(), detail);
    } catch (LockedOutException e) {
      return failed(Health.LOCKED_OUT, poller.askedAt(), describe(e));
    } catch (ServiceRefusedException e) {
      return failed(Health.UNHEALTHY, poller.askedAt(), describe(e));
    } catch (IOException e) {
      processes.expectRestart();
      return failed(Health.NOT_RESPONDING, poller.askedAt(), describe(e));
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
