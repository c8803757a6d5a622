package org.zkfc.postgresql;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.LockedOutException;

/**
 * The trouble that a held connection does not show. Each trial runs apart from the health check.
 */
final class Vitals {
  /** A busy disk can take seconds over a sync, so it gets this many health timeouts. */
  private static final int DISK_PATIENCE = 6;

  private static final long FULL = 1 << 20;
  private static final long NOT_WAITING = Long.MIN_VALUE;

  private final Server server;
  private final AtomicLong loginAskedAt = new AtomicLong(NOT_WAITING);
  private final AtomicLong syncAskedAt = new AtomicLong(NOT_WAITING);
  private volatile @Nullable String diskFault;
  private volatile @Nullable String obstacle;
  private volatile boolean tried;
  private volatile long lastTimeline;

  Vitals(Server server) {
    this.server = server;
  }

  /** Why it is unhealthy; null if it is not. */
  @Nullable String ailment(Duration healthTimeout) {
    if (waited(loginAskedAt.get()) > healthTimeout.toNanos()) {
      return "it answers no new connection";
    }
    return waited(syncAskedAt.get()) > DISK_PATIENCE * healthTimeout.toNanos()
        ? "its disk does not finish a write"
        : diskFault;
  }

  /**
   * The whole server has stood still, which the health check sees. That says nothing of the rest.
   */
  void startAfresh() {
    long now = System.nanoTime();
    loginAskedAt.updateAndGet(since -> since == NOT_WAITING ? since : now);
    syncAskedAt.updateAndGet(since -> since == NOT_WAITING ? since : now);
  }

  private static long waited(long since) {
    return since == NOT_WAITING ? 0 : System.nanoTime() - since;
  }

  /** The first answer waits for a trial, so that nothing is adopted or elected untried. */
  @Nullable String obstacle() throws IOException {
    if (!tried) {
      Deadline deadline = Deadline.seconds(2);
      judge(server.sql.use(deadline, session -> Requirements.read(session, deadline)));
    }
    return obstacle;
  }

  /** The highest that has a history file here, as of the last trial. */
  long lastTimeline() {
    return lastTimeline;
  }

  private void judge(Requirements settings) throws IOException {
    obstacle =
        Stream.concat(
                settings.obstacles(server.site).stream(), settings.localObstacles(server).stream())
            .findFirst()
            .orElse(null);
    if (obstacle == null) {
      lastTimeline = server.data.timelinesAbove(0).stream().reduce(0L, Math::max);
    }
    tried = true;
  }

  /**
   * Only the postmaster can answer a new connection. Any answer is life, "too many clients" too.
   */
  @Nullable Requirements tryLogin() {
    loginAskedAt.compareAndSet(NOT_WAITING, System.nanoTime());
    // One long wait, which ends in the moment that a hang does.
    try (Session session =
        server.site.connectSparingly(server.site.address, Deadline.seconds(60))) {
      loginAskedAt.set(NOT_WAITING);
      Requirements settings = Requirements.read(session, Deadline.seconds(5));
      judge(settings);
      return settings;
    } catch (InterruptedIOException silence) {
      return null;
    } catch (IOException answer) {
      loginAskedAt.set(NOT_WAITING);
      if (answer instanceof LockedOutException) {
        String turnedAway =
            "it turns away the sidecar's login, which its standbys need too: "
                + answer.getMessage();
        if (!turnedAway.equals(obstacle)) {
          LogManager.getLogger(Vitals.class).warn("PostgreSQL runs, but {}", turnedAway);
        }
        obstacle = turnedAway;
      }
      return null;
    }
  }

  /** A file, as a commit would add WAL to an idle database. Backups pass over its name. */
  void tryDisks() {
    String fault = null;
    for (Path folder : List.of(server.data.path, server.data.wal)) {
      syncAskedAt.set(System.nanoTime());
      try (RandomAccessFile probe =
          new RandomAccessFile(folder.resolve("pgsql_tmp.zkfc").toFile(), "rwd")) {
        probe.write(0);
        if (folder.toFile().getUsableSpace() < FULL) {
          fault = "the disk of " + folder + " is full";
        }
      } catch (IOException e) {
        // With no right to write there, it is the sidecar that is at fault.
        fault =
            obstacle != null || Files.notExists(folder)
                ? fault
                : "its disk takes no writes: " + e.getMessage();
      } finally {
        syncAskedAt.set(NOT_WAITING);
      }
    }
    diskFault = fault;
  }
}
