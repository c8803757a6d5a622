package org.zkfc.gate;

import org.jspecify.annotations.Nullable;
import org.zkfc.health.ServiceStatus;

/** A service's status as its gate changes it. */
public final class GatedStatus {
  static final String SHUT = "netfence has shut its port, until it has stood by";

  static final String OFF = "netfence is off, so this host would not be replaced if it died: ";

  private GatedStatus() {}

  /** Whether its sidecar has netfence, and has found a way past it. */
  public static boolean isOff(ServiceStatus status) {
    return status.detail().startsWith(OFF);
  }

  /**
   * A service behind a shut gate is not ready, and unhealthy if it may act.
   *
   * @param clock that of the gate; null if it enforces no lease, or is another host's
   */
  public static ServiceStatus of(ServiceStatus status, boolean shut, @Nullable Long clock) {
    return of(status, shut, clock, shut && status.healthy() ? SHUT : status.detail());
  }

  static ServiceStatus of(ServiceStatus status, boolean shut, @Nullable Long clock, String detail) {
    return new ServiceStatus(
        status.role(),
        status.healthy() && !(shut && status.role().mayAct()),
        status.ready() && !shut,
        status.instance(),
        status.epoch(),
        status.position(),
        clock,
        detail,
        shut ? SHUT : status.obstacle(),
        status.link(),
        status.lineage());
  }
}
