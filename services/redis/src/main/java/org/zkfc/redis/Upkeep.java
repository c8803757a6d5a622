package org.zkfc.redis;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.logging.log4j.LogManager;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.Daemons;

/**
 * Keeps the marker and the replicas' user true on an activated master. The replication id changes
 * when a first replica attaches, FUNCTION FLUSH deletes the marker, ACL LOAD deletes the user, a
 * new service.password outdates it, and an append-only file has no offset but the marker's.
 *
 * <p>It writes on a thread of its own, because a pause of writes must not hold up a health check.
 */
final class Upkeep implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final long OFFSET_EVERY = TimeUnit.SECONDS.toNanos(1);
  private static final int FAILURES_WORTH_A_WARNING = 3;

  private final Endpoint endpoint;
  private final Observer observer;
  private boolean busy;
  private boolean closed;
  private long doneAt = System.nanoTime();
  private volatile long markedUpTo;
  private long failures;
  private @Nullable Connection kept;

  Upkeep(Endpoint endpoint, Observer observer) {
    this.endpoint = endpoint;
    this.observer = observer;
  }

  synchronized void consider(Reading reading) throws IOException {
    if (busy || closed || reading.activation() == null || reading.info().loading()) {
      return;
    }
    boolean offsetDue =
        reading.info().appendOnly()
            && (reading.info().offset() > markedUpTo || System.nanoTime() - doneAt >= OFFSET_EVERY);
    if (offsetDue || !reading.intact()) {
      busy = true;
      Connection connection = kept;
      kept = null;
      Daemons.start("redis-upkeep", () -> run(connection));
    }
  }

  /** Takes over the connection of an activation that has succeeded. */
  synchronized void inherit(Connection activator) {
    keep(activator);
  }

  private void keep(Connection activator) {
    Connection spare = closed ? activator : kept;
    kept = closed ? null : activator;
    if (spare != null) {
      spare.close();
    }
  }

  private void run(@Nullable Connection open) {
    Connection connection = open;
    String failure = "it was cut short";
    try {
      Deadline deadline = new Deadline(TIMEOUT);
      Batch look = new Batch();
      if (connection == null) {
        connection = endpoint.connect(deadline);
        look = endpoint.accounts().becomeActivator();
      }
      // Read again as the activator, so that a step-down or a newer epoch cancels what follows.
      refresh(
          connection, observer.readAfter(connection.send(Observer.ask(look), deadline)), deadline);
      failure = "";
    } catch (IOException e) {
      failure = String.valueOf(e.getMessage());
    } finally {
      finish(connection, failure);
    }
  }

  private void refresh(Connection activator, Reading reading, Deadline deadline)
      throws IOException {
    Marker marker = reading.activation();
    if (marker == null) {
      return;
    }
    Batch admit = new Batch().add(endpoint.accounts().admitReplicas(marker.epoch()));
    Marker.of(marker.epoch(), reading.info(), reading.member()).write(activator, admit, deadline);
    markedUpTo = new Info(activator.send(new Batch().add(Info.COMMAND), deadline).get(0)).offset();
  }

  private synchronized void finish(@Nullable Connection connection, String failure) {
    busy = false;
    doneAt = System.nanoTime();
    if (connection != null && failure.isEmpty() && kept == null) {
      keep(connection);
    } else if (connection != null) {
      connection.close();
    }
    failures = failure.isEmpty() ? 0 : failures + 1;
    // A single failure is usual: every transition closes the connection.
    if (failures == FAILURES_WORTH_A_WARNING) {
      LogManager.getLogger(Upkeep.class)
          .warn("cannot refresh the epoch marker on {}: {}", endpoint.address(), failure);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (kept != null) {
      kept.close();
    }
  }
}
