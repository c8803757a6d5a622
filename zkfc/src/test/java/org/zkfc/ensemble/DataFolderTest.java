package org.zkfc.ensemble;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.config.ConfigException;

class DataFolderTest {
  @TempDir Path folder;

  private void start(int id, String servers) throws IOException {
    DataFolder.claim(folder, new Roster(id, List.of(servers.split(" ", -1)))).close();
  }

  @ParameterizedTest
  @CsvSource({"a b c, a b c", "a b c, a b d", "a b c, d b c", "a, a b", "a b c, a b"})
  void oneServerMayChangeAtATime(String before, String after) throws IOException {
    start(1, before);
    start(1, after);

    assertThat(folder.resolve("ensemble")).hasContent("server 1 of " + after.replace(" ", ", "));
  }

  @ParameterizedTest
  @CsvSource({
    "a b c, 1, x y z",
    "a b c, 1, a y z",
    "a b c, 1, a c b",
    "a b c, 2, a b c",
    "a, 1, x",
    "a, 1, a b c"
  })
  void anotherServersFolderIsRefusedAndLeftAlone(String before, int id, String after)
      throws IOException {
    start(1, before);

    assertThatThrownBy(() -> start(id, after))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("another ensemble", "server 1 of " + before.replace(" ", ", "));
    start(1, before);
  }

  @Test
  void soIsAStockServers() throws IOException {
    Files.createFile(Files.createDirectory(folder.resolve("version-2")).resolve("snapshot.0"));

    assertThatThrownBy(() -> start(1, "a")).hasMessageContaining("did not make");
    assertThat(folder.resolve("myid")).doesNotExist();
  }
}
