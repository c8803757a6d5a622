package org.zkfc.health;

import org.jspecify.annotations.Nullable;

/**
 * One answer of a service.
 *
 * @param healthy it can be elected, or stay active
 * @param ready it would serve at once; if not, it is still elected but refused as a handover target
 * @param instance differs for each process; empty if this kind of service cannot tell
 * @param epoch the highest epoch that it has accepted; 0 if it keeps none
 * @param position null if it does not replicate
 * @param clock its monotonic clock in milliseconds; null if it does not enforce the lease
 * @param detail its own words on why it is unhealthy, unready or recovering; may be empty
 * @param obstacle why it must not be activated, or an activation would fail; null if all that one
 *     needs has been tried lately, or is held ready. It is no reason to depose an active.
 * @param link null if it is not a standby, or does not tell
 * @param lineage null if the position's epoch names its history
 * @param quorum null unless it has {@link QuorumReplication}
 */
public record ServiceStatus(
    Role role,
    boolean healthy,
    boolean ready,
    String instance,
    long epoch,
    @Nullable Position position,
    @Nullable Long clock,
    String detail,
    @Nullable String obstacle,
    @Nullable ReplicationLink link,
    @Nullable Lineage lineage,
    @Nullable QuorumStatus quorum) {
  /** The answer of a service that needs no quorum. */
  public ServiceStatus(
      Role role,
      boolean healthy,
      boolean ready,
      String instance,
      long epoch,
      @Nullable Position position,
      @Nullable Long clock,
      String detail,
      @Nullable String obstacle,
      @Nullable ReplicationLink link,
      @Nullable Lineage lineage) {
    this(
        role, healthy, ready, instance, epoch, position, clock, detail, obstacle, link, lineage,
        null);
  }

  /** The answer of a service that tells no more than this. */
  public ServiceStatus(
      Role role,
      boolean healthy,
      boolean ready,
      String instance,
      long epoch,
      @Nullable Position position,
      @Nullable Long clock,
      String detail) {
    this(role, healthy, ready, instance, epoch, position, clock, detail, null, null, null);
  }

  /** What is wrong with it although it is healthy; null if nothing is, or it is not healthy. */
  public @Nullable String hindrance() {
    if (!healthy) {
      return null;
    }
    return obstacle != null || ready || detail.isEmpty() ? obstacle : detail;
  }

  /** Whether it shows that this kind of service has no writes that only one member could hold. */
  public boolean keepsNoPosition() {
    return healthy && position == null;
  }
}
