package org.zkfc.core;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.Suspect;
import org.zkfc.health.Position;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/**
 * Spares an active whose sidecar has gone silent while its service works on. Once we have demoted
 * that service nobody can bring it back, so we must first be sure that we can take its place.
 */
final class Reprieve {
  private final Timing timing;
  private final Agenda agenda;
  private final LocalService own;
  private @Nullable Call<ServiceStatus> latest;
  private @Nullable Position goal;
  private long goalAt;
  private long caughtUpTo = Agenda.LONG_AGO;
  private OptionalLong refusingSince = OptionalLong.empty();

  Reprieve(Timing timing, Agenda agenda, LocalService own) {
    this.timing = timing;
    this.agenda = agenda;
    this.own = own;
  }

  /** Takes the last probe of the holder's service that has ended, as often as it likes. */
  void probed(Call<ServiceStatus> probe) {
    latest = probe;
    refusingSince =
        probe.failed() && probe.answered()
            ? OptionalLong.of(refusingSince.orElse(probe.startedAt))
            : OptionalLong.empty();
    noteCatchingUp();
    ServiceStatus status = probe.value();
    if (status != null && (goal == null || !lately(goalAt))) {
      goal = status.position();
      goalAt = probe.startedAt;
    }
  }

  void noteCatchingUp() {
    if (goal != null && Eligibility.reaches(own.position(), goal)) {
      caughtUpTo = goalAt;
      goal = null;
    }
  }

  private boolean lately(long instant) {
    return agenda.now() - instant <= timing.catchUpWindow();
  }

  /** Why this holder's service must be left alone; null if it need not be. */
  @Nullable String grounds(@Nullable Suspect holder) {
    if (holder == null || holder.bound() == Suspect.Bound.SERVICE) {
      return null;
    }
    if (latest == null) {
      return "it has yet to be asked";
    }
    if (latest.lockedOut()
        || (refusingSince.isPresent()
            && !agenda.reached(refusingSince.getAsLong() + timing.healthTimeout().toNanos()))) {
      return "it cannot be examined: " + latest.failure();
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
    return status.position() == null || lately(caughtUpTo)
        ? null
        : "this member has not caught up with it";
  }
}
