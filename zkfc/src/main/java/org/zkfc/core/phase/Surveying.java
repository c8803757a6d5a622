package org.zkfc.core.phase;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.SuccessorSearch;
import org.zkfc.core.cluster.Divergence;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.cluster.Quorums;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.QuorumStatus;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;

/**
 * There is no term, and that proves nothing: any member may be active. Asks them all, and then
 * starts a new term that either adopts the one active or suspects everybody.
 */
final class Surveying extends Phase {
  private final Map<String, Call<?>> round = new TreeMap<>();
  private long roundAt = Turn.LONG_AGO;

  /** Carried from round to round only while each needs it, so that its findings are recent. */
  private @Nullable SuccessorSearch search;

  private Reason reason;

  Surveying(Phases phases) {
    super(phases);
    reason =
        ReasonCode.ASKING_EVERYONE.with(
            turn.config().base(), String.join(", ", turn.config().peers()));
  }

  @Override
  public Phase advance() {
    if (!cluster.termMissing() || !cluster.snapshot().usable()) {
      return phases.standby();
    }
    Suspect own = service.ownSuspect();
    if (own != null
        && !own.presumed()
        && adoptable()
        && service.failure(own) == null
        && followed()) {
      // We made it active and it still is, so nobody has been promoted since.
      return found(Map.of(), turn.config().members(), true);
    }
    if (round.values().stream().anyMatch(Call::pending)) {
      return this;
    }
    if (roundAt != Turn.LONG_AGO && (!round.isEmpty() || turn.config().peers().isEmpty())) {
      // Ours is read last, so that a true active is never behind what its replicas said.
      long answeredAt = round.values().stream().mapToLong(Call::endedAt).max().orElse(roundAt);
      if (!service.awaitPoll(answeredAt)) {
        return this;
      }
      SuccessorSearch ongoing = search;
      search = null;
      Phase next = conclude(answers(), ongoing);
      round.clear();
      if (next != this) {
        return next;
      }
    }
    if (turn.reached(roundAt + turn.timing().retryInterval())) {
      ask();
    }
    return this;
  }

  /** With quorum replication an active is replaced without being stopped, once it is deserted. */
  private boolean followed() {
    ServiceStatus status = service.status();
    QuorumStatus quorum = status == null ? null : status.quorum();
    return quorum == null
        || quorum.followers().size() + 1 >= Quorums.full(turn.config().members(), 0).copies();
  }

  private void ask() {
    roundAt = turn.now();
    Duration timeout = turn.timing().peerTimeout();
    for (String peer : turn.config().peers()) {
      Traits traits = turn.config().traits();
      // Only its sidecar can answer for a service that has no data to start on.
      boolean bySidecar = traits.quorum() && cluster.snapshot().members().containsKey(peer);
      round.put(
          peer,
          traits.reachableByPeers() && !bySidecar
              ? turn.start(new Request.Probe(peer, timeout))
              : turn.start(new Request.AskPeer(peer, true, timeout)));
    }
  }

  private Map<String, ServiceStatus> answers() {
    Map<String, ServiceStatus> answers = new TreeMap<>();
    round.forEach(
        (member, call) -> {
          Object answer = call.value();
          if (answer instanceof StatusReport report) {
            cluster.heardOf(report.epoch());
            answer = report.service();
          }
          if (answer instanceof ServiceStatus status) {
            answers.put(member, status);
          }
        });
    if (service.status() != null) {
      answers.put(self, service.status());
    }
    answers.values().forEach(status -> cluster.heardOf(status.epoch()));
    return answers;
  }

  private Phase conclude(Map<String, ServiceStatus> answers, @Nullable SuccessorSearch ongoing) {
    List<String> suspects = new ArrayList<>();
    List<String> silent = new ArrayList<>();
    List<String> acting = acting(answers);
    for (String member : turn.config().members()) {
      ServiceStatus status = answers.get(member);
      boolean confirmed = cluster.confirmedDown(member, Control.NO_TERM);
      if (status != null || !confirmed) {
        suspects.add(member);
      }
      boolean unknown = status == null || (loading(status) && mayReplicate(answers));
      if (unknown && !confirmed && !acting.contains(member)) {
        silent.add(member);
      }
    }
    boolean chosen = chosen();
    boolean ours = acting.equals(List.of(self));
    if (acting.size() == 1 && !ours && !chosen) {
      reason =
          requireNonNullElse(
              Divergence.among(answers),
              ReasonCode.AWAITING_ADOPTION.with(turn.config().base(), acting.get(0)));
      return this;
    }
    boolean waited = turn.reached(startedAt + turn.timing().leaseNanos());
    // One that locks us out may well be active, and ours must be able to replace it.
    boolean passOver =
        waited
            && turn.config().traits().storageFences()
            && (ours || eligibility.unfit() == null)
            && round.values().stream().noneMatch(Call::lockedOut);
    if (!silent.isEmpty() && !passOver) {
      reason =
          waited
              ? missing(silent, answers)
              : ReasonCode.ASKING_EVERYONE.with(turn.config().base(), String.join(", ", silent));
      return this;
    }
    Reason divergence = chosen ? null : Divergence.among(answers);
    if (divergence != null) {
      reason = divergence;
      return this;
    }
    boolean adopt = ours && adoptable() && (chosen || hasNewestData(answers));
    String spared = ours && !adopt ? groundsToSpare(ongoing) : null;
    if (spared != null) {
      reason = ReasonCode.NOT_ADOPTED.with(self, spared);
      return this;
    }
    if (!adopt && !chosen && cluster.paused()) {
      reason = ReasonCode.PAUSED.with();
      return this;
    }
    return found(answers, suspects, adopt);
  }

