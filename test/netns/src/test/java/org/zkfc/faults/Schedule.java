package org.zkfc.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The faults that a seed gives. Each comes once before any comes again. */
final class Schedule {
  /**
   * One fault.
   *
   * @param standby which of the two standbys it picks
   * @param lasts how long it stays, after the failover if that is awaited
   * @param awaitsFailover if not, the healing races whatever the fault has set off
   * @param seed for the fault's own choices
   */
  record Step(Fault fault, int standby, Duration lasts, boolean awaitsFailover, long seed) {}

  private final List<Fault> faults;
  private final Random random;
  private final Random seeds;
  private final List<Fault> deck = new ArrayList<>();
  private int dealt;

  Schedule(List<Fault> faults, long seed) {
    this.faults = faults;
    this.random = new Random(seed);
    seeds = new Random(seed + 1);
  }

  int dealt() {
    return dealt;
  }

  Step next() {
    dealt++;
    if (deck.isEmpty()) {
      deck.addAll(faults);
      Collections.shuffle(deck, random);
    }
    Fault fault = deck.remove(0);
    int standby = random.nextInt(2);
    long seed = seeds.nextLong();
    if (fault.paced()) {
      return new Step(fault, standby, Duration.ZERO, fault.outcome() == Fault.Outcome.MOVES, seed);
    }
    return switch (fault.outcome()) {
      case STAYS -> new Step(fault, standby, leases(1.2, 2), false, seed);
      case EITHER, TWICE -> new Step(fault, standby, leases(0, 2), false, seed);
      case MOVES ->
          random.nextInt(4) == 0
              ? new Step(fault, standby, leases(0.3, 1.3), false, seed)
              : new Step(fault, standby, leases(0, 0.3), true, seed);
    };
  }

  private Duration leases(double least, double most) {
    return Duration.ofMillis((long) (Cluster.LEASE.toMillis() * random.nextDouble(least, most)));
  }
}
