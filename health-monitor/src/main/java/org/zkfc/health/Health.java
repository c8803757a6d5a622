package org.zkfc.health;

/** The monitor's verdict on the local service. */
public enum Health {
  INITIALIZING,
  HEALTHY,
  /** It answers, but says that it is unwell, or answers nonsense. */
  UNHEALTHY,
  /** It is alive, but does not let the sidecar in. See {@link LockedOutException}. */
  LOCKED_OUT,
  NOT_RESPONDING,
  /** The monitor itself broke. The sidecar exits. */
  MONITOR_FAILED
}