  private static List<String> acting(Map<String, ServiceStatus> answers) {
    return answers.keySet().stream()
        .filter(id -> requireNonNull(answers.get(id)).role().mayAct())
        .toList();
  }

  /** Why our service, the one active, is left alone although it cannot be adopted; else null. */
  private @Nullable String groundsToSpare(@Nullable SuccessorSearch ongoing) {
    ServiceStatus own = requireNonNull(service.status());
    if (stopper.stopping() || adoptable()) {
      return null;
    }
    if (own.obstacle() != null) {
      return own.obstacle();
    }
    search = ongoing == null ? new SuccessorSearch(facts, stopper) : ongoing;
    if (search.step(true, null)) {
      return null;
    }
    return (own.healthy() ? "its priority is 0" : "it is unhealthy (" + own.detail() + ")")
        + ", and nobody could take over";
  }

  /** Whether an operator has chosen this member's data over the others'. */
  private boolean chosen() {
    FailoverOrder order = cluster.orderFor(self);
    return order != null && order.force();
  }

  /** It may turn out to hold the newest data. */
  private static boolean loading(ServiceStatus status) {
    return !status.healthy() && !status.ready() && status.position() == null;
  }

  /** A healthy member with no position shows that there is no data to wait for. */
  private static boolean mayReplicate(Map<String, ServiceStatus> answers) {
    return answers.values().stream()
        .noneMatch(status -> status.healthy() && status.position() == null);
  }

  private boolean adoptable() {
    ServiceStatus status = service.status();
    return service.mayAct()
        && service.healthy()
        && status != null
        && status.obstacle() == null
        && !stopper.stopping()
        && turn.config().priority(self) > 0;
  }

  /**
   * A service that came back with old data and calls itself active must not become the upstream.
   */
  private boolean hasNewestData(Map<String, ServiceStatus> answers) {
    Position own = service.position();
    Position best = best(answers);
    return own == null || best == null || own.compareTo(best) >= 0;
  }

  private @Nullable Position best(Map<String, ServiceStatus> answers) {
    Position best = null;
    for (ServiceStatus answer : answers.values()) {
      Position position = answer.position();
      if (position != null && (best == null || position.compareTo(best) > 0)) {
        best = position;
      }
    }
    return best;
  }

  private Term.@Nullable Needs needs(Map<String, ServiceStatus> answers, boolean adopt) {
    Position best = adopt ? service.position() : best(answers);
    if (best == null) {
      return null;
    }
    return adopt ? new Term.Needs(best.dataEpoch(), 0) : Freshness.needs(best);
  }

  private Phase found(Map<String, ServiceStatus> answers, List<String> members, boolean adopt) {
    long epoch = facts.freshEpoch();
    // Beside a stock controller, the breadcrumb tells of any activation in flight.
    boolean unanswered = !cluster.stock().everSeen();
    List<String> acting = acting(answers);
    Term.Needs needs = needs(answers, adopt);
    String previous = !adopt && acting.size() == 1 ? acting.get(0) : null;
    // What we remember of the lost term still binds, or a stale member would be elected unasked.
    Term lost = cluster.lastTerm();
    if (!adopt && lost != null && needs != null && !Freshness.suffices(best(answers), lost)) {
      needs = lost.needs();
      previous = lost.active() != null ? lost.active() : lost.succession().previous();
    }
    Term term =
        new Term(
            epoch,
            adopt ? turn.config().holder() : null,
            adopt ? Term.Stage.ADOPTING : Term.Stage.VACANT,
            turn.config().members(),
            turn.timing().lease().toMillis(),
            members.stream().map(id -> Suspect.presumed(id, epoch - 1, unanswered)).toList(),
            needs,
            Succession.after(
                    previous,
                    (chosen() ? ReasonCode.CHOSEN.with(self) : ReasonCode.FIRST_TERM.with())
                        .asCause())
                .preferring(!adopt && chosen() ? self : null),
            null,
            null,
            null);
    if (turn.config().traits().quorum()) {
      term =
          term.withQuorum(
              Quorums.presumed(turn.config().members(), epoch - 1, lastDataEpoch(answers)));
    }
    return Claiming.found(phases, term);
  }

  private long lastDataEpoch(Map<String, ServiceStatus> answers) {
    Term lost = cluster.lastTerm();
    long last = lost == null || lost.quorum() == null ? 0 : lost.quorum().dataEpoch();
    for (ServiceStatus status : answers.values()) {
      last = Math.max(last, status.quorum() == null ? 0 : status.quorum().lastDataEpoch());
    }
    return last;
  }

  private Reason missing(List<String> members, Map<String, ServiceStatus> answers) {
    List<String> clauses = new ArrayList<>();
    for (String member : members) {
      ServiceStatus status = answers.get(member);
      if (status != null || member.equals(self)) {
        String detail = status == null ? service.report().detail() : status.detail();
        clauses.add("for the service of %s to be up (%s)".formatted(member, detail));
      } else {
        String outdated =
            " (its confirmation is older than the last election, or from an older haadmin)";
        clauses.add(
            "to hear from " + member + (cluster.confirmationOutdated(member) ? outdated : ""));
      }
    }
    List<String> gone =
        members.stream().filter(id -> !id.equals(self) && !answers.containsKey(id)).toList();
    String way =
        gone.isEmpty()
            ? ""
            : "; if %s is down, run haadmin -confirmFenced %1$s".formatted(gone.get(0));
    return ReasonCode.SURVEYING.with(turn.config().base(), String.join(", and ", clauses), way);
  }

  @Override
  public Reason reason() {
    return reason;
  }
}
