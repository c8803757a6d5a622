package org.zkfc.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Virtual time, the one source of randomness, and the trace. Instants are nanoseconds. */
final class World {
  static final long MILLISECOND = 1_000_000;
  static final long SECOND = 1000 * MILLISECOND;

  private record Task(long at, long order, Runnable work) implements Comparable<Task> {
    @Override
    public int compareTo(Task other) {
      return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
    }
  }

  final Coverage coverage = new Coverage();
  private final PriorityQueue<Task> tasks = new PriorityQueue<>();
  private final SplittableRandom random;
  private final long seed;
  private final List<String> trace;
  private Runnable afterEachEvent = () -> {};
  private long now;
  private long order;

  World(long seed, boolean traced) {
    this.seed = seed;
    random = new SplittableRandom(seed);
    trace = traced ? new ArrayList<>() : null;
  }

  /** Randomness that leaves the rest of the seed's draws as they are. */
  SplittableRandom aside() {
    return new SplittableRandom(seed).split();
  }

  /** One seed in six has quorum replication. */
  static boolean hasQuorum(long seed) {
    return seed % 6 == 5;
  }

  boolean hasQuorum() {
    return hasQuorum(seed);
  }

  long now() {
    return now;
  }

  void after(long delay, Runnable work) {
    tasks.add(new Task(now + Math.max(0, delay), order++, work));
  }

  void every(long period, Runnable work) {
    after(
        period,
        () -> {
          work.run();
          every(period, work);
        });
  }

  void afterEachEvent(Runnable check) {
    afterEachEvent = check;
  }

  /** Whether the condition came to hold within the limit. */
  boolean runUntil(long limit, BooleanSupplier condition) {
    long end = now + limit;
    long budget = 1_000_000 + limit / MILLISECOND * 10;
    while (!condition.getAsBoolean()) {
      if (tasks.isEmpty() || tasks.peek().at() > end) {
        now = end;
        return false;
      }
      if (--budget == 0) {
        throw new Violation("P5", "the controllers are spinning");
      }
      Task task = tasks.remove();
      now = task.at();
      task.work().run();
      afterEachEvent.run();
    }
    return true;
  }

  void runFor(long time) {
    runUntil(time, () -> false);
  }

  boolean chance(double probability) {
    return probability > 0 && random.nextDouble() < probability;
  }

  long between(long least, long most) {
    return random.nextLong(least, most + 1);
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  boolean traced() {
    return trace != null;
  }

  void log(Object who, Object what) {
    if (trace != null) {
      trace.add(String.format(Locale.ROOT, "%9.4f %-10s %s", now / 1e9, who, what));
    }
  }

  List<String> trace() {
    return trace;
  }
}
