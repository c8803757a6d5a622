package org.zkfc.sim;

/** Ways in which a host's service misbehaves for a while, across its restarts. */
enum Quirk {
  UNHEALTHY,
  /** Healthy, but not ready: safe mode. */
  NOT_READY,
  OBSERVER,
  SLOW_TRANSITIONS,
  /** It answers no health call during a transition. */
  BLOCKS_HEALTH,
  SLOW_RECOVERY,
  /** After an exit its port still takes connections. Only its own sidecar knows better. */
  SLOW_TEARDOWN,
  ACTIVATION_FAILS,
  DEMOTION_FAILS,
  /** A firewall drops connections to its status server, while its own get out. */
  STATUS_BLOCKED,
  /** It goes on saying that it is active after its lease has lapsed. */
  HIDES_LAPSE,
  /** It serves its clients, but lets no sidecar in. */
  LOCKED_OUT,
  /** It turns only its own sidecar away, and takes 30 ms to let the others in. */
  STALE_PASSWORD,
  /** It is healthy, but says that an activation would fail, and it would. */
  OBSTACLE,
  /** Its sidecar's grants are held up on their way to the kernel. */
  LATE_GRANTS,
  LAGS,
  SLOW_COPIES,
  FENCING_FAILS,
  FENCING_IS_SLOW
}
