package org.zkfc.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ZkfcTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  @TempDir Path folder;

  private int run(String... arguments) throws InterruptedException {
    return new Zkfc(new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8))
        .run(List.of(arguments), Map.of("ZKFC_CONF", folder.resolve("absent").toString()));
  }

  @ParameterizedTest
  @CsvSource({"-help, Usage:", "--help, Usage:", "-h, Usage:", "--version, zkfc"})
  void helpsWithNoConfiguration(String flag, String start) throws InterruptedException {
    assertThat(run(flag)).isZero();
    assertThat(out.toString(UTF_8)).startsWith(start);
  }

  @ParameterizedTest
  @CsvSource({
    "-format, 64, there is no option -format",
    "-force, 64, -force goes only with -formatZK",
    "--id, 64, --id needs",
    "--id a --id b, 64, more than once",
    "zkfc.properties, 64, A configuration goes after --config",
    "--config, 64, --config needs a path",
    "--config --id a, 64, --config needs a path",
    "--config a --config b, 64, more than once",
    "--id a, 78, there is no configuration at",
    "-formatZK -force -nonInteractive, 78, there is no configuration at",
    "--config ., 78, lib/hadoop is not installed",
    "--config . -zookeeper, 78, -zookeeper needs a properties file",
    "-zookeeper -check, 64, goes only with --config",
  })
  void refusesInOneLine(String arguments, int exitCode, String message)
      throws InterruptedException {
    assertThat(run(arguments.split(" ", -1))).isEqualTo(exitCode);
    assertThat(err.toString(UTF_8)).startsWith("zkfc: ").contains(message).hasLineCount(1);
    assertThat(out.size()).isZero();
  }

  @Test
  void aBadIdFromTheEnvironmentIsNamedSo() throws IOException, InterruptedException {
    String text =
        """
        cluster = orders
        zookeeper.connect = 127.0.0.1:1
        zookeeper.auth = digest:zkfc:secret
        members = a
        member.a.controller = 127.0.0.1:2
        member.a.service = tcp://127.0.0.1:3
        floating-ip = 192.0.2.1/24
        """;
    Path file = Files.writeString(folder.resolve("file"), text);
    Zkfc zkfc = new Zkfc(new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8));

    assertThat(zkfc.run(List.of("--config", file.toString()), Map.of("ZKFC_ID", "x")))
        .isEqualTo(78);
    assertThat(err.toString(UTF_8)).contains("ZKFC_ID x is not a member").doesNotContain("--id");
  }

  @Test
  void aBadValueCannotSteerTheTerminal() throws IOException, InterruptedException {
    Path file = Files.writeString(folder.resolve("bad"), "cluster = a\u001b[2J");

    assertThat(run("--config", file.toString())).isEqualTo(78);
    assertThat(err.toString(UTF_8)).contains("a\\u001b[2J").doesNotContain("\u001b");
  }
}
