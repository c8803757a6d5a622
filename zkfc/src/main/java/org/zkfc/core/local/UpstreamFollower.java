package org.zkfc.core.local;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.ClusterFacts;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.QuorumReplication;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** Keeps this member's standby service replicating from the active, and knows when it is not. */
public final class UpstreamFollower {
  /**
   * The longest between two reminders of whom to follow, if there is cause to doubt that it does.
   */
  private static final int LEASES_BETWEEN_REMINDERS = 10;

  private record Following(
      String instance,
      @Nullable String process,
      String upstream,
      @Nullable String address,
      long epoch) {}

  private final Turn turn;
  private final ClusterFacts cluster;
  private final LocalService service;
  private final Facts facts;
  private final DiscardNotes discards;
  private final Detacher detacher;
  private @Nullable String source;
  private long sourceEpoch;
  private @Nullable Call<ServiceStatus> follow;
  private @Nullable Following following;
  private long followedAt;

  private @Nullable Position positionWhenFollowed;

  private boolean doubtful;
  private boolean reminded;
  private int mendings;
  private @Nullable String failure;
  private @Nullable String flaw;
  private long flawedSince;
  private String lastInstance = "";
  private boolean outOfSight;
  private boolean lockedOut;
  private @Nullable Call<Request.Done> offer;

  public UpstreamFollower(Facts facts) {
    turn = facts.turn();
    cluster = facts.cluster();
    service = facts.service();
    this.facts = facts;
    discards = new DiscardNotes(facts);
    detacher = new Detacher(facts);
  }

  /** A claimant copies in the epoch before its own, which its activation must be the first in. */
  public static long copyEpoch(Term claim) {
    return claim.epoch() - 1;
  }

  /** Whom to follow while there is no active, and the epoch of its data; null for nobody. */
  public void copyFrom(@Nullable String member, long dataEpoch) {
    sourceEpoch = dataEpoch;
    source = member;
    if (member != null) {
      step();
    }
  }

  /** New settings may mend a link that was being left for ever longer. */
  public void reconfigured() {
    mendings = 0;
  }

  /** The service has been through a transition, and must be told again. */
  void forget() {
    following = null;
    failure = null;
    flaw = null;
  }

  void step() {
    Term term = cluster.term();
    String upstream = term == null ? null : source != null ? source : leader(term);
    if (source == null && detacher.step()) {
      forget();
    }
    if (reminderDue()) {
      reminded = true;
      following = null;
    } else if (service.silent()) {
      following = null;
    }
    ServiceStatus told = follow == null ? null : follow.value();
    if (told != null) {
      failure = null;
      // Its former upstream may have sent more since the poll.
      Term last = cluster.lastTerm();
      if (last != null && (source != null || last.active() != null)) {
        discards.foresee(told, upstreamEpoch(last));
      }
    }
    discards.lookBack();
    if (follow == null || !follow.pending()) {
      discards.send();
    }
    if (follow != null && (follow.pending() || (follow.failed() && !mayRetry(follow)))) {
      return;
    }
    long toldAt = follow == null ? followedAt : follow.endedAt();
    follow = null;
    ServiceStatus status = service.status();
    if (term == null
        || !cluster.snapshot().usable()
        || status == null
        || status.role() != Role.STANDBY
        || !service.current()) {
      return;
    }
    if (term.source() != null && term.source().member().equals(facts.self())) {
      serveCopies(term, term.source().has());
    }
    if (upstream == null || upstream.equals(facts.self()) || !cluster.roster().knows(upstream)) {
      return;
    }
    long copyIn = term.quorum() == null ? copyEpoch(term) : QuorumReplication.COPY_ONLY;
    long epoch = source != null ? copyIn : term.epoch();
    Following wanted =
        new Following(
            status.instance(),
            service.report().process(),
            upstream,
            turn.config().addresses().get(upstream),
            epoch);
    followedAt = toldAt;
    if (!wanted.equals(following)) {
      mendings = 0;
      tell(wanted, term, status);
    } else if (mendingDue(upstream, term, status)) {
      mendings++;
      tell(wanted, term, status);
    }
  }

  /** With quorum replication it cannot become the active until it is followed. */
  private static @Nullable String leader(Term term) {
    Term.Holder holder = term.holder();
    return holder != null && term.quorum() != null && term.stage() == Term.Stage.ACTIVATING
        ? holder.member()
        : term.active();
  }

  private void tell(Following wanted, Term term, ServiceStatus status) {
    discards.foresee(status, upstreamEpoch(term));
    following = wanted;
    followedAt = turn.now();
    positionWhenFollowed = status.position();
    follow =
        turn.start(
            new Request.StepDown(
                facts.self(), wanted.epoch(), wanted.upstream(), turn.timing().stepDown()));
  }

