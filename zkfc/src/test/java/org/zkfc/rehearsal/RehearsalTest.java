package org.zkfc.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RehearsalTest {
  @Test
  void everySceneEndsInATakeover() {
    int casts = 2;
    int crashesAndHandovers = 2 * Rehearsal.ROUNDS;

    assertThat(Rehearsal.run(false)).isEqualTo(casts * (1 + crashesAndHandovers));
    assertThat(Rehearsal.run(true)).isEqualTo(casts * (1 + crashesAndHandovers));
  }
}
