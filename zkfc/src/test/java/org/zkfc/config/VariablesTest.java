package org.zkfc.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VariablesTest {
  private static String expand(String value) {
    return Variables.expand(
            new Setting(Path.of("f"), 7, "key", value, false),
            Map.of("A", "one\n", "ODD", "$1\\ # ${env:A}", "EMPTY", ""))
        .value();
  }

  @ParameterizedTest
  @CsvSource({
    "${env:A}:${env:A}, one:one",
    "${env:ODD}, $1\\ # ${env:A}",
    "shell(echo ${A} $env:A), shell(echo ${A} $env:A)"
  })
  void aVariableIsPutInAsItIs(String written, String value) {
    assertThat(expand(written)).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource({
    "${env:B}, B is not set",
    "x${env:EMPTY}, EMPTY is empty",
    "${env:A, as ${env:NAME}",
    "${env:A:-x}, with no default"
  })
  void aMistakeNamesItsLine(String written, String message) {
    assertThatThrownBy(() -> expand(written)).hasMessageContainingAll("f:7: key: ", message);
  }
}
