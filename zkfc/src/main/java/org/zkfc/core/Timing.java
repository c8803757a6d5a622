package org.zkfc.core;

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

  /** A part of the lease, in nanoseconds. All of the lease's rhythms are eighths of it. */
  long eighths(int count) {
    return lease.toNanos() / 8 * count;
  }

  /** How long a peer's status server gets to answer a question about the lease. */
  Duration peerTimeout() {
    return Duration.ofNanos(eighths(2));
  }
}
