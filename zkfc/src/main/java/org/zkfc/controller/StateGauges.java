package org.zkfc.controller;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.health.Role;
import org.zkfc.metrics.Figure;

/** The gauges that are worked out from the controller's last report, by whoever reads them. */
record StateGauges(
    MetricRegistry registry, Supplier<ControllerStatus> current, Supplier<List<String>> drained) {
  void register() {
    for (Role role : Role.values()) {
      flag(Figure.ROLE.named(role.label()), report -> report.state().equals(role.label()));
    }
    flag(Figure.ROLE.named("unknown"), report -> report.state().equals("unknown"));
    flag(Figure.ACTIVE.named(), StatusReport::serving);
    flag(Figure.HEALTHY.named(), StatusReport::healthy);
    flag(
        Figure.HINDERED.named(),
        report -> report.service() != null && report.service().hindrance() != null);
    flag(Figure.PAUSED.named(), StatusReport::paused);
    flag(Figure.ZOOKEEPER_CONNECTED.named(), StatusReport::zookeeper);
    flag(Figure.ELIGIBLE_STANDBY.named(), StatusReport::candidate);
    flag(Figure.DRAINED.named(), report -> drained.get().contains(report.id()));
    registry.register(Figure.DRAINED_MEMBERS.named(), (Gauge<Integer>) () -> drained.get().size());
    registry.register(Figure.EPOCH.named(), (Gauge<Long>) () -> report().epoch());
  }

  private void flag(String name, Predicate<StatusReport> holds) {
    registry.register(name, (Gauge<Integer>) () -> holds.test(report()) ? 1 : 0);
  }

  private StatusReport report() {
    return current.get().reportAt(System.nanoTime());
  }
}
