package org.zkfc.rig;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JournalTest {
  @ParameterizedTest
  @CsvSource({"40, a, 1", "40, a, 2", "40, b, 1", "5, b, 2"})
  void findsAnActOutOfTurn(long at, String member, long epoch, @TempDir Path dir)
      throws IOException {
    Journal journal = new Journal(dir.resolve("journal"));
    journal.append(new Journal.Entry(30, "b", Journal.Kind.ACTED, 2));
    journal.append(new Journal.Entry(10, "a", Journal.Kind.ACTED, 1));
    journal.assertOneAtATime();

    journal.append(new Journal.Entry(at, member, Journal.Kind.ACTED, epoch));
    assertThatThrownBy(journal::assertOneAtATime).hasMessageContaining("two actives");
  }
}
