package org.zkfc.faults.ledger;

import static java.util.Comparator.comparingLong;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.zkfc.rig.Journal.Entry;
import org.zkfc.rig.Journal.Kind;

/** The servers' own record of activations and acts, which shows more than a client can see. */
record Acts(List<Entry> journal) {
  Acts {
    journal = journal.stream().sorted(comparingLong(Entry::at)).toList();
  }

  /** The first violation of each kind. */
  List<String> violations() {
    return Stream.of(overlap(), fallingEpoch(), emptyRecord()).flatMap(Optional::stream).toList();
  }

  /** Only the member that was activated last may act. */
  private Optional<String> overlap() {
    Entry latest = null;
    for (Entry entry : journal) {
      if (entry.kind() == Kind.ACTIVATED) {
        latest = entry;
      } else if (latest == null || !latest.member().equals(entry.member())) {
        return Optional.of("overlap: " + entry + ", but the last activation was " + latest);
      }
    }
    return Optional.empty();
  }

  /** Each activation is above all epochs before it, and no member's own epoch ever falls. */
  private Optional<String> fallingEpoch() {
    Map<String, Entry> lastOf = new HashMap<>();
    Entry highest = null;
    for (Entry entry : journal) {
      Entry own = lastOf.put(entry.member(), entry);
      if (entry.kind() == Kind.ACTIVATED && highest != null && entry.epoch() <= highest.epoch()) {
        return Optional.of("falling epoch: " + entry + " after " + highest);
      }
      if (own != null && entry.epoch() < own.epoch()) {
        return Optional.of("falling epoch: " + entry + " after " + own);
      }
      highest = highest == null || entry.epoch() > highest.epoch() ? entry : highest;
    }
    return Optional.empty();
  }

  private Optional<String> emptyRecord() {
    boolean acted = journal.stream().anyMatch(entry -> entry.kind() == Kind.ACTED);
    return acted ? Optional.empty() : Optional.of("empty record: no server acted");
  }
}
