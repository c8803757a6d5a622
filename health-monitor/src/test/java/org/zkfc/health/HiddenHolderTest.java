package org.zkfc.health;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.health.HiddenHolder.Witness;

/** Whose word for a process counts, in a folder laid out like /proc. */
class HiddenHolderTest {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({
    "7,  1505, server, true",
    "70, 1505, server, false",
    "7,  1400, server, false",
    "7,  1600, server, false",
    "7,  1505, other,  false"
  })
  void aClaimCountsOnlyIfAllOfItIsTrue(long pid, long cpuMillis, String name, boolean believed)
      throws IOException {
    ProcessClaim claim =
        new ProcessClaim(pid, Duration.ofMillis(cpuMillis), line -> line.startsWith(name));

    assertThat(recognizes(HiddenHolder.asking(timeout -> claim, Duration.ZERO)))
        .isEqualTo(believed);
  }

  @ParameterizedTest
  @CsvSource({
    "70, 500, 6379, true",
    "71, 500, 6379, false",
    "70, 499, 6379, false",
    "70, 500, 637, false"
  })
  void aRecordCountsOnlyForAProcessThatNamesThePort(
      long pid, long start, int port, boolean believed) throws IOException {
    ProcessId id = new ProcessId("", List.of(new ProcessId.Task(pid, start)), List.of());

    assertThat(recognizes(HiddenHolder.recorded(id, port))).isEqualTo(believed);
  }

  /** Process 70, which is 7 in its container, started at tick 500 and has used 150 ticks. */
  private boolean recognizes(Witness witness) throws IOException {
    Path folder = Files.createDirectory(root.resolve("70"));
    Files.writeString(
        folder.resolve("stat"), "70 (server) S " + "0 ".repeat(10) + "100 50 0 0 0 0 1 0 500 0\n");
    Files.writeString(folder.resolve("status"), "Name:\tserver\nNSpid:\t70\t7\n");
    Files.writeString(folder.resolve("cmdline"), "server *:6379\0");
    ProcFs proc = new ProcFs(root);
    return !witness.recognize(List.of(proc.stat(70)), proc).isEmpty();
  }
}
