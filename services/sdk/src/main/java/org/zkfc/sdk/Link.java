package org.zkfc.sdk;

import static java.util.Objects.requireNonNull;

/**
 * A standby's replication, as it is now. The sidecar mends one that is wrong or down.
 *
 * @param upstream the {@link Upstream#id} of the member that it copies from; empty if none
 * @param up it is connected, and has finished any full copy
 * @param reason shown to operators; empty if there is nothing to say
 */
public record Link(String upstream, boolean up, String reason) {
  public static final Link NONE = new Link("", false, "");

  public Link {
    requireNonNull(upstream, "upstream");
    requireNonNull(reason, "reason");
  }

  public static Link up(String upstream) {
    return new Link(upstream, true, "");
  }

  public static Link down(String upstream, String reason) {
    return new Link(upstream, false, reason);
  }
}
