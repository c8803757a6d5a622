package org.zkfc.postgresql;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.Upstream;

/**
 * Every member keeps a slot for every member, so whoever is promoted has the WAL that the others
 * need. Its own slot holds the WAL back to a checkpoint from which it could be rewound.
 */
final class Slots {
  private static final String LIST =
      """
      SELECT slot_name, active, restart_lsn, xmin IS NOT NULL AS holds_rows FROM pg_replication_slots
      WHERE slot_type = 'physical' AND starts_with(slot_name, 'zkfc_')""";

  private Slots() {}

  /**
   * On the member's upstream. A slot that has passed {@code max_slot_wal_keep_size} is made anew.
   */
  static void ensure(Session session, String member, Deadline deadline) throws IOException {
    String name = Names.slot(member);
    Row slot = list(session, deadline).get(name);
    if (slot != null && !slot.is("active") && slot.lsn("restart_lsn") == 0) {
      drop(session, name, deadline);
      slot = null;
    }
    if (slot == null) {
      create(session, name, deadline);
    }
  }

  /**
   * @param needed by slot, the oldest WAL that its member needs; one that is not named stays
   */
  static void keep(
      Session session, Site site, boolean standby, Map<String, Long> needed, Deadline deadline)
      throws IOException {
    Map<String, Row> slots = list(session, deadline);
    for (Upstream member : site.members) {
      String name = Names.slot(member.id());
      Row slot = slots.remove(name);
      if (slot == null) {
        create(session, name, deadline);
      } else if (!slot.is("active")
          && (slot.lsn("restart_lsn") == 0 || (standby && slot.is("holds_rows")))) {
        // The feedback that a former primary once got would keep dead rows on its successor.
        drop(session, name, deadline);
        create(session, name, deadline);
      } else if (!slot.is("active") && needed.getOrDefault(name, 0L) > slot.lsn("restart_lsn")) {
        session.rows(
            "SELECT pg_replication_slot_advance('%s', '%s')"
                .formatted(name, Lsn.text(requireNonNull(needed.get(name)))),
            deadline);
      }
    }
    for (Row former : slots.values()) {
      if (!former.is("active")) {
        drop(session, former.text("slot_name"), deadline);
      }
    }
  }

  static Map<String, Row> list(Session session, Deadline deadline) throws IOException {
    Map<String, Row> slots = new HashMap<>();
    session.rows(LIST, deadline).forEach(row -> slots.put(row.text("slot_name"), row));
    return slots;
  }

  private static void create(Session session, String name, Deadline deadline) throws IOException {
    try {
      session.rows("SELECT pg_create_physical_replication_slot('" + name + "', true)", deadline);
    } catch (ServiceRefusedException e) {
      // Two sidecars may be at it.
      if (!list(session, deadline).containsKey(name)) {
        throw e;
      }
    }
  }

  private static void drop(Session session, String name, Deadline deadline) throws IOException {
    session.rows(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = "
            + Session.quote(name),
        deadline);
  }
}
