package org.zkfc.health;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * The ability of a service that acknowledges a write only once a {@link Quorum} has it. It needs no
 * fencing: an active that enough members have left can acknowledge nothing. It sets {@link
 * Traits#quorum} and {@link ServiceStatus#quorum}, and keeps these rules:
 *
 * <ul>
 *   <li>A standby that follows in an epoch confirms only to the active of that epoch, and only
 *       writes that it has on disk. It may be told to follow before that active is promoted.
 *   <li>It says {@code recovering} until a quorum has the first write of its epoch.
 *   <li>It restarts as a standby.
 * </ul>
 */
public interface QuorumReplication {
  /** As the epoch in which to follow a member: copy from it, and confirm nothing. */
  long COPY_ONLY = 0;

  /**
   * What an activation is to begin.
   *
   * @param dataEpoch for its positions. No other activation has had it, or ever will.
   * @param proven the member has every write that was acknowledged, so what others have beyond it
   *     may be discarded unasked
   */
  record Mandate(Quorum quorum, long dataEpoch, boolean proven) {}

  /** Called once it is opened. No I/O. */
  void setMembers(List<Upstream> members);

  /**
   * Makes this standby confirm nothing of this epoch or an earlier one, ever again, even after a
   * restart. It may return early: {@link QuorumStatus#detached} tells when it is done.
   */
  void detach(long epoch, Duration timeout) throws IOException;

  /** Comes before each activation but an adoption, which leaves the quorum as it is. No I/O. */
  void mandate(long epoch, Mandate mandate);

  /**
   * Changes the active's quorum. Returns only once no write can be acknowledged by any other, and
   * {@code next} has all that were. Calls may overtake each other, so one with a lower {@code
   * order} than any before it is refused.
   *
   * @param known what holds of every write so far
   */
  void changeQuorum(long order, long epoch, Quorum known, Quorum next, Duration timeout)
      throws IOException;

  /**
   * A handover's step-down is to follow, within twice the timeout. Does what it can of that while
   * the service serves.
   */
  void prepareHandover(Duration timeout) throws IOException;

  /** The next step-down is not that of a handover after all. No I/O. */
  void callOffHandover();
}
