package org.zkfc.elector.zookeeper;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/** Gives each call one answer, in the order of the calls. For one thread. */
final class Answers {
  private final Queue<Call<?>> waiting = new ArrayDeque<>();

  /** A call that has not been answered yet. */
  final class Call<T> {
    private final Consumer<T> caller;
    private T result;
    private boolean settled;

    private Call(Consumer<T> caller, T unknown) {
      this.caller = caller;
      this.result = unknown;
    }

    /** Does nothing if the call has been given up. */
    void settle(T answer) {
      if (!settled) {
        result = answer;
        settled = true;
        deliver();
      }
    }

    private void answer() {
      caller.accept(result);
    }
  }

  /** {@code unknown} is the answer if the call is given up. */
  <T> Call<T> expect(Consumer<T> caller, T unknown) {
    Call<T> call = new Call<>(caller, unknown);
    waiting.add(call);
    return call;
  }

  void giveUpAll() {
    for (Call<?> call : waiting) {
      call.settled = true;
    }
    deliver();
  }

  private void deliver() {
    while (!waiting.isEmpty() && waiting.element().settled) {
      waiting.remove().answer();
    }
  }
}
