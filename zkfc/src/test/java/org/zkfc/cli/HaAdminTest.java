package org.zkfc.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.admin.Terminal;

/** What {@code haadmin} does before it has a configuration. */
class HaAdminTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  @TempDir private Path folder;

  @Test
  void everyCommandHasHelpAndIsInTheManual() throws Exception {
    assertThat(run("-help")).isZero();
    List<String> commands =
        out.toString(UTF_8)
            .lines()
            .filter(line -> line.startsWith("  -"))
            .map(line -> line.strip().split(" ", -1)[0])
            .toList();
    String manual = Files.readString(Path.of("../docs/commands.md"));

    assertThat(commands).hasSize(18);
    for (String command : commands) {
      out.reset();
      assertThat(run("-help " + command)).isZero();
      assertThat(out.toString(UTF_8)).startsWith("Usage: haadmin").contains(command);
      assertThat(manual).contains("`" + command);
    }
    assertThat(err.size()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"-help failover", "--help -failover", "-failover -h", "-ns orders -help failover"})
  void aCommandsHelpNamesItsFlags(String line) {
    assertThat(run(line)).isZero();
    assertThat(out.toString(UTF_8)).contains("-failover [FROM] [TO] [--forceactive] [-force]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'' | No command is given.",
        "-ns | No command is given.",
        "-reboot | -reboot: Unknown command",
        "-help reboot | reboot: Unknown command",
        "status | status: Unknown command. Did you mean -status?",
        "-getServiceState | getServiceState: incorrect number of arguments",
        "-failover a b c | failover: incorrect number of arguments",
        "-failover a b --forcefence | failover: Unrecognized option: --forcefence",
        "-failover b -forcea | failover: Unrecognized option: -forcea",
        "-pause -resume | pause: Unrecognized option: -resume",
        "-ns a -pause -ns b | pause: -ns is given more than once"
      })
  void misuseGivesOneLineAndTheUsage(String line, String problem) {
    assertThat(run(line)).isEqualTo(255);
    assertThat(out.size()).isZero();
    assertThat(err.toString(UTF_8)).startsWith(problem + "\nUsage: haadmin");
  }

  @Test
  void aMissingConfigurationIsOneLine() {
    assertThat(run("-status")).isEqualTo(255);
    assertThat(err.toString(UTF_8))
        .startsWith("Bad configuration: there is no configuration at " + folder)
        .hasLineCount(1);
  }

  private int run(String line) {
    return HaAdmin.run(
        line.isEmpty() ? List.of() : List.of(line.split(" ", -1)),
        Map.of("ZKFC_CONF", folder.resolve("absent.properties").toString()),
        new Terminal(
            InputStream.nullInputStream(),
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8),
            false,
            false));
  }
}
