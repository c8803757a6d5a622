package org.zkfc.postgresql;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a primary knows of those who stream from it. */
record Senders(List<Row> rows) {
  static final String SQL =
      """
      SELECT s.pid, a.application_name AS name, s.state = 'streaming' AS streams, s.sync_priority > 0 AS counted,
        s.flush_lsn, s.replay_lsn, s.reply_time
      FROM pg_stat_get_wal_senders() s, pg_stat_get_activity(s.pid) a WHERE s.state <> 'startup'""";

  /** The furthest LSN that so many counted standbys have reached in this column; 0 if too few. */
  long reachedBy(int standbys, String column) {
    // A standby that has reconnected may have two senders for a while.
    Map<String, Long> reached = new HashMap<>();
    rows.stream()
        .filter(row -> row.is("counted") && row.is("streams"))
        .forEach(row -> reached.merge(row.text("name"), row.lsn(column), Math::max));
    return standbys == 0
        ? Long.MAX_VALUE
        : reached.values().stream()
            .sorted(Comparator.reverseOrder())
            .skip(standbys - 1L)
            .findFirst()
            .orElse(0L);
  }
}
