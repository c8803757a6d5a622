package org.zkfc.controller;

import com.codahale.metrics.MetricRegistry;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Hook;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.core.turn.Turn;

/** Runs the hook that is configured, if any. For the control thread, but for {@link #close}. */
final class HookRunner {
  private final String cluster;
  private final MetricRegistry registry;
  private volatile @Nullable RoleHook hook;

  HookRunner(String cluster, MetricRegistry registry) {
    this.cluster = cluster;
    this.registry = registry;
  }

  /** A first hook is told the role, as at a start. A changed one hears of the next change. */
  void use(@Nullable Hook next) {
    RoleHook running = hook;
    if (running == null) {
      hook = next == null ? null : new RoleHook(next, cluster, registry);
    } else if (next == null) {
      running.finish();
      hook = null;
    } else {
      running.use(next);
    }
  }

  void reported(ControllerStatus status) {
    RoleHook running = hook;
    if (running != null && status.polledAt() != Turn.LONG_AGO) {
      running.reported(status.report());
    }
  }

  void close() throws InterruptedException {
    RoleHook running = hook;
    if (running != null) {
      running.close();
    }
  }
}
