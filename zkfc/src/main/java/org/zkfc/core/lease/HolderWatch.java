package org.zkfc.core.lease;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.ClusterFacts;
import org.zkfc.core.cluster.PeerWatch;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.LocalService;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Timing;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/**
 * A standby's side of the lease's second path. Once a renewal is late it asks the holder directly,
 * so that trouble with ZooKeeper alone never causes a failover.
 */
public final class HolderWatch {
  /** Such a lease has no time for both TCP's retries and a new connection to the holder. */
  private static final long SHORT_LEASE_MILLIS = 1000;

  /** Under a short lease, the questions go on for this long after a renewal was late. */
  private static final Duration WARY_FOR = Duration.ofSeconds(30);

  private final Turn turn;
  private final ClusterFacts cluster;
  private final LeaseWait wait;
  private final LocalService service;
  private final PeerWatch peers;
  private UnattendedActive unattended;
  private String watched = "";
  private boolean reconnecting;

  /** Oldest first. They overlap, so that one lost packet costs only one of them. */
  private final List<Call<StatusReport>> questions = new ArrayList<>();

  private @Nullable Call<ServiceStatus> probe;
  private long nextQuestionAt = Turn.LONG_AGO;
  private long waryUntil = Turn.LONG_AGO;
  private long confirmedAt = Turn.LONG_AGO;
  private long answeredAt = Turn.LONG_AGO;
  private long deniedAt = Turn.LONG_AGO;
  private OptionalLong silentSince = OptionalLong.empty();

  public HolderWatch(Facts facts) {
    turn = facts.turn();
    cluster = facts.cluster();
    wait = new LeaseWait(turn, cluster);
    service = facts.service();
    peers = facts.peers();
    unattended = new UnattendedActive(turn, service);
  }

  public void observe(Snapshot snapshot) {
    if (cluster.observe(snapshot)) {
      wait.restart(requireNonNull(cluster.term()));
    }
  }

  public LeaseWait leaseWait() {
    return wait;
  }

  public void step() {
    Term term = cluster.lastTerm();
    String holder = term == null || term.holder() == null ? "" : term.holder().member();
    if (holder.equals(turn.config().self())) {
      return;
    }
    if (term == null || !turn.config().knows(holder) || !holder.equals(watched)) {
      watched = holder;
      waryUntil = Turn.LONG_AGO;
      questions.clear();
      forgetSilence();
      return;
    }
    long interval = retryInterval(term);
    if (!turn.reached(cluster.writeSeenAt() + 3 * interval)) {
      forgetSilence();
      if (turn.now() >= waryUntil) {
        questions.clear();
        return;
      }
      // While renewals arrive, a question that fails means nothing.
      questions.removeIf(Call::failed);
    } else if (term.leaseMillis() <= SHORT_LEASE_MILLIS) {
      waryUntil = turn.after(WARY_FOR);
    }
    Duration timeout = Duration.ofNanos(2 * interval);
    hearLatest(term);
    if (turn.reached(nextQuestionAt)) {
      nextQuestionAt = turn.now() + interval;
      turn.wakeBy(nextQuestionAt);
      questions.add(turn.start(new Request.AskPeer(holder, false, timeout)));
    }
    if (turn.now() - heardAt() >= 3 * interval && turn.config().traits().reachableByPeers()) {
      probeService(interval, timeout);
    }
  }

  /** As {@link Timing#retryInterval}, but by the holder's lease, which may differ from ours. */
  private static long retryInterval(Term term) {
    return Turn.nanos(term.leaseMillis()) / 8;
  }

  /** An answer makes the earlier questions needless. A failure leaves them their chance. */
  private void hearLatest(Term term) {
    for (int i = questions.size() - 1; i >= 0; i--) {
      Call<StatusReport> question = questions.get(i);
      if (question.succeeded()) {
        hear(question, term);
        questions.subList(0, i + 1).clear();
        return;
      }
      if (question.failed()) {
        hear(questions.remove(i), term);
      }
    }
  }

