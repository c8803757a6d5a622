package org.zkfc.postgresql;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceRefusedException;

/** Takes a standby that has gone past the fork back to it. What that erases is copied first. */
final class Rewind {
  private static final Logger LOG = LogManager.getLogger(Rewind.class);
  private static final Duration CHECKPOINT_LIMIT = Duration.ofHours(1);

  private static final String FACTS =
      """
      SELECT current_setting('server_version_num') AS version, timeline_id,
        current_setting('data_checksums') = 'on' OR current_setting('wal_log_hints') = 'on' AS possible
      FROM pg_control_checkpoint()""";

  private final Server server;
  private final DataDirectory data;

  Rewind(Server server) {
    this.server = server;
    data = server.data;
  }

  /** Null once it is rewound, attached and started; else why that takes a clone. */
  @Nullable String run(
      Jobs.Job job, Position has, History own, Source source, Session remote, Server.Change attach)
      throws IOException {
    long fork = Math.min(own.sharedWith(source.history()), has.offset());
    requireConsent(has, fork, source);
    if (own.clashesWith(source.history())) {
      return "it and " + source.id() + " have different timelines under one number";
    }
    job.doing(() -> "waiting for a checkpoint, to rewind");
    server.checkpoint(new Deadline(CHECKPOINT_LIMIT));
    Row facts = server.sql.row(FACTS, Deadline.seconds(10));
    if (!facts.is("possible")) {
      return "a rewind needs data checksums or wal_log_hints";
    }
    // Before 16, pg_rewind takes each side to be on the timeline of its last checkpoint.
    if (facts.number("version") < 160000 && facts.number("timeline_id") != has.dataEpoch()) {
      return "it had no checkpoint on its own timeline, which pg_rewind needs before version 16";
    }
    if (remote.row(FACTS, Deadline.seconds(10)).number("timeline_id")
        != source.position().dataEpoch()) {
      remote.rows("CHECKPOINT", new Deadline(CHECKPOINT_LIMIT));
    }
    Standing next = attach.from(server.standing());
    Path kept = Durably.makeFolder(data.ownFile("rewound-" + DataDirectory.stamp()));
    keepWal(kept, fork, source.segmentSize());
    OwnFiles.copy(data.path, kept);
    LOG.warn(
        "rewinding to {}, as {} went on without the {} bytes of WAL after it; that WAL is kept in {}",
        Lsn.text(fork),
        source.id(),
        has.offset() - fork,
        kept);
    job.shield();
    String failure = rewind(job, source, kept, next, has.offset() - fork);
    job.unshield();
    if (failure != null) {
      // A source that has died is no reason for a clone.
      remote.row("SELECT 1", Deadline.seconds(10));
    }
    return failure;
  }

  private @Nullable String rewind(
      Jobs.Job job, Source source, Path kept, Standing next, long erased) throws IOException {
    job.doing(() -> "stopping, to rewind");
    Durably.touch(data.unusable);
    Tool tool = new Tool(server, "pg_rewind");
    Files.deleteIfExists(tool.log);
    boolean touched = false;
    try {
      if (!server.stop(new Deadline(CHECKPOINT_LIMIT))) {
        throw new IOException("PostgreSQL did not stop cleanly, which a rewind needs");
      }
      touched = true;
      boolean ended =
          tool.run(
              job,
              "rewinding from " + source.id(),
              List.of(
                  "--progress",
                  "--no-ensure-shutdown",
                  "--target-pgdata=" + data.path,
                  "--source-server="
                      + Conninfo.of(server.site, data, source.member(), "zkfc rewind")));
      // It says this before it changes anything. It also exits with 0 if it finds nothing to do.
      touched = DataDirectory.read(tool.log).contains("need to copy");
      if (!ended || !Files.exists(data.path.resolve("backup_label"))) {
        touched |= ended && !DataDirectory.read(tool.log).contains("no rewind required");
        return tool.failure();
      }
      OwnFiles.copy(kept, data.path);
      server.write(before -> next);
      Durably.touch(data.standbySignal);
      Files.deleteIfExists(consent());
      server.setAside =
          "%d bytes of WAL that the primary never received; they are kept in %s"
              .formatted(erased, kept);
      touched = false;
      return null;
    } finally {
      if (!touched) {
        Durably.delete(data.unusable);
        server.postmaster.start();
      } else {
        OwnFiles.copy(kept, data.path);
      }
    }
  }

  /**
   * The WAL past the fork may hold acknowledged commits after a promotion with no proof, or if a
   * sidecar began a timeline that the primary has not passed, which only a lost term can hide.
   */
  private void requireConsent(Position has, long fork, Source source) throws IOException {
    boolean unproven =
        has.dataEpoch() < source.forced()
            || (has.dataEpoch() >= source.position().dataEpoch()
                && has.dataEpoch() <= server.standing().timeline());
    if (unproven && has.offset() > fork && !Files.exists(consent())) {
      throw new ServiceRefusedException(
          "it has WAL from %s to %s that %s lacks, and that may hold acknowledged commits; save what you need, then run: touch %s"
              .formatted(Lsn.text(fork), Lsn.text(has.offset()), source.id(), consent()));
    }
  }

  private Path consent() {
    return data.own.resolve("discard");
  }

  private void keepWal(Path folder, long fork, long segmentSize) throws IOException {
    for (Path file : DataDirectory.list(data.wal)) {
      String name = file.getFileName().toString();
      long begins = Lsn.ofSegment(name, segmentSize);
      if (name.endsWith(".history")
          || (begins >= 0 && begins + segmentSize > fork && written(file, begins))) {
        Durably.copy(file, folder.resolve(name));
      }
    }
  }

  /** A segment that was recycled for later use has its old address in its first page. */
  private static boolean written(Path segment, long begins) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(segment.toFile(), "r")) {
      byte[] header = new byte[16];
      return file.read(header) == header.length
          && ByteBuffer.wrap(header).order(ByteOrder.nativeOrder()).getLong(8) == begins;
    }
  }
}
