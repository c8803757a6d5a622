package org.zkfc.sim;

/**
 * What a host's kernel enforces, whatever becomes of its sidecar. Times are on the host's clock.
 */
final class Kernel {
  /** The activation that the gate is there for; {@code until} is 0 once it can get no more time. */
  record Tenant(long epoch, String instance, long until) {
    Tenant until(long next) {
      return new Tenant(epoch, instance, next);
    }

    boolean evicted() {
      return until == 0;
    }
  }

  /** For stories: a flaw, which the checks must notice. */
  boolean countsFromArrival;

  private final Host host;

  /** Null while the gate is open with no lease. */
  private Tenant rule;

  /** The rule that a flush took, until a sidecar has written another. */
  private Tenant flushed;

  private long addressUntil = Long.MIN_VALUE;

  Kernel(Host host) {
    this.host = host;
  }

  Tenant rule() {
    return rule;
  }

  void write(Tenant next) {
    rule = next;
    flushed = null;
  }

  boolean shut() {
    return ended(rule);
  }

  boolean ended(Tenant tenant) {
    return tenant != null && host.clock.millis() >= tenant.until();
  }

  void flush() {
    flushed = rule == null ? flushed : rule;
    rule = null;
  }

  /** It would be shut, if its rules were there. */
  boolean leaks() {
    return ended(flushed);
  }

  void holdAddress(long until) {
    addressUntil = Math.max(addressUntil, until);
  }

  void dropAddress() {
    addressUntil = Long.MIN_VALUE;
  }

  boolean answersForAddress() {
    return host.clock.nanos() < addressUntil;
  }

  void powerOff() {
    write(null);
    dropAddress();
  }
}
