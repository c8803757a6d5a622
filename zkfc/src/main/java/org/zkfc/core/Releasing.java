package org.zkfc.core;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/** Stops our own service, so that the successor need not. If that fails, the suspect stays. */
final class Releasing extends Holding {
  private final Departure departure;
  private final @Nullable Position delivered;

  Releasing(Context context, Tenure tenure, Departure departure) {
    this(context, tenure, departure, null);
  }

  /** {@code delivered} is a position that a handover's target has just been seen to have. */
  Releasing(Context context, Tenure tenure, Departure departure, @Nullable Position delivered) {
    super(context, tenure);
    this.delivered = delivered;
    this.departure = departure;
    context.steering.stopService(departure.kind() == Departure.Kind.PLANNED);
  }

  @Override
  Phase proceed() {
    Suspect debt = context.service.debt();
    if (debt != null && Serving.mustSelfFence(debt, tenure)) {
      context.steering.stopServiceInTime();
    }
    Reason proof = context.steering.proof();
    Demotion demotion = context.steering.lastDemotion();
    if (demotion == null) {
      return this;
    }
    Term term = tenure.term();
    boolean wasActive = term.stage() == Term.Stage.ACTIVE;
    Succession before = term.succession();
    boolean planned = departure.prefer() != null;
    Succession succession =
        new Succession(
            wasActive ? context.self() : before.previous(),
            departure.cause().text(),
            proof == null ? "" : proof.text(),
            Agenda.millis(agenda.now() - startedAt),
            null,
            planned ? context.self() : before.returnTo());
    tenure.note(term.withSuccession(succession));
    if (debt != null && !debt.presumed() && debt.epoch() == tenure.epoch()) {
      Suspect left =
          debt.abandoned(Agenda.millis(context.service.silentFor()), demotion.processMayRun());
      tenure.note(tenure.term().suspecting(left));
    }
    ServiceStatus last = proof == null ? null : demotion.acknowledged();
    boolean inOrder = departure.kind() == Departure.Kind.PLANNED;
    if (last == null || !last.instance().equals(instance(term))) {
      // The last writes are beyond reach, so this is an ordinary failover after all.
      return new Resigning(
          context, tenure, inOrder ? Departure.blameless(departure.cause()) : departure);
    }
    if (last.position() != null && wasActive && departure.kind() != Departure.Kind.FORCED) {
      tenure.require(last.position());
      if (inOrder && departure.prefer() != null && !last.position().equals(delivered)) {
        return new Draining(context, tenure, departure, departure.prefer(), last.position());
      }
    }
    return new Resigning(context, tenure, departure);
  }

  private String instance(Term term) {
    Suspect own = term.suspect(context.self());
    return own == null ? "" : own.instance();
  }

  @Override
  public Reason reason() {
    return Why.RELEASING.with(departure.cause().text());
  }
}
