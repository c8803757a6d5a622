package org.zkfc.postgresql;

import java.io.IOException;
import java.util.Locale;
import org.zkfc.health.Position;
import org.zkfc.health.Upstream;

/**
 * Another member's server, as a standby sees it before it streams from there.
 *
 * @param oldestWal where the first segment that it still has begins
 */
@SuppressWarnings("InlineFormatString") // the queries read better apart
record Source(
    Upstream member,
    String system,
    Position position,
    History history,
    long forced,
    long oldestWal,
    long segmentSize) {
  private static final String SERVING =
      """
      SELECT NOT pg_is_in_recovery() AND current_setting('zkfc.epoch', true) = '%d'
        AND current_setting('zkfc.member', true) = %s
        AND (pg_stat_file('standby.signal', true)).size IS NOT NULL AS yes""";

  private static final String FACTS =
      """
      SELECT pg_read_file('pg_wal/%s', 0, 1000000, true) AS history,
        current_setting('zkfc.forced', true) AS forced,
        pg_size_bytes(current_setting('wal_segment_size')) AS segment,
        (SELECT min(substr(name, 9) COLLATE "C") FROM pg_ls_dir('pg_wal') name
          WHERE length(name) = 24 AND name ~ '^[0-9A-F]+$') AS oldest""";

  /** Whether it is the primary of this epoch, and would restart as a standby. */
  static boolean serves(Session session, Site site, Upstream member, long epoch, Deadline deadline)
      throws IOException {
    String owner = Session.quote(site.cluster + "/" + member.id());
    return session.row(String.format(Locale.ROOT, SERVING, epoch, owner), deadline).is("yes");
  }

  static Source read(Session session, Upstream member, Deadline deadline) throws IOException {
    Row system = session.row("IDENTIFY_SYSTEM", deadline);
    long timeline = system.number("timeline");
    Row facts = session.row(FACTS.formatted(History.fileName(timeline)), deadline);
    return new Source(
        member,
        system.text("systemid"),
        new Position(timeline, system.lsn("xlogpos")),
        History.parse(timeline, facts.text("history")),
        facts.number("forced"),
        Lsn.ofSegment("00000000" + facts.text("oldest"), facts.number("segment")),
        facts.number("segment"));
  }

  String id() {
    return member.id();
  }
}
