package org.zkfc.core.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.health.Lineage;
import org.zkfc.health.Position;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

final class DivergenceTest {
  /** From "EPOCH OFFSET [HISTORY [PARENT BRANCHED-AT]]". */
  private static ServiceStatus holding(String data) {
    String[] words = data.split(" ", -1);
    Position position = new Position(Long.parseLong(words[0]), Long.parseLong(words[1]));
    Lineage lineage =
        switch (words.length) {
          case 2 -> null;
          case 3 -> new Lineage(words[2], "", 0, data);
          default -> new Lineage(words[2], words[3], Long.parseLong(words[4]), data);
        };
    return new ServiceStatus(
        Role.STANDBY, true, true, "", 0, position, null, "", null, null, lineage);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          1 90 x,        1 50 x,        false
          1 0 x,         1 0 y,         true
          1 90 x,        1 50 y,        true
          1 90 x,        0 0,           false
          1 90 x,        7 5,           false
          # y branched from x at 50.
          1 90 y x 50,   1 50 x,        false
          1 90 y x 50,   1 51 x,        true
          1 50 y x 50,   1 90 x,        false
          1 90 y x 50,   1 40 z x 40,   false
          1 90 y x 50,   1 41 z x 40,   true
          """)
  void membersDivergeIfNoneHasAllThatTheOthersHave(String a, String b, boolean diverge) {
    assertThat(Divergence.among(Map.of("a", holding(a), "b", holding(b))) != null)
        .isEqualTo(diverge);
  }
}
