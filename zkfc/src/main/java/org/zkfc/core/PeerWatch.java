package org.zkfc.core;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/**
 * Asks after the peers that ZooKeeper cannot vouch for, in the background.
 *
 * <p>After every connection that is all of them, since ZooKeeper may have been restored from an
 * older copy. Later it is those that are silent or unregistered, so that an election knows whom it
 * is worth waiting for. A healthy cluster costs no calls.
 */
final class PeerWatch {
  private final Plan plan;
  private final Agenda agenda;
  private final ClusterFacts cluster;
  private final LocalService service;
  private final Map<String, Peer> peers = new TreeMap<>();
  private long connection;
  private boolean ownFloorHeard;

  PeerWatch(Plan plan, Agenda agenda, ClusterFacts cluster, LocalService service) {
    this.plan = plan;
    this.agenda = agenda;
    this.cluster = cluster;
    this.service = service;
    plan.peers().forEach(id -> peers.put(id, new Peer(id)));
  }

  void step() {
    if (!cluster.reachable()) {
      return;
    }
    if (connection != cluster.connections()) {
      connection = cluster.connections();
      ownFloorHeard = false;
      peers.values().forEach(Peer::doubt);
    }
    if (!ownFloorHeard && service.status() != null) {
      ownFloorHeard = true;
      cluster.knownToHaveBegun(Math.max(service.floor(), dataEpoch(service.position())));
    }
    for (Peer peer : peers.values()) {
      peer.step();
    }
  }

  /** Data outlives every process. A script's epoch, though, may be any number. */
  private long dataEpoch(@Nullable Position position) {
    return position != null && plan.traits().reachableByPeers() ? position.dataEpoch() : 0;
  }

  /** Whether every peer has had a chance to contradict the term since we connected. */
  boolean termChecked() {
    for (Peer peer : peers.values()) {
      if (!peer.asked) {
        return false;
      }
    }
    return true;
  }

  /** The members whose services were seen acting, though this term does not suspect them. */
  List<String> unrecordedActives(Term term) {
    return peers.values().stream()
        .filter(peer -> peer.actingInSpiteOf == term.epoch() && term.suspect(peer.id) == null)
        .map(peer -> peer.id)
        .toList();
  }

  /** How long an election waits for this member's position: a lease, less its silence so far. */
  long patienceWith(String member) {
    MemberRecord said = cluster.snapshot().members().get(member);
    boolean down = said != null && said.state().equals(StatusReport.UNKNOWN_ROLE);
    long silence = agenda.now() - peer(member).silentSince.orElse(agenda.now());
    long shortest = plan.timing().eighths(1) / 8;
    return down ? shortest : Math.max(shortest, plan.timing().eighths(8) - silence);
  }

  void answered(String member) {
    peer(member).silentSince = OptionalLong.empty();
  }

  void silent(String member, long since) {
    Peer peer = peer(member);
    peer.silentSince = OptionalLong.of(Math.min(since, peer.silentSince.orElse(since)));
  }

  private Peer peer(String member) {
    return requireNonNull(peers.get(member));
  }

  private final class Peer {
    private final String id;
    private boolean asked;
    private boolean sidecarHeard;
    private boolean serviceHeard;

    /** The epoch of the term that its service was seen to act in spite of; else 0. */
    private long actingInSpiteOf;

    private OptionalLong silentSince = OptionalLong.empty();
    private @Nullable Call<StatusReport> question;
    private @Nullable Call<ServiceStatus> probe;
    private @Nullable Term termWhenAsked;
    private long askedAt = Agenda.LONG_AGO;

    Peer(String id) {
      this.id = id;
    }

    void doubt() {
      asked = false;
      sidecarHeard = false;
      serviceHeard = false;
      question = null;
      probe = null;
      askedAt = Agenda.LONG_AGO;
    }

    void step() {
      if ((question != null && question.pending()) || (probe != null && probe.pending())) {
        return;
      }
      if (question != null || probe != null) {
        conclude();
      }
      if (worthAsking() && agenda.reached(askedAt + plan.timing().eighths(4))) {
        ask();
      }
    }

    private boolean worthAsking() {
      return !sidecarHeard
          || !serviceHeard
          || actingInSpiteOf != 0
          || silentSince.isPresent()
          || (service.position() != null && !cluster.snapshot().members().containsKey(id));
    }

    private void ask() {
      askedAt = agenda.now();
      termWhenAsked = cluster.term();
      Duration timeout = plan.timing().peerTimeout();
      boolean reachable = plan.traits().reachableByPeers();
      if (!sidecarHeard || !reachable) {
        question = agenda.start(new Request.AskPeer(id, false, timeout));
      }
      if (reachable) {
        probe = agenda.start(new Request.Probe(id, timeout));
      }
    }

    private void conclude() {
      StatusReport report = question == null ? null : question.value();
      if (report != null && !sidecarHeard) {
        sidecarHeard = true;
        cluster.knownToHaveBegun(report.epoch());
      }
      ServiceStatus status =
          probe != null ? probe.value() : report == null ? null : report.service();
      if (status != null) {
        hear(status);
      }
      if (probe == null ? report != null : probe.answered()) {
        answered(id);
      } else {
        silent(id, askedAt);
      }
      asked = true;
      question = null;
      probe = null;
    }

    private void hear(ServiceStatus status) {
      Term term = cluster.term();
      boolean inQuestion = !serviceHeard || actingInSpiteOf != 0;
      if (!serviceHeard) {
        cluster.knownToHaveBegun(Math.max(status.epoch(), dataEpoch(status.position())));
      }
      serviceHeard = true;
      actingInSpiteOf = 0;
      // A stock controller's active is in the breadcrumb, and a store that fences stops its own.
      boolean accountedFor = cluster.stockSeen() || plan.traits().storageFences();
      if (!inQuestion || !status.role().mayAct() || accountedFor) {
        return;
      }
      if (term == null || termWhenAsked == null || termWhenAsked.epoch() != term.epoch()) {
        serviceHeard = false;
      } else if (term.suspect(id) == null && termWhenAsked.suspect(id) == null) {
        actingInSpiteOf = term.epoch();
      }
    }
  }
}
