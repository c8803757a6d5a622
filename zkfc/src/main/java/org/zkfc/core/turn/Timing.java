package org.zkfc.core.turn;

import java.time.Duration;

/**
 * The timeouts that decisions depend on.
 *
 * @param stepDown how long a service that shows life may take to become standby
 */
public record Timing(
    Duration lease,
    Duration maxLag,
    Duration transition,
    Duration stepDown,
    Duration fenceGrace,
    Duration fenceTimeout,
    Duration healthTimeout,
    Duration session) {

  Timing withLease(Duration next) {
    return new Timing(
        next, maxLag, transition, stepDown, fenceGrace, fenceTimeout, healthTimeout, session);
  }

  // The controller's rhythms are parts of the lease, in nanoseconds.

  public long leaseNanos() {
    return lease.toNanos();
  }

  /** What has lasted this long is no passing hitch. */
  public long halfLease() {
    return leaseNanos() / 2;
  }

  /** After this long without a renewal in ZooKeeper, the members ask each other. */
  public long renewalOverdue() {
    return 3 * retryInterval();
  }

  /** The holder asks the others sooner if its write has had no answer for this long. */
  public long slowWrite() {
    return leaseNanos() / 16;
  }

  public long renewalInterval() {
    return leaseNanos() / 4;
  }

  /** The longest that a standby lets pass with no question to the holder, less a margin. */
  public long idleRenewalInterval() {
    return leaseNanos() / 3;
  }

  /** The rest before a call or a round that led nowhere is repeated. */
  public long retryInterval() {
    return leaseNanos() / 8;
  }

  /** Enough for a member that is well to answer or act, and too short for a client to mind. */
  public long moment() {
    return leaseNanos() / 64;
  }

  /** How long a peer's status server gets to answer a question about the lease. */
  public Duration peerTimeout() {
    return Duration.ofNanos(renewalInterval());
  }
}
