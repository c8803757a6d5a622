package org.zkfc.core;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/**
 * There is no term, and that proves nothing: any member may be active. Asks them all, and then
 * starts a new term that either adopts the one active or suspects everybody.
 */
final class Surveying implements Phase {
  private final Context context;
  private final Agenda agenda;
  private final Plan plan;
  private final long startedAt;
  private final RecentPosition recent;
  private final Map<String, Call<?>> round = new TreeMap<>();
  private long roundAt = Agenda.LONG_AGO;
  private Reason reason;

  Surveying(Context context) {
    this.context = context;
    this.agenda = context.agenda;
    this.plan = context.plan;
    startedAt = agenda.now();
    recent = new RecentPosition(context.timing, agenda);
    reason = Why.ASKING_EVERYONE.with(plan.base(), String.join(", ", plan.peers()));
  }

  @Override
  public Phase advance() {
    if (!context.cluster.termMissing() || !context.cluster.snapshot().usable()) {
      return new Standby(context);
    }
    Suspect own = context.service.debt();
    if (own != null && !own.presumed() && adoptable() && context.service.failure(own) == null) {
      // We made it active and it still is, so nobody has been promoted since.
      return found(Map.of(), plan.members(), true);
    }
    if (round.values().stream().anyMatch(Call::pending)) {
      return this;
    }
    if (roundAt != Agenda.LONG_AGO && (!round.isEmpty() || plan.peers().isEmpty())) {
      // Ours is read last, so that a true active is never behind what its replicas said.
      long answeredAt = round.values().stream().mapToLong(Call::endedAt).max().orElse(roundAt);
      if (!context.service.pollSince(answeredAt)) {
        return this;
      }
      Phase next = conclude(answers());
      round.clear();
      if (next != this) {
        return next;
      }
    }
    if (agenda.reached(roundAt + context.timing.eighths(1))) {
      ask();
    }
    return this;
  }

  private void ask() {
    roundAt = agenda.now();
    Duration timeout = context.timing.peerTimeout();
    for (String peer : plan.peers()) {
      round.put(
          peer,
          plan.traits().reachableByPeers()
              ? agenda.start(new Request.Probe(peer, timeout))
              : agenda.start(new Request.AskPeer(peer, true, timeout)));
    }
  }

  private Map<String, ServiceStatus> answers() {
    Map<String, ServiceStatus> answers = new TreeMap<>();
    round.forEach(
        (member, call) -> {
          Object answer = call.value();
          if (answer instanceof StatusReport report) {
            context.cluster.heardOf(report.epoch());
            answer = report.service();
          }
          if (answer instanceof ServiceStatus status) {
            answers.put(member, status);
          }
        });
    if (context.service.status() != null) {
      answers.put(plan.self(), context.service.status());
    }
    answers.values().forEach(status -> context.cluster.heardOf(status.epoch()));
    return answers;
  }

  private Phase conclude(Map<String, ServiceStatus> answers) {
    List<String> suspects = new ArrayList<>();
    List<String> silent = new ArrayList<>();
    List<String> acting = new ArrayList<>();
    for (String member : plan.members()) {
      ServiceStatus status = answers.get(member);
      boolean confirmed = context.cluster.control().confirms(member, Control.NO_TERM);
      if (status != null || !confirmed) {
        suspects.add(member);
      }
      if (status != null && status.role().mayAct()) {
        acting.add(member);
      } else if ((status == null || (loading(status) && mayReplicate(answers))) && !confirmed) {
        silent.add(member);
      }
    }
    boolean chosen = chosen();
    boolean ours = acting.equals(List.of(plan.self()));
    if (acting.size() == 1 && !ours && !chosen) {
      reason =
          requireNonNullElse(
              Divergence.among(answers), Why.AWAITING_ADOPTION.with(plan.base(), acting.get(0)));
      return this;
    }
    boolean waited = agenda.reached(startedAt + context.timing.eighths(8));
    // One that locks us out may well be active, and ours must be able to replace it.
    boolean passOver =
        waited
            && plan.traits().storageFences()
            && (ours || context.unfit() == null)
            && round.values().stream().noneMatch(Call::lockedOut);
    if (!silent.isEmpty() && !passOver) {
      reason =
          waited
              ? missing(silent)
              : Why.ASKING_EVERYONE.with(plan.base(), String.join(", ", silent));
      return this;
    }
    Reason divergence = chosen ? null : Divergence.among(answers);
    if (divergence != null) {
      reason = divergence;
      return this;
    }
    boolean adopt = ours && adoptable() && (chosen || hasNewestData(answers));
    String spared = ours && !adopt ? groundsToSpare(answers) : null;
    if (spared != null) {
      reason = Why.NOT_ADOPTED.with(plan.self(), spared);
      return this;
    }
    if (!adopt && !chosen && context.cluster.paused()) {
      reason = Why.PAUSED.with();
      return this;
    }
    return found(answers, suspects, adopt);
  }

