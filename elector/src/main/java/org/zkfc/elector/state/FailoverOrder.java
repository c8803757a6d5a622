package org.zkfc.elector.state;

import static java.util.Objects.requireNonNull;

/**
 * The content of {@code control/failover}. The znode is ephemeral, so an order expires with the
 * command that waits for it, and no clock is involved.
 *
 * @param epoch only the active of this epoch hands over, so an order is never obeyed twice
 * @param force accept a target that is stale or not ready
 */
public record FailoverOrder(String id, String to, long epoch, boolean force) {
  public FailoverOrder {
    requireNonNull(id, "id");
    requireNonNull(to, "to");
  }
}
