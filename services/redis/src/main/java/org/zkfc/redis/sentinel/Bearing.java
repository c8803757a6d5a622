package org.zkfc.redis.sentinel;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.core.turn.StatusReport;

/**
 * What the controller's status says of who is master.
 *
 * @param active the member that the term names; null if none, or if the sidecar is lost
 * @param lost why this sidecar cannot tell; null if it can
 * @param leaseRuns the active has renewed its role within the lease, as far as is known here
 */
record Bearing(@Nullable String active, long epoch, @Nullable String lost, boolean leaseRuns) {
  static final String LAPSED = "it could not renew its lease, so its Redis may have been replaced";

  static Bearing of(ControllerStatus status, long now) {
    StatusReport report = status.report();
    boolean leaseRuns = now < status.leaseEndsAt();
    String lost = null;
    if (!status.turning(now)) {
      lost = "it has stood still for half a lease";
    } else if (!leaseRuns && report.id().equals(report.active())) {
      lost = LAPSED;
    } else if (!leaseRuns && !report.zookeeper()) {
      lost = "it reaches neither ZooKeeper nor the master's sidecar";
    }
    return new Bearing(lost == null ? report.active() : null, report.epoch(), lost, leaseRuns);
  }

  Bearing lost(String why) {
    return new Bearing(null, epoch, why, false);
  }

  boolean sameTerm(Bearing other) {
    return epoch == other.epoch && Objects.equals(active, other.active);
  }
}
