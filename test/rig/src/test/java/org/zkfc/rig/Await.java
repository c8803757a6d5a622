package org.zkfc.rig;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits whose deadline is long enough for a busy machine. */
public final class Await {
  private Await() {}

  public static ConditionFactory await(String what) {
    return Awaitility.await(what)
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(40))
        .pollInSameThread();
  }

  public static void until(String what, Callable<Boolean> condition) {
    await(what).until(condition);
  }
}
