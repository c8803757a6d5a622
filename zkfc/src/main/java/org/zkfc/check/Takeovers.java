package org.zkfc.check;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.core.cluster.Divergence;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.health.Finding;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.ServiceStatus;
import org.zkfc.status.Words;

/** Says what would stop each member from taking over, and what that leaves of a failover. */
final class Takeovers {
  private final List<Member> members;
  private final Findings findings;
  private final Set<String> hindered = new LinkedHashSet<>();
  private final Set<String> active = new LinkedHashSet<>();
  private final Map<String, StatusReport> sidecars = new LinkedHashMap<>();
  private boolean startsActive;

  /** Why nothing would fail over, whatever the fault; null if something would. */
  private @Nullable String standstill;

  Takeovers(List<Member> members, Findings findings) {
    this.members = members;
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
    } else if (!status.healthy()) {
      hindered.add(member.id());
    } else if (fault != null) {
      hindered.add(member.id());
      findings.fail(subject, Words.sentence("it is not replicating: " + fault) + " See its log.");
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

  /** Takes a running sidecar's word on whether its member could take over now. */
  void hear(Member member, StatusReport sidecar) {
    sidecars.put(member.id(), sidecar);
    String why = sidecar.whyNotCandidate();
    String subject = "service " + member.id();
    boolean explained = sidecar.service() == null && findings.failed(subject);
    if (ReasonCode.DRAINED.name().equals(sidecar.code())) {
      hindered.add(member.id());
      findings.warn(subject, "it is drained, until haadmin -undrain " + member.id() + ".");
    } else if (why != null
        && member.priority() > 0
        && !active.contains(member.id())
        && hindered.add(member.id())
        && !explained) {
      findings.fail(subject, "it could not take over now: " + why);
    }
  }

  /** Looks for what no one service shows. */
  void compare(Map<String, ServiceStatus> answers) {
    Reason unrelated = Divergence.among(answers);
    if (unrelated != null && sidecars.values().stream().noneMatch(StatusReport::serving)) {
      standstill = "the members hold unrelated data";
      String when =
          sidecars.size() < members.size() ? "once every sidecar runs, they will say: " : "";
      findings.fail("services", when + unrelated.text());
    } else if (active.size() > 1) {
      standstill = "more than one service is active";
      findings.fail(
          "services",
          Words.list(active, "and")
              + " say that they are active. A service must start as standby: demote all but one.");
    }
  }

  /** Says whether a failover would work now. Before any sidecar runs, none is expected to. */
  void conclude() {
    if (sidecars.isEmpty() || standstill != null) {
      return;
    }
    standstill = whyNoFailover();
    if (standstill == null) {
      findings.ok("failover", Words.list(successors(), "or") + " could take over now");
    } else {
      findings.fail("failover", standstill + ".");
    }
  }

  private @Nullable String whyNoFailover() {
    if (sidecars.values().stream().anyMatch(StatusReport::paused)) {
      return "the cluster is paused. Run haadmin -resume";
    }
    if (sidecars.values().stream().allMatch(sidecar -> sidecar.active() == null)) {
      return "no sidecar knows of an active now. Run haadmin -status for the next step";
    }
    return successors().isEmpty()
        ? "no standby's sidecar says that it could take over now. Mend what is named above"
        : null;
  }

  private List<String> successors() {
    return sidecars.entrySet().stream()
        .filter(sidecar -> sidecar.getValue().candidate() && !hindered.contains(sidecar.getKey()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Takes back from {@code survived} what the services themselves rule out. */
  List<String> qualify(List<String> survived) {
    if (standstill != null) {
      return List.of("any fault: no, because " + standstill + ".");
    }
    long able =
        members.stream()
            .filter(member -> member.priority() > 0 || active.contains(member.id()))
            .filter(member -> !hindered.contains(member.id()))
            .count();
    String names = Words.list(hindered, "and");
    if (able < 2 && !hindered.isEmpty()) {
      return List.of("any fault: no, because of what is said above about " + names + ".");
    }
    if (hindered.stream().anyMatch(active::contains)) {
      return List.of(
          "unknown, because the active's sidecar could not take charge of it or demote it.");
    }
    List<String> lines = new ArrayList<>(survived);
    if (startsActive) {
      lines.set(0, "crash: no, because the service would restart as a second active");
    }
    return lines;
  }
}
