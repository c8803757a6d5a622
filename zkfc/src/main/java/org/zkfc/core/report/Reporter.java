package org.zkfc.core.report;

import java.util.Locale;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.Eligibility;
import org.zkfc.core.cluster.ClusterFacts;
import org.zkfc.core.lease.LeaseWait;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.LocalService;
import org.zkfc.core.phase.Holding;
import org.zkfc.core.phase.Phase;
import org.zkfc.core.phase.Resigning;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;

/** Says the same thing in the log, the member znode and the status. */
public final class Reporter {
  /** A failover changes the reason many times, and those writes must not queue before its own. */
  private static final long PUBLISH_DELAY = Turn.nanos(100);

  private static final long REPEAT_WHILE_STUCK = Turn.nanos(60_000);

  private final Facts facts;
  private final Turn turn;
  private final Eligibility eligibility;
  private final LeaseWait wait;
  private @Nullable Reason explained;
  private long explainedAt;
  private @Nullable MemberRecord published;
  private OptionalLong notesDueAt = OptionalLong.empty();
  private OptionalLong publishAt = OptionalLong.empty();

  public Reporter(Facts facts, Eligibility eligibility, LeaseWait wait) {
    this.eligibility = eligibility;
    this.wait = wait;
    this.facts = facts;
    this.turn = facts.turn();
  }

  public ControllerStatus report(Phase phase) {
    Reason reason = phase.reason();
    StatusReport report = status(phase, reason);
    explain(reason);
    publish(phase, report);
    sendNotes();
    return new ControllerStatus(
        report,
        facts.service().report().askedAt(),
        wait.endsAt(),
        turn.now() + facts.timing().halfLease(),
        phase instanceof Holding holding ? holding.leaseEndsAt() : wait.endsAt());
  }

  private StatusReport status(Phase phase, Reason reason) {
    LocalService service = facts.service();
    ClusterFacts cluster = facts.cluster();
    Term term = cluster.lastTerm();
    Role role = service.role();
    String unfit = phase.keepsPeersWaiting() ? null : eligibility.unfit();
    boolean usable = cluster.snapshot().usable() && !cluster.unresponsive();
    boolean steppingAside = phase instanceof Resigning leaving && leaving.stepsAside();
    String whyNot = phase.keepsPeersWaiting() ? null : eligibility.whyNotCandidate(steppingAside);
    if (whyNot == null) {
      whyNot =
          switch (reason.code()) {
            case HOLDER_SPARED -> "it is leaving an active with no sidecar alone";
            case SURVEYING -> "it cannot tell whether another member is active";
            case DIVERGED -> "the members hold unrelated data";
            default -> null;
          };
    }
    return new StatusReport(
        facts.self(),
        role == null ? StatusReport.UNKNOWN_ROLE : role.label(),
        service.healthy(),
        term == null ? 0 : term.epoch(),
        active(phase, term),
        reason.text(),
        reason.code().name(),
        phase.getClass().getSimpleName().toLowerCase(Locale.ROOT),
        cluster.paused(),
        usable,
        phase.keepsPeersWaiting(),
        0,
        unfit,
        whyNot == null && !phase.keepsPeersWaiting(),
        whyNot,
        eligibility.replicationFault(),
        service.status(),
        StatusReport.OWN_VERSION);
  }

  private @Nullable String active(Phase phase, @Nullable Term term) {
    String stock = facts.cluster().stock().lockHolder();
    if (stock != null) {
      return facts.config().knows(stock) ? stock : null;
    }
    String named = term == null ? null : term.active();
    return facts.self().equals(named) && !phase.keepsPeersWaiting() ? null : named;
  }

  private void explain(Reason reason) {
    boolean calm =
        reason.code() == ReasonCode.ACTIVE
            || reason.code() == ReasonCode.FOLLOWING
            || reason.code() == ReasonCode.DRAINED
            || reason.code() == ReasonCode.OBSERVING;
    if (!reason.equals(explained) || (!calm && turn.now() - explainedAt >= REPEAT_WHILE_STUCK)) {
      explained = reason;
      explainedAt = turn.now();
      turn.emit(new Effect.Explain(reason));
    }
  }

  /** A resignation is recorded once the successor is active, or is slow to be. */
  private void sendNotes() {
    if (turn.notes().isEmpty()) {
      return;
    }
    Term term = facts.cluster().term();
    boolean electing = term != null && term.active() == null;
    notesDueAt = OptionalLong.of(notesDueAt.orElse(turn.now() + PUBLISH_DELAY));
    if (!electing || eligibility.shuttingDown() || turn.reached(notesDueAt.getAsLong())) {
      turn.notes().forEach(note -> turn.emit(new Effect.Remember(note, null)));
      turn.notes().clear();
      notesDueAt = OptionalLong.empty();
    }
  }

  /** A holder's release goes into the term itself. */
  private boolean awaited(Phase phase) {
    Term term = facts.cluster().lastTerm();
    return !(phase instanceof Holding) && term != null && term.suspect(facts.self()) != null;
  }

  private void publish(Phase phase, StatusReport report) {
    MemberRecord member =
        new MemberRecord(
            facts.config().place(),
            report.state(),
            report.healthy(),
            report.candidate(),
            facts.nextEpoch() - 1,
            facts.service().released(),
            report.reason(),
            facts.config().addresses().get(facts.self()),
            facts.cluster().roster().known(),
            facts.service().detached());
    if (member.equals(published)) {
      publishAt = OptionalLong.empty();
      return;
    }
    boolean othersActOnIt =
        published == null
            || member.healthy() != published.healthy()
            || (member.detached() != null
                && (!member.detached().equals(published.detached())
                    || member.candidate() != published.candidate()))
            || !Objects.equals(member.members(), published.members())
            || (member.released() > published.released() && awaited(phase));
    publishAt = OptionalLong.of(publishAt.orElse(turn.now() + PUBLISH_DELAY));
    if (othersActOnIt || turn.reached(publishAt.getAsLong())) {
      published = member;
      publishAt = OptionalLong.empty();
      facts.cluster().publishing(member);
      turn.emit(new Effect.Publish(member));
    }
  }
}
