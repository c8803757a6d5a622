package org.zkfc.script;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScriptReloadTest {
  private static ScriptService open(String status, String mode) {
    Map<String, String> settings =
        Map.of(
            "script.status",
            status,
            "script.active",
            "true",
            "script.standby",
            "true",
            "script.mode",
            mode);
    return (ScriptService)
        new ScriptKind().open("reloaded", "a", URI.create("script://127.0.0.1:1"), settings);
  }

  @Test
  void commandsChangeWhileItRunsAndTheModeDoesNot() throws Exception {
    try (ScriptService running = open("echo position=1", "hot")) {
      ScriptService fresh = open("echo position=2", "hot");
      assertThat(running.restartKeys(fresh)).isEmpty();
      assertThat(running.restartKeys(open("true", "cold"))).containsExactly("script.mode");

      running.takeSettingsOf(fresh);

      assertThat(running.status(Duration.ofSeconds(30)).position().offset()).isEqualTo(2);
    }
  }
}
