package org.zkfc.core;

import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/**
 * A standby's side of the lease's second path. Once a renewal is late it asks the holder directly,
 * so that trouble with ZooKeeper alone never causes a failover.
 */
final class HolderWatch {
  private final Plan plan;
  private final Agenda agenda;
  private final ClusterFacts cluster;
  private final Wait wait;
  private final LocalService service;
  private final PeerWatch peers;
  private Reprieve reprieve;
  private String watched = "";
  private boolean reconnecting;
  private @Nullable Call<StatusReport> question;
  private @Nullable Call<ServiceStatus> probe;
  private long nextQuestionAt = Agenda.LONG_AGO;
  private long confirmedAt = Agenda.LONG_AGO;
  private long answeredAt = Agenda.LONG_AGO;
  private long deniedAt = Agenda.LONG_AGO;
  private OptionalLong silentSince = OptionalLong.empty();

  HolderWatch(
      Plan plan,
      Agenda agenda,
      ClusterFacts cluster,
      Wait wait,
      LocalService service,
      PeerWatch peers) {
    this.plan = plan;
    this.agenda = agenda;
    this.cluster = cluster;
    this.wait = wait;
    this.service = service;
    this.peers = peers;
    reprieve = new Reprieve(plan.timing(), agenda, service);
  }

  void step() {
    Term term = cluster.lastTerm();
    String holder = term == null || term.holder() == null ? "" : term.holder().member();
    if (holder.equals(plan.self())) {
      return;
    }
    long eighth = term == null ? 0 : eighth(term);
    if (term == null
        || !plan.knows(holder)
        || !holder.equals(watched)
        || !agenda.reached(cluster.writeSeenAt() + 3 * eighth)) {
      watched = holder;
      question = null;
      forgetSilence();
      return;
    }
    Duration timeout = Duration.ofNanos(2 * eighth);
    if (question != null && !question.pending()) {
      hear(question, term);
      question = null;
    }
    if (question == null && agenda.reached(nextQuestionAt)) {
      nextQuestionAt = agenda.now() + eighth;
      question = agenda.start(new Request.AskPeer(holder, false, timeout));
    }
    if (agenda.now() - heardAt() >= 3 * eighth && plan.traits().reachableByPeers()) {
      probeService(eighth, timeout);
    }
  }

  private static long eighth(Term term) {
    return Agenda.nanos(term.leaseMillis()) / 8;
  }

  private void hear(Call<StatusReport> answer, Term term) {
    StatusReport report = answer.value();
    reconnecting = report != null && servesWithNoTerm(report, term.suspect(watched));
    if (report != null && report.holding() && report.epoch() == term.epoch()) {
      wait.restart(term.leaseMillis());
      confirmedAt = agenda.now();
      forgetSilence();
    } else {
      deniedAt = answer.startedAt;
      if (report == null && !plan.traits().reachableByPeers()) {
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
    reprieve.noteCatchingUp();
    if (probe != null && !probe.pending()) {
      reprieve.probed(probe);
      if (probe.answered()) {
        silentSince = OptionalLong.empty();
        answeredAt = probe.startedAt;
        peers.answered(watched);
      } else {
        peers.silent(watched, Math.max(heardAt(), answeredAt));
      }
    }
    if (probe == null || (!probe.pending() && agenda.reached(probe.startedAt + pause))) {
      probe = agenda.start(new Request.Probe(watched, timeout));
      silentSince = OptionalLong.of(silentSince.orElse(agenda.now()));
    }
  }

  private void forgetSilence() {
    reconnecting = false;
    if (probe != null) {
      reprieve = new Reprieve(plan.timing(), agenda, service);
    }
    probe = null;
    silentSince = OptionalLong.empty();
  }

  /** When the holder last showed that it holds. */
  long heardAt() {
    return Math.max(confirmedAt, cluster.writeSeenAt());
  }

  boolean late(Term term) {
    return agenda.reached(heardAt() + 4 * eighth(term));
  }

  /** A wait that ran out while this process was frozen is not enough: it must have just asked. */
  boolean gaveUpOn(Term term, String holder) {
    boolean asked = deniedAt > heardAt() && agenda.now() - deniedAt <= 6 * eighth(term);
    return wait.ranOut() && (asked || !plan.knows(holder));
  }

  /** Why a holder that we have given up on is not to be deposed yet; null if it may be. */
  @Nullable Reason reprieve(Term term, String holder) {
    if (reconnecting && term.active() != null) {
      return Why.HOLDER_RECONNECTING.with(holder);
    }
    if (!plan.knows(holder)
        || !plan.traits().reachableByPeers()
        || term.stage() == Term.Stage.ACTIVATING) {
      return null;
    }
    String grounds = reprieve.grounds(term.suspect(holder));
    return grounds == null ? null : Why.HOLDER_SPARED.with(holder, grounds, plan.self());
  }

  /** Whether the holder's sidecar is silent, and its service works on. */
  boolean serviceWorksUnattended() {
    Term term = cluster.lastTerm();
    return term != null && watched.equals(term.active()) && reprieve.serviceWorks();
  }

  /** For how long this member's service had been silent to us. */
  long silence(String member) {
    return member.equals(watched) ? agenda.now() - silentSince.orElse(agenda.now()) : 0;
  }
}
