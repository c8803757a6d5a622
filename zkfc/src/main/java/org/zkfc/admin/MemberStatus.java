package org.zkfc.admin;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/**
 * What is known of one member. It is also an element of {@code -status -json}.
 *
 * @param source {@code sidecar}, {@code zookeeper}, {@code service} or {@code none}
 * @param healthy null if nothing is known
 * @param error why its status server gave no answer
 */
record MemberStatus(
    String id,
    String source,
    String state,
    @Nullable Boolean healthy,
    long epoch,
    @Nullable Position position,
    String reason,
    @Nullable String error) {

  static MemberStatus of(StatusReport report) {
    return new MemberStatus(
        report.id(),
        "sidecar",
        report.state(),
        report.healthy(),
        report.epoch(),
        report.service() == null ? null : report.service().position(),
        report.reason(),
        null);
  }

  static MemberStatus of(String id, MemberRecord znode, @Nullable String error) {
    return new MemberStatus(
        id,
        "zookeeper",
        znode.state(),
        znode.healthy(),
        znode.epoch(),
        null,
        znode.reason(),
        error);
  }

  static MemberStatus of(String id, ServiceStatus service) {
    return new MemberStatus(
        id,
        "service",
        service.role().label(),
        service.healthy(),
        0,
        service.position(),
        "its controller is a stock one, or is down",
        null);
  }

  static MemberStatus unknown(String id, @Nullable String error) {
    String reason =
        error == null ? "its sidecar is not registered" : "its sidecar does not answer at " + error;
    return new MemberStatus(id, "none", "unknown", null, 0, null, reason, error);
  }

  String health() {
    if (healthy == null) {
      return "unknown";
    }
    return healthy ? "healthy" : "unhealthy";
  }

  /** The reason, marked if it may be out of date. */
  String explanation() {
    return healthy == null || error == null
        ? reason
        : reason + " (from ZooKeeper; its sidecar does not answer at " + error + ")";
  }
}
