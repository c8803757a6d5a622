package org.zkfc.elector;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;

/**
 * The cluster's znodes as last read. It may be stale; writes are conditional on its {@code basis}.
 *
 * @param obstacle why nothing can be written: no connection, ACLs, a newer format; else null
 * @param term null if it is missing or damaged
 * @param stockLock whom a lock names that is not ours to replace; null if there is no such lock
 * @param lockIsMine this session holds the lock
 * @param strayBreadcrumb a member that the breadcrumb names and the term does not suspect
 * @param control null if it is missing or damaged
 * @param registered this session owns this member's znode
 * @param rival the place of another sidecar that has registered under this member's id
 */
public record Snapshot(
    @Nullable String obstacle,
    @Nullable Term term,
    @Nullable String stockLock,
    boolean lockIsMine,
    @Nullable String strayBreadcrumb,
    Map<String, MemberRecord> members,
    @Nullable Control control,
    @Nullable FailoverOrder order,
    boolean registered,
    @Nullable String rival,
    Basis basis) {

  public static final int ABSENT = -1;

  /** Before the first attempt to connect has ended. */
  public static final Snapshot CONNECTING = unreachable("connecting to ZooKeeper");

  /**
   * The versions that were read, each {@link #ABSENT} for a missing znode.
   *
   * @param tokens the children of {@code term}; a sound term has exactly one
   */
  public record Basis(
      List<String> tokens,
      int termVersion,
      int lockVersion,
      int breadcrumbVersion,
      @Nullable String breadcrumbMember,
      int controlVersion) {}

  public static Snapshot unreachable(String why) {
    Basis nothing = new Basis(List.of(), ABSENT, ABSENT, ABSENT, null, ABSENT);
    return new Snapshot(why, null, null, false, null, Map.of(), null, null, false, null, nothing);
  }

  /** Whether this member may act on it. */
  public boolean usable() {
    return obstacle == null && registered;
  }
}
