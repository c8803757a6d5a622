package org.zkfc.controller;

import com.codahale.metrics.MetricRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.zkfc.config.Hook;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.fencing.Command;
import org.zkfc.fencing.CommandResult;
import org.zkfc.health.Role;
import org.zkfc.metrics.Figure;
import org.zkfc.plumbing.Daemons;

/** Runs the hook for each change of role, in order, on a thread that nothing waits for. */
final class RoleHook {
  static final int MAX_WAITING = 16;

  private static final Logger LOG = LogManager.getLogger(RoleHook.class);
  private static final int LOGGED_LINES = 20;
  private static final String DOWN = "down";

  private volatile Hook hook;
  private final String cluster;
  private final MetricRegistry registry;
  private final ThreadPoolExecutor runner;
  private String role = "";

  RoleHook(Hook hook, String cluster, MetricRegistry registry) {
    this.hook = hook;
    this.cluster = cluster;
    this.registry = registry;
    for (String outcome : List.of("success", "failure", "timeout", "dropped")) {
      registry.counter(Figure.HOOK_RUNS_TOTAL.named(outcome));
    }
    runner =
        new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_WAITING),
            Daemons.named("hook"),
            this::dropOldest);
    runner.prestartCoreThread();
  }

  /** For the control thread. It never blocks. */
  void reported(StatusReport report) {
    String previous = role;
    String next = roleIn(report);
    if (!next.equals(previous)) {
      role = next;
      runner.execute(() -> run(next, previous, report));
    }
  }

  void use(Hook next) {
    hook = next;
  }

  /** Takes no more runs, and does not wait for those that are left. */
  void finish() {
    runner.shutdown();
  }

  /** Gives the runs that are left one timeout between them, and then kills the one in progress. */
  void close() throws InterruptedException {
    runner.shutdown();
    if (!runner.awaitTermination(hook.timeout().toNanos(), TimeUnit.NANOSECONDS)) {
      LOG.warn("stopping with {} runs of the hook not begun", runner.shutdownNow().size());
      runner.awaitTermination(1, TimeUnit.SECONDS);
    }
  }

  /** A well service that is on its way to or from serving keeps the role that it had. */
  private String roleIn(StatusReport report) {
    String state = report.state();
    if (report.serving()) {
      return Role.ACTIVE.label();
    }
    if (state.equals(Role.STANDBY.label()) || state.equals(Role.OBSERVER.label())) {
      return state;
    }
    return report.healthy() ? role : DOWN;
  }

  /** The newest change is the one that must be told. */
  private void dropOldest(Runnable newest, ThreadPoolExecutor full) {
    if (!full.isShutdown()) {
      if (full.getQueue().poll() != null) {
        LOG.warn("{} runs of the hook are waiting, so the oldest is dropped", MAX_WAITING);
        count("dropped");
      }
      full.execute(newest);
    }
  }

  private void run(String next, String previous, StatusReport report) {
    Map<String, String> variables =
        Map.of(
            "ZKFC_CLUSTER",
            cluster,
            "ZKFC_MEMBER",
            report.id(),
            "ZKFC_ROLE",
            next,
            "ZKFC_PREVIOUS_ROLE",
            previous,
            "ZKFC_EPOCH",
            Long.toString(report.epoch()),
            "ZKFC_REASON",
            report.reason());
    try {
      CommandResult result = Command.shell(hook.command(), variables).run(hook.timeout());
      result.lastLines(LOGGED_LINES).forEach(line -> LOG.info("the hook printed: {}", line));
      if (result.status() != 0) {
        LOG.warn("the hook for the role {} exited with status {}", next, result.status());
      }
      count(result.status() == 0 ? "success" : "failure");
    } catch (TimeoutException e) {
      LOG.warn("the hook for the role {} was killed: {}; see hook.timeout", next, e.getMessage());
      count("timeout");
    } catch (IOException e) {
      LOG.warn("the hook for the role {} cannot run: {}", next, e.getMessage());
      count("failure");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void count(String outcome) {
    registry.counter(Figure.HOOK_RUNS_TOTAL.named(outcome)).inc();
  }
}
