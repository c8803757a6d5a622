package org.zkfc.postgresql;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.zkfc.health.Finding;

/** What {@code zkfc -check} says of one server. It changes nothing. */
final class Checkup {
  private static final String OVERRIDES =
      """
      SELECT concat_ws(' in ', 'role ' || r.rolname, 'database ' || d.datname) AS who, setting
      FROM pg_db_role_setting s CROSS JOIN unnest(s.setconfig) setting
        LEFT JOIN pg_roles r ON r.oid = s.setrole LEFT JOIN pg_database d ON d.oid = s.setdatabase
      WHERE setting ~* '^synchronous_commit=' AND setting !~* '=(on|true|yes|1|remote_apply)$' LIMIT 10""";

  private static final String OTHER_SLOTS =
      """
      SELECT slot_name, slot_type FROM pg_replication_slots
      WHERE NOT starts_with(slot_name, 'zkfc_') AND NOT temporary AND (slot_type = 'logical' OR NOT active) LIMIT 10""";

  private final Site site;
  private final Deadline deadline;
  private final List<Finding> findings = new ArrayList<>();

  private Checkup(Site site, Deadline deadline) {
    this.site = site;
    this.deadline = deadline;
  }

  static List<Finding> of(Site site, boolean local, Deadline deadline) throws IOException {
    Checkup checkup = new Checkup(site, deadline);
    try (Session session = site.connect(deadline)) {
      Requirements settings = Requirements.read(session, deadline);
      settings.obstacles(site).forEach(text -> checkup.add(Finding.Kind.OBSTACLE, text));
      checkup.replicationLogin();
      checkup.durability(session, settings);
      checkup.slots(session);
      if (local) {
        checkup.host(settings);
        checkup.copies();
      }
    }
    return checkup.findings;
  }

  private void add(Finding.Kind kind, String text) {
    findings.add(new Finding(kind, text));
  }

  private void replicationLogin() {
    try (Session standby =
        Session.open(site.address, site.options, Session.Kind.PHYSICAL, deadline)) {
      standby.row("IDENTIFY_SYSTEM", deadline);
      add(Finding.Kind.OK, "this host could stream from it, as " + site.options.user());
    } catch (IOException e) {
      add(
          Finding.Kind.OBSTACLE,
          "this host could not stream from it (%s); give its pg_hba.conf a line 'host replication %s ADDRESS scram-sha-256' for each member"
              .formatted(e.getMessage(), site.options.user()));
    }
  }

  private void durability(Session session, Requirements settings) throws IOException {
    if (!settings.on("fsync")) {
      add(
          Finding.Kind.UNSAFE,
          "fsync is off, so it confirms commits that a power cut would lose; set it to on");
    }
    if (!settings.get("synchronous_commit").matches("on|remote_apply")) {
      add(
          Finding.Kind.UNSAFE,
          "synchronous_commit is "
              + settings.get("synchronous_commit")
              + ", so a failover can lose acknowledged commits; set it to on");
    }
    for (Row row : session.rows(OVERRIDES, deadline)) {
      add(
          Finding.Kind.WARNING,
          "%s has %s, so a failover can lose its commits"
              .formatted(
                  row.text("who").isEmpty() ? "every role" : row.text("who"), row.text("setting")));
    }
    if ((settings.on("data_checksums") || settings.on("wal_log_hints"))
        && settings.on("full_page_writes")) {
      add(Finding.Kind.OK, "it can be rewound");
    } else {
      add(
          Finding.Kind.WARNING,
          "it cannot be rewound, so after a failover it may have to be cloned; set wal_log_hints and full_page_writes to on, and restart PostgreSQL");
    }
  }

  private void slots(Session session) throws IOException {
    for (Row slot : session.rows(OTHER_SLOTS, deadline)) {
      add(
          Finding.Kind.WARNING,
          slot.text("slot_type").equals("logical")
              ? "the logical slot " + slot.text("slot_name") + " does not fail over"
              : "the slot %s is idle, and keeps WAL; if nothing needs it, run: SELECT pg_drop_replication_slot('%1$s')"
                  .formatted(slot.text("slot_name")));
    }
  }

  private void host(Requirements settings) throws IOException {
    try (Server server = new Server(site)) {
      List<String> obstacles = settings.localObstacles(server);
      obstacles.forEach(text -> add(Finding.Kind.OBSTACLE, text));
      DataDirectory.PidFile running = server.postmaster.running();
      if (!obstacles.isEmpty() || running == null) {
        return;
      }
      if (!server.data.canBeReplaced()) {
        add(
            Finding.Kind.WARNING,
            "%s is on another file system than %s, so no clone could take its place; keep the data in a folder below the mount point"
                .formatted(server.data.path, server.data.own));
      }
      String group = DataDirectory.read(Path.of("/proc", Long.toString(running.pid()), "cgroup"));
      if (site.options.start() == null && group.matches("(?s).*/postgres[^/]*\\.service\n.*")) {
        add(
            Finding.Kind.WARNING,
            "systemd runs it, but the sidecar would restart it with pg_ctl; install conf/postgresql/restart.conf, and set "
                + Options.START
                + " = "
                + Options.SUPERVISOR);
      }
    }
  }

  private void copies() {
    int members = site.members.size();
    int least = site.options.minCopies();
    if (least > members) {
      add(
          Finding.Kind.WARNING,
          "%s is %d, but there are %d members, so that is how many copies a commit gets"
              .formatted(Options.MIN_COPIES, least, members));
    } else if (least == 1) {
      add(
          Finding.Kind.WARNING,
          Options.MIN_COPIES
              + " is 1: a primary with no standby acknowledges commits that only it has, and cannot be replaced meanwhile");
    } else if (members == 2) {
      add(
          Finding.Kind.WARNING,
          "with two members, commits wait whenever either is down; add a third");
    }
  }
}
