package org.zkfc.check;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.health.Finding;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.ServiceStatus;

/** Says what would stop each member from taking over, and what that leaves of a failover. */
final class Takeovers {
  private final Findings findings;
  private final Set<String> hindered = new LinkedHashSet<>();
  private final Set<String> active = new HashSet<>();
  private boolean startsActive;

  Takeovers(Findings findings) {
    this.findings = findings;
  }

  /**
   * @param own what its kind of service found
   * @param sidecar null if it gives no status
   * @param led some service is active, so that a standby has somebody to follow
   */
  void judge(
      Member member,
      ServiceStatus status,
      List<Finding> own,
      @Nullable StatusReport sidecar,
      boolean led) {
    String subject = "service " + member.id();
    Set<String> obstacles = new LinkedHashSet<>();
    for (Finding finding : own) {
      switch (finding.kind()) {
        case OK -> findings.ok(subject, finding.text());
        case WARNING -> findings.warn(subject, finding.text());
        case OBSTACLE -> obstacles.add(finding.text());
        case UNSAFE, STARTS_ACTIVE -> findings.fail(subject, finding.text());
      }
      startsActive |= finding.kind() == Finding.Kind.STARTS_ACTIVE;
    }
    // Only the sidecar knows what it holds ready, and whether the password that it has still works.
    ServiceStatus polled = sidecar == null ? null : sidecar.service();
    String obstacle = polled == null ? status.obstacle() : polled.obstacle();
    if (obstacle != null) {
      obstacles.add(obstacle);
    }
    for (String text : obstacles) {
      hindered.add(member.id());
      if (member.priority() > 0 || status.role().mayAct()) {
        findings.fail(subject, text);
      } else {
        findings.warn(subject, text);
      }
    }
    String fault = led ? replicationFault(status, sidecar) : null;
    if (status.role().mayAct()) {
      active.add(member.id());
    } else if (fault != null) {
      hindered.add(member.id());
      findings.fail(subject, "it is not replicating: " + fault + ". See its log.");
    }
  }

  private static @Nullable String replicationFault(
      ServiceStatus status, @Nullable StatusReport sidecar) {
    ReplicationLink link = status.link();
    if (link != null && !link.up()) {
      return link.detail().isEmpty() ? "its link is down" : link.detail();
    }
    return sidecar == null ? null : sidecar.replicationFault();
  }

  /** Takes back from {@code survived} what the services themselves rule out. */
  List<String> qualify(List<Member> members, List<String> survived) {
    long able =
        members.stream()
            .filter(member -> member.priority() > 0 || active.contains(member.id()))
            .filter(member -> !hindered.contains(member.id()))
            .count();
    String names = String.join(" and ", hindered);
    if (able < 2 && !hindered.isEmpty()) {
      return List.of("any fault: no, because of what is said above about " + names + ".");
    }
    if (hindered.stream().anyMatch(active::contains)) {
      return List.of("unknown, because the active could not be adopted or demoted as it is.");
    }
    List<String> lines = new ArrayList<>(survived);
    if (startsActive) {
      lines.set(0, "crash: no, because the service would restart as a second active");
    }
    return lines;
  }
}
