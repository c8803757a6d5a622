package org.zkfc.core.candidate;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.core.turn.Timing;
import org.zkfc.health.Position;
import org.zkfc.health.Traits;

final class RankingTest {
  /** Member a is ready, has priority 100, and is at offset 50 of epoch 7. */
  @ParameterizedTest
  @CsvSource(
      useHeadersInDisplayName = true,
      textBlock =
          """
          epoch, offset, ready, favourite, priority, winner
          8,     1,      false, a,         1,        b
          6,     99,     true,  b,         200,      a
          7,     51,     false, a,         1,        b
          7,     50,     false, b,         200,      a
          7,     50,     true,  b,         1,        b
          7,     50,     true,  c,         101,      b
          7,     50,     true,  c,         100,      a
          """)
  void dataComesFirstAndTheIdLast(
      long epoch, long offset, boolean ready, String favourite, int priority, String winner) {
    Timing timing = new Timing(ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO);
    Traits traits = new Traits(Traits.Binding.STEP_DOWN, false);
    ControllerConfig config =
        new ControllerConfig(
            "a",
            "",
            "",
            "",
            Map.of("a", 100, "b", priority),
            Map.of(),
            timing,
            traits,
            Map.of(),
            false,
            false);
    List<Ranking.Candidate> candidates =
        List.of(
            new Ranking.Candidate("a", new Position(7, 50), true),
            new Ranking.Candidate("b", new Position(epoch, offset), ready));

    assertThat(Collections.max(candidates, Ranking.of(config, List.of(favourite))).id())
        .isEqualTo(winner);
  }
}
