package org.zkfc.faults.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Journal.Entry;
import org.zkfc.rig.Journal.Kind;

/** Each test spoils one sound history: a serves, crashes at 100, and b takes over. */
class ActsTest {
  private final List<Entry> journal =
      new ArrayList<>(
          List.of(
              activated(10, "a", 5),
              acted(20, "a", 5),
              activated(110, "b", 6),
              acted(120, "b", 6)));

  @Test
  void aSoundHistoryPassesWithAnAdoption() {
    journal.add(acted(130, "b", 7));

    assertThat(violations()).isEmpty();
  }

  @Test
  void anOldActiveThatActsBeforeTheNewOnesFirstActOverlaps() {
    journal.add(acted(111, "a", 5));

    assertOnly("overlap");
  }

  @Test
  void anOldActiveThatWakesLongAfterOverlaps() {
    journal.add(acted(9000, "a", 5));

    assertOnly("overlap");
  }

  @Test
  void actingBeforeAnyActivationOverlaps() {
    journal.add(acted(1, "c", 1));

    assertOnly("overlap");
  }

  @Test
  void anEpochMayNotBeUsedTwice() {
    journal.add(activated(210, "c", 6));

    assertOnly("falling epoch");
  }

  @Test
  void anActivationMustPassAnEpochThatWasRaisedInPlace() {
    journal.add(acted(30, "a", 9));

    assertOnly("falling epoch");
  }

  @Test
  void anActivesEpochMayNotFall() {
    journal.add(acted(130, "b", 5));

    assertOnly("falling epoch");
  }

  @Test
  void anEmptyHistoryFails() {
    journal.clear();

    assertOnly("empty record");
  }

  private void assertOnly(String kind) {
    assertThat(violations()).singleElement().asString().startsWith(kind);
  }

  private List<String> violations() {
    return new Acts(journal).violations();
  }

  private static Entry activated(long at, String member, long epoch) {
    return new Entry(at, member, Kind.ACTIVATED, epoch);
  }

  private static Entry acted(long at, String member, long epoch) {
    return new Entry(at, member, Kind.ACTED, epoch);
  }
}
