package org.zkfc.status;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.state.Term;
import org.zkfc.health.PeerService.CountsBytes;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/**
 * How far a standby was behind the active, at the last health check of each.
 *
 * @param behind in the units of the position; null if the two count in different epochs
 */
public record Lag(@Nullable Long behind, String text) {
  /** Null unless there is an active to compare it with. */
  static @Nullable Lag of(Sighting standby, Observation cluster) {
    Sighting active = cluster.sighting(cluster.active());
    Position goal = active == null || standby.acts() ? null : active.position();
    Position has = standby.position();
    if (goal == null || has == null) {
      return null;
    }
    if (has.dataEpoch() != goal.dataEpoch()) {
      return new Lag(null, has.dataEpoch() == 0 ? "has no data" : "data of another epoch");
    }
    // What it has received but not applied counts too.
    ServiceStatus service = standby.service();
    long unapplied = service == null || service.quorum() == null ? 0 : service.quorum().behind();
    long behind = Math.max(unapplied, goal.offset() - has.offset());
    if (behind == 0) {
      return new Lag(0L, "none");
    }
    String amount =
        standby.member().service().ability(CountsBytes.class).isPresent()
            ? bytes(behind)
            : String.format(Locale.ROOT, "%,d behind", behind);
    long maxLag = cluster.setup().timing().maxLag().toSeconds();
    return new Lag(
        behind,
        maxLag > 0 && lacksOldWrites(standby, cluster.term())
            ? amount + ", over " + maxLag + " s"
            : amount);
  }

  /** Offsets have no times, but what a successor needs was written {@code max-lag} ago. */
  private static boolean lacksOldWrites(Sighting standby, @Nullable Term term) {
    StatusReport report = standby.report();
    return term != null
        && report != null
        && report.replicationFault() != null
        && !Freshness.suffices(standby.position(), term);
  }

  static String bytes(long count) {
    if (count < 1000) {
      return count + (count == 1 ? " byte" : " bytes");
    }
    int power = (int) Math.log10((double) count) / 3;
    return String.format(
        Locale.ROOT, "%.1f %cB", count / Math.pow(1000, power), "kMGTPE".charAt(power - 1));
  }
}
