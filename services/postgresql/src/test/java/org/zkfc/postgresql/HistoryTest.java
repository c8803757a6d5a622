package org.zkfc.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryTest {
  private static History of(long timeline, String lines) {
    return History.parse(timeline, lines.replace(";", "\tno recovery target specified\n\n"));
  }

  @ParameterizedTest
  @CsvSource({
    "1, '',               0/500, 1, '',               true,  false",
    "1, '',               0/100, 2, 1 0/100;,         true,  false",
    "1, '',               0/101, 2, 1 0/100;,         false, false",
    "2, 1 0/100;,         0/200, 3, 1 0/100;2 0/200;, true,  false",
    "2, 1 0/100;,         0/150, 3, 1 0/100;,         false, false",
    "2, 1 0/100;,         0/100, 3, 1 0/200;,         false, false",
    "2, 1 0/100;,         0/150, 1, '',               false, false",
    "2, 1 0/100;,         0/150, 2, 1 0/120;,         false, true",
    "2, 1 0/100;,         0/110, 3, 1 0/120;2 0/200;, false, true"
  })
  void aStandbyStreamsOnlyFromAHistoryThatHasAllOfItsOwn(
      long own,
      String ownFile,
      String lsn,
      long other,
      String otherFile,
      boolean leads,
      boolean clashes) {
    assertThat(of(own, ownFile).leadsTo(of(other, otherFile), Lsn.parse(lsn))).isEqualTo(leads);
    assertThat(of(own, ownFile).clashesWith(of(other, otherFile))).isEqualTo(clashes);
  }

  @Test
  void theForkIsWhereTheFirstOfTheTwoLeft() {
    assertThat(of(2, "1 0/100;").sharedWith(of(3, "1 0/200;"))).isEqualTo(0x100);
    assertThat(of(2, "1 0/100;").sharedWith(of(4, "1 0/100;2 1/0;"))).isEqualTo(1L << 32);
  }
}
