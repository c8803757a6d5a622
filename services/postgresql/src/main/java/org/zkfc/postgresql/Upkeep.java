package org.zkfc.postgresql;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.zkfc.health.Upstream;
import org.zkfc.plumbing.Daemons;

/** Keeps a server as its role needs it, whatever is done to it, on threads of its own. */
final class Upkeep implements AutoCloseable {
  private static final Logger LOG = LogManager.getLogger(Upkeep.class);
  private static final long EVERY_MILLIS = 2000;
  private static final long SLOTS_EVERY_MILLIS = 5000;

  /** A stopped primary is started when it is told what comes next, or else after this long. */
  private static final long RESTART_AFTER = TimeUnit.SECONDS.toNanos(3);

  private interface Chore {
    void run() throws IOException;
  }

  private final Server server;
  private final Site site;
  private final Steering steering;
  private final Observer observer;
  private final Vitals vitals;
  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(5, Daemons.named("postgresql-upkeep"));
  private final Map<String, String> failures = new ConcurrentHashMap<>();
  private List<String> followers = List.of();

  Upkeep(Server server, Steering steering, Observer observer, Vitals vitals) {
    this.server = server;
    this.steering = steering;
    this.observer = observer;
    this.vitals = vitals;
    site = server.site;
  }

  void start() {
    every(EVERY_MILLIS, "starting PostgreSQL", this::startIfForgotten);
    every(EVERY_MILLIS, "keeping PostgreSQL's settings", this::keepSettings);
    every(
        SLOTS_EVERY_MILLIS,
        "trying the disk",
        () -> {
          if (observer.last != null && steering.jobs.idle()) {
            vitals.tryDisks();
          }
        });
    every(SLOTS_EVERY_MILLIS, "keeping the replication slots", this::keepSlots);
    every(EVERY_MILLIS, "looking for a deposed primary", this::shutOutDeposed);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // attempt lets nothing escape
  private void every(long millis, String what, Chore chore) {
    threads.scheduleWithFixedDelay(
        () -> attempt(what, chore), millis / 4, millis, TimeUnit.MILLISECONDS);
  }

  /** One failure is usual: every change of role breaks a connection. */
  private void attempt(String what, Chore chore) {
    try {
      chore.run();
      failures.remove(what);
    } catch (IOException | RuntimeException e) {
      String why = e.toString();
      String before = failures.getOrDefault(what, "");
      if (before.equals(why)) {
        LOG.warn("{} failed: {}", what, requireNonNullElse(e.getMessage(), why));
      }
      failures.put(what, before.startsWith(why) ? why + " (said)" : why);
    }
  }

  /** After each health check. */
  synchronized void polled() {
    Reading reading = observer.last;
    List<String> now = reading == null || reading.standby() ? List.of() : observer.followers;
    if (!followers.containsAll(now) && !threads.isShutdown()) {
      threads.execute(() -> attempt("waking the commits that wait", this::wakeCommits));
    }
    followers = now;
  }

  /** From 18, a standby that reconnects confirms what it had already only once more WAL comes. */
  private void wakeCommits() throws IOException {
    server.sql.rows(
        "SELECT set_config('synchronous_commit', 'local', true), pg_current_xact_id()",
        Deadline.seconds(5));
  }

  private void startIfForgotten() {
    Steering.Stopped stopped = steering.stopped;
    if (stopped == null
        ? Files.exists(server.data.stopped)
        : System.nanoTime() - stopped.at() > RESTART_AFTER) {
      if (!Files.exists(server.data.unusable)) {
        steering.jobs.startIfIdle("start", steering::startIfStopped);
      }
    }
  }

  private void keepSettings() throws IOException {
    Requirements actual = vitals.tryLogin();
    if (actual == null
        || server.standing().equals(Standing.UNKNOWN)
        || !steering.jobs.idle()
        || vitals.obstacle() != null) {
      return;
    }
    Durably.touch(server.data.standbySignal);
    Map<String, String> wanted = server.write(standing -> standing);
    Map<String, String> defaults = betterDefaults(actual);
    server.edit(server.data.path, defaults, Set.of());
    boolean drifted =
        Stream.of(Server.CONNINFO, "synchronous_standby_names")
            .anyMatch(
                name -> !wanted.getOrDefault(name, actual.get(name)).equals(actual.get(name)));
    if (drifted || !defaults.isEmpty()) {
      server.sql.rows("SELECT pg_reload_conf()", Deadline.seconds(5));
    }
  }

  /** Only for settings that are still at PostgreSQL's default. */
  private Map<String, String> betterDefaults(Requirements actual) {
    Map<String, String> better = new HashMap<>();
    if (actual.get("max_slot_wal_keep_size").equals("-1")) {
      // Else the slot of a member that stays away fills every disk.
      File disk = server.data.wal.toFile();
      better.put(
          "max_slot_wal_keep_size",
          Math.max(64, Math.min(disk.getTotalSpace() / 4, disk.getUsableSpace() / 2) >> 20) + "MB");
    }
    if (actual.get("wal_keep_size").equals("0")) {
      better.put("wal_keep_size", "128MB");
    }
    if (actual.get("wal_retrieve_retry_interval").equals("5s")) {
      better.put("wal_retrieve_retry_interval", "1s");
    }
    return better;
  }

  private void keepSlots() throws IOException {
    Reading reading = observer.last;
    Standing standing = server.standing();
    if (reading == null || standing.epoch() == 0 || !steering.jobs.idle()) {
      return;
    }
    Deadline deadline = Deadline.seconds(5);
    Row checkpoint =
        server.sql.row("SELECT checkpoint_lsn, redo_lsn FROM pg_control_checkpoint()", deadline);
    long redo = checkpoint.lsn("redo_lsn");
    Map<String, Long> needed = new HashMap<>();
    if (reading.standby()) {
      // The primary knows how far each has come. A rewind replays from a checkpoint before that.
      for (Upstream upstream : site.others()) {
        if (upstream.id().equals(standing.upstream()) && reading.state().is("streams")) {
          try (Session remote = site.connectSparingly(Site.address(upstream.service()), deadline)) {
            Slots.list(remote, deadline)
                .forEach((name, slot) -> needed.put(name, Math.min(redo, slot.lsn("restart_lsn"))));
          }
        }
      }
    } else if (reading
            .senders()
            .reachedBy(Names.awaited(reading.state().text("standbys")), "flush_lsn")
        > checkpoint.lsn("checkpoint_lsn")) {
      needed.put(Names.slot(site.member), redo);
    }
    server.sql.use(
        deadline,
        session -> {
          Slots.keep(session, site, reading.standby(), needed, deadline);
          return true;
        });
  }

  /**
   * A deposed primary whose sidecar is dead acknowledges nothing, but clients that look for the
   * primary would pick it, and wait there. So its successor has it say that it is read-only.
   */
  private void shutOutDeposed() throws IOException {
    Reading own = observer.last;
    if (own == null || own.standby() || steering.unconfirmedFork != 0) {
      return;
    }
    for (Upstream other : site.others()) {
      if (!observer.followers.contains(other.id())) {
        Deadline deadline = Deadline.seconds(1);
        try (Session remote = site.connect(other, deadline)) {
          shutOut(remote, other, own, deadline);
        } catch (IOException down) {
          LOG.trace("{} cannot be asked: {}", other.id(), down.getMessage());
        }
      }
    }
  }

  private void shutOut(Session remote, Upstream other, Reading own, Deadline deadline)
      throws IOException {
    Reading theirs = Reading.take(remote, deadline);
    long epoch = theirs.state().number("epoch");
    boolean deposed =
        !theirs.standby()
            && theirs.system().equals(own.system())
            && epoch > 0
            && epoch < own.state().number("epoch")
            && theirs.position().dataEpoch() < own.position().dataEpoch();
    String told =
        "SELECT count(*) > 0 AS yes FROM pg_file_settings WHERE setting = 'on' AND name = '"
            + Server.READ_ONLY
            + "'";
    if (deposed && !remote.row(told, deadline).is("yes")) {
      LOG.warn(
          "{} still runs as a primary that can acknowledge nothing; making it read-only until its sidecar is back",
          other.id());
      remote.rows("ALTER SYSTEM SET " + Server.READ_ONLY + " = on", deadline);
      remote.rows("SELECT pg_reload_conf(), pg_sleep(0.05)", deadline);
      remote.rows(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'client backend'",
          deadline);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
