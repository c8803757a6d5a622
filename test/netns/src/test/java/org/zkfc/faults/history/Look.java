package org.zkfc.faults.history;

import java.util.BitSet;
import java.util.Map;

/** A server as a client found it, at some instant between the question and the answer. */
public record Look(long askedAt, long at, String member, State state) {
  /** What a server is doing. */
  public enum Role {
    ACTIVE,
    STANDBY,
    /** Its process runs, but does not answer. */
    SILENT,
    /** Its process is gone. */
    DOWN
  }

  /**
   * What a server says of itself.
   *
   * @param term the server's own name for this spell as active, which differs after each promotion
   * @param upstream the member that it has a working link to; empty if none
   * @param fit it could take writes if it were promoted
   * @param holds the values written
   * @param settings some or all of those that only an operator may change
   */
  public record State(
      Role role,
      String term,
      String upstream,
      boolean fit,
      BitSet holds,
      Map<String, String> settings) {
    public static State unanswered(Role role) {
      return new State(role, "", "", false, new BitSet(), Map.of());
    }

    @Override
    public String toString() {
      return role == Role.STANDBY
          ? "STANDBY%s, replicating from %s"
              .formatted(fit ? "" : " and unfit", upstream.isEmpty() ? "nobody" : upstream)
          : role.name();
    }
  }

  public boolean is(Role role) {
    return state.role() == role;
  }

  boolean holds(Ack ack) {
    return state.holds().get(ack.value());
  }
}
