package org.zkfc.elector.state;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A member whose service may still be acting. Only a proof removes it from the term.
 *
 * @param presumed nothing is known of it, because the term was lost; it is never fenced
 * @param instance the service's name for its process; empty if unknown
 * @param process its own sidecar's name for that process, used only to look for its exit
 * @param unanswered its activation may still be in flight
 * @param silentMillis how long it had been silent to its own sidecar when that resigned
 * @param outlived its sidecar resigned while the process still ran, so an answer from another
 *     process at the same address says nothing about it
 */
public record Suspect(
    String member,
    long epoch,
    boolean presumed,
    String instance,
    @Nullable String process,
    Bound bound,
    long leaseMillis,
    boolean unanswered,
    long silentMillis,
    boolean outlived) {

  /** What stops it when its lease runs out. */
  public enum Bound {
    NOTHING,
    /** The service itself, which enforces the lease. */
    SERVICE,
    /** Its sidecar, under {@code selffence}. */
    SIDECAR
  }

  public Suspect {
    requireNonNull(member, "member");
    requireNonNull(instance, "instance");
    requireNonNull(bound, "bound");
    if (Math.min(leaseMillis, silentMillis) < 0 || leaseMillis > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("a time is out of range");
    }
  }

  /** A member of which no record is left. */
  public static Suspect presumed(String member, long epoch, boolean unanswered) {
    return new Suspect(member, epoch, true, "", null, Bound.NOTHING, 0, unanswered, 0, false);
  }

  /** A member that was made active by something other than this controller. */
  public static Suspect foreign(String member, long epoch) {
    return new Suspect(member, epoch, false, "", null, Bound.NOTHING, 0, false, 0, false);
  }

  public Suspect answered() {
    return new Suspect(
        member, epoch, presumed, instance, process, bound, leaseMillis, false, 0, false);
  }

  public Suspect runningAs(String found) {
    return new Suspect(
        member, epoch, presumed, instance, found, bound, leaseMillis, unanswered, 0, false);
  }

  public Suspect boundBy(Bound next, long nextLeaseMillis) {
    return new Suspect(
        member, epoch, presumed, instance, process, next, nextLeaseMillis, unanswered, 0, false);
  }

  /** As its sidecar leaves it after failing to stop it. Nobody may trust a self-fence then. */
  public Suspect abandoned(long silentFor, boolean stillRunning) {
    Bound left = bound == Bound.SIDECAR ? Bound.NOTHING : bound;
    return new Suspect(
        member,
        epoch,
        presumed,
        instance,
        process,
        left,
        leaseMillis,
        unanswered,
        silentFor,
        stillRunning);
  }
}
