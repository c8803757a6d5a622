package org.zkfc.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.check.ProcessCheck.Grip;
import org.zkfc.fencing.FenceCheck.Reach;
import org.zkfc.health.Traits;

class SurvivalTest {
  @ParameterizedTest
  @CsvSource({
    // Then: crash, hang, dead sidecar, dead host, cut-off host.
    "STEP_DOWN, lease,     NONE,  ,        yes yes yes yes yes",
    "STEP_DOWN, lease,     SEES,  NOTHING, yes no yes yes no",
    "STEP_DOWN, -,         NONE,  ,        no no yes no no",
    "STEP_DOWN, -,         SEES,  ,        yes no yes no no",
    "STEP_DOWN, -,         KILLS, ,        yes yes yes no no",
    "STEP_DOWN, -,         NONE,  PROCESS, yes yes yes no no",
    "STEP_DOWN, -,         SEES,  TRUSTED, yes if yes if if",
    "STEP_DOWN, -,         NONE,  HOST,    yes yes yes yes yes",
    "STEP_DOWN, -,         KILLS, NOTHING, yes yes yes yes no",
    "STEP_DOWN, selffence, SEES,  ,        yes no yes yes if",
    "EXIT,      storage,   NONE,  NOTHING, yes yes yes yes yes",
    "EXIT,      storage,   NONE,  ,        yes yes yes yes yes",
    "SENDER,    -,         SEES,  ,        if if no no no",
    "SENDER,    selffence, KILLS, ,        if if no yes if",
    "SENDER,    -,         KILLS, PROCESS, if if if no no",
  })
  void followsTheProofsThatTheControllerAccepts(
      Traits.Binding binding, String guard, Grip grip, Reach method, String expected) {
    Survival survival =
        new Survival(
            new Traits(binding, guard.equals("storage")),
            guard.equals("lease"),
            grip,
            method == null ? Set.of() : Set.of(method),
            grip == Grip.KILLS,
            guard.equals("selffence"));

    assertThat(survival.lines().subList(0, 5))
        .map(
            line ->
                line.replaceFirst(
                    ".*?: (?:(?:yes, |only )(if) |(yes), |(no), because).*", "$1$2$3"))
        .isEqualTo(List.of(expected.split(" ")));
  }
}
