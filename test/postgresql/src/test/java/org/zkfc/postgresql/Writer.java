package org.zkfc.postgresql;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.zkfc.plumbing.Daemons;
import org.zkfc.rig.Await;
import org.zkfc.rig.Ports;

/** A client that lets pgjdbc find the primary, and commits one row after another. */
public final class Writer implements AutoCloseable {
  private final PgCluster cluster;
  private final Thread thread;
  private final AtomicInteger failures = new AtomicInteger();
  private volatile boolean closed;

  /** Returns after its first rows. */
  public Writer(PgCluster cluster, String synchronousCommit) {
    this.cluster = cluster;
    String url =
        cluster.members().stream()
            .map(member -> Ports.HOST + ":" + member.port())
            .collect(
                joining(
                    ",",
                    "jdbc:postgresql://",
                    "/postgres?targetServerType=primary&hostRecheckSeconds=0&loginTimeout=3&socketTimeout=5&sslmode=disable&options=-c%20synchronous_commit="
                        + synchronousCommit));
    thread = Daemons.unstarted("writer", () -> run(url));
    thread.start();
    awaitMore();
  }

  private void run(String url) {
    while (!closed) {
      try (Connection connection =
          DriverManager.getConnection(url, "postgres", Postgres.PASSWORD)) {
        while (!closed) {
          cluster.write(connection);
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
        }
      } catch (SQLException e) {
        failures.incrementAndGet();
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
      }
    }
  }

  public void awaitMore() {
    int before = cluster.acknowledged();
    Await.until("more acknowledged rows", () -> cluster.acknowledged() > before + 10);
  }

  public int failures() {
    return failures.get();
  }

  @Override
  public void close() {
    closed = true;
    Await.until("the writer to end", () -> !thread.isAlive());
  }
}
