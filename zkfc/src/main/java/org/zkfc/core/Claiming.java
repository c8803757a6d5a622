package org.zkfc.core;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.TermWrite;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;

/** One write that would make this member the holder. The term that is read next says if it did. */
final class Claiming implements Phase {
  private final Context context;
  private final Term claim;
  private final Snapshot seen;
  private final Call<Request.Done> write;
  private final Mandate mandate;
  private final Timeline timeline;
  private final boolean resuming;
  private @Nullable Headstart headstart;

  private Claiming(
      Context context, TermWrite claim, Mandate mandate, Timeline timeline, boolean resuming) {
    this.context = context;
    this.claim = claim.term();
    this.seen = claim.seen();
    this.mandate = mandate;
    this.timeline = timeline;
    this.resuming = resuming;
    write = context.agenda.start(new Request.WriteTerm(claim));
  }

  /** Raises the epoch. The suspects and the members whose waits count are copied unchanged. */
  static Claiming takeOver(Context context, Term term, Mandate mandate) {
    Timeline timeline = new Timeline(context.agenda);
    Succession succession = term.succession().preferring(null);
    if (term.holder() == null) {
      timeline.before("release", succession.releaseMillis());
    } else if (term.heldBy(context.self())) {
      succession = succession.because(Why.RETAKEN.with(context.self()).text());
    } else {
      timeline.before("wait", Agenda.millis(context.agenda.now() - context.holderWatch.heardAt()));
      if (term.active() != null) {
        succession = Succession.after(term.active(), Why.HOLDER_SILENT.with(term.active()).text());
      }
    }
    // Nothing tells in which epoch such a member was activated, so only the clock can exceed it.
    List<String> unrecorded = context.peers.unrecordedActives(term);
    long epoch = unrecorded.isEmpty() ? context.nextEpoch() : context.freshEpoch();
    Term claim =
        term.heldAs(epoch, context.plan.holder(), Term.Stage.PROVING, lease(context))
            .withSuccession(succession);
    for (String member : unrecorded) {
      claim = claim.suspecting(Suspect.presumed(member, term.epoch(), false));
    }
    Claiming claiming =
        new Claiming(context, write(context, claim, null), mandate, timeline, false);
    if (claim.suspects().isEmpty() && context.cluster.snapshot().strayBreadcrumb() == null) {
      claiming.headstart = new Headstart(context, claim, mandate);
    }
    return claiming;
  }

  /** Takes up, in the same epoch, what an earlier run or a claim that landed late has left. */
  static Claiming resume(Context context, Term term) {
    Term claim = term.heldAs(term.epoch(), context.plan.holder(), term.stage(), lease(context));
    return new Claiming(
        context, write(context, claim, null), Mandate.NONE, new Timeline(context.agenda), true);
  }

  /** Starts a new lineage, with this member as its holder only if it adopts. */
  static Claiming found(Context context, Term term) {
    TermWrite.Founding founding =
        new TermWrite.Founding(
            context.plan.incarnation() + "-" + context.agenda.now(), context.cluster.paused());
    return new Claiming(
        context, write(context, term, founding), Mandate.NONE, new Timeline(context.agenda), false);
  }

  private static long lease(Context context) {
    return context.timing.lease().toMillis();
  }

  private static TermWrite write(
      Context context, Term term, TermWrite.@Nullable Founding founding) {
    return new TermWrite(term, context.cluster.snapshot(), founding);
  }

  @Override
  public Phase advance() {
    ClusterFacts cluster = context.cluster;
    if (write.pending() || !cluster.reachable()) {
      return this;
    }
    if (claim.holder() == null || !claim.equals(cluster.term())) {
      boolean nothingChanged = cluster.snapshot().basis().equals(seen.basis());
      return new Standby(
          context, context.agenda.now() + (nothingChanged ? context.timing.eighths(1) : 0));
    }
    timeline.ended("claim");
    Tenure tenure = new Tenure(context, claim, write, mandate, timeline);
    if (claim.stage() == Term.Stage.ADOPTING) {
      return Activating.adopting(context, tenure);
    }
    if (resuming) {
      return resumed(tenure);
    }
    FailoverOrder order = cluster.orderFor(context.self());
    if (order != null) {
      context.triedOrder = order.id();
    }
    return new Proving(context, tenure, headstart);
  }

  private Phase resumed(Tenure tenure) {
    Suspect own = context.service.debt();
    Departure departure = Departure.blameless(Why.SIDECAR_RESTARTED.with(context.self()));
    if (own == null) {
      return new Resigning(context, tenure, departure);
    }
    boolean intact =
        claim.stage() == Term.Stage.ACTIVE && !own.unanswered() && !context.steering.stopping();
    return intact
        ? Active.resumed(context, tenure, own)
        : new Releasing(context, tenure, departure);
  }

  @Override
  public boolean ownsService() {
    return (resuming || claim.stage() == Term.Stage.ADOPTING) && !context.steering.stopping();
  }

  @Override
  public Reason reason() {
    String obstacle = context.cluster.snapshot().obstacle();
    if (obstacle != null) {
      return Why.NO_ZOOKEEPER.with(obstacle);
    }
    return (claim.holder() == null ? Why.FOUNDING : Why.CLAIMING).with(claim.epoch());
  }
}
