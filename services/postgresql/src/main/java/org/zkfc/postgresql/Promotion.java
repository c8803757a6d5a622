package org.zkfc.postgresql;

import java.io.IOException;
import org.apache.logging.log4j.LogManager;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;
import org.zkfc.health.QuorumReplication;

/** Makes a detached standby the primary, or records that a running primary leads a new epoch. */
final class Promotion {
  private final Server server;
  private DataDirectory.@Nullable PidFile asked;

  Promotion(Server server) {
    this.server = server;
  }

  /** Whether this postmaster was asked to promote, and has not been seen to finish. */
  boolean pendingIn(DataDirectory.PidFile running) {
    return running.sameAs(asked);
  }

  void promote(long epoch, QuorumReplication.Mandate mandate, Position from, Deadline deadline)
      throws IOException {
    DataDirectory data = server.data;
    long timeline = mandate.dataEpoch();
    String standbys = Names.standbys(mandate.quorum(), server.site.member, epoch);
    // The names come first, so that the very first commit waits for the quorum.
    server.reload(
        server.write(
            standing ->
                standing.unlessOver(epoch).leading(epoch, timeline, mandate.proven(), standbys)),
        deadline);
    asked = data.pidFile();
    try {
      // PostgreSQL takes the first number that has no file, and knows nothing of failed promotions.
      for (long used = from.dataEpoch() + 1; used < timeline; used++) {
        Durably.touch(data.historyFile(used));
      }
      server.sql.rows("SELECT pg_promote(false) WHERE pg_is_in_recovery()", deadline);
      while (server.sql.row("SELECT pg_is_in_recovery() AS standby", deadline).is("standby")) {
        // The promotion deletes it, and a running primary ignores it.
        Durably.touch(data.standbySignal);
        deadline.pause("the promotion");
      }
    } finally {
      Durably.touch(data.standbySignal);
    }
    asked = null;
    long got = server.sql.row("IDENTIFY_SYSTEM", deadline).number("timeline");
    if (got != timeline) {
      // The term has not reserved that number, so it counts only once standbys stream on it.
      LogManager.getLogger(Promotion.class)
          .warn(
              "PostgreSQL chose timeline {}, as its archive has timeline {} already",
              got,
              timeline);
    }
  }

  /** Its {@code synchronous_standby_names} stay until the quorum is changed. */
  void adopt(long epoch, long timeline, Deadline deadline) throws IOException {
    Durably.touch(server.data.standbySignal);
    server.reload(
        server.write(
            standing ->
                standing.unlessOver(epoch).leading(epoch, timeline, true, standing.standbys())),
        deadline);
  }
}
