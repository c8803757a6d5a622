package org.zkfc.logging;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

class LoggingTest {
  @TempDir Path folder;

  /** Logs as a sidecar does, and then loses a thread. */
  static final class Child {
    public static void main(String[] args) throws InterruptedException {
      Logging.configure();
      Logging.haltOnUncaughtThrowable();
      Logger log = LogManager.getLogger(Child.class);
      LoggerFactory.getLogger("org.apache.zookeeper.ClientCnxn").warn("noise", new IOException());
      LoggerFactory.getLogger("org.apache.zookeeper.Login").error("no ticket");
      for (int i = 0; i < Integer.parseInt(args[0]); i++) {
        log.error("service says {}", "a\nforged\u001b[2J ${java:version} $1 é");
      }
      for (int i = 0; i < Integer.parseInt(System.getenv().getOrDefault("DYING", "1")); i++) {
        new Thread(
                () -> {
                  throw new IllegalStateException("b\nforged\u001b");
                },
                "worker")
            .start();
      }
      Thread.sleep(120_000);
    }
  }

  private static int run(int lines, Redirect stderr, Map<String, String> settings)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx32m"));
    command.addAll(List.of("-Dfile.encoding=UTF-8", "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(Child.class.getName(), String.valueOf(lines)));
    ProcessBuilder builder = new ProcessBuilder(command).redirectError(stderr);
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    builder.environment().putAll(settings);
    Process child = builder.start();
    try {
      assertThat(child.waitFor(60, SECONDS)).as("it ended").isTrue();
      return child.exitValue();
    } finally {
      child.destroyForcibly();
    }
  }

  private static void assertTidy(Path log) throws IOException {
    List<String> lines = Files.readAllLines(log);
    assertThat(lines.get(0)).endsWith(" ERROR no ticket");
    assertThat(lines.get(1)).endsWith(" ERROR service says a?forged?[2J ${java:version} $1 é");
    assertThat(lines.get(2)).endsWith(" FATAL exiting, because thread worker died");
    assertThat(lines.subList(3, lines.size()))
        .contains("    forged?")
        .allMatch(line -> line.startsWith("    "));
  }

  @Test
  void theLogIsQuietAndForeignTextStaysText() throws Exception {
    Path log = folder.resolve("stderr");

    assertThat(run(1, Redirect.to(log.toFile()), Map.of())).isEqualTo(70);
    assertTidy(log);
  }

  @Test
  void filesHaveTheTimeEvenUnderSystemd() throws Exception {
    Path logs = folder.resolve("my logs");
    var settings = Map.of("ZKFC_LOG_DIR", logs.toString(), "ZKFC_LOG_FORMAT", "journal");

    assertThat(run(1, Redirect.DISCARD, settings)).isEqualTo(70);
    assertTidy(logs.resolve("zkfc.log"));
  }

  private List<String> linesAs(String format) throws Exception {
    Path log = folder.resolve(format);
    run(1, Redirect.to(log.toFile()), Map.of("ZKFC_LOG_FORMAT", format));
    return Files.readAllLines(log);
  }

  @Test
  void theJournalGetsPrioritiesAndNoTime() throws Exception {
    assertThat(linesAs("journal"))
        .startsWith(
            "<3>no ticket",
            "<3>service says a?forged?[2J ${java:version} $1 é",
            "<2>exiting, because thread worker died");
  }

  @Test
  void jsonIsOneObjectOnEachLine() throws Exception {
    Gson strict = new GsonBuilder().setStrictness(Strictness.STRICT).create();
    List<JsonObject> events =
        linesAs("json").stream().map(line -> strict.fromJson(line, JsonObject.class)).toList();

    assertThat(events).hasSize(3);
    assertThat(events.get(1).keySet())
        .containsExactly("time", "level", "logger", "thread", "message");
    assertThat(events.get(1).get("message").getAsString())
        .isEqualTo("service says a\nforged\u001b[2J ${java:version} $1 é");
    assertThat(events.get(2).get("exception").getAsString()).contains("b\nforged", "\tat ");
  }

  @Test
  void aSecondExitDoesNotCutTheLastLinesShort() throws Exception {
    Path log = folder.resolve("stderr");

    run(900, Redirect.to(log.toFile()), Map.of("DYING", "8"));

    assertThat(Files.readAllLines(log))
        .filteredOn(line -> line.contains("service says") || line.contains("exiting, because"))
        .hasSize(901);
  }

  @Test
  void aSinkThatNobodyReadsStopsNeitherLoggingNorTheExit() throws Exception {
    assertThat(run(50_000, Redirect.PIPE, Map.of())).isEqualTo(70);
  }
}
