package org.zkfc.core.proof;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.Quorums;
import org.zkfc.elector.state.Detached;
import org.zkfc.elector.state.RecordedQuorum;
import org.zkfc.health.Position;

/**
 * The proof that rests on quorum replication. A write needs {@code copies} of the members. Once all
 * but {@code copies - 1} have detached, no more can be acknowledged, and each that was is on one of
 * those. So the same reports prove that the old active has stopped, and what a successor needs.
 *
 * @param witnesses the members whose reports count, with their final positions
 * @param missing the members of the quorum that are not among them
 * @param lacking how many more must report
 * @param needed a member with this much has every acknowledged write; null while any are lacking
 */
public record QuorumProof(
    Map<String, Position> witnesses, List<String> missing, int lacking, @Nullable Position needed) {

  public static QuorumProof of(RecordedQuorum recorded, Map<String, Detached> reports) {
    Map<String, Position> witnesses = new TreeMap<>();
    List<String> missing = new ArrayList<>();
    for (String member : recorded.members()) {
      Position has = finalPosition(recorded, reports.get(member));
      if (has == null) {
        missing.add(member);
      } else {
        witnesses.put(member, has);
      }
    }
    int enough = Quorums.of(recorded).witnesses();
    // Any so many will do, so take those with the least: a further one may have died since.
    Position needed =
        witnesses.values().stream().sorted().skip(enough - 1L).findFirst().orElse(null);
    return new QuorumProof(witnesses, missing, Math.max(0, enough - witnesses.size()), needed);
  }

  /** Null unless the report counts. One that is not whole may have lost what it once confirmed. */
  public static @Nullable Position finalPosition(
      RecordedQuorum recorded, @Nullable Detached report) {
    return report != null
            && report.epoch() >= recorded.epoch()
            && (report.whole() || recorded.presumed())
        ? new Position(report.dataEpoch(), report.offset())
        : null;
  }
}