  /** The epoch of the upstream's data, which for a script need not be the term's. */
  private long upstreamEpoch(Term term) {
    if (source != null) {
      return sourceEpoch;
    }
    return term.needs() == null ? 0 : term.needs().dataEpoch();
  }

  private void serveCopies(Term term, Term.Needs least) {
    if (offer == null
        || (!offer.pending() && turn.reached(offer.endedAt() + turn.timing().renewalInterval()))) {
      offer =
          turn.start(
              new Request.ServeCopies(
                  facts.self(),
                  copyEpoch(term),
                  new Position(least.dataEpoch(), least.offset()),
                  turn.timing().lease()));
    }
  }

  /** A link that is merely down may be in the middle of a copy, so it is left for longer. */
  private boolean mendingDue(String upstream, Term term, ServiceStatus status) {
    ReplicationLink link = status.link();
    long longest = LEASES_BETWEEN_REMINDERS * turn.timing().leaseNanos();
    long first;
    if (link != null && !link.upstream().equals(upstream)) {
      first = turn.timing().retryInterval();
    } else if (link != null && !link.up()) {
      first = turn.timing().leaseNanos() * 2;
    } else if (!Freshness.suffices(status.position(), term)) {
      first = longest;
      if (!Objects.equals(status.position(), positionWhenFollowed)) {
        positionWhenFollowed = status.position();
        followedAt = turn.now();
      }
    } else {
      mendings = 0;
      return false;
    }
    // During a pause an operator may have pointed it elsewhere on purpose.
    return (source != null || !cluster.paused())
        && service.report().askedAt() > followedAt
        && turn.reached(followedAt + Math.min(first << Math.min(mendings, 8), longest));
  }

  /**
   * A restart may have gone unseen, or a call that we or our last run gave up on may have landed.
   */
  private boolean reminderDue() {
    return following != null
        && (doubtful
            || (!reminded && service.floor() == 0)
            || (following.instance().isEmpty() && following.process() == null))
        && turn.now() - followedAt >= LEASES_BETWEEN_REMINDERS * turn.timing().leaseNanos();
  }

  private boolean mayRetry(Call<ServiceStatus> failed) {
    // A service that checks epochs refuses a late call by itself.
    doubtful |= !failed.answered() && service.floor() == 0;
    following = null;
    failure = "telling the service whom to follow failed: " + failed.failure();
    return turn.reached(failed.endedAt() + turn.timing().renewalInterval());
  }

  /** Whether nothing of ours is on its way to the service that could undo an activation. */
  boolean idle() {
    return (follow == null || !follow.pending())
        && (offer == null || !offer.pending())
        && detacher.idle();
  }

  /** Compares the latest poll with what should be. */
  public void inspect(boolean upstreamWorks) {
    Term term = cluster.lastTerm();
    ServiceStatus status = service.status();
    // What a process did while it gave us no answer may have been wrong all along.
    boolean ranUnseen =
        status != null
            && (lockedOut
                || (outOfSight
                    && !lastInstance.isEmpty()
                    && lastInstance.equals(status.instance())));
    outOfSight = status == null;
    lockedOut = service.lockedOut();
    lastInstance = status == null ? lastInstance : status.instance();
    if (status != null && status.role() != Role.STANDBY) {
      flaw = null;
    }
    String active = term == null ? null : term.active();
    if (term == null || active == null || status == null || status.role() != Role.STANDBY) {
      return;
    }
    String found = active.equals(facts.self()) ? null : flawIn(status, active, term);
    if (flaw == null) {
      flawedSince = ranUnseen ? Turn.LONG_AGO : turn.now();
    }
    if (found == null || flaw != null || upstreamWorks) {
      flaw = found;
    }
  }

  private @Nullable String flawIn(ServiceStatus status, String active, Term term) {
    ReplicationLink link = status.link();
    if (link != null && !(link.up() && link.upstream().equals(active))) {
      String what = link.upstream().equals(active) ? "its link is down" : "it follows another";
      return failure != null ? failure : link.detail().isEmpty() ? what : link.detail();
    }
    if (failure != null) {
      return failure;
    }
    return Freshness.suffices(status.position(), term)
        ? null
        : "it lacks writes that are older than election.max-lag, or of the present epoch";
  }

  /** Why it is not replicating; null if it is, or is only changing over to a new active. */
  public @Nullable String fault() {
    return flaw != null
            && (lacksAllOfTheEpoch() || turn.reached(flawedSince + turn.timing().halfLease()))
        ? flaw
        : null;
  }

  /** Whether it has come back empty or old, beside an active that is long established. */
  private boolean lacksAllOfTheEpoch() {
    Term term = cluster.lastTerm();
    Term.Needs needs = term == null ? null : term.needs();
    Position has = service.position();
    return needs != null
        && needs.offset() > 0
        && has != null
        && has.dataEpoch() < needs.dataEpoch();
  }
}
