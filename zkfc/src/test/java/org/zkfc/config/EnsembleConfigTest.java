package org.zkfc.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnsembleConfigTest {
  @TempDir Path folder;

  private EnsembleConfig load(String text) throws IOException {
    return EnsembleConfig.load(Files.writeString(folder.resolve("zkfc.properties"), text));
  }

  @Test
  void itNeedsNoClusterAndNoOtherSecret() throws IOException {
    EnsembleConfig config =
        load(
            """
            zookeeper.connect = a, [fd00::1]:2182
            zookeeper.auth = digest:zkfc:old, digest:zkfc:new
            zookeeper.data = data
            service.password = @unreadable
            member.a.bind = ${env:NOT_SET_FOR_THE_SERVER}
            """);

    assertThat(config.servers()).map(Addresses::text).containsExactly("a:2181", "[fd00::1]:2182");
    assertThat(config.passwords()).containsExactly("zkfc:old", "zkfc:new");
    assertThat(config.data()).isEqualTo(folder.resolve("data"));
    assertThat(config.toString()).doesNotContain("zkfc:");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          localhost | # none                      | zookeeper.auth is missing
          a         | zookeeper.auth = ip:hunter2 | like digest:USER:PASSWORD
          a         | zookeeper.auth = digest:a:  | like digest:USER:PASSWORD
          a, a:2181 | AUTH                        | each server once
          a:65000   | AUTH                        | a port up to 63828
          0.0.0.0   | AUTH                        | the address of its host
          a/apps    | AUTH                        | zookeeper.parent
          a         | AUTH;zookeeper.tls = true   | does not speak TLS
          a         | AUTH;zookeeper.dta = x      | Did you mean zookeeper.data?
          """)
  void whatItCannotServeIsRefused(String connect, String lines, String message) {
    String rest = lines.replace("AUTH", "zookeeper.auth = digest:a:hunter2").replace(';', '\n');

    assertThatThrownBy(() -> load("zookeeper.connect = " + connect + "\n" + rest))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }
}
