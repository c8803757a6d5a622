package org.zkfc.faults;

import java.io.IOException;

/**
 * Something that goes wrong, and what must then become of the active.
 *
 * @param paced it takes the time that it needs; otherwise the schedule says how long it lasts
 */
public record Fault(String name, Outcome outcome, boolean paced, Injection injection) {
  /** What a fault may cause. */
  public enum Outcome {
    /** No promotion at all. */
    STAYS(0),
    /** Another member takes writes while the fault lasts. */
    MOVES(1),
    /** At most one promotion. */
    EITHER(1),
    /** The successor is struck too, so it may need one of its own. */
    TWICE(2);

    final int promotions;

    Outcome(int promotions) {
      this.promotions = promotions;
    }
  }

  /** What a fault does. */
  public interface Injection {
    void inject(Scene scene) throws IOException, InterruptedException;
  }

  public Fault(String name, Outcome outcome, Injection injection) {
    this(name, outcome, false, injection);
  }

  public static Fault paced(String name, Outcome outcome, Injection injection) {
    return new Fault(name, outcome, true, injection);
  }
}
