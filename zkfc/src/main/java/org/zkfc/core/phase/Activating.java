package org.zkfc.core.phase;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.Forks;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.cluster.Quorums;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.RecordedQuorum;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Quorum;
import org.zkfc.health.QuorumReplication;
import org.zkfc.health.QuorumStatus;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/**
 * Identifies the process, writes it down as the suspect, and only then activates it, once. In that
 * order, a successor always knows of an activation that can still land.
 */
final class Activating extends Holding {
  private final boolean adopting;
  private @Nullable Call<Request.Identity> identify;
  private @Nullable Warrant warrant;
  private QuorumReplication.@Nullable Mandate mandate;
  private @Nullable Suspect suspect;
  private @Nullable Call<Request.Done> activation;

  private Activating(WonClaim claim, boolean adopting) {
    super(claim);
    this.adopting = adopting;
  }

  /** {@code identify} is one that is under way already, if there is one. */
  static Activating elected(WonClaim claim, @Nullable Call<Request.Identity> identify) {
    Activating activating = new Activating(claim, false);
    activating.identify = identify;
    return activating;
  }

  static Activating warranted(WonClaim claim, Warrant warrant) {
    Activating activating = new Activating(claim, false);
    activating.warrant = warrant;
    return activating;
  }

  /** The service is expected to be active already. */
  static Activating adopting(WonClaim claim) {
    return new Activating(claim, true);
  }

  @Override
  Phase proceed() {
    if (suspect != null && activation != null) {
      return awaitAnswer(suspect, activation);
    }
    if (adopting && stopper.stopping()) {
      return leaseLost();
    }
    Resignation setback = adopting ? null : setback();
    List<String> unrecorded = facts.peers().unrecordedActives(held.term());
    if (setback == null && !adopting && !unrecorded.isEmpty()) {
      setback = Resignation.blameless(ReasonCode.UNRECORDED_ACTIVE.with(unrecorded.get(0)));
    }
    String stray = cluster.stock().strayActive();
    if (setback == null && stray != null) {
      Resignation superseded = Resignation.blameless(ReasonCode.STRAY_BREADCRUMB.with(stray));
      return adopting ? new Releasing(claim, superseded) : abandon(superseded);
    }
    if (setback == null && overdue()) {
      setback = Resignation.blameless(timedOut("preparing the activation"));
    }
    if (setback != null) {
      return abandon(setback);
    }
    if (adopting) {
      held.renewThroughPeers();
      held.lease.keepGrantingUntilAdopted();
    }
    if (identify == null) {
      // An earlier sidecar may have given the address more time than the term is about to say.
      if (stopper.idle() && (!adopting || !service.mayAct() || service.address().held())) {
        identify = turn.start(new Request.Identify(turn.timing().healthTimeout()));
      }
    } else if (suspect == null) {
      return identify.pending() ? this : recordSuspect(identify);
    } else if (held.written() && held.lease.valid() && (adopting || facts.peers().termChecked())) {
      activation =
          turn.start(
              new Request.Activate(
                  identify.id,
                  held.epoch(),
                  held.lease.firstGrant(suspect.instance()),
                  mandate,
                  turn.timing().transition()));
      service.activating(activation);
    }
    return this;
  }

