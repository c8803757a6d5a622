package org.zkfc.redis;

import org.jspecify.annotations.Nullable;
import org.zkfc.health.Lineage;
import org.zkfc.health.Position;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;

/**
 * One look at a server.
 *
 * @param member as {@link Endpoint#member} gives it
 * @param intact its marker and the replicas' user are as an activation leaves them
 * @param diskError why it refuses every write; empty if it does not
 */
record Reading(
    String member, Info info, @Nullable Marker marker, boolean intact, String diskError) {
  /** The epoch of data from before the first activation: above no data, and below any real one. */
  private static final long UNMARKED = 1;

  /** The marker, if this is the master that it was written for. */
  @Nullable Marker activation() {
    return marker != null && marker.activated(info) ? marker : null;
  }

  ServiceStatus status(@Nullable String obstacle, @Nullable ReplicationLink link)
      throws ServiceRefusedException {
    if (info.loading()) {
      // Whatever its role, it serves nobody yet, and could not be demoted.
      return new ServiceStatus(
          Role.STANDBY, false, false, info.runId(), 0, null, null, "it is loading its data");
    }
    return new ServiceStatus(
        info.master() ? Role.ACTIVE : Role.STANDBY,
        diskError.isEmpty(),
        diskError.isEmpty() && !info.full(),
        info.runId(),
        marker == null ? 0 : marker.epoch(),
        position(),
        null,
        diskError.isEmpty() && info.full() ? "it has reached maxclients" : diskError,
        obstacle,
        link,
        lineage());
  }

  /**
   * Whether its own {@code replica-priority} forbids a promotion. The last master may come back
   * from a handover that failed.
   */
  boolean barredByPriority() {
    return info.neverToBePromoted() && (marker == null || !marker.runId().equals(info.runId()));
  }

  Position position() throws ServiceRefusedException {
    return marker != null
        ? marker.position(info, member)
        : new Position(hasHistory() ? UNMARKED : 0, info.offset());
  }

  /** A master whose last key has gone is still ahead of a replica that has yet to lose it. */
  private boolean hasHistory() throws ServiceRefusedException {
    return info.keys() > 0 || info.offset() > 0;
  }

  /** Replicas and snapshots keep their master's replication id. An append-only file keeps none. */
  private @Nullable Lineage lineage() throws ServiceRefusedException {
    if (marker != null || !hasHistory()) {
      return null;
    }
    String contents = info.keys() + (info.keys() == 1 ? " key" : " keys");
    // Writes that moved no offset would pass for none.
    return info.formerOffset() >= 0 && info.countsWrites()
        ? new Lineage(info.history(), info.formerHistory(), info.formerOffset(), contents)
        : new Lineage(info.history(), "", 0, contents);
  }
}
