package org.zkfc.sim;

import java.util.HashSet;
import java.util.Set;
import org.zkfc.gate.Tenant;

/**
 * What a host's kernel enforces, whatever becomes of its sidecar. Times are on the host's clock.
 */
final class Kernel {
  /** For stories: a flaw, which the checks must notice. */
  boolean countsFromArrival;

  private final Host host;

  /** Null while the gate is open with no lease. */
  private Tenant rule;

  /** The rule that a flush took, until a sidecar has written another. */
  private Tenant flushed;

  /** The hosts that may connect though the gate is shut. Here no invitation runs out. */
  private final Set<Host> invited = new HashSet<>();

  private long addressUntil = Long.MIN_VALUE;

  Kernel(Host host) {
    this.host = host;
  }

  Tenant rule() {
    return rule;
  }

  void write(Tenant next) {
    if (next == null || rule == null || next.epoch() != rule.epoch()) {
      invited.clear();
    }
    rule = next;
    flushed = null;
  }

  /** By a sidecar that knows of no tenant, so what a flush took stays missing. */
  void keepOpen() {
    invited.clear();
    rule = null;
  }

  boolean shut() {
    return ended(rule);
  }

  /** Whether other members' sidecars get through all the same. */
  boolean hasDoor() {
    return host.cluster.scenario.kind == Kind.CONNECTION_BOUND;
  }

  void invite(Host guest, long epoch) {
    if (shut() && epoch >= rule.epoch()) {
      invited.add(guest);
    }
  }

  boolean shutTo(Host other) {
    return shut() && !invited.contains(other);
  }

  boolean shutToAll() {
    return shut() && invited.isEmpty();
  }

  private boolean ended(Tenant tenant) {
    return tenant != null && tenant.lapsedAt(host.clock.millis());
  }

  void flush() {
    flushed = rule == null ? flushed : rule;
    rule = null;
  }

  boolean flushed() {
    return flushed != null;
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
