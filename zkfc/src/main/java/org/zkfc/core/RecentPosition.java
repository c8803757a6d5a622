package org.zkfc.core;

import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;

/**
 * A position that a running active had lately. A standby that has reached it is keeping up, though
 * it may never be level.
 */
final class RecentPosition {
  private final Agenda agenda;
  private final long window;
  private @Nullable Position goal;
  private long goalAt;
  private boolean missedAGoal;
  private long reachedGoalOf = Agenda.LONG_AGO;

  RecentPosition(Timing timing, Agenda agenda) {
    this.agenda = agenda;
    window = Math.max(timing.maxLag().toNanos(), timing.lease().toNanos());
  }

  /** The active is here now. That becomes the goal if there is none, or it is too old to count. */
  void activeAt(@Nullable Position position) {
    if (goal == null || position == null || !lately(goalAt)) {
      missedAGoal |= goal != null;
      goal = position;
      goalAt = agenda.now();
    }
  }

  /** True of any standby, if the active tells no position. */
  boolean reachedBy(@Nullable Position standby) {
    return goal == null || Eligibility.reaches(standby, goal);
  }

  /** For following one standby over time: each goal that it reaches makes room for the next. */
  void standbyAt(@Nullable Position standby) {
    if (goal != null && reachedBy(standby)) {
      reachedGoalOf = goalAt;
      missedAGoal = false;
      goal = null;
    }
  }

  boolean standbyKeepsUp() {
    return lately(reachedGoalOf);
  }

  /** Whether it lacks a write that is too old to be part of an unsent tail. */
  boolean standbyFellBehind() {
    return missedAGoal;
  }

  private boolean lately(long instant) {
    return agenda.now() - instant <= window;
  }
}
