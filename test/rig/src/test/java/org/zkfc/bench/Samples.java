package org.zkfc.bench;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The values of one measure, a trial each. */
public final class Samples {
  private final List<Double> values = new ArrayList<>();

  public static double millis(Instant from, Instant to) {
    return Duration.between(from, to).toNanos() / 1e6;
  }

  public void add(double value) {
    values.add(value);
    Collections.sort(values);
  }

  public int count() {
    return values.size();
  }

  public double median() {
    return (values.get((count() - 1) / 2) + values.get(count() / 2)) / 2;
  }

  /** By nearest rank, so with fewer than 20 trials it is the worst. */
  public double p95() {
    return values.get((count() * 95 + 99) / 100 - 1);
  }
}
