package org.zkfc.core.lease;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.LocalService;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.ServiceStatus;

/**
 * The holder's side of the lease: until when no other member will take it for expired, and how much
 * of that the service may be granted.
 */
public final class Lease {
  /** Clocks may run this much apart before a grant outlasts another member's wait. */
  private static final int DRIFT_PERCENT = 10;

  private record Allowance(String instance, long until, long endsAt) {}

  /** One question to each listed peer. */
  private record Round(
      long startedAt,
      LocalService.@Nullable Reading reading,
      Map<String, Call<StatusReport>> questions) {}

  private final Facts facts;
  private final Turn turn;
  private final long epoch;
  private long validUntil = Turn.LONG_AGO;
  private @Nullable Allowance allowance;
  private @Nullable Allowance sent;
  private @Nullable Call<Request.Done> grant;
  private final List<Round> rounds = new ArrayList<>();
  private long roundAt = Turn.LONG_AGO;
  private boolean superseded;
  private OptionalLong refusedSince = OptionalLong.empty();

  Lease(Facts facts, long epoch) {
    this.facts = facts;
    this.turn = facts.turn();
    this.epoch = epoch;
  }

  /**
   * Every other member waits at least {@code length} from {@code startedAt}.
   *
   * @param reading taken before {@code startedAt}, so that no delay can stretch a grant
   */
  void renewed(long startedAt, long length, LocalService.@Nullable Reading reading) {
    validUntil = Math.max(validUntil, startedAt + lessDrift(length));
    if (reading == null) {
      return;
    }
    // The service's clock has run on since the reading, and no slower than the drift allows.
    long age = Math.min(startedAt - reading.receivedAt(), facts.timing().retryInterval());
    long until = reading.clock() + Turn.millis(lessDrift(age + length));
    if (allowance == null
        || !allowance.instance().equals(reading.instance())
        || allowance.until() < until) {
      allowance = new Allowance(reading.instance(), until, reading.receivedAt() + age + length);
    }
  }

  private static long lessDrift(long time) {
    return time / 100 * (100 - DRIFT_PERCENT);
  }

  public long validUntil() {
    return validUntil;
  }

  public boolean valid() {
    return !turn.reached(validUntil);
  }

  /** Whether a peer has told of a later epoch. */
  public boolean superseded() {
    return superseded;
  }

  /**
   * The second path: if every listed member names our epoch, the least wait is a renewal. Rounds
   * overlap, as TCP takes 200 ms or more to send a lost packet again.
   */
  void renewThroughPeers(boolean late, Set<String> listed, long leaseMillis) {
    // A member that we cannot ask must first be struck from the term.
    if (late
        && listed.stream().allMatch(facts.cluster().roster()::knows)
        && turn.reached(roundAt + facts.timing().retryInterval())) {
      startRound(listed);
    }
    // Newest first: an answer to a later question stands in for one that was lost.
    Map<String, Call<StatusReport>> answers = new TreeMap<>();
    for (int i = rounds.size() - 1; i >= 0; i--) {
      Round round = rounds.get(i);
      round
          .questions()
          .forEach(
              (peer, question) -> {
                StatusReport report = question.value();
                if (report != null) {
                  superseded |= report.epoch() > epoch;
                  answers.putIfAbsent(peer, question);
                }
              });
      if (answers.keySet().containsAll(round.questions().keySet())) {
        conclude(round, answers.values(), leaseMillis);
        rounds.subList(0, i + 1).clear();
        return;
      }
    }
    rounds.removeIf(round -> turn.reached(round.startedAt() + facts.timing().halfLease()));
  }

  private void startRound(Set<String> listed) {
    roundAt = turn.now();
    turn.wakeBy(roundAt + facts.timing().retryInterval());
    Map<String, Call<StatusReport>> questions = new TreeMap<>();
    for (String peer : facts.config().peers()) {
      if (listed.contains(peer)) {
        questions.put(
            peer, turn.start(new Request.AskPeer(peer, false, facts.timing().peerTimeout())));
      }
    }
    rounds.add(new Round(roundAt, facts.service().reading(), questions));
  }

  private void conclude(Round round, Collection<Call<StatusReport>> answers, long leaseMillis) {
    long least = leaseMillis;
    for (Call<StatusReport> call : answers) {
      StatusReport report = requireNonNull(call.value());
      // A sidecar that has yet to read a term will wait a whole lease once it does. Its last run
      // cannot have claimed, if it ended while our lease still ran.
      boolean yetToRead = report.epoch() == 0 && call.endedAt() < validUntil;
      if (!yetToRead) {
        least = report.epoch() == epoch ? Math.min(least, report.waitMillis()) : 0;
      }
    }
    if (least > 0) {
      renewed(round.startedAt(), Turn.nanos(least), round.reading());
    }
  }

  /** The time to send along with the activation of this instance, if it has been given any. */
  public OptionalLong firstGrant(String instance) {
    if (allowance == null || !allowance.instance().equals(instance)) {
      return OptionalLong.empty();
    }
    spend(allowance);
    return OptionalLong.of(allowance.until());
  }

  /** Passes each renewal on to the service. Call it only while the term names this suspect. */
  public void keepGranting(Suspect activated) {
    keepGranting(epoch, activated.instance());
  }

  /** For a service that still acts in an earlier epoch. The term binds it by no lease meanwhile. */
  public void keepGrantingUntilAdopted() {
    ServiceStatus status = facts.service().status();
    if (status != null && facts.service().mayAct()) {
      keepGranting(status.epoch(), status.instance());
    }
  }

  private void keepGranting(long activeIn, String instance) {
    // A restored term may name a sidecar that has just started, long after its address moved on.
    if (facts.service().address().held() || facts.peers().termChecked()) {
      facts.service().holdAddress(validUntil);
    }
    LocalService.Reading reading = facts.service().reading();
    if (reading == null) {
      return;
    }
    // A grant is counted from the reading, so an old reading wastes the lease.
    long staleAt = reading.receivedAt() + facts.timing().retryInterval();
    if (turn.reached(staleAt)) {
      facts.service().awaitPoll(staleAt);
    }
    if (allowance == null
        || !allowance.instance().equals(instance)
        || (grant != null && grant.pending())) {
      return;
    }
    if (grant != null && grant.succeeded()) {
      refusedSince = OptionalLong.empty();
    } else if (grant != null && grant.answered() && !facts.service().activating()) {
      refusedSince = OptionalLong.of(refusedSince.orElse(grant.startedAt));
    }
    boolean retry =
        grant != null
            && grant.failed()
            && turn.reached(grant.startedAt + facts.timing().retryInterval());
    if (retry || !allowance.equals(sent)) {
      spend(allowance);
      grant =
          turn.start(
              new Request.Grant(
                  activeIn, instance, allowance.until(), facts.timing().peerTimeout()));
    }
  }

  /** Whether the service has taken no grant for a whole lease, so that it cannot be serving. */
  public boolean refused() {
    return refusedSince.isPresent()
        && turn.reached(refusedSince.getAsLong() + facts.timing().leaseNanos());
  }

  /** Whether the service has acknowledged all that it may be granted. */
  public boolean delivered() {
    return grant != null && grant.succeeded() && Objects.equals(allowance, sent);
  }

  /** As {@link #delivered}, for the floating IP too, which may be all that takes the lease. */
  public boolean deliveredToAll() {
    boolean addressOnly = allowance == null && facts.config().traits().hasFloatingIp();
    return (addressOnly || delivered()) && facts.service().address().heldUntil(validUntil);
  }

  private void spend(Allowance spent) {
    sent = spent;
    facts.service().granted(spent.endsAt());
  }
}
