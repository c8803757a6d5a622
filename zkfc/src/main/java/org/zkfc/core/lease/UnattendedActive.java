package org.zkfc.core.lease;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.RecentPosition;
import org.zkfc.core.local.LocalService;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/**
 * Spares an active whose sidecar has gone silent while its service works on. Once we have demoted
 * that service nobody can bring it back, so we must first be sure that we can take its place.
 */
final class UnattendedActive {
  private final Turn turn;
  private final LocalService own;
  private final RecentPosition recent;
  private @Nullable Call<ServiceStatus> latest;

  private long workedAt = Turn.LONG_AGO;

  /** From here it gets the health timeout, as it would from its own sidecar. */
  private OptionalLong lifeSeenAt = OptionalLong.empty();

  UnattendedActive(Turn turn, LocalService own) {
    this.turn = turn;
    this.own = own;
    recent = new RecentPosition(turn);
  }

  /** Takes the last probe of the holder's service that has ended. */
  void probed(Call<ServiceStatus> probe) {
    if (probe == latest) {
      return;
    }
    latest = probe;
    if (probe.succeeded() || (probe.answered() && lifeSeenAt.isEmpty())) {
      lifeSeenAt = OptionalLong.of(probe.endedAt());
    }
    noteCatchingUp();
    ServiceStatus status = probe.value();
    if (status != null) {
      recent.activeAt(status.position());
      workedAt = serviceWorks() ? probe.endedAt() : workedAt;
    }
  }

  long workedAt() {
    return workedAt;
  }

  void noteCatchingUp() {
    recent.standbyAt(own.position());
  }

  /** Whether the service was active and well when it was last asked. */
  boolean serviceWorks() {
    ServiceStatus status = latest == null ? null : latest.value();
    return status != null && status.healthy() && status.role() == Role.ACTIVE;
  }

  /** Why this holder's service must be left alone; null if it need not be. */
  @Nullable String grounds(@Nullable Suspect holder) {
    if (holder == null || holder.bound() == Suspect.Bound.SERVICE) {
      return null;
    }
    if (latest == null) {
      return "it has yet to be asked";
    }
    boolean portClosed =
        !latest.answered() && latest.endedAt() - latest.startedAt < turn.timing().retryInterval();
    boolean mayBeSlow =
        latest.failed()
            && !portClosed
            && lifeSeenAt.isPresent()
            && !turn.reached(lifeSeenAt.getAsLong() + turn.timing().healthTimeout().toNanos());
    if (latest.lockedOut() || mayBeSlow) {
      return "it cannot be examined: " + latest.failure();
    }
    // The term knows nothing of what it has taken since its sidecar fell silent.
    if (latest.failed() && recent.standbyFellBehind()) {
      return "this member lacks writes that it was seen to have";
    }
    ServiceStatus status = latest.value();
    if (status == null
        || status.role() != Role.ACTIVE
        || !(holder.presumed() || status.instance().equals(holder.instance()))) {
      return null;
    }
    ServiceStatus ours = own.status();
    if (ours != null && !ours.ready()) {
      return "this member is not ready";
    }
    return status.position() == null || recent.standbyKeepsUp()
        ? null
        : "this member has not caught up with it";
  }
}
