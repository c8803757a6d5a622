package org.zkfc.core;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.TermWrite;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;

/** One epoch as its holder: keeps the term saying what the phases want, and renews it. */
final class Tenure {
  private record Write(
      Call<Request.Done> call,
      Term term,
      Snapshot seen,
      long length,
      LocalService.@Nullable Reading reading) {}

  final Lease lease;
  final Timeline timeline;
  final Mandate mandate;
  final long wonAt;
  private final Context context;
  private final Agenda agenda;
  private Term wanted;
  private @Nullable Term stored;
  private boolean urgent;
  private Duration grantLength;
  private @Nullable Write write;
  private long renewedAt = Agenda.LONG_AGO;

  Tenure(Context context, Term won, Call<Request.Done> claim, Mandate mandate, Timeline timeline) {
    this.context = context;
    this.agenda = context.agenda;
    this.mandate = mandate;
    this.timeline = timeline;
    wonAt = agenda.now();
    wanted = won;
    grantLength = context.timing.lease();
    lease = new Lease(context, won.epoch());
    if (claim.succeeded()) {
      stored = won;
      renewedAt = claim.startedAt;
      lease.renewed(renewedAt, grantLength.toNanos(), null);
    }
  }

  long epoch() {
    return wanted.epoch();
  }

  Term term() {
    return wanted;
  }

  /** Writes this as soon as possible. */
  void write(Term next) {
    wanted = next;
    urgent = true;
  }

  /** Writes this along with the next write. */
  void note(Term next) {
    wanted = next;
  }

  /** The old active has stopped at this position, so no successor may have less. */
  void require(Position last) {
    if (Eligibility.suffices(last, wanted)) {
      note(wanted.withNeeds(Eligibility.needs(last)));
    }
  }

  /** Whether ZooKeeper has acknowledged everything that was asked for. */
  boolean written() {
    return !urgent && wanted.equals(stored);
  }

  /** From the next write on, renewals grant this long. The term must record as much. */
  void grantFor(Duration length) {
    grantLength = length;
  }

  /** Whether a renewal has only just succeeded. If not, one is asked for. */
  boolean justRenewed() {
    boolean fresh = agenda.now() - renewedAt <= context.timing.eighths(2);
    urgent |= !fresh && (write == null || !write.call().pending());
    return fresh;
  }

  boolean lost() {
    ClusterFacts cluster = context.cluster;
    Term term = cluster.term();
    boolean ours =
        term != null && term.epoch() == epoch() && context.plan.holder().equals(term.holder());
    return lease.superseded()
        || (cluster.reachable() && (!ours || cluster.snapshot().stockLock() != null));
  }

  /** Only an acknowledged write renews: one whose reply was lost may never have landed. */
  void absorb() {
    if (write != null && write.call().succeeded()) {
      stored = write.term();
      renewedAt = write.call().startedAt;
      if (stored.holder() != null) {
        lease.renewed(renewedAt, write.length(), write.reading());
      }
      write = null;
    }
  }

  /** Renews through the other members while ZooKeeper does not answer. */
  void renewThroughPeers() {
    // Members whom we would not ask must first be struck from the term.
    if (stored != null && stored.members().equals(context.plan.members())) {
      lease.renewThroughPeers(agenda.reached(renewedAt + context.timing.eighths(3)));
    }
  }

  void flush() {
    Snapshot seen = context.cluster.snapshot();
    if (!context.cluster.reachable() || lost() || (write != null && !mayRetry(write, seen))) {
      return;
    }
    if (urgent
        || write != null
        || !seen.lockIsMine()
        || agenda.reached(renewedAt + context.timing.eighths(2))) {
      urgent = false;
      Call<Request.Done> call =
          agenda.start(new Request.WriteTerm(new TermWrite(wanted, seen, null)));
      write = new Write(call, wanted, seen, grantLength.toNanos(), context.service.reading());
    }
  }

  private boolean mayRetry(Write last, Snapshot seen) {
    return last.call().failed()
        && (!seen.basis().equals(last.seen().basis())
            || agenda.reached(last.call().endedAt() + context.timing.eighths(1) / 4));
  }
}
