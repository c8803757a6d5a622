package org.zkfc.core;

import java.util.Locale;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;

/** Says the same thing in the log, the member znode and the status. */
final class Reporter {
  /** A failover changes the reason many times, and those writes must not queue before its own. */
  private static final long PUBLISH_DELAY = Agenda.nanos(100);

  private static final long REPEAT_WHILE_STUCK = Agenda.nanos(60_000);

  private final Context context;
  private final Agenda agenda;
  private @Nullable Reason explained;
  private long explainedAt;
  private @Nullable MemberRecord published;
  private OptionalLong notesDueAt = OptionalLong.empty();
  private OptionalLong publishAt = OptionalLong.empty();

  Reporter(Context context) {
    this.context = context;
    this.agenda = context.agenda;
  }

  Standing report(Phase phase) {
    Reason reason = phase.reason();
    StatusReport report = status(phase, reason);
    explain(reason);
    publish(phase, report);
    sendNotes();
    return new Standing(
        report,
        context.service.report().askedAt(),
        context.wait.endsAt(),
        agenda.now() + context.timing.eighths(4));
  }

  private StatusReport status(Phase phase, Reason reason) {
    LocalService service = context.service;
    ClusterFacts cluster = context.cluster;
    Term term = cluster.lastTerm();
    Role role = service.role();
    String unfit = phase.holding() ? null : context.unfit();
    boolean usable = cluster.snapshot().usable();
    boolean steppingAside = phase instanceof Resigning leaving && leaving.stepsAside();
    String whyNot = phase.holding() ? null : context.whyNotCandidate(steppingAside);
    if (whyNot == null && reason.why() == Why.HOLDER_SPARED) {
      whyNot = "it is leaving an active with no sidecar alone";
    }
    return new StatusReport(
        context.self(),
        role == null ? StatusReport.UNKNOWN_ROLE : role.label(),
        service.healthy(),
        term == null ? 0 : term.epoch(),
        active(phase, term),
        reason.text(),
        reason.why().name(),
        phase.getClass().getSimpleName().toLowerCase(Locale.ROOT),
        cluster.paused(),
        usable,
        phase.holding(),
        0,
        unfit,
        whyNot == null && !phase.holding(),
        whyNot,
        context.follower.fault(),
        service.status());
  }

  private @Nullable String active(Phase phase, @Nullable Term term) {
    String stock = context.cluster.snapshot().stockLock();
    if (stock != null) {
      return context.plan.knows(stock) ? stock : null;
    }
    String named = term == null ? null : term.active();
    return context.self().equals(named) && !phase.holding() ? null : named;
  }

  private void explain(Reason reason) {
    boolean calm =
        reason.why() == Why.ACTIVE
            || reason.why() == Why.FOLLOWING
            || reason.why() == Why.OBSERVING;
    if (!reason.equals(explained) || (!calm && agenda.now() - explainedAt >= REPEAT_WHILE_STUCK)) {
      explained = reason;
      explainedAt = agenda.now();
      agenda.emit(new Effect.Explain(reason));
    }
  }

  /** A resignation is recorded once the successor is active, or is slow to be. */
  private void sendNotes() {
    if (context.notes.isEmpty()) {
      return;
    }
    Term term = context.cluster.term();
    boolean electing = term != null && term.active() == null;
    notesDueAt = OptionalLong.of(notesDueAt.orElse(agenda.now() + PUBLISH_DELAY));
    if (!electing || context.stopping || agenda.reached(notesDueAt.getAsLong())) {
      context.notes.forEach(note -> agenda.emit(new Effect.Remember(note)));
      context.notes.clear();
      notesDueAt = OptionalLong.empty();
    }
  }

  /** A holder's release goes into the term itself. */
  private boolean awaited(Phase phase) {
    Term term = context.cluster.lastTerm();
    return !(phase instanceof Holding) && term != null && term.suspect(context.self()) != null;
  }

  private void publish(Phase phase, StatusReport report) {
    MemberRecord member =
        new MemberRecord(
            context.plan.place(),
            report.state(),
            report.healthy(),
            report.candidate(),
            context.nextEpoch() - 1,
            context.service.released(),
            report.reason());
    if (member.equals(published)) {
      publishAt = OptionalLong.empty();
      return;
    }
    boolean othersActOnIt =
        published == null
            || member.healthy() != published.healthy()
            || (member.released() > published.released() && awaited(phase));
    publishAt = OptionalLong.of(publishAt.orElse(agenda.now() + PUBLISH_DELAY));
    if (othersActOnIt || agenda.reached(publishAt.getAsLong())) {
      published = member;
      publishAt = OptionalLong.empty();
      agenda.emit(new Effect.Publish(member));
    }
  }
}
