package org.zkfc.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Changes of files that outlast a power cut. */
final class Durably {
  private Durably() {}

  /** Replaces the file in one step. */
  static void write(Path file, byte[] content) throws IOException {
    write(file, content, permissions(file));
  }

  static void write(Path file, byte[] content, Set<PosixFilePermission> permissions)
      throws IOException {
    // Backups and pg_rewind pass over names that begin like this.
    Path draft = file.resolveSibling("pgsql_tmp.zkfc." + file.getFileName());
    Files.deleteIfExists(draft);
    Files.createFile(draft, PosixFilePermissions.asFileAttribute(permissions));
    try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
      out.write(content);
      out.getFD().sync();
    }
    move(draft, file);
  }

  /** A data directory may be open to its group, for backups. */
  private static Set<PosixFilePermission> permissions(Path file) throws IOException {
    boolean shared =
        Files.getPosixFilePermissions(folder(file)).contains(PosixFilePermission.GROUP_READ);
    return PosixFilePermissions.fromString(shared ? "rw-r-----" : "rw-------");
  }

  static void write(Path file, String content) throws IOException {
    write(file, content.getBytes(UTF_8));
  }

  static void touch(Path file) throws IOException {
    try {
      Files.createFile(file, PosixFilePermissions.asFileAttribute(permissions(file)));
      sync(folder(file));
    } catch (FileAlreadyExistsException asWanted) {
      // Whoever made it has synced it.
    }
  }

  static void move(Path from, Path to) throws IOException {
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    sync(folder(to));
  }

  static void copy(Path from, Path to) throws IOException {
    Files.copy(from, to, StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
    sync(to);
    sync(folder(to));
  }

  static void delete(Path file) throws IOException {
    if (Files.deleteIfExists(file)) {
      sync(folder(file));
    }
  }

  static Path makeFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectory(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      sync(folder(folder));
    }
    return folder;
  }

  static Path folder(Path file) {
    return requireNonNull(file.getParent());
  }

  /** An interrupt would close the channel, and leave the change made but not synced. */
  private static void sync(Path path) throws IOException {
    boolean interrupted = false;
    try {
      while (true) {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
          channel.force(true);
          return;
        } catch (ClosedByInterruptException again) {
          interrupted |= Thread.interrupted();
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
