package org.zkfc.postgresql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.zkfc.fencing.Command;
import org.zkfc.health.Processes;

/** A server's settings, and what a failover needs of them. */
record Requirements(Map<String, String> settings) {
  private static final int OLDEST_VERSION = 140000;

  /** For the sidecar's own connections, its peers', and a clone's two. */
  private static final int SPARE_SENDERS = 6;

  private static final List<String> NAMES =
      List.of(
          "server_version_num",
          "is_superuser",
          "data_directory",
          "max_wal_senders",
          "max_replication_slots",
          "hot_standby",
          "recovery_min_apply_delay",
          "recovery_target_timeline",
          "max_slot_wal_keep_size",
          "wal_keep_size",
          "wal_retrieve_retry_interval",
          "synchronous_commit",
          "fsync",
          "full_page_writes",
          "data_checksums",
          "wal_log_hints",
          "synchronous_standby_names",
          "primary_conninfo",
          "max_connections",
          "max_worker_processes",
          "max_prepared_transactions",
          "max_locks_per_transaction");

  private static final String PAUSED =
      "CASE WHEN pg_is_in_recovery() THEN pg_is_wal_replay_paused() END AS paused";

  /** A standby needs as much of each as its primary. The values are pg_controldata's names. */
  private static final Map<String, String> CAPACITIES =
      new TreeMap<>(
          Map.of(
              "max_connections", "max_connections",
              "max_worker_processes", "max_worker_processes",
              "max_wal_senders", "max_wal_senders",
              "max_prepared_transactions", "max_prepared_xacts",
              "max_locks_per_transaction", "max_locks_per_xact"));

  static Requirements read(Session session, Deadline deadline) throws IOException {
    String sql =
        NAMES.stream()
            .map(name -> "current_setting('%s') AS %1$s".formatted(name))
            .collect(joining(", ", "SELECT " + PAUSED + ", ", ""));
    return new Requirements(session.row(sql, deadline).columns());
  }

  String get(String name) {
    return requireNonNull(settings.get(name), name);
  }

  long number(String name) {
    return Long.parseLong(get(name));
  }

  boolean on(String name) {
    return get(name).equals("on");
  }

  List<String> obstacles(Site site) {
    List<String> found = new ArrayList<>();
    int members = site.members.size();
    if (number("server_version_num") < OLDEST_VERSION) {
      found.add(
          "it is PostgreSQL " + number("server_version_num") / 10000 + "; upgrade to 14 or newer");
    }
    if (!on("is_superuser")) {
      found.add(
          "%s is no superuser; run: ALTER ROLE %1$s SUPERUSER".formatted(site.options.user()));
    }
    if (!on("hot_standby")) {
      found.add(needsRestart("hot_standby", "on"));
    }
    if (number("max_wal_senders") < members - 1 + SPARE_SENDERS) {
      found.add(needsRestart("max_wal_senders", Integer.toString(2 * members + SPARE_SENDERS)));
    }
    if (number("max_replication_slots") < members) {
      found.add(needsRestart("max_replication_slots", Integer.toString(2 * members)));
    }
    if (!get("recovery_target_timeline").equals("latest")) {
      found.add(needsRestart("recovery_target_timeline", "latest"));
    }
    if (!get("recovery_min_apply_delay").equals("0")) {
      found.add(
          "recovery_min_apply_delay is "
              + get("recovery_min_apply_delay")
              + ", which would hold up every failover; set it to 0, or take this standby out of members");
    }
    return found;
  }

  /** Why PostgreSQL has paused its own replay, and would exit if resumed; null if it has not. */
  @Nullable String belowPrimary(Server server) throws IOException {
    if (!get("paused").equals("t")) {
      return null;
    }
    List<String> line =
        List.of(server.postmaster.tool("pg_controldata"), server.data.path.toString());
    String control =
        Postmaster.outcome(new Command(line, Map.of("LC_ALL", "C"), ""), Duration.ofSeconds(10))
            .output();
    for (Map.Entry<String, String> capacity : CAPACITIES.entrySet()) {
      Matcher primarys =
          Pattern.compile(capacity.getValue() + " setting: +(\\d+)").matcher(control);
      if (primarys.find() && number(capacity.getKey()) < Long.parseLong(primarys.group(1))) {
        return "its replay has stopped, as the primary has more room: "
            + needsRestart(capacity.getKey(), primarys.group(1));
      }
    }
    return null;
  }

  private String needsRestart(String name, String wanted) {
    return "%s is %s; set it to %s, and restart PostgreSQL".formatted(name, get(name), wanted);
  }

  /** What this process lacks to drive the server on its host. */
  List<String> localObstacles(Server server) throws IOException {
    DataDirectory data = server.data;
    Path actual = Path.of(get("data_directory"));
    if (!Files.isWritable(data.path) || !Files.isExecutable(data.path)) {
      return List.of(
          "user %s cannot write to %s; run the sidecar as PostgreSQL's user, or correct %s, which for this server is %s"
              .formatted(Processes.ownUser(), data.path, Options.DATA, actual));
    }
    if (!Files.exists(actual) || !Files.isSameFile(actual, data.path)) {
      return List.of(
          "%s is %s, but the server's data directory is %s; correct it"
              .formatted(Options.DATA, data.path, actual));
    }
    List<String> found = new ArrayList<>();
    if (!Files.getOwner(data.path).getName().equals(Processes.ownUser())) {
      found.add(
          "%s belongs to %s, and this runs as %s; run it as PostgreSQL's user"
              .formatted(data.path, Files.getOwner(data.path).getName(), Processes.ownUser()));
    } else if (data.pidFile() != null && server.postmaster.running() == null) {
      found.add(
          "PostgreSQL's processes cannot be seen from here; run the sidecar in the same PID namespace");
    }
    if (!Files.isWritable(Files.exists(data.own) ? data.own : Durably.folder(data.own))) {
      found.add(
          "the sidecar cannot make its folder %s; make it, for user %s"
              .formatted(data.own, Processes.ownUser()));
    }
    for (String tool : List.of("pg_ctl", "pg_rewind", "pg_basebackup", "pg_controldata")) {
      if (!Files.isExecutable(Path.of(server.postmaster.tool(tool)))) {
        found.add(
            "%s has no %s; correct %s".formatted(server.site.options.bin(), tool, Options.BIN));
      }
    }
    String stopped = found.isEmpty() ? belowPrimary(server) : null;
    if (stopped != null) {
      found.add(stopped);
    }
    return found;
  }
}
