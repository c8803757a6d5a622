package org.zkfc.admin;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.health.ServiceStatus;
import org.zkfc.status.Disagreements;
import org.zkfc.status.MemberStatus;
import org.zkfc.status.Observation;
import org.zkfc.status.PeerClient;
import org.zkfc.status.SharedSettings;
import org.zkfc.status.Sighting;

/** The cluster as ZooKeeper and the status servers describe it. Either will do alone. */
final class Survey {
  private static final Duration ZOOKEEPER_TIMEOUT = Duration.ofSeconds(4);

  private final Setup setup;
  private Map<String, Inquiry<StatusReport>> inquiries = Map.of();
  private Map<String, Inquiry<SharedSettings>> settings = Map.of();
  private final Map<String, Inquiry<ServiceStatus>> unattended = new HashMap<>();
  private @Nullable ClusterView view;
  private @Nullable String zooKeeperError;
  private List<HistoryEntry> history = List.of();

  private Survey(Setup setup) {
    this.setup = setup;
  }

  /** Asks everybody at once, and waits for a status server only when its answer is needed. */
  static Survey take(Setup setup) throws InterruptedIOException {
    return complete(new Survey(setup));
  }

  /** The same, with the settings that each sidecar runs with. */
  static Survey withSettings(Setup setup) throws InterruptedIOException {
    Survey survey = new Survey(setup);
    survey.settings =
        Members.askEach(setup, any -> true, m -> PeerClient.settings(m, Members.GLANCE));
    return complete(survey);
  }

  private static Survey complete(Survey survey) throws InterruptedIOException {
    survey.askSidecars();
    try (ClusterClient cluster = connect(survey.setup)) {
      survey.read(cluster);
      survey.findWhoPaused(cluster);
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
    List<MemberStatus> members = observation().members();
    if (view == null && members.stream().allMatch(member -> member.error() != null)) {
      List<String> failures =
          members.stream().map(member -> member.id() + " at " + member.error()).toList();
      throw new IOException(
          zooKeeperError + ", and no sidecar answers (" + String.join("; ", failures) + ")");
    }
  }

  /** Who is serving. If that is whom ZooKeeper names, no other sidecar is waited for. */
  @Nullable String active() throws IOException {
    String named = view == null ? null : view.active();
    StatusReport own = named == null ? null : answer(inquiries.get(named));
    return view != null && own != null && own.serving() && own.epoch() >= view.epoch()
        ? named
        : observation().active();
  }

  Observation observation() throws IOException {
    List<Sighting> sightings = new ArrayList<>();
    for (Member member : setup.members()) {
      sightings.add(sighting(member));
    }
    return view == null
        ? new Observation(setup, sightings, null, null, history, disagreements())
        : new Observation(setup, sightings, view.term(), view.control(), history, disagreements());
  }

  private Disagreements disagreements() throws IOException {
    Map<String, SharedSettings> parties = new LinkedHashMap<>();
    for (var asked : settings.entrySet()) {
      SharedSettings theirs =
          answer(inquiries.get(asked.getKey())) == null ? null : asked.getValue().answer();
      if (theirs != null) {
        parties.put(asked.getKey(), theirs);
      }
    }
    if (!parties.isEmpty()) {
      parties.put(Disagreements.FILE, SharedSettings.of(setup).withoutFencing());
    }
    return new Disagreements(parties);
  }

  private Sighting sighting(Member member) throws IOException {
    Inquiry<StatusReport> inquiry = inquiries.get(member.id());
    StatusReport report = answer(inquiry);
    if (report != null) {
      return Sighting.bySidecar(member, report);
    }
    ServiceStatus service = answer(unattended.get(member.id()));
    if (service != null) {
      return Sighting.byService(member, service);
    }
    return Sighting.byZnode(
        member,
        view == null ? null : view.members().get(member.id()),
        inquiry == null ? null : inquiry.failure());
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

  private void findWhoPaused(ClusterClient cluster) {
    try {
      if (view != null && view.control().paused()) {
        history = cluster.history().entries();
      }
    } catch (IOException e) {
      history = List.of(); // The pause is then shown with no name.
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
}
