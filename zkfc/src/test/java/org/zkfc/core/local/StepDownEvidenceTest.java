package org.zkfc.core.local;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.Role;
import org.zkfc.health.Traits;

final class StepDownEvidenceTest {
  @ParameterizedTest
  @CsvSource(
      useHeadersInDisplayName = true,
      textBlock =
          """
          answer,     same,  fate,         bound,   unanswered, binding,   store, proof
          STANDBY,    true,  MAY_RUN,      NOTHING, false,      STEP_DOWN, false, true
          ACTIVE,     true,  EXITED,       NOTHING, false,      STEP_DOWN, false, false
          RECOVERING, true,  UNWATCHED,    NOTHING, false,      STEP_DOWN, false, false
          # Another process answers at the address.
          STANDBY,    false, UNWATCHED,    NOTHING, false,      STEP_DOWN, false, true
          STANDBY,    false, OUT_OF_SIGHT, NOTHING, false,      STEP_DOWN, false, true
          STANDBY,    false, MAY_RUN,      NOTHING, false,      STEP_DOWN, false, false
          STANDBY,    false, UNWATCHED,    SERVICE, false,      STEP_DOWN, false, false
          STANDBY,    false, OUT_OF_SIGHT, SERVICE, false,      STEP_DOWN, false, false
          STANDBY,    false, EXITED,       SERVICE, false,      STEP_DOWN, false, true
          # The activation was never answered.
          STANDBY,    true,  MAY_RUN,      NOTHING, true,       STEP_DOWN, false, true
          STANDBY,    true,  MAY_RUN,      NOTHING, true,       SENDER,    false, true
          STANDBY,    true,  MAY_RUN,      NOTHING, true,       EXIT,      true,  true
          STANDBY,    true,  MAY_RUN,      NOTHING, true,       EXIT,      false, false
          STANDBY,    false, UNWATCHED,    NOTHING, true,       EXIT,      false, false
          STANDBY,    false, EXITED,       NOTHING, true,       EXIT,      false, true
          STANDBY,    false, OUT_OF_SIGHT, NOTHING, true,       EXIT,      false, true
          """)
  void provesAStopOnlyIfItSpeaksForWhatWasActivated(
      Role answer,
      boolean same,
      StepDownEvidence.Fate fate,
      Suspect.Bound bound,
      boolean unanswered,
      Traits.Binding binding,
      boolean storeFences,
      boolean proof) {
    Suspect suspect = new Suspect("a", 7, false, "i", null, bound, 3000, unanswered, 0, false);

    String flaw =
        new StepDownEvidence(answer, same, fate).flaw(suspect, new Traits(binding, storeFences));

    assertThat(flaw == null).as(flaw).isEqualTo(proof);
  }
}
