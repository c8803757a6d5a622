package org.zkfc.core.report;

import org.zkfc.core.turn.StatusReport;

/**
 * The controller's state after one turn. It is immutable, so other threads can answer from it.
 *
 * @param polledAt when the poll behind the report's service status was sent
 * @param staleAt past this, a control loop that has not turned again counts as stuck
 * @param leaseEndsAt when the holder's lease runs out: by its own count, or else by our wait
 */
public record ControllerStatus(
    StatusReport report, long polledAt, long waitEndsAt, long staleAt, long leaseEndsAt) {
  public boolean turning(long now) {
    return now < staleAt;
  }

  public StatusReport reportAt(long now) {
    return report.at(turning(now), Math.max(0, waitEndsAt - now) / 1_000_000);
  }
}
