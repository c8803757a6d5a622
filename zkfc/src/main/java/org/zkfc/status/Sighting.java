package org.zkfc.status;

import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.health.Position;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/**
 * What was learnt of one member, from the best source that answered.
 *
 * @param report its sidecar's answer
 * @param service its service's answer, to its sidecar or to us
 * @param znode only if neither answered; it outlives a dead sidecar
 * @param error why its sidecar gave no answer; null if it did, or was not asked
 */
public record Sighting(
    Member member,
    @Nullable StatusReport report,
    @Nullable ServiceStatus service,
    @Nullable MemberRecord znode,
    @Nullable String error) {

  public static Sighting bySidecar(Member member, StatusReport report) {
    return new Sighting(member, report, report.service(), null, null);
  }

  /** For a NameNode whose controller is not ours. */
  public static Sighting byService(Member member, ServiceStatus service) {
    return new Sighting(member, null, service, null, null);
  }

  public static Sighting byZnode(
      Member member, @Nullable MemberRecord znode, @Nullable String error) {
    return new Sighting(member, null, null, znode, error);
  }

  String id() {
    return member.id();
  }

  boolean silent() {
    return report == null && service == null;
  }

  /** Whether its service says that it is active, elected or not. */
  boolean acts() {
    return service != null && service.role() == Role.ACTIVE;
  }

  /** Whether it could be made active, whatever its data. */
  boolean fit() {
    return report != null && report.healthy() && report.unfit() == null && !report.holding();
  }

  boolean says(ReasonCode... codes) {
    for (ReasonCode code : codes) {
      if (report != null && code.name().equals(report.code())) {
        return true;
      }
    }
    return false;
  }

  @Nullable Position position() {
    return service == null ? null : service.position();
  }

  @Nullable String hindrance() {
    return service == null ? null : service.hindrance();
  }

  /** A sidecar that is not running refuses at once. This one, or its host, may be frozen. */
  boolean timedOut() {
    return error != null && error.contains("no answer");
  }

  String source() {
    if (!silent()) {
      return report != null ? "sidecar" : "service";
    }
    return znode != null ? "zookeeper" : "none";
  }

  String state() {
    if (report != null) {
      return report.state();
    }
    if (service != null) {
      return service.role().label();
    }
    return znode != null ? znode.state() : StatusReport.UNKNOWN_ROLE;
  }

  @Nullable Boolean healthy() {
    if (report != null) {
      return report.healthy();
    }
    if (service != null) {
      return service.healthy();
    }
    return znode != null ? Boolean.valueOf(znode.healthy()) : null;
  }

  long epoch() {
    if (report != null) {
      return report.epoch();
    }
    return znode != null ? znode.epoch() : 0;
  }

  String reason() {
    if (!silent()) {
      return report != null ? report.reason() : "its controller is a stock one, or is down";
    }
    return znode != null ? znode.reason() : absence();
  }

  /** Only its own sidecar can say that it could, and only if that has heard of this epoch. */
  boolean candidateIn(long epoch) {
    return report != null && report.candidate() && report.epoch() >= epoch;
  }

  /** Null if it is a candidate, or holds the role. */
  @Nullable String whyNotCandidateIn(long epoch) {
    if (report == null) {
      return silent() ? absence() : reason();
    }
    if (report.candidate() && !candidateIn(epoch)) {
      return "its sidecar has not heard of epoch " + epoch;
    }
    return report.version() == null && !report.candidate() && !report.holding()
        ? "its sidecar is of an older version, which does not tell"
        : report.whyNotCandidate();
  }

  private String absence() {
    return error == null
        ? "its sidecar is not registered"
        : "its sidecar does not answer at " + error;
  }
}
