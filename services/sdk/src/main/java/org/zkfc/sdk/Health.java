package org.zkfc.sdk;

import static java.util.Objects.requireNonNull;

/**
 * What a service says of itself.
 *
 * @param healthy it can be elected, or stay active
 * @param ready it would serve at once, so a planned handover may pick it
 * @param reason shown to operators; empty if there is nothing to say
 */
public record Health(boolean healthy, boolean ready, String reason) {
  public static final Health OK = new Health(true, true, "");

  public Health {
    requireNonNull(reason, "reason");
  }

  /** Still warming up: elected if the active fails, but no target for a handover. */
  public static Health notReady(String reason) {
    return new Health(true, false, reason);
  }

  /** Never elected, and replaced as the active once another member can take over. */
  public static Health unhealthy(String reason) {
    return new Health(false, false, reason);
  }
}