  private Phase recordSuspect(Call<Request.Identity> identified) {
    Request.Identity identity = identified.value();
    if (identity == null) {
      return abandon(failure(identified.failure()));
    }
    ServiceStatus status = identity.status();
    if (!status.healthy() || status.role() == Role.OBSERVER || status.role().mayAct() != adopting) {
      return abandon(failure("it is " + (status.healthy() ? status.role().label() : "unhealthy")));
    }
    if (status.obstacle() != null) {
      return abandon(failure(status.obstacle()));
    }
    Reason stale = Freshness.shortfall(self, status.position(), held.term());
    if (stale != null && !claim.grounds().forced()) {
      return abandon(Resignation.blameless(stale));
    }
    if (warrant != null && !warrant.has().equals(status.position())) {
      return abandon(failure("its position has changed since it detached"));
    }
    service.aboutToActivate(identity);
    if (status.quorum() != null) {
      recordQuorum(status.quorum());
    }
    // What an adopted service was granted before is unknown, until this activation replaces it.
    Suspect.Bound bound = adopting ? Suspect.Bound.NOTHING : Serving.bound(turn.config(), status);
    suspect =
        new Suspect(
            self,
            held.epoch(),
            false,
            status.instance(),
            // A script activates whichever process is there by then, so only a later poll can tell.
            turn.config().traits().exitIsProof() ? identity.process() : null,
            bound,
            held.term().leaseMillis(),
            true,
            0,
            false);
    service.suspect(suspect);
    FailoverOrder order = cluster.orderFor(self);
    boolean chosen = order != null && order.force();
    // In an adoption, a service that is still active under the new term clears all the others.
    held.write(
        (adopting && !chosen ? held.term() : Forks.record(held.term(), status))
            .withSuspects(List.of(suspect))
            .withMembers(turn.config().members())
            .withStage(Term.Stage.ACTIVATING));
    return this;
  }

  /** It goes into the term with the suspect, so a successor knows whom to wait for. */
  private void recordQuorum(QuorumStatus status) {
    RecordedQuorum before = requireNonNull(held.term().quorum());
    long dataEpoch = Math.max(before.dataEpoch(), status.lastDataEpoch());
    // Of a service that is adopted, all that is known is that it has its own writes.
    Quorum known = new Quorum(List.of(self), 1);
    if (warrant != null) {
      Quorum first = Quorums.first(before, turn.config().members(), status.minCopies(), self);
      known = Quorums.covering(before, first, self);
      mandate = new QuorumReplication.Mandate(first, ++dataEpoch, warrant.proven());
    }
    held.note(
        held.term()
            .withQuorum(
                new RecordedQuorum(
                    known.members(),
                    known.copies(),
                    held.epoch(),
                    dataEpoch,
                    before.presumed() && !adopting)));
  }

  private Phase awaitAnswer(Suspect activated, Call<Request.Done> call) {
    held.renewThroughPeers();
    if (call.pending()) {
      held.lease.keepGranting(activated);
      return held.mustSelfFence(activated) ? leaseLost() : this;
    }
    if (call.failed()) {
      return adopting && mayActivateAgain()
          ? abandon(failure(call.failure()))
          : new Releasing(claim, failure(call.failure()));
    }
    claim.timeline().ended("activate");
    service.changed();
    Suspect answered = activated.answered();
    if (adopting && identify != null && identify.value() != null) {
      answered =
          answered.boundBy(
              Serving.bound(turn.config(), identify.value().status()), answered.leaseMillis());
    }
    HistoryEntry.Kind kind = adopting ? HistoryEntry.Kind.ADOPTED : HistoryEntry.Kind.PROMOTED;
    return new Recovering(claim, answered, kind);
  }

  /** A second activation must not hide one that can still land. */
  private boolean mayActivateAgain() {
    return (activation != null && activation.answered())
        || !turn.config().traits().onlyAnExitEndsActivation();
  }

  private Resignation failure(String why) {
    return Resignation.failure(ReasonCode.ACTIVATION_FAILED.with(self, why));
  }

  /** Gives up, with the service as it was. */
  private Phase abandon(Resignation resignation) {
    if (adopting) {
      return new Unadopted(claim, resignation);
    }
    takeBack();
    return new Resigning(claim, resignation);
  }

  private void takeBack() {
    if (suspect != null) {
      service.release(held.epoch());
      service.changed();
    }
  }

  @Override
  Phase lost() {
    if (activation == null && !adopting) {
      takeBack();
    }
    // A service that was to be adopted stays as it is, until a term says otherwise.
    boolean adoptAgain = cluster.termMissing() && !held.lease.superseded() && mayActivateAgain();
    return adopting && (activation == null || adoptAgain) ? phases.standby() : super.lost();
  }

  @Override
  public boolean ownsService() {
    return adopting || identify != null;
  }

  @Override
  public boolean keepsPeersWaiting() {
    return adopting || activation != null;
  }

  @Override
  public Reason reason() {
    return ReasonCode.ACTIVATING.with(held.epoch());
  }
}
