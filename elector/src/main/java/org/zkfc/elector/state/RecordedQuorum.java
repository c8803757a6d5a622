package org.zkfc.elector.state;

import java.util.List;
import java.util.TreeSet;

/**
 * For a service that replicates by quorum: every write that was acknowledged, or can yet be, is on
 * {@code copies} of these members.
 *
 * @param epoch of the last activation that may have begun
 * @param dataEpoch the highest that any activation may have used
 * @param presumed the term was founded with no active, so nothing is known of earlier writes
 */
public record RecordedQuorum(
    List<String> members, int copies, long epoch, long dataEpoch, boolean presumed) {
  public RecordedQuorum {
    members = List.copyOf(new TreeSet<>(members));
    if (copies < 1 || copies > members.size()) {
      throw new IllegalArgumentException("members and copies do not fit together");
    }
  }
}
