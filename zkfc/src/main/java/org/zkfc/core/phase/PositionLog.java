package org.zkfc.core.phase;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;

/** The active's recent positions, to tell what it had {@code election.max-lag} ago. */
public final class PositionLog {
  private static final int SAMPLES_PER_LAG = 64;

  private record Sample(long at, Position position) {}

  private final long maxLag;
  private final Deque<Sample> samples = new ArrayDeque<>();

  PositionLog(Duration maxLag) {
    this.maxLag = maxLag.toNanos();
  }

  /** What a successor needs, now that the active is at this position. */
  Term.Needs needs(long now, Position position, Term.@Nullable Needs before) {
    Term.Needs needs = before;
    if (needs == null || needs.dataEpoch() != position.dataEpoch()) {
      samples.clear();
      needs = new Term.Needs(position.dataEpoch(), 0);
    }
    if (samples.isEmpty() || now - samples.getLast().at() >= maxLag / SAMPLES_PER_LAG) {
      samples.add(new Sample(now, position));
    }
    while (!samples.isEmpty() && now - samples.getFirst().at() >= maxLag) {
      needs = Freshness.needs(samples.remove().position());
    }
    return needs;
  }
}
