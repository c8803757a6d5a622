package org.zkfc.sim;

import java.util.ArrayList;
import java.util.List;

/** One direction between two hosts, or from a host to itself. */
final class Link {
  final Trouble trouble;

  /** For stories: how long every message takes; 0 leaves it to chance. */
  long fixedLatency;

  /** For stories: each message is lost by this chance, and never sent again. */
  double loss;

  private final World world;
  private final long longestDelay;
  private final List<Runnable> held = new ArrayList<>();
  private int cuts;
  private int flaky;

  Link(World world, long longestDelay) {
    this.world = world;
    this.longestDelay = longestDelay;
    trouble = new Trouble(world);
  }

  /** Returns what undoes it. */
  Runnable cut() {
    cuts++;
    trouble.begin();
    return () -> {
      trouble.end();
      if (--cuts == 0) {
        List<Runnable> late = List.copyOf(held);
        held.clear();
        late.forEach(this::send);
      }
    };
  }

  /** Has it delay and lose messages. Returns what undoes it. */
  Runnable degrade() {
    flaky++;
    trouble.begin();
    return () -> {
      flaky--;
      trouble.end();
    };
  }

  boolean open() {
    return cuts == 0;
  }

  long latency() {
    if (fixedLatency > 0) {
      trouble.lasts(fixedLatency);
      return fixedLatency;
    }
    if (flaky > 0 && world.chance(0.5)) {
      long delay = world.between(0, world.chance(0.6) ? longestDelay / 12 : longestDelay);
      trouble.lasts(delay);
      return delay;
    }
    return world.between(World.MILLISECOND / 10, 2 * World.MILLISECOND);
  }

  /** Across a cut, a message is lost or, as with TCP, arrives when the cut heals. */
  void send(Runnable arrival) {
    if (!open()) {
      if (world.chance(0.5)) {
        held.add(arrival);
      }
    } else if (loss > 0 && world.chance(loss)) {
      trouble.lasts(longestDelay);
    } else if (flaky == 0 || !world.chance(0.1)) {
      world.after(latency(), arrival);
    }
  }
}
