package org.zkfc.postgresql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.QuorumReplication;
import org.zkfc.health.Upstream;

/** This host's server: its files, its processes, and the settings that the sidecar owns. */
final class Server implements AutoCloseable {
  /** Set on a deposed primary by its successor. */
  static final String READ_ONLY = "default_transaction_read_only";

  static final String CONNINFO = "primary_conninfo";

  final Site site;
  final DataDirectory data;
  final Postmaster postmaster;

  /** For changes. The health check has a connection of its own. */
  final KeptSession sql;

  /** See {@link QuorumStatus#setAside}. */
  volatile String setAside = "";

  private final Path autoConf;

  /** What was last written, and under which postmaster. */
  private Standing written = Standing.UNKNOWN;

  private DataDirectory.@Nullable PidFile writtenFor;

  Server(Site site) {
    this.site = site;
    data = new DataDirectory(site.options.data());
    postmaster = new Postmaster(site, data);
    sql = new KeptSession(site);
    autoConf = data.path.resolve(AutoConf.FILE);
  }

  /** Under a running server, only an ALTER SYSTEM RESET can have taken it from the file. */
  Standing standing() throws IOException {
    Standing found = Standing.of(AutoConf.parse(DataDirectory.read(autoConf)), site);
    if (!found.equals(Standing.UNKNOWN)) {
      return found;
    }
    synchronized (this) {
      return writtenFor != null && writtenFor.sameAs(postmaster.running()) ? written : found;
    }
  }

  /** A step from one standing to the next. It throws if that must not be taken. */
  interface Change {
    Standing from(Standing before) throws IOException;
  }

  /**
   * Writes the standing and all that follows from it. Returns the settings, for {@link #reload}.
   */
  synchronized Map<String, String> write(Change change) throws IOException {
    Standing before = standing();
    Standing next = change.from(before);
    Map<String, String> settings = settings(next);
    edit(data.path, settings, next.epoch() == before.epoch() ? Set.of() : Set.of(READ_ONLY));
    written = next;
    writtenFor = data.pidFile();
    return settings;
  }

  Map<String, String> settings(Standing standing) throws IOException {
    Map<String, String> settings = standing.settings(site);
    Upstream upstream =
        site.others().stream()
            .filter(other -> other.id().equals(standing.upstream()))
            .findAny()
            .orElse(null);
    String name =
        Names.standby(
            site.member, standing.confirms() ? standing.epoch() : QuorumReplication.COPY_ONLY);
    settings.put(CONNINFO, upstream == null ? "" : Conninfo.of(site, data, upstream, name));
    settings.put("primary_slot_name", Names.slot(site.member));
    // So that a primary can tell within seconds that a standby has gone.
    settings.put("wal_receiver_status_interval", "1s");
    return settings;
  }

  /** In this server's directory, or one that is to take its place. */
  synchronized void edit(Path directory, Map<String, String> set, Set<String> remove)
      throws IOException {
    Path file = directory.resolve(AutoConf.FILE);
    String text = DataDirectory.read(file);
    Map<String, String> present = AutoConf.parse(text);
    if (!present.entrySet().containsAll(set.entrySet())
        || remove.stream().anyMatch(present::containsKey)) {
      Durably.write(file, AutoConf.edit(text, set, remove).getBytes(ISO_8859_1));
    }
  }

  static String inForce(Map<String, String> settings) {
    return Stream.of(CONNINFO, "synchronous_standby_names", Standing.EPOCH)
        .filter(settings::containsKey)
        .map(
            name ->
                "current_setting('%s', true) = %s"
                    .formatted(name, Session.quote(requireNonNull(settings.get(name)))))
        .collect(joining(" AND ", "SELECT ", " AS yes"));
  }

  /** Returns once our own session has these settings. Other processes may be a moment behind. */
  void reload(Map<String, String> settings, Deadline deadline) throws IOException {
    String inForce = inForce(settings);
    sql.rows("SELECT pg_reload_conf()", deadline);
    while (!sql.row(inForce, deadline).is("yes")) {
      deadline.pause(
          "PostgreSQL to take its new settings; its command line may set them, or its files have a mistake");
    }
  }

  /**
   * Returns once every process has been told of the last {@link #reload}. The postmaster tells them
   * one by one, and begins a second round only after the first.
   */
  void awaitAllTold(Deadline deadline) throws IOException {
    String before =
        sql.row("SELECT pg_conf_load_time() AS at, pg_reload_conf()", deadline).text("at");
    while (sql.row("SELECT pg_conf_load_time() AS at", deadline).text("at").equals(before)) {
      deadline.pause("PostgreSQL to reload");
    }
  }

  /** False while it starts or recovers. Throws if it does not run. */
  boolean isOpen(Jobs.Job job) throws IOException {
    DataDirectory.PidFile running = postmaster.running();
    if (running == null) {
      throw new IOException("PostgreSQL is not running");
    }
    try {
      // Each connection that it turns away is a line in its log.
      if (!running.starting()) {
        sql.row("SELECT 1", Deadline.seconds(10));
        return true;
      }
    } catch (Session.NotOpenException | ConnectException recovering) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
    }
    job.doing(() -> "waiting for PostgreSQL to start or recover");
    return false;
  }

  /** On a connection of its own, as it can take minutes. On a standby it is a restartpoint. */
  void checkpoint(Deadline deadline) throws IOException {
    try (Session session = site.connectSparingly(site.address, deadline)) {
      session.rows("CHECKPOINT", deadline);
    }
  }

  /** Cleanly if it can be done by the deadline. Returns whether it was. */
  boolean stop(Deadline deadline) throws IOException {
    postmaster.willStop();
    DataDirectory.PidFile running = postmaster.running();
    if (running == null) {
      return false;
    }
    postmaster.beginFastShutdown(running);
    boolean clean = postmaster.awaitExit(running, deadline);
    if (!clean) {
      postmaster.stopAtOnce(running);
    }
    return clean;
  }

  @Override
  public void close() {
    sql.close();
  }
}
