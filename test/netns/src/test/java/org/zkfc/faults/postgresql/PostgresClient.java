package org.zkfc.faults.postgresql;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.zkfc.faults.Network.Node;
import org.zkfc.faults.Service;
import org.zkfc.faults.history.Look;

/** Commits each value as a row. */
final class PostgresClient implements Service.Client {
  /** What docs/postgresql.md says that a sidecar sets, and then what goes with a host or a role. */
  private static final Set<String> MAY_CHANGE =
      Set.of(
          "synchronous_standby_names",
          "primary_conninfo",
          "primary_slot_name",
          "wal_receiver_status_interval",
          "max_slot_wal_keep_size",
          "wal_keep_size",
          "wal_retrieve_retry_interval",
          "data_directory",
          "in_hot_standby");

  /** The timeline and the start, so that a server which restarts writable has a new one too. */
  private static final String TERM =
      "left(pg_walfile_name(pg_current_wal_lsn()), 8) || ' ' || pg_postmaster_start_time()";

  /** Until it has asked for a stream, a standby may have WAL on its disk that it has not read. */
  private static final String STATE =
      """
      SELECT CASE WHEN NOT pg_is_in_recovery() THEN %s END,
        (SELECT sender_host FROM pg_stat_wal_receiver WHERE status = 'streaming'),
        EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'quorum'),
        coalesce(pg_last_wal_receive_lsn() > pg_last_wal_replay_lsn(), true)"""
          .formatted(TERM);

  /** Rows show in the order of their ids, but for the few whose commits wait at one time. */
  private static final int OUT_OF_ORDER = 100;

  private static final Duration READ_SETTINGS_EVERY = Duration.ofMillis(500);

  private final Session session;
  private final List<Node> hosts;
  private long readSettingsAt = System.nanoTime();

  /** What this connection has seen. Only a restart, which ends it, can take a row away. */
  private final BitSet holds = new BitSet();

  private int lastId;

  PostgresClient(Node host, List<Node> hosts) {
    session = new Session(host, "client", Duration.ofSeconds(2));
    this.hosts = hosts;
  }

  @Override
  public Optional<String> write(int value) throws IOException {
    try {
      String insert = "INSERT INTO written (value) VALUES (%d) RETURNING %s";
      return Optional.of(session.rows(insert.formatted(value, TERM)).get(0).get(0));
    } catch (IOException e) {
      if (Session.failedWith(e, Session.READ_ONLY)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public Look.State look() throws IOException {
    try {
      // Before the rows, so that they include all that it had replayed by then.
      List<String> state = session.rows(STATE).get(0);
      String recent = "SELECT id, value FROM written WHERE id > " + (lastId - OUT_OF_ORDER);
      for (List<String> row : session.rows(recent)) {
        lastId = Math.max(lastId, Integer.parseInt(row.get(0)));
        holds.set(Integer.parseInt(row.get(1)));
      }
      boolean standby = state.get(0) == null;
      return new Look.State(
          standby ? Look.Role.STANDBY : Look.Role.ACTIVE,
          standby ? "" : state.get(0),
          hosts.stream()
              .filter(host -> host.address().equals(state.get(1)))
              .map(Node::name)
              .findFirst()
              .orElse(""),
          standby || state.get(2).equals("t"),
          (BitSet) holds.clone(),
          standby && state.get(3).equals("t"),
          settings());
    } catch (IOException e) {
      session.close();
      holds.clear();
      lastId = 0;
      throw e;
    }
  }

  private Map<String, String> settings() throws IOException {
    if (System.nanoTime() < readSettingsAt) {
      return Map.of();
    }
    List<List<String>> rows = session.rows("SELECT name, coalesce(reset_val, '') FROM pg_settings");
    readSettingsAt = System.nanoTime() + READ_SETTINGS_EVERY.toNanos();
    return rows.stream()
        .filter(row -> !MAY_CHANGE.contains(row.get(0)))
        .collect(toMap(row -> row.get(0), row -> row.get(1)));
  }

  @Override
  public void close() {
    session.close();
  }
}
