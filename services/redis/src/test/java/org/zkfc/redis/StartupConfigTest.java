package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.health.Finding;

class StartupConfigTest {
  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "port 6379; # replicaof 127.0.0.1 0      |                         | STARTS_ACTIVE",
        "SLAVEOF \"127.0.0.1\" 0                 |                         | OK",
        "replicaof 127.0.0.1 0; replicaof no one |                         | STARTS_ACTIVE",
        "replicaof host-a 6379                   |                         | WARNING",
        "include DIR/d/2.conf                    |                         | OK",
        "dir DIR; include d/*.conf               |                         | OK",
        "include d/2.conf                        |                         | WARNING",
        "include DIR/missing.conf                |                         | WARNING",
        "include DIR/redis.conf                  |                         | WARNING",
        "port 6379                               | --replicaof 127.0.0.1 0 | OK",
        "replicaof 127.0.0.1 0                   | --replicaof no one      | STARTS_ACTIVE",
      })
  void theLastWordCounts(String lines, String options, Finding.Kind expected) throws IOException {
    Files.createDirectory(dir.resolve("d"));
    Files.writeString(dir.resolve("d/1.conf"), "replicaof no one");
    Files.writeString(dir.resolve("d/2.conf"), "replicaof 127.0.0.1 0");
    Path file = dir.resolve("redis.conf");
    Files.writeString(file, lines.replace("DIR", dir.toString()).replace(';', '\n'));

    Finding finding =
        StartupConfig.judge(file.toString(), options == null ? null : List.of(options.split(" ")));

    assertThat(finding.kind()).as(finding.text()).isEqualTo(expected);
  }
}
