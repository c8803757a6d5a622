package org.zkfc.postgresql;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/**
 * Copies the primary with {@code pg_basebackup}. Old data stays in place until the copy is whole.
 */
final class Cloning {
  private static final Logger LOG = LogManager.getLogger(Cloning.class);

  private static final int LONGEST_REST_POWER = 8;

  private static final String FACTS =
      """
      SELECT current_setting('listen_addresses') AS listens, (SELECT sum(pg_database_size(oid)) FROM pg_database) AS size""";

  private final Server server;
  private final DataDirectory data;
  private Deadline rest = Deadline.seconds(0);
  private String failure = "";
  private int failures;

  Cloning(Server server) {
    this.server = server;
    data = server.data;
  }

  /** Each attempt costs the primary a checkpoint and a copy, so failures make them ever rarer. */
  void run(Jobs.Job job, Source source, Session remote, String why, Server.Change attach)
      throws IOException {
    if (!rest.passed()) {
      throw new IOException(failure);
    }
    try {
      copy(job, source, remote, why, attach);
      failures = 0;
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException e) {
      failure = String.valueOf(e.getMessage());
      rest = Deadline.seconds(1L << Math.min(++failures, LONGEST_REST_POWER));
      throw e;
    }
  }

  private void copy(Jobs.Job job, Source source, Session remote, String why, Server.Change attach)
      throws IOException {
    Standing next = attach.from(server.standing());
    if (data.isEmpty() && serverAnswers()) {
      throw new IOException(
          "%s is empty, but a server runs at this member's address; correct %s, or stop that server"
              .formatted(data.path, Options.DATA));
    }
    Tool.killLeftovers(data);
    Path draft = data.ownFile("clone");
    if (!data.canBeReplaced()) {
      throw new IOException(
          "it must be cloned, as %s; but %s is a mount point, so stop PostgreSQL and run pg_basebackup yourself"
              .formatted(why, data.path));
    }
    removeDraft(draft);
    Row facts = remote.row(FACTS, Deadline.seconds(60));
    long free = Files.getFileStore(data.own).getUsableSpace();
    List<String> places = placesOutside(remote);
    if (places.isEmpty() && free < facts.number("size")) {
      throw new IOException(
          "it must be cloned, as %s; that takes %d MB, and %s has %d MB free"
              .formatted(why, facts.number("size") >> 20, data.own, free >> 20));
    }
    LOG.warn("this member is being cloned from {}, as {}", source.id(), why);
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "--progress",
                "--no-password",
                "--no-manifest",
                "--checkpoint=fast",
                "--slot=" + Names.slot(server.site.member),
                "--pgdata=" + draft,
                "--dbname=" + Conninfo.of(server.site, data, source.member(), "zkfc clone")));
    arguments.addAll(places);
    Tool tool = new Tool(server, "pg_basebackup");
    if (!tool.run(job, "cloning " + source.id(), arguments)) {
      throw new IOException("cloning " + source.id() + " failed: " + tool.failure());
    }
    job.shield();
    configure(draft, source, facts.text("listens"), next);
    replaceData(draft);
    server.postmaster.start();
  }

  private boolean serverAnswers() {
    try {
      server.sql.row("SELECT 1", Deadline.seconds(3));
      return true;
    } catch (IOException none) {
      return false;
    }
  }

  /** Tablespaces and a linked pg_wal get new folders beside those that are in use. */
  private List<String> placesOutside(Session remote) throws IOException {
    List<String> arguments = new ArrayList<>();
    String suffix = "-" + DataDirectory.stamp();
    for (Row row :
        remote.rows(
            "SELECT pg_tablespace_location(oid) AS place FROM pg_tablespace",
            Deadline.seconds(10))) {
      String place = row.text("place").replace("=", "\\=");
      if (place.startsWith("/")) {
        boolean taken = !DataDirectory.list(Path.of(row.text("place"))).isEmpty();
        arguments.add("--tablespace-mapping=" + place + "=" + place + (taken ? suffix : ""));
      }
    }
    if (Files.isSymbolicLink(data.wal)) {
      arguments.add("--waldir=" + data.wal.toRealPath() + suffix);
    }
    return arguments;
  }

  private void configure(Path draft, Source source, String listens, Standing next)
      throws IOException {
    Map<String, String> settings = server.settings(next);
    if (data.isEmpty()) {
      InetSocketAddress own = server.site.address;
      InetSocketAddress theirs = Site.address(source.member().service());
      if (own.getPort() != theirs.getPort()) {
        settings.put("port", Integer.toString(own.getPort()));
      }
      // Only if the source's configuration came along. Debian's is elsewhere.
      if (Files.exists(draft.resolve("postgresql.conf"))
          && !listens.matches(".*(\\*|0\\.0\\.0\\.0).*")) {
        settings.put("listen_addresses", own.getHostString());
      }
    } else {
      OwnFiles.copy(data.path, draft);
    }
    server.edit(draft, settings, Set.of(Server.READ_ONLY));
    Durably.touch(draft.resolve(data.standbySignal.getFileName()));
  }

  private void replaceData(Path draft) throws IOException {
    Durably.touch(data.unusable);
    server.stop(Deadline.seconds(10));
    Path place = Files.isSymbolicLink(data.path) ? data.path.toRealPath() : data.path;
    if (!data.isEmpty()) {
      Path aside = data.ownFile("replaced-" + DataDirectory.stamp());
      Durably.move(place, aside);
      server.setAside = "its old data directory for a clone; it is kept as " + aside;
    }
    Durably.move(draft, place);
    Files.deleteIfExists(data.own.resolve("discard"));
    Durably.delete(data.unusable);
  }

  /** An unfinished copy, on which no server ever ran. Links are not followed. */
  private static void removeDraft(Path draft) throws IOException {
    if (Files.exists(draft)) {
      try (Stream<Path> files = Files.walk(draft)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }
}
