package org.zkfc.controller;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class CauseTest {
  @ParameterizedTest
  @CsvSource({
    "SERVICE_SILENT, not_responding",
    "GRANTS_REFUSED, demoted",
    "HOLDER_SILENT, sidecar_silent",
    "STOPPING, shutdown",
    "STRAY_BREADCRUMB, other",
    "FROM_A_LATER_RELEASE, other",
    ", other",
  })
  void labelsAFailoverByTheCodeThatThePredecessorLeft(String code, String label) {
    assertThat(Cause.of(code).label()).isEqualTo(label);
  }
}
