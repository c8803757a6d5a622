package org.zkfc.postgresql;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceRefusedException;

/** Makes a standby stream from nobody, and finds how much it has. */
@SuppressWarnings("InlineFormatString") // the queries read better apart
final class Detachment {
  /**
   * A standby that receives nothing, and has replayed all that it has.
   *
   * @param replayer the pid of its startup process. After a crash another replays from further
   *     back.
   */
  record Still(String system, Position position, long replayer) {}

  private static final Logger LOG = LogManager.getLogger(Detachment.class);

  /** With nothing to replay and nobody to ask, the startup process rests in this. */
  private static final String IDLE = "RecoveryRetrieveRetryInterval";

  private static final String PROCESSES =
      """
      SELECT pg_is_in_recovery() AS standby, current_setting('primary_conninfo') AS conninfo,
        max(pid) FILTER (WHERE backend_type = 'walreceiver') AS receiver,
        max(pid) FILTER (WHERE backend_type = 'startup') AS replayer,
        max(wait_event) FILTER (WHERE backend_type = 'startup') AS event,
        max(wait_event_type) FILTER (WHERE backend_type = 'startup') AS kind,
        pg_last_wal_receive_lsn() > pg_last_wal_replay_lsn() AS unreplayed
      FROM pg_stat_get_activity(NULL)""";

  /** Who holds up a replay shows only if it waits for a lock. */
  private static final String END_QUERIES =
      """
      SELECT pg_terminate_backend(pid) FROM pg_stat_get_activity(NULL)
      WHERE backend_type = 'client backend' AND xact_start IS NOT NULL AND (NOT %b OR pid IN
        (SELECT holder.pid FROM pg_locks waiter JOIN pg_locks holder USING (database, relation)
          WHERE waiter.pid = %d AND NOT waiter.granted))""";

  private final Server server;

  Detachment(Server server) {
    this.server = server;
  }

  /** Takes as long as the replay does, or until the job is cancelled. */
  Still run(Jobs.Job job, long leaving) throws IOException {
    server.write(standing -> standing.detached(leaving));
    Durably.touch(server.data.standbySignal);
    Still still = awaitStill(job);
    if (forgetAbandonedTimelines(still, job)) {
      still = awaitStill(job);
    }
    return still;
  }

  private Still awaitStill(Jobs.Job job) throws IOException {
    Deadline patience = new Deadline(Duration.ofDays(1));
    while (!server.isOpen(job)) {
      patience.pause("PostgreSQL to start");
    }
    Deadline deadline = Deadline.seconds(10);
    server.reload(server.write(standing -> standing.detached(0)), deadline);
    server.awaitAllTold(deadline);
    return replay(job, patience);
  }

  private Still replay(Jobs.Job job, Deadline patience) throws IOException {
    job.doing(() -> "replaying the WAL that it has");
    long woken = 0;
    while (true) {
      Deadline deadline = Deadline.seconds(10);
      boolean restsAgain = woken != 0 && Postmaster.sleeps(woken);
      Row now = server.sql.row(PROCESSES, deadline);
      String event = now.text("event");
      if (!now.is("standby") || !now.text("conninfo").isEmpty()) {
        throw new IOException("PostgreSQL was promoted or repointed by somebody else");
      } else if (now.number("receiver") != 0) {
        // A reload stops it only once the replay has caught up, and pg_terminate_backend refuses.
        ProcessHandle.of(now.number("receiver")).ifPresent(ProcessHandle::destroy);
      } else if (event.equals(IDLE) && now.is("unreplayed") && woken != now.number("replayer")) {
        // When a stream ends it rests first, and only then reads what came last.
        woken = now.number("replayer");
        server.postmaster.wake(woken);
      } else if (event.equals(IDLE) && (restsAgain || !now.is("unreplayed"))) {
        Row system = server.sql.row("IDENTIFY_SYSTEM", deadline);
        // What it has received beyond this is a part of one record, which no commit waited for.
        long replayed = server.sql.row("SELECT pg_last_wal_replay_lsn() AS at", deadline).lsn("at");
        return new Still(
            system.text("systemid"),
            new Position(system.number("timeline"), replayed),
            now.number("replayer"));
      }
      if (event.equals("RecoveryPause")) {
        resume(deadline);
      } else if (event.startsWith("RecoveryConflict")
          || now.text("kind").matches("Lock|Buffer(Pin)?")) {
        endQueries(now, deadline);
      }
      patience.pause("the replay");
    }
  }

  private void resume(Deadline deadline) throws IOException {
    String lack =
        server
            .sql
            .use(deadline, session -> Requirements.read(session, deadline))
            .belowPrimary(server);
    if (lack != null) {
      throw new ServiceRefusedException(lack);
    }
    LOG.warn("resuming the replay, which somebody had paused");
    server.sql.rows("SELECT pg_wal_replay_resume()", deadline);
  }

  private void endQueries(Row replay, Deadline deadline) throws IOException {
    String sql =
        String.format(
            Locale.ROOT,
            END_QUERIES,
            replay.text("kind").equals("Lock"),
            replay.number("replayer"));
    int ended = server.sql.rows(sql, deadline).size();
    if (ended > 0) {
      LOG.warn("ended {} sessions, as the replay waited for a query", ended);
    }
  }

  /**
   * A standby that has fetched a history and never reached its timeline still aims for it. It would
   * follow no other, and its own promotion would name that one as its parent.
   */
  private boolean forgetAbandonedTimelines(Still still, Jobs.Job job) throws IOException {
    server.data.removePlaceholders();
    List<Long> abandoned = server.data.timelinesAbove(still.position().dataEpoch());
    if (abandoned.isEmpty()) {
      return false;
    }
    LOG.info(
        "restarting this standby, which aims for timeline {} and has none of it",
        abandoned.get(abandoned.size() - 1));
    job.shield();
    for (long timeline : abandoned) {
      Path file = server.data.historyFile(timeline);
      Durably.copy(file, server.data.ownFile(file.getFileName() + ".abandoned"));
      Durably.delete(file);
    }
    server.stop(Deadline.seconds(10));
    server.postmaster.start();
    job.unshield();
    return true;
  }
}
