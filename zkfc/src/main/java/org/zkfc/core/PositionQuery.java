package org.zkfc.core;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/** Asks one peer what it holds now: its sidecar, and its service if the sidecar does not say. */
final class PositionQuery {
  final String member;
  private final Context context;
  private final Agenda agenda;
  private final long startedAt;
  private final long deadline;
  private final boolean reachable;
  private @Nullable Call<StatusReport> question;
  private @Nullable Call<ServiceStatus> probe;
  private boolean settled;

  /**
   * Starts asking.
   *
   * @param sidecarSilent its sidecar is not worth waiting for, if the service can be asked instead
   */
  PositionQuery(Context context, String member, boolean sidecarSilent, long patience) {
    this.context = context;
    this.agenda = context.agenda;
    this.member = member;
    startedAt = agenda.now();
    deadline = startedAt + patience;
    reachable = context.plan.traits().reachableByPeers();
    if (reachable && sidecarSilent) {
      askService();
    } else {
      askSidecar();
    }
  }

  private void askSidecar() {
    Duration timeout = reachable ? context.timing.peerTimeout() : context.timing.lease();
    question = agenda.start(new Request.AskPeer(member, true, timeout));
  }

  private void askService() {
    probe = agenda.start(new Request.Probe(member, context.timing.lease()));
  }

  /** Whether it has answered, is down, or has had its time. */
  boolean step() {
    if (!settled && (agenda.reached(deadline) || concluded())) {
      settled = true;
      if (service() != null) {
        context.peers.answered(member);
      } else if (context.service.position() != null) {
        context.peers.silent(member, startedAt);
      }
    }
    return settled;
  }

  private boolean concluded() {
    boolean sidecarPending = question != null && question.pending();
    if (service() != null) {
      return !sidecarPending;
    }
    if (reachable && probe == null) {
      if (!sidecarPending || agenda.reached(startedAt + context.timing.eighths(1) / 4)) {
        askService();
      }
      return false;
    }
    Call<?> last = requireNonNull(reachable ? probe : question);
    if (last.pending()) {
      return false;
    }
    if (question == null && last.answered()) {
      // Its own sidecar may hold a connection to a service that turns us away.
      askSidecar();
      return false;
    }
    // A closed port says so at once. A service that is busy or slow may yet tell.
    boolean quick = last.endedAt() - last.startedAt < context.timing.eighths(2);
    if (last.succeeded() || (quick && !last.answered())) {
      return !sidecarPending;
    }
    if (agenda.reached(last.endedAt() + context.timing.eighths(1) / 2)) {
      if (reachable) {
        askService();
      } else {
        askSidecar();
      }
    }
    return false;
  }

  /** Null unless it has answered. */
  @Nullable ServiceStatus service() {
    StatusReport report = question == null ? null : question.value();
    if (report != null && report.service() != null) {
      return report.service();
    }
    return probe == null ? null : probe.value();
  }

  @Nullable Position position() {
    ServiceStatus status = service();
    return status == null ? null : status.position();
  }

  /** Whether its sidecar says that it could take over now. */
  boolean candidate() {
    StatusReport report = question == null ? null : question.value();
    return report != null && report.candidate() && report.service() != null;
  }
}