  /** Why our service, the one active, is left alone although it cannot be adopted; else null. */
  private @Nullable String groundsToSpare(Map<String, ServiceStatus> answers) {
    ServiceStatus own = requireNonNull(context.service.status());
    if (context.steering.stopping() || adoptable()) {
      return null;
    }
    if (own.obstacle() != null) {
      return own.obstacle();
    }
    recent.activeAt(own.position());
    for (String peer : plan.peers()) {
      ServiceStatus theirs = answers.get(peer);
      MemberRecord said = context.cluster.snapshot().members().get(peer);
      if (said != null
          && said.candidate()
          && theirs != null
          && theirs.healthy()
          && theirs.ready()
          && theirs.obstacle() == null
          && recent.reachedBy(theirs.position())) {
        return null;
      }
    }
    return (own.healthy() ? "its priority is 0" : "it is unhealthy (" + own.detail() + ")")
        + ", and nobody could take over";
  }

  /** Whether an operator has chosen this member's data over the others'. */
  private boolean chosen() {
    FailoverOrder order = context.cluster.orderFor(plan.self());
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
    ServiceStatus status = context.service.status();
    return context.service.mayAct()
        && context.service.healthy()
        && status != null
        && status.obstacle() == null
        && !context.steering.stopping()
        && plan.priority(plan.self()) > 0;
  }

  /**
   * A service that came back with old data and calls itself active must not become the upstream.
   */
  private boolean hasNewestData(Map<String, ServiceStatus> answers) {
    Position own = context.service.position();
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
    Position best = adopt ? context.service.position() : best(answers);
    if (best == null) {
      return null;
    }
    return adopt ? new Term.Needs(best.dataEpoch(), 0) : Eligibility.needs(best);
  }

  private Phase found(Map<String, ServiceStatus> answers, List<String> members, boolean adopt) {
    long epoch = context.freshEpoch();
    // Beside a stock controller, the breadcrumb tells of any activation in flight.
    boolean unanswered = !context.cluster.stockSeen();
    Term.Needs needs = needs(answers, adopt);
    String freshest = null;
    for (String member : answers.keySet()) {
      Position position = requireNonNull(answers.get(member)).position();
      if (position != null && Eligibility.needs(position).equals(needs)) {
        freshest = member;
      }
    }
    Term term =
        new Term(
            epoch,
            adopt ? plan.holder() : null,
            adopt ? Term.Stage.ADOPTING : Term.Stage.VACANT,
            plan.members(),
            context.timing.lease().toMillis(),
            members.stream().map(id -> Suspect.presumed(id, epoch - 1, unanswered)).toList(),
            needs,
            Succession.after(adopt ? plan.self() : freshest, Why.FIRST_TERM.with().text())
                .preferring(!adopt && chosen() ? plan.self() : null),
            null);
    return Claiming.found(context, term);
  }

  private Reason missing(List<String> members) {
    return Why.SURVEYING.with(
        plan.base(), String.join(", ", members), members.size() == 1 ? members.get(0) : "ID");
  }

  @Override
  public Reason reason() {
    return reason;
  }
}