  private void hear(Call<StatusReport> answer, Term term) {
    StatusReport report = answer.value();
    // Our ZooKeeper has fallen behind, or is not the one that the holder uses.
    if (report != null && report.holding() && report.epoch() > term.epoch()) {
      cluster.knownToHaveBegun(report.epoch());
    }
    reconnecting = report != null && servesWithNoTerm(report, term.suspect(watched));
    if (report != null && report.holding() && report.epoch() == term.epoch()) {
      wait.restart(term.leaseMillis());
      confirmedAt = turn.now();
      forgetSilence();
    } else {
      deniedAt = Math.max(deniedAt, answer.startedAt);
      if (report == null && !turn.config().traits().reachableByPeers()) {
        peers.silent(watched, heardAt());
      }
    }
  }

  /** A sidecar that restarted while ZooKeeper was down holds nothing until it has read the term. */
  private static boolean servesWithNoTerm(StatusReport holder, @Nullable Suspect activated) {
    ServiceStatus service = holder.service();
    return holder.epoch() == 0
        && activated != null
        && activated.bound() == Suspect.Bound.NOTHING
        && service != null
        && service.healthy()
        && service.role() == Role.ACTIVE
        && service.instance().equals(activated.instance());
  }

  /** Silence that is measured now is grace that need not be given after the claim. */
  private void probeService(long pause, Duration timeout) {
    unattended.noteCatchingUp();
    if (probe != null && !probe.pending()) {
      unattended.probed(probe);
      if (probe.answered()) {
        silentSince = OptionalLong.empty();
        answeredAt = probe.startedAt;
        peers.answered(watched);
      } else {
        peers.silent(watched, Math.max(heardAt(), answeredAt));
      }
    }
    if (probe == null || (!probe.pending() && turn.reached(probe.startedAt + pause))) {
      probe = turn.start(new Request.Probe(watched, timeout));
      silentSince = OptionalLong.of(silentSince.orElse(turn.now()));
    }
  }

  private void forgetSilence() {
    reconnecting = false;
    if (probe != null) {
      unattended = new UnattendedActive(turn, service);
    }
    probe = null;
    silentSince = OptionalLong.empty();
  }

  /** Whether renewals have stopped arriving, even if the holder answers. */
  public boolean renewalsMissing(Term term) {
    return turn.reached(cluster.writeSeenAt() + 4 * retryInterval(term));
  }

  /** When the holder last showed that it holds. */
  public long heardAt() {
    return Math.max(confirmedAt, cluster.writeSeenAt());
  }

  /** Until when a silent holder's service is known to have worked; empty if we did not see that. */
  public OptionalLong servedUntil() {
    if (unattended.serviceWorks()) {
      return OptionalLong.of(turn.now());
    }
    boolean seen = cluster.activeSeenAt().isPresent() || confirmedAt > cluster.writeSeenAt();
    return seen
        ? OptionalLong.of(Math.max(heardAt(), unattended.workedAt()))
        : OptionalLong.empty();
  }

  public boolean late(Term term) {
    return turn.reached(heardAt() + 4 * retryInterval(term));
  }

  /** A wait that ran out while this process was frozen is not enough: it must have just asked. */
  public boolean gaveUpOn(Term term, String holder) {
    boolean asked = deniedAt > heardAt() && turn.now() - deniedAt <= 6 * retryInterval(term);
    return wait.ranOut() && (asked || !turn.config().knows(holder));
  }

  /** Why a holder that we have given up on is not to be deposed yet; null if it may be. */
  public @Nullable Reason whySpared(Term term, String holder) {
    if (reconnecting && term.active() != null) {
      return ReasonCode.HOLDER_RECONNECTING.with(holder);
    }
    if (!turn.config().knows(holder)
        || !turn.config().traits().reachableByPeers()
        || term.stage() == Term.Stage.ACTIVATING) {
      return null;
    }
    String grounds = unattended.grounds(term.suspect(holder));
    return grounds == null
        ? null
        : ReasonCode.HOLDER_SPARED.with(holder, grounds, turn.config().self());
  }

  /** Whether a standby ought to be replicating, even if the active's sidecar is silent. */
  public boolean activeWorks() {
    Term term = cluster.lastTerm();
    return cluster.activeIsWell()
        || (term != null && watched.equals(term.active()) && unattended.serviceWorks());
  }

  /** For how long this member's service had been silent to us. */
  public long silence(String member) {
    return member.equals(watched) ? turn.now() - silentSince.orElse(turn.now()) : 0;
  }
}
