package org.zkfc.elector.state;

import static java.util.Objects.requireNonNull;

/**
 * The content of {@code members/ID}.
 *
 * @param place the host and status address of the sidecar; shown to people and never dialled
 * @param state the service's role, or {@code unknown}
 * @param candidate it would accept the role now
 * @param epoch the highest epoch that it or its service has seen
 * @param released no activation of this member, in this epoch or before, can still act
 */
public record MemberRecord(
    String place,
    String state,
    boolean healthy,
    boolean candidate,
    long epoch,
    long released,
    String reason) {
  public MemberRecord {
    requireNonNull(place, "place");
    requireNonNull(state, "state");
    requireNonNull(reason, "reason");
  }
}
