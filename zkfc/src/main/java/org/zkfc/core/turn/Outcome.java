package org.zkfc.core.turn;

/** How a request ended. */
public sealed interface Outcome<R> {
  /** It succeeded. */
  record Ok<R>(R value) implements Outcome<R> {}

  /**
   * It did not.
   *
   * @param answered the other side said no; otherwise the request may yet take effect
   */
  record Failed<R>(String why, boolean answered) implements Outcome<R> {}

  /** The service says that it cannot do this just now. */
  record Busy<R>(String why) implements Outcome<R> {}

  /** The service is alive, but does not let this sidecar in. */
  record LockedOut<R>(String why) implements Outcome<R> {}
}
