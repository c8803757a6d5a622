package org.zkfc.admin;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;
import org.zkfc.status.PeerClient;

/** The cluster as ZooKeeper and the status servers describe it. Either will do alone. */
final class Survey {
  private static final Duration ZOOKEEPER_TIMEOUT = Duration.ofSeconds(4);

  private final Setup setup;
  private Map<String, Inquiry<StatusReport>> inquiries = Map.of();
  private final Map<String, Inquiry<ServiceStatus>> unattended = new HashMap<>();
  private @Nullable ClusterView view;
  private @Nullable String zooKeeperError;

  private Survey(Setup setup) {
    this.setup = setup;
  }

  /** Asks everybody at once, and waits for a status server only when its answer is needed. */
  static Survey take(Setup setup) throws InterruptedIOException {
    Survey survey = new Survey(setup);
    survey.askSidecars();
    try (ClusterClient cluster = connect(setup)) {
      survey.read(cluster);
    }
    return survey;
  }

  /** Asks the status servers only if ZooKeeper fails, so that a silent one delays nothing. */
  static Survey preferringZooKeeper(Setup setup, ClusterClient cluster)
      throws InterruptedIOException {
    Survey survey = new Survey(setup);
    survey.read(cluster);
    if (survey.view == null) {
      survey.askSidecars();
    }
    return survey;
  }

  static ClusterClient connect(Setup setup) {
    return ClusterClient.openImpatient(setup.zookeeper(), ZOOKEEPER_TIMEOUT);
  }

  /** Null if ZooKeeper could not be read. */
  @Nullable ClusterView view() {
    return view;
  }

  @Nullable String zooKeeperError() {
    return zooKeeperError;
  }

  /** Fails if neither ZooKeeper nor any status server answered. */
  void requireAnAnswer() throws IOException {
    if (view == null && reports().isEmpty()) {
      List<String> failures = new ArrayList<>();
      for (MemberStatus member : members()) {
        failures.add(member.id() + " at " + member.error());
      }
      throw new IOException(
          zooKeeperError + ", and no sidecar answers (" + String.join("; ", failures) + ")");
    }
  }

  /** The newest that anybody knows of; 0 if there is none. */
  long epoch() throws IOException {
    long epoch = view == null ? 0 : view.epoch();
    for (StatusReport report : reports()) {
      epoch = Math.max(epoch, report.epoch());
    }
    return epoch;
  }

  boolean paused() throws IOException {
    return view != null
        ? view.control().paused()
        : reports().stream().anyMatch(StatusReport::paused);
  }

  /** Who is serving. A sidecar's own word counts before ZooKeeper's, unless it is deposed. */
  @Nullable String active() throws IOException {
    String named = view == null ? null : view.active();
    StatusReport own = named == null ? null : answer(inquiries.get(named));
    if (view != null && own != null && own.serving() && own.epoch() >= view.epoch()) {
      return named;
    }
    long epoch = epoch();
    for (StatusReport report : reports()) {
      if (report.serving() && report.epoch() == epoch) {
        return report.id();
      }
    }
    for (String id : unattended.keySet()) {
      ServiceStatus service = answer(unattended.get(id));
      if (service != null && service.role() == Role.ACTIVE) {
        return id;
      }
    }
    if (view == null || named == null || own != null || view.epoch() < epoch) {
      return null;
    }
    MemberRecord znode = view.members().get(named);
    return znode != null && znode.healthy() && znode.state().equals(Role.ACTIVE.label())
        ? named
        : null;
  }

  /** In the order of the configuration. */
  List<MemberStatus> members() throws IOException {
    List<MemberStatus> members = new ArrayList<>();
    for (String id : Members.ids(setup)) {
      Inquiry<StatusReport> inquiry = inquiries.get(id);
      StatusReport report = answer(inquiry);
      if (report != null) {
        members.add(MemberStatus.of(report));
        continue;
      }
      ServiceStatus service = answer(unattended.get(id));
      if (service != null) {
        members.add(MemberStatus.of(id, service));
        continue;
      }
      String error = inquiry == null ? null : inquiry.failure();
      MemberRecord znode = currentZnode(id);
      members.add(
          znode == null ? MemberStatus.unknown(id, error) : MemberStatus.of(id, znode, error));
    }
    return members;
  }

  /** One line on the whole cluster. */
  String headline() throws IOException {
    String active = active();
    long epoch = epoch();
    return setup.cluster()
        + ": "
        + (active == null ? "no member" : active)
        + " is active"
        + (epoch == 0 ? "" : " in epoch " + epoch)
        + (paused() ? "; automatic failover is paused" : "");
  }

  /** A dead host's znode outlives its lease, and would show a second active until it expires. */
  private @Nullable MemberRecord currentZnode(String id) {
    if (view == null) {
      return null;
    }
    MemberRecord znode = view.members().get(id);
    boolean deposed =
        znode != null && znode.state().equals(Role.ACTIVE.label()) && znode.epoch() < view.epoch();
    return deposed && inquiries.containsKey(id) ? null : znode;
  }

  private void askSidecars() {
    inquiries = Members.askEach(setup, any -> true, m -> PeerClient.ask(m, false, Members.GLANCE));
  }

  private void read(ClusterClient cluster) throws InterruptedIOException {
    try {
      view = cluster.view();
      askUnattendedServices(view);
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      zooKeeperError = Inquiry.describe(e);
    }
  }

  /** A stock Hadoop controller has neither a member znode nor a status server. */
  private void askUnattendedServices(ClusterView seen) {
    if (setup.zookeeper().names().sharedWithStock()) {
      Predicate<Member> absent = member -> !seen.members().containsKey(member.id());
      unattended.putAll(Members.askEach(setup, absent, m -> m.service().status(Members.GLANCE)));
    }
  }

  /** Null if the member was not asked, or gave no answer. */
  private static <T> @Nullable T answer(@Nullable Inquiry<T> inquiry) throws IOException {
    return inquiry == null ? null : inquiry.answer();
  }

  private List<StatusReport> reports() throws IOException {
    List<StatusReport> reports = new ArrayList<>();
    for (Inquiry<StatusReport> inquiry : inquiries.values()) {
      StatusReport report = inquiry.answer();
      if (report != null) {
        reports.add(report);
      }
    }
    return reports;
  }
}
