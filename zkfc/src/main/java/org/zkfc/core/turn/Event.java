package org.zkfc.core.turn;

import java.time.Duration;
import org.zkfc.elector.Snapshot;
import org.zkfc.health.HealthReport;

/** Something that the controller is told. */
public sealed interface Event {
  /** Time has passed. */
  record Tick() implements Event {}

  /** The local service was polled. */
  record Polled(HealthReport report) implements Event {}

  /** ZooKeeper was read, or can no longer be. */
  record Observed(Snapshot snapshot) implements Event {}

  /** The request that was started with this id has ended. */
  record Completed(long id, Outcome<?> outcome) implements Event {}

  /** Give up the role, and stay out of the election for this long. Zero rejoins it. */
  record Cede(Duration time) implements Event {}

  /** These settings replace the last. The member's own name, place and traits stay. */
  record Configured(ControllerConfig config) implements Event {}

  /** The sidecar was asked to stop. */
  record Shutdown() implements Event {}
}
