package org.zkfc.core.phase;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** The service has accepted the role. Clients are pointed here only once it says it is active. */
final class Recovering extends Serving {
  private final HistoryEntry.@Nullable Kind news;
  private final Suspect activated;
  private String progress = "";
  private long progressAt;

  /** {@code news} is how to record the takeover, or null if the service has been active before. */
  Recovering(WonClaim claim, Suspect own, HistoryEntry.@Nullable Kind news) {
    super(claim);
    this.news = news;
    progressAt = startedAt;
    activated = own;
  }

  @Override
  public void enter() {
    describe(activated);
  }

  @Override
  Phase serve() {
    ServiceStatus status = service.status();
    // One that was adopted has clients and replicas already, so it is not treated as a newcomer.
    if (news == HistoryEntry.Kind.ADOPTED && search() != null && status != null) {
      announce();
      return Active.promoted(claim);
    }
    if (status != null && service.current() && !troubled()) {
      if (status.role() == Role.ACTIVE && service.address().held()) {
        announce();
        return Active.promoted(claim);
      }
      if (!status.detail().equals(progress)) {
        progress = status.detail();
        progressAt = turn.now();
      }
      // Nobody is being served meanwhile, so look more often than a health check would.
      long lookAt = service.report().askedAt() + turn.timing().retryInterval() / 16;
      if (turn.reached(lookAt)) {
        service.awaitPoll(lookAt);
      }
    }
    Reason withdrawal = eligibility.withdrawal();
    if (heldByPause()) {
      return eligibility.shuttingDown() ? new Parting(claim, "the cluster is paused") : this;
    }
    if (withdrawal != null && service.current()) {
      return new Releasing(claim, Resignation.blameless(withdrawal));
    }
    if (search() != null || nobodyCouldDoBetter()) {
      progressAt = turn.now();
    }
    return turn.reached(progressAt + turn.timing().transition().toNanos())
        ? new Releasing(claim, Resignation.failure(timedOut("recovering")))
        : this;
  }

  /**
   * It waits for a quorum, as any other member would. To start over would only end their copying.
   */
  private boolean nobodyCouldDoBetter() {
    return held.term().quorum() != null
        && cluster.snapshot().members().values().stream().noneMatch(MemberRecord::candidate);
  }

  @Override
  boolean followed() {
    return news != HistoryEntry.Kind.PROMOTED;
  }

  /** An operator's handover runs to its end. */
  @Override
  boolean heldByPause() {
    return super.heldByPause() && !(news != null && claim.grounds().ordered());
  }

  private void announce() {
    if (news == null) {
      return;
    }
    claim.timeline().ended("recover");
    Succession succession = held.term().succession();
    turn.emit(
        new Effect.Remember(
            new HistoryEntry(
                turn.wallMillis(),
                held.epoch(),
                news,
                self,
                succession.previous(),
                succession.cause(),
                succession.proof(),
                claim.timeline().spans(),
                outageMillis(succession.outage())),
            succession.causeCode()));
  }

  /** By the wall clock only if we did not see it begin, as hosts' clocks differ. */
  private @Nullable Long outageMillis(Succession.@Nullable Outage outage) {
    if (outage == null || news != HistoryEntry.Kind.PROMOTED) {
      return null;
    }
    OptionalLong seenAt = cluster.activeSeenAt();
    long since =
        seenAt.isPresent()
            ? Turn.millis(turn.now() - seenAt.getAsLong())
            : turn.wallMillis() - outage.at();
    return outage.millis() + Math.max(0, since);
  }

  @Override
  Reason servingReason() {
    return service.role() == Role.RECOVERING
        ? ReasonCode.RECOVERING.with(progress.isEmpty() ? "" : ": " + progress)
        : ReasonCode.ACTIVATING.with(held.epoch());
  }
}
