package org.zkfc.postgresql;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.zkfc.health.Lineage;
import org.zkfc.health.Position;
import org.zkfc.health.QuorumStatus;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Upstream;

/** One look at a server that takes connections. */
record Reading(Row state, String system, Position position, Senders senders) {
  private static final String STATE =
      """
      SELECT pg_is_in_recovery() AS standby, pg_read_file('postmaster.pid') AS pid_file,
        current_setting('zkfc.epoch', true) AS epoch, current_setting('primary_conninfo') AS conninfo,
        current_setting('synchronous_standby_names') AS standbys, pg_last_wal_replay_lsn() AS replayed,
        r.status = 'streaming' AS streams, r.received_tli, r.latest_end_lsn, r.sender_host, r.sender_port,
        CASE WHEN pg_is_in_recovery() AND r.pid IS NULL THEN
          (SELECT max(pid) FROM pg_stat_get_activity(NULL) WHERE backend_type = 'startup') END AS replayer
      FROM pg_stat_get_wal_receiver() r""";

  /** The session must be a reserved one. */
  static Reading take(Session session, Deadline deadline) throws IOException {
    Row state = session.row(STATE, deadline);
    List<Row> senders = state.is("standby") ? List.of() : session.rows(Senders.SQL, deadline);
    // Only this tells a standby's timeline. The LSN is the greater of those received and replayed.
    Row system = session.row("IDENTIFY_SYSTEM", deadline);
    return new Reading(
        state,
        system.text("systemid"),
        new Position(system.number("timeline"), system.lsn("xlogpos")),
        new Senders(senders));
  }

  boolean standby() {
    return state.is("standby");
  }

  boolean stopping() {
    DataDirectory.PidFile file = DataDirectory.PidFile.parse(state.text("pid_file"));
    return file != null && file.stopping();
  }

  String instance() {
    DataDirectory.PidFile file = DataDirectory.PidFile.parse(state.text("pid_file"));
    return file == null ? "" : file.instance();
  }

  /** Only the system identifier tells clusters apart, and {@link History} does the rest. */
  Lineage lineage() {
    return new Lineage(system, "", 0, "the PostgreSQL cluster " + system);
  }

  /** The member that it streams from; empty if none. */
  String sender(Site site) {
    for (Upstream other : site.others()) {
      InetSocketAddress address = Site.address(other.service());
      if (state.text("sender_host").equals(address.getHostString())
          && state.number("sender_port") == address.getPort()) {
        return other.id();
      }
    }
    return "";
  }

  /** As anybody can see it, with nothing that only its own sidecar knows. */
  ServiceStatus status(Site site) {
    ReplicationLink link = new ReplicationLink(sender(site), state.is("streams"), "");
    return new ServiceStatus(
        standby() ? Role.STANDBY : Role.ACTIVE,
        true,
        true,
        instance(),
        state.number("epoch"),
        position,
        null,
        "",
        null,
        standby() ? link : null,
        lineage(),
        new QuorumStatus(
            site.options.minCopies(), List.of(), null, 0, false, position.dataEpoch(), 0, ""));
  }
}
