package org.zkfc.postgresql.bench;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.zkfc.plumbing.Daemons;
import org.zkfc.rig.Await;

/** A client for each server, which keeps trying to commit a row there, whatever its role. */
final class Probes implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(10);
  private static final Duration RECONNECT = Duration.ofMillis(50);
  private static final String READ_ONLY = "25006";
  private static final AtomicLong LAST_ROW = new AtomicLong();

  private static final String INSERT =
      "INSERT INTO probes VALUES (%d) RETURNING current_setting('synchronous_standby_names') <> ''";

  /** A commit that was acknowledged. If {@code copied}, it had to wait for a standby. */
  record Ack(long at, String host, long row, boolean copied) {}

  private final Queue<Ack> acks = new ConcurrentLinkedQueue<>();
  private final Map<String, Connection> connections = new ConcurrentHashMap<>();
  private volatile boolean closed;

  Probes() {
    Servers.ALL.forEach(host -> Daemons.start("probe-" + host, () -> run(host)));
  }

  private void run(String host) {
    while (!closed) {
      try (Connection connection = Servers.connect(host);
          Statement statement = connection.createStatement()) {
        connections.put(host, connection);
        while (!closed) {
          commit(host, statement);
          LockSupport.parkNanos(PAUSE.toNanos());
        }
      } catch (SQLException down) {
        LockSupport.parkNanos(RECONNECT.toNanos());
      }
    }
  }

  private void commit(String host, Statement statement) throws SQLException {
    long row = LAST_ROW.incrementAndGet();
    try (ResultSet result = statement.executeQuery(INSERT.formatted(row))) {
      acks.add(new Ack(System.nanoTime(), host, row, result.next() && result.getBoolean(1)));
    } catch (SQLException e) {
      if (!READ_ONLY.equals(e.getSQLState())) {
        throw e;
      }
    }
  }

  Ack awaitFirst(Predicate<Ack> wanted) {
    return Await.await("an acknowledged commit")
        .until(
            () -> acks.stream().filter(wanted).min(Comparator.comparingLong(Ack::at)),
            Optional::isPresent)
        .orElseThrow();
  }

  /** The longest time with no acknowledgement, among those that end between these instants. */
  long longestGap(long from, long to) {
    List<Long> times = acks.stream().map(Ack::at).filter(at -> at <= to).sorted().toList();
    return longestGap(times, from);
  }

  static long longestGap(List<Long> times, long from) {
    long longest = 0;
    for (int i = 1; i < times.size(); i++) {
      if (times.get(i) > from) {
        longest = Math.max(longest, times.get(i) - times.get(i - 1));
      }
    }
    return longest;
  }

  long lastOf(String host) {
    return acks.stream()
        .filter(ack -> ack.host().equals(host))
        .mapToLong(Ack::at)
        .max()
        .orElseThrow();
  }

  /** How many acknowledged rows are not on the server that acknowledged the last. */
  long lost() throws SQLException {
    String primary = acks.stream().max(Comparator.comparingLong(Ack::at)).orElseThrow().host();
    List<String> rows = acks.stream().map(ack -> Long.toString(ack.row())).toList();
    Set<String> present = new HashSet<>(Servers.ask(primary, "SELECT n FROM probes"));
    return rows.stream().filter(row -> !present.contains(row)).count();
  }

  @Override
  public void close() throws SQLException {
    closed = true;
    for (Connection connection : connections.values()) {
      connection.abort(Runnable::run);
    }
  }
}
