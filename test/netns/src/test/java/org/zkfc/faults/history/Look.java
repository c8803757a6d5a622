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
   * @param fit it could take writes if it were promoted; or, as the active of a quorum, has a
   *     standby that counts
   * @param holds the values written
   * @param backlog it may have received writes that it does not show yet
   * @param settings some or all of those that only an operator may change
   */
  public record State(
      Role role,
      String term,
      String upstream,
      boolean fit,
      BitSet holds,
      boolean backlog,
      Map<String, String> settings) {
    /** Of a server that shows each write as it comes. */
    public State(
        Role role,
        String term,
        String upstream,
        boolean fit,
        BitSet holds,
        Map<String, String> settings) {
      this(role, term, upstream, fit, holds, false, settings);
    }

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

  boolean lacks(Ack ack) {
    return (is(Role.ACTIVE) || is(Role.STANDBY)) && !state.backlog() && !holds(ack);
  }

  boolean holds(Ack ack) {
    return state.holds().get(ack.value());
  }
}
