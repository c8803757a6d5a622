package org.zkfc.core.cluster;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;

/**
 * Asks after the peers that ZooKeeper cannot vouch for, in the background.
 *
 * <p>After every connection that is all of them, since ZooKeeper may have been restored from an
 * older copy. Later it is those that are silent or unregistered, so that an election knows whom it
 * is worth waiting for. A healthy cluster costs no calls.
 */
public final class PeerWatch {
  private final Turn turn;
  private final ClusterFacts cluster;
  private final Map<String, Peer> peers = new TreeMap<>();
  private @Nullable ControllerConfig config;
  private long connection;
  private boolean ownFloorHeard;
  private boolean replicates;

  public PeerWatch(Turn turn, ClusterFacts cluster) {
    this.turn = turn;
    this.cluster = cluster;
  }

  /** {@code own} is what our own service last said, and {@code ownFloor} its highest epoch. */
  public void step(@Nullable ServiceStatus own, long ownFloor) {
    replicates = own != null && own.position() != null;
    if (!turn.config().equals(config)) {
      config = turn.config();
      peers.keySet().retainAll(config.peers());
      config.peers().forEach(id -> peers.computeIfAbsent(id, Peer::new));
    }
    if (!cluster.reachable()) {
      return;
    }
    if (connection != cluster.connections()) {
      connection = cluster.connections();
      ownFloorHeard = false;
      peers.values().forEach(Peer::doubt);
    }
    if (!ownFloorHeard && own != null) {
      ownFloorHeard = true;
      cluster.knownToHaveBegun(Math.max(ownFloor, dataEpoch(own.position())));
    }
    for (Peer peer : peers.values()) {
      peer.step();
      peer.heedItsRecord();
    }
  }

  /** Data outlives every process. A script's epoch, though, may be any number. */
  public long dataEpoch(@Nullable Position position) {
    return position != null && turn.config().traits().reachableByPeers() ? position.dataEpoch() : 0;
  }

  /** Whether every peer has had a chance to contradict the term since we connected. */
  public boolean termChecked() {
    for (Peer peer : peers.values()) {
      if (!peer.asked) {
        return false;
      }
    }
    return true;
  }

  /** The members whose services were seen acting, though this term does not suspect them. */
  public List<String> unrecordedActives(Term term) {
    return peers.values().stream()
        .filter(peer -> peer.actingInSpiteOf == term.epoch() && term.suspect(peer.id) == null)
        .map(peer -> peer.id)
        .toList();
  }

  /**
   * Whether its service was seen acting after its znode said that it had stopped. A restore can
   * bring such a znode back.
   */
  public boolean beliesItsRelease(String member) {
    return peer(member).beliesItsRelease;
  }

  /** How long an election waits for this member's position: a lease, less its silence so far. */
  public long patienceWith(String member) {
    long silence = turn.now() - peer(member).silentSince.orElse(turn.now());
    long shortest = turn.timing().moment();
    return saidToBeDown(member)
        ? shortest
        : Math.max(shortest, turn.timing().leaseNanos() - silence);
  }

  /** Whether its own sidecar says that its service does not answer. */
  public boolean saidToBeDown(String member) {
    MemberRecord said = cluster.snapshot().members().get(member);
    return said != null && said.state().equals(StatusReport.UNKNOWN_ROLE);
  }

  public void answered(String member) {
    peer(member).silentSince = OptionalLong.empty();
  }

  public void silent(String member, long since) {
    Peer peer = peer(member);
    peer.silentSince = OptionalLong.of(Math.min(since, peer.silentSince.orElse(since)));
  }

  /** A question may outlast the member's place in the file. */
  private Peer peer(String member) {
    Peer peer = peers.get(member);
    return peer == null ? new Peer(member) : peer;
  }

  private final class Peer {
    private final String id;
    private boolean asked;
    private boolean sidecarHeard;
    private boolean serviceHeard;

    /** The epoch of the term that its service was seen to act in spite of; else 0. */
    private long actingInSpiteOf;

    private boolean beliesItsRelease;
    private long releasedWhenAsked;

    private OptionalLong silentSince = OptionalLong.empty();
    private @Nullable Call<StatusReport> question;
    private @Nullable Call<ServiceStatus> probe;
    private @Nullable Term termWhenAsked;
    private long askedAt = Turn.LONG_AGO;

    Peer(String id) {
      this.id = id;
    }

    void doubt() {
      asked = false;
      sidecarHeard = false;
      serviceHeard = false;
      question = null;
      probe = null;
      askedAt = Turn.LONG_AGO;
    }

    void step() {
      if ((question != null && question.pending()) || (probe != null && probe.pending())) {
        return;
      }
      if (question != null || probe != null) {
        conclude();
      }
      if (worthAsking() && turn.reached(askedAt + turn.timing().halfLease())) {
        ask();
      }
    }

    /** An active whose sidecar has heard of a later epoch is to be adopted, and not deposed. */
    void heedItsRecord() {
      MemberRecord said = actingInSpiteOf == 0 ? null : cluster.snapshot().members().get(id);
      if (said != null) {
        cluster.knownToHaveBegun(said.epoch());
      }
    }

    private boolean worthAsking() {
      return !sidecarHeard
          || !serviceHeard
          || actingInSpiteOf != 0
          || beliesItsRelease
          || silentSince.isPresent()
          || (replicates && !cluster.snapshot().members().containsKey(id));
    }

    private void ask() {
      askedAt = turn.now();
      termWhenAsked = cluster.term();
      MemberRecord said = cluster.snapshot().members().get(id);
      releasedWhenAsked = said == null ? 0 : said.released();
      Duration timeout = turn.timing().peerTimeout();
      boolean reachable = turn.config().traits().reachableByPeers();
      if (!sidecarHeard || !reachable) {
        question = turn.start(new Request.AskPeer(id, false, timeout));
      }
      if (reachable) {
        probe = turn.start(new Request.Probe(id, timeout));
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
      boolean inQuestion = !serviceHeard || actingInSpiteOf != 0 || beliesItsRelease;
      if (!serviceHeard) {
        cluster.knownToHaveBegun(Math.max(status.epoch(), dataEpoch(status.position())));
      }
      serviceHeard = true;
      actingInSpiteOf = 0;
      Suspect suspect = termWhenAsked == null ? null : termWhenAsked.suspect(id);
      beliesItsRelease =
          inQuestion
              && status.role().mayAct()
              && suspect != null
              && releasedWhenAsked >= suspect.epoch();
      // A stock controller's active is in the breadcrumb, and a store that fences stops its own.
      Traits traits = turn.config().traits();
      // One that its quorum has left may run on, too.
      boolean accountedFor =
          cluster.stock().everSeen() || traits.storageFences() || traits.quorum();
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
