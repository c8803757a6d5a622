package org.zkfc.spark;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static final String DIRECTORY = "spark.deploy.recoveryDirectory";
  private static final String ZOOKEEPER = "spark.deploy.zookeeper.url";

  @Test
  void theEngineIsTheOneThatIsConfigured() {
    assertThat(new Settings(Map.of(ZOOKEEPER, "zk:2181")).persistsInZooKeeper()).isTrue();
    assertThat(new Settings(Map.of(DIRECTORY, "/state")).persistsInZooKeeper()).isFalse();
    assertThatThrownBy(new Settings(Map.of())::persistsInZooKeeper)
        .hasMessageContaining("exactly one");
    assertThatThrownBy(new Settings(Map.of(DIRECTORY, "/d", ZOOKEEPER, "z"))::persistsInZooKeeper)
        .hasMessageContaining("exactly one");
  }

  @Test
  void theGuidesPropertiesAreAccepted() throws IOException {
    Map<String, String> shown =
        Files.readAllLines(Path.of("../../docs/spark.md")).stream()
            .filter(line -> line.startsWith("spark."))
            .map(line -> line.split(" ", 2))
            .collect(toMap(words -> words[0], words -> words[1]));

    assertThat(new Settings(shown).persistsInZooKeeper()).isTrue();
    assertThat(shown)
        .containsEntry("spark.deploy.recoveryMode", "CUSTOM")
        .containsEntry(
            "spark.deploy.recoveryMode.factory", ZkfcRecoveryModeFactory.class.getName());
  }

  @ParameterizedTest
  @CsvSource({
    "token, s3cret, spark.zkfc.tokenFile",
    "tokenFile, s3cret, must name a file",
    "port, 70000, 1 to 65535",
    "port, http, 1 to 65535",
    "bind, 0.0.0.0, set spark.zkfc.tokenFile",
    "keyStore, keys.p12, keyStorePasswordFile"
  })
  void aMistakeIsNamedAndNoSecretIs(String key, String value, String advice) {
    assertThatThrownBy(() -> new Settings(Map.of("spark.zkfc." + key, value)).endpoint(null))
        .hasMessageContaining(advice)
        .hasMessageNotContaining("s3cret");
  }
}
