package org.zkfc.postgresql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;

/** The server's files, and the sidecar's own folder beside them, which a rewind or clone spares. */
final class DataDirectory {
  /** The postmaster's lock file. {@code instance} differs for each start. */
  record PidFile(long pid, String instance, boolean starting, boolean stopping) {
    boolean sameAs(@Nullable PidFile other) {
      return other != null && instance.equals(other.instance);
    }

    static @Nullable PidFile parse(String text) {
      List<String> lines = text.lines().map(String::strip).toList();
      if (lines.size() < 3 || !lines.get(0).matches("\\d{1,9}")) {
        return null;
      }
      return new PidFile(
          Long.parseLong(lines.get(0)),
          lines.get(0) + "@" + lines.get(2),
          lines.size() <= 7 || lines.get(7).equals("starting"),
          lines.size() > 7 && lines.get(7).equals("stopping"));
    }
  }

  /**
   * The head of {@code pg_control}, which is the same from 14 to 18. {@code pg_controldata} would
   * cost a process for each look.
   *
   * @param checkpoint where the last checkpoint's record begins
   */
  record Control(String system, boolean shutDownAsPrimary, Position checkpoint) {}

  private static final int CONTROL_BYTES = 52;
  private static final int DB_SHUTDOWNED = 1;
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss.SSS").withZone(ZoneOffset.UTC);

  final Path path;
  final Path wal;
  final Path standbySignal;
  final Path own;

  /** While it exists the data is half rewound or half replaced, and no server may start on it. */
  final Path unusable;

  /** While it exists, the server is down because the sidecar stopped it. */
  final Path stopped;

  DataDirectory(Path path) {
    this.path = path;
    wal = path.resolve("pg_wal");
    standbySignal = path.resolve("standby.signal");
    own = path.resolveSibling(path.getFileName() + ".zkfc");
    unusable = own.resolve("do-not-start");
    stopped = own.resolve("stopped");
  }

  /** A file of the sidecar's own folder, which then exists. */
  Path ownFile(String name) throws IOException {
    return Durably.makeFolder(own).resolve(name);
  }

  static String stamp() {
    return STAMP.format(Instant.now());
  }

  /** Whether a clone that is made beside it can take its place by a rename. */
  boolean canBeReplaced() throws IOException {
    Path beside = Files.exists(own) ? own : Durably.folder(own);
    return Files.notExists(path)
        || Files.getAttribute(path, "unix:dev").equals(Files.getAttribute(beside, "unix:dev"));
  }

  boolean isEmpty() throws IOException {
    return !Files.exists(path.resolve("PG_VERSION")) && list(path).isEmpty();
  }

  /** Sorted; empty if there is no such folder. */
  static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    } catch (NoSuchFileException none) {
      return List.of();
    }
  }

  /** Empty if there is no such file. Bytes stay as they are, whatever the encoding. */
  static String read(Path file) throws IOException {
    try (InputStream in = new FileInputStream(file.toFile())) {
      return new String(in.readAllBytes(), ISO_8859_1);
    } catch (FileNotFoundException e) {
      if (Files.notExists(file)) {
        return "";
      }
      throw e;
    }
  }

  @Nullable PidFile pidFile() throws IOException {
    return PidFile.parse(read(path.resolve("postmaster.pid")));
  }

  Control control() throws IOException {
    // It is written in place, so one reading may be torn.
    byte[] head = controlHead();
    for (byte[] again = controlHead(); !Arrays.equals(head, again); again = controlHead()) {
      head = again;
    }
    ByteBuffer fields = ByteBuffer.wrap(head).order(ByteOrder.nativeOrder());
    return new Control(
        Long.toUnsignedString(fields.getLong(0)),
        fields.getInt(16) == DB_SHUTDOWNED,
        new Position(fields.getInt(48), fields.getLong(32)));
  }

  private byte[] controlHead() throws IOException {
    try (RandomAccessFile file =
        new RandomAccessFile(path.resolve("global/pg_control").toFile(), "r")) {
      byte[] head = new byte[CONTROL_BYTES];
      file.readFully(head);
      return head;
    }
  }

  Path historyFile(long timeline) {
    return wal.resolve(History.fileName(timeline));
  }

  /** The timelines above this one that have a history file, in order. */
  List<Long> timelinesAbove(long timeline) throws IOException {
    List<Long> found = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(wal, "????????.history")) {
      for (Path file : files) {
        found.add(Long.parseLong(file.getFileName().toString().substring(0, 8), 16));
      }
    }
    return found.stream().filter(number -> number > timeline).sorted().toList();
  }

  /**
   * A server does not start if its newest history file is one of {@link Promotion}'s empty ones.
   */
  void removePlaceholders() throws IOException {
    List<Long> timelines = timelinesAbove(0);
    for (int i = timelines.size() - 1;
        i >= 0 && Files.size(historyFile(timelines.get(i))) == 0;
        i--) {
      Durably.delete(historyFile(timelines.get(i)));
    }
  }
}
