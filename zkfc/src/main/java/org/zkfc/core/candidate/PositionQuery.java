package org.zkfc.core.candidate;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.local.Facts;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Timing;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/** Asks one peer what it holds now: its sidecar, and its service if the sidecar does not say. */
public final class PositionQuery {
  final String member;
  private final Facts facts;
  private final Turn turn;
  private final long startedAt;
  private long deadline;
  private final boolean reachable;
  private @Nullable Call<StatusReport> question;
  private @Nullable Call<ServiceStatus> probe;
  private @Nullable Call<StatusReport> signOfLife;
  private boolean settled;

  private PositionQuery(Facts facts, String member, long patience) {
    this.facts = facts;
    this.turn = facts.turn();
    this.member = member;
    startedAt = turn.now();
    deadline = startedAt + patience;
    reachable = facts.config().traits().reachableByPeers();
  }

  /**
   * With {@code sidecarSilent}, its sidecar is not waited for if the service can be asked instead.
   */
  public static PositionQuery start(
      Facts facts, String member, boolean sidecarSilent, long patience) {
    PositionQuery query = new PositionQuery(facts, member, patience);
    if (query.reachable && sidecarSilent) {
      query.askService();
    } else {
      query.askSidecar();
    }
    return query;
  }

  private void askSidecar() {
    Duration timeout = reachable ? facts.timing().peerTimeout() : facts.timing().lease();
    question = turn.start(new Request.AskPeer(member, true, timeout));
  }

  private void askService() {
    probe = turn.start(new Request.Probe(member, facts.timing().lease()));
  }

  /** Whether it has answered, is down, or has had its time. */
  public boolean step() {
    if (!settled && service() == null) {
      allowForSlowness();
    }
    // If this sidecar has stood still, the answer may be waiting behind this very turn.
    if (turn.now() - deadline > facts.timing().moment()) {
      deadline = turn.now() + facts.timing().renewalInterval();
    }
    if (!settled && (turn.reached(deadline) || concluded())) {
      settled = true;
      if (service() != null) {
        facts.peers().answered(member);
      } else if (facts.service().position() != null) {
        facts.peers().silent(member, startedAt);
      }
    }
    return settled;
  }

  /**
   * A member whose sidecar answers is not cut off, so it gets the health timeout as an active
   * would.
   */
  private void allowForSlowness() {
    Timing timing = facts.timing();
    boolean worthWaitingFor = deadline - startedAt > timing.halfLease();
    if (signOfLife == null
        && worthWaitingFor
        && turn.reached(startedAt + timing.renewalInterval())) {
      signOfLife = turn.start(new Request.AskPeer(member, false, timing.peerTimeout()));
    }
    StatusReport report = signOfLife == null ? null : signOfLife.value();
    if (report != null && report.service() != null) {
      deadline = Math.max(deadline, startedAt + timing.healthTimeout().toNanos());
    }
  }

  private boolean concluded() {
    boolean sidecarPending = question != null && question.pending();
    if (service() != null) {
      return !sidecarPending;
    }
    if (reachable && probe == null) {
      if (!sidecarPending || turn.reached(startedAt + facts.timing().retryInterval() / 4)) {
        askService();
      }
      return false;
    }
    Call<?> last = requireNonNull(reachable ? probe : question);
    if (last.pending()) {
      // The port of a process that has stopped takes connections until its memory is freed.
      if (reachable && leftAsSilent() && facts.peers().saidToBeDown(member)) {
        if (question == null && turn.reached(startedAt + facts.timing().moment() / 32)) {
          askSidecar();
        }
        // Its own sidecar has asked it just now, in vain.
        if (question != null && question.succeeded()) {
          return true;
        }
      }
      // What was sent before a cut healed may take seconds to be sent again.
      if (question != null
          && question.failed()
          && turn.reached(question.endedAt() + facts.timing().moment())) {
        askSidecar();
      }
      return false;
    }
    if (question == null && (last.answered() || mayBeShutIn())) {
      // Its own sidecar may hold a connection to a service that turns us away.
      askSidecar();
      return false;
    }
    // A closed port says so at once. A service that is busy or slow may yet tell.
    boolean quick = last.endedAt() - last.startedAt < facts.timing().renewalInterval();
    if (last.succeeded() || (quick && !last.answered())) {
      return !sidecarPending;
    }
    if (turn.reached(last.endedAt() + facts.timing().retryInterval() / 2)) {
      if (reachable) {
        askService();
      } else {
        askSidecar();
      }
    }
    return false;
  }

  /** A service that only locks its own sidecar out may have the most data, and tell us so. */
  private boolean leftAsSilent() {
    Term term = facts.cluster().lastTerm();
    return term != null
        && member.equals(term.succession().previous())
        && ReasonCode.SERVICE_SILENT.name().equals(term.succession().causeCode());
  }

  /** A shut gate looks like a closed port, though the service behind it has all of its data. */
  private boolean mayBeShutIn() {
    return facts.service().gated() && !facts.peers().saidToBeDown(member);
  }

  /** Null unless it has answered. */
  @Nullable ServiceStatus service() {
    StatusReport report = question == null ? null : question.value();
    if (report != null && report.service() != null) {
      return report.service();
    }
    return probe == null ? null : probe.value();
  }

  public @Nullable Position position() {
    ServiceStatus status = service();
    return status == null ? null : status.position();
  }

  /** Whether its sidecar says that it could take over now. */
  public boolean candidate() {
    StatusReport report = question == null ? null : question.value();
    return report != null && report.candidate() && report.service() != null;
  }
}
