package org.zkfc.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.codahale.metrics.MetricRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zkfc.config.Hook;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.metrics.Figure;

class RoleHookTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @TempDir Path folder;
  private final MetricRegistry registry = new MetricRegistry();

  private RoleHook hook(String command, Duration timeout) {
    return new RoleHook(new Hook("cd '" + folder + "'; " + command, timeout), "orders", registry);
  }

  private static StatusReport report(String state, boolean holding, String reason) {
    boolean healthy = !state.equals("unknown");
    return new StatusReport(
        "a", state, healthy, 7, null, reason, "", "", false, true, holding, 0, null, false, null,
        null, null, null);
  }

  private long runs(String outcome) {
    return registry.counter(Figure.HOOK_RUNS_TOTAL.named(outcome)).getCount();
  }

  @Test
  void tellsOfEachChangeOnceAndAReasonStaysText() throws Exception {
    RoleHook hook = hook("echo \"$ZKFC_PREVIOUS_ROLE>$ZKFC_ROLE $ZKFC_REASON\" >> log", PATIENCE);

    hook.reported(report("standby", false, "first"));
    hook.reported(report("standby", false, "again"));
    hook.reported(report("recovering", true, "on its way"));
    hook.reported(report("active", false, "not ours yet"));
    hook.reported(report("active", true, "$(touch ran) \"; `touch ran`"));
    hook.reported(report("unknown", false, "gone"));
    hook.close();

    assertThat(Files.readAllLines(folder.resolve("log")))
        .containsExactly(
            ">standby first", "standby>active $(touch ran) \"; `touch ran`", "active>down gone");
    assertThat(folder.resolve("ran")).doesNotExist();
  }

  @Test
  void aFullQueueDropsItsOldestChange() throws Exception {
    RoleHook hook =
        hook("echo $ZKFC_REASON >> log; until [ -e go ]; do sleep 0.02; done", PATIENCE);
    hook.reported(report("observer", false, "first"));
    await().atMost(PATIENCE).until(() -> Files.exists(folder.resolve("log")));

    for (int i = 1; i <= RoleHook.MAX_WAITING + 2; i++) {
      hook.reported(report(i % 2 == 0 ? "standby" : "active", true, "change" + i));
    }
    Files.createFile(folder.resolve("go"));
    hook.close();

    assertThat(Files.readAllLines(folder.resolve("log")))
        .startsWith("first", "change3")
        .endsWith("change18");
    assertThat(runs("dropped")).isEqualTo(2);
  }

  @Test
  void aRunPastItsDeadlineMakesWayForTheNext() throws Exception {
    RoleHook hook = hook("sleep 600", Duration.ofMillis(50));

    hook.reported(report("standby", false, ""));
    hook.reported(report("active", true, ""));

    await().atMost(PATIENCE).until(() -> runs("timeout") == 2);
    hook.close();
  }
}
