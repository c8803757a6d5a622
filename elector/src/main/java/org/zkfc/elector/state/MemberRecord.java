package org.zkfc.elector.state;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The content of {@code members/ID}.
 *
 * @param place the host and status address of the sidecar; shown to people and never dialled
 * @param state the service's role, or {@code unknown}
 * @param candidate it would accept the role now
 * @param epoch the highest epoch that it or its service has seen
 * @param released no activation of this member, in this epoch or before, can still act
 * @param address of its service, by its own file; compared and never dialled. Null from a sidecar
 *     that is too old to tell, as is {@code members}
 * @param members those whom it could follow
 */
public record MemberRecord(
    String place,
    String state,
    boolean healthy,
    boolean candidate,
    long epoch,
    long released,
    String reason,
    @Nullable String address,
    @Nullable List<String> members,
    @Nullable Detached detached) {
  /** Of a member that has not detached, as only one with quorum replication does. */
  public MemberRecord(
      String place,
      String state,
      boolean healthy,
      boolean candidate,
      long epoch,
      long released,
      String reason,
      @Nullable String address,
      @Nullable List<String> members) {
    this(place, state, healthy, candidate, epoch, released, reason, address, members, null);
  }

  public MemberRecord {
    requireNonNull(place, "place");
    requireNonNull(state, "state");
    requireNonNull(reason, "reason");
    members = members == null ? null : List.copyOf(members);
  }
}
