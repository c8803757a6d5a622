package org.zkfc.controller;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.SlidingWindowReservoir;
import com.codahale.metrics.Timer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.Event;
import org.zkfc.core.turn.Outcome;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.health.HealthReport;
import org.zkfc.metrics.Figure;

/**
 * Counts and times what the controller does. All but {@link #polled} are for the control thread.
 * Counters start at zero, because Prometheus sees no increase in a series that is new.
 */
final class ControllerMetrics {
  private static final int WINDOW = 256;
  private static final String KILL = "kill";

  private final MetricRegistry registry;
  private Setup setup;
  private final Timer probes;
  private final Downtime downtime = new Downtime();
  private final Map<Long, String> fencing = new HashMap<>();

  ControllerMetrics(MetricRegistry registry, Setup setup) {
    this.registry = registry;
    this.setup = setup;
    probes = timer(Figure.PROBE_DURATION_SECONDS.named());
    registry.register(Figure.NO_ACTIVE_SECONDS.named(), (Gauge<Double>) downtime::currentSeconds);
    registry.register(
        Figure.DOWNTIME_SECONDS_TOTAL.named(), (Gauge<Double>) downtime::totalSeconds);
    registry.counter(Figure.TAKEOVERS_ABANDONED_TOTAL.named());
    for (Cause cause : Cause.values()) {
      registry.counter(Figure.FAILOVERS_TOTAL.named(cause.label()));
    }
    reconfigure(setup);
  }

  void reconfigure(Setup next) {
    setup = next;
    for (var member : setup.members()) {
      member.fencer().methodNames().forEach(this::expectFence);
      if (member.fencer().kills()) {
        expectFence(KILL);
      }
    }
  }

  Znodes timed(Znodes znodes) {
    return new TimedZnodes(
        znodes,
        timer(Figure.ZOOKEEPER_DURATION_SECONDS.named("read")),
        timer(Figure.ZOOKEEPER_DURATION_SECONDS.named("write")));
  }

  void polled(HealthReport report) {
    probes.update(System.nanoTime() - report.askedAt(), NANOSECONDS);
  }

  /** A sidecar that has not yet read ZooKeeper knows nothing of an active, or of its absence. */
  void reported(StatusReport report) {
    downtime.set(report.active() == null && (report.zookeeper() || report.epoch() > 0));
  }

  void started(long id, Request<?> request) {
    if (request instanceof Request.Kill) {
      fencing.put(id, KILL);
    } else if (request instanceof Request.Fence fence) {
      setup
          .member(fence.suspect().member())
          .flatMap(m -> m.fencer().methodNames().stream().skip(fence.method()).findFirst())
          .ifPresent(method -> fencing.put(id, method));
    }
  }

  void completed(Event.Completed call) {
    ended(call.id(), call.outcome() instanceof Outcome.Ok ? "success" : "failure");
  }

  void cancelled(long id) {
    ended(id, "cancelled");
  }

  /** Called once the service is active, so this work delays no failover. */
  void remembered(HistoryEntry entry, @Nullable String causeCode) {
    if (entry.kind() == HistoryEntry.Kind.GAVE_UP) {
      registry.counter(Figure.TAKEOVERS_ABANDONED_TOTAL.named()).inc();
    } else if (entry.kind() == HistoryEntry.Kind.PROMOTED
        && !ReasonCode.FIRST_TERM.name().equals(causeCode)) {
      registry.counter(Figure.FAILOVERS_TOTAL.named(Cause.of(causeCode).label())).inc();
      long total = 0;
      for (HistoryEntry.Span span : entry.phases()) {
        timer(Figure.FAILOVER_PHASE_SECONDS.named(span.phase()))
            .update(span.millis(), MILLISECONDS);
        total += span.millis();
      }
      timer(Figure.FAILOVER_DURATION_SECONDS.named()).update(total, MILLISECONDS);
    }
  }

  private void expectFence(String method) {
    for (String outcome : List.of("success", "failure", "cancelled")) {
      registry.counter(Figure.FENCE_ATTEMPTS_TOTAL.named(method, outcome));
    }
  }

  private void ended(long id, String outcome) {
    String method = fencing.remove(id);
    if (method != null) {
      registry.counter(Figure.FENCE_ATTEMPTS_TOTAL.named(method, outcome)).inc();
    }
  }

  /** The default reservoir forgets with time, and would lose the only failover of the week. */
  private Timer timer(String name) {
    return registry.timer(name, () -> new Timer(new SlidingWindowReservoir(WINDOW)));
  }
}
