package org.zkfc.core.cluster;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Turn;
import org.zkfc.health.Position;

/**
 * A position that a running active had lately. A standby that has reached it is keeping up, though
 * it may never be level.
 */
public final class RecentPosition {
  private final Turn turn;

  private @Nullable Position goal;
  private long goalAt;
  private boolean missedAGoal;
  private long reachedGoalOf = Turn.LONG_AGO;

  public RecentPosition(Turn turn) {
    this.turn = turn;
  }

  /** The active is here now. That becomes the goal if there is none, or it is too old to count. */
  public void activeAt(@Nullable Position position) {
    if (goal == null || position == null || !lately(goalAt)) {
      missedAGoal |= goal != null;
      goal = position;
      goalAt = turn.now();
    }
  }

  /** True of any standby, if the active tells no position. */
  public boolean reachedBy(@Nullable Position standby) {
    return goal == null || Freshness.reaches(standby, goal);
  }

  /** For following one standby over time: each goal that it reaches makes room for the next. */
  public void standbyAt(@Nullable Position standby) {
    if (goal != null && reachedBy(standby)) {
      reachedGoalOf = goalAt;
      missedAGoal = false;
      goal = null;
    }
  }

  public boolean standbyKeepsUp() {
    return lately(reachedGoalOf);
  }

  /** Whether it lacks a write that is too old to be part of an unsent tail. */
  public boolean standbyFellBehind() {
    return missedAGoal;
  }

  private boolean lately(long instant) {
    return turn.now() - instant
        <= Math.max(turn.timing().maxLag().toNanos(), turn.timing().leaseNanos());
  }
}
