package org.zkfc.core.turn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReasonCodeTest {
  @Test
  void aReasonThatIsCutInsideACharacterSurvivesAZnode() {
    String text = ReasonCode.UNFIT.with(Character.toString(0x1F525).repeat(400)).text();

    assertThat(new String(text.getBytes(UTF_8), UTF_8)).isEqualTo(text).endsWith("...");
  }
}
