package org.zkfc.status;

import org.jspecify.annotations.Nullable;
import org.zkfc.config.Addresses;
import org.zkfc.config.Member;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.health.Position;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.ServiceStatus;
import org.zkfc.status.Verdict.Level;

/**
 * One member, as {@code -status} and {@code /cluster} show it.
 *
 * @param source {@code sidecar}, {@code zookeeper}, {@code service} or {@code none}
 * @param healthy null if nothing is known
 * @param error why its status server gave no answer
 * @param address its status server's
 * @param page where that server shows the cluster
 * @param serving it is the cluster's active
 * @param drained an operator keeps it from being elected
 * @param candidate it could take over now
 * @param whyNotCandidate null if it could, or holds the role
 * @param link its replication, in words; null if its service does not tell
 */
public record MemberStatus(
    String id,
    String source,
    String state,
    @Nullable Boolean healthy,
    long epoch,
    @Nullable Position position,
    String reason,
    @Nullable String error,
    String address,
    String page,
    String service,
    @Nullable String version,
    Level level,
    boolean serving,
    boolean drained,
    boolean candidate,
    @Nullable String whyNotCandidate,
    @Nullable String link,
    @Nullable Lag lag) {

  static MemberStatus of(Sighting seen, Observation cluster) {
    Member member = seen.member();
    StatusReport report = seen.report();
    String address = Addresses.text(member.controller());
    boolean active = seen.id().equals(cluster.active());
    return new MemberStatus(
        seen.id(),
        seen.source(),
        seen.state(),
        seen.healthy(),
        seen.epoch(),
        seen.position(),
        reason(seen, cluster),
        seen.error(),
        address,
        (member.tls() == null ? "http://" : "https://") + address + "/",
        member.uri().toString().replaceFirst("[?#].*", ""),
        report == null ? null : report.version(),
        level(seen, cluster),
        active && !seen.silent(),
        cluster.drained(seen),
        cluster.candidate(seen),
        active || seen.acts() ? null : cluster.whyNotCandidate(seen),
        link(seen.service()),
        Lag.of(seen, cluster));
  }

  /** A standby goes by ZooKeeper, where an active that has failed keeps the role during a pause. */
  private static String reason(Sighting seen, Observation cluster) {
    StatusReport report = seen.report();
    Sighting followed = report == null ? null : cluster.sighting(report.active());
    return seen.says(ReasonCode.FOLLOWING, ReasonCode.NOT_REPLICATING)
            && followed != null
            && !followed.silent()
            && !followed.acts()
            && cluster.active() == null
        ? "standby: it follows " + followed.id() + ", which is not serving"
        : seen.reason();
  }

  private static Level level(Sighting seen, Observation cluster) {
    if (cluster.setAside(seen)) {
      return Level.OK;
    }
    if (seen.silent()
        || !Boolean.TRUE.equals(seen.healthy())
        || (seen.acts() && cluster.acting().size() > 1)) {
      return Level.CRITICAL;
    }
    return seen.id().equals(cluster.active()) || cluster.candidate(seen) ? Level.OK : Level.WARNING;
  }

  private static @Nullable String link(@Nullable ServiceStatus service) {
    ReplicationLink link = service == null ? null : service.link();
    if (link == null) {
      return null;
    }
    if (link.upstream().isEmpty()) {
      return link.up() ? "up, to no member" : "down";
    }
    return (link.up() ? "up, to " : "down, to ") + link.upstream();
  }

  public String health() {
    if (healthy == null) {
      return "unknown";
    }
    return healthy ? "healthy" : "unhealthy";
  }
}
