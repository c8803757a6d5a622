package org.zkfc.postgresql;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.zkfc.health.Quorum;
import org.zkfc.health.ServiceRefusedException;

/**
 * Changes a primary's {@code synchronous_standby_names}, and waits until only the new ones matter.
 */
final class QuorumChange {
  private final Server server;
  private final AtomicLong latest = new AtomicLong(Long.MIN_VALUE);

  QuorumChange(Server server) {
    this.server = server;
  }

  void run(long order, long epoch, Quorum known, Quorum next, Deadline deadline)
      throws IOException {
    latest.accumulateAndGet(order, Math::max);
    String standbys = Names.standbys(next, server.site.member, epoch);
    String before =
        server
            .sql
            .row("SELECT current_setting('synchronous_standby_names') AS names", deadline)
            .text("names");
    long timeline = server.sql.row("IDENTIFY_SYSTEM", deadline).number("timeline");
    Map<String, String> settings =
        server.write(
            standing -> {
              requireWanted(order, epoch, standing);
              return standing.leading(epoch, timeline, true, standbys);
            });
    if (!before.equals(standbys)) {
      server.reload(settings, deadline);
    }
    if (next.copies() == 1 || next.equals(known)) {
      return;
    }
    server.reload(settings, deadline);
    server.awaitAllTold(deadline);
    if (known.copies() == 1) {
      // With no names, commits do not wait until the checkpointer has read that there are some.
      server.checkpoint(deadline);
    }
    // A sender goes by the setting that it last read, and only its end shows that it no longer
    // does.
    boolean raised =
        next.copies() > known.copies()
            && (known.copies() > 1 || Names.awaited(before) > 0)
            && Names.awaited(before) != next.copies() - 1;
    List<Long> outdated =
        senders(deadline).rows().stream()
            .filter(
                row ->
                    row.is("counted")
                        && (raised || !standbys.contains('"' + row.text("name") + '"')))
            .map(row -> row.number("pid"))
            .toList();
    for (long pid : outdated) {
      server.sql.rows("SELECT pg_terminate_backend(" + pid + ")", deadline);
    }
    while (senders(deadline).rows().stream()
        .anyMatch(row -> outdated.contains(row.number("pid")))) {
      deadline.pause("the former standbys' senders to end");
    }
    long written = server.sql.row("SELECT pg_current_wal_flush_lsn() AS at", deadline).lsn("at");
    while (senders(deadline).reachedBy(next.copies() - 1, "flush_lsn") < written) {
      requireWanted(order, epoch, server.standing());
      deadline.pause("the standbys to have every commit");
    }
    // A standby has senders too, so all this counts only if it is still the primary.
    server.sql.row("SELECT pg_current_wal_flush_lsn()", deadline);
  }

  private Senders senders(Deadline deadline) throws IOException {
    return new Senders(server.sql.rows(Senders.SQL, deadline));
  }

  private void requireWanted(long order, long epoch, Standing standing)
      throws ServiceRefusedException {
    if (order < latest.get()
        || standing.epoch() != epoch
        || standing.left() >= epoch
        || !standing.upstream().isEmpty()) {
      throw new ServiceRefusedException("something else is wanted by now");
    }
  }
}
