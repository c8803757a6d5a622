package org.zkfc.ensemble;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.zkfc.StartException;
import org.zkfc.config.ConfigException;

/** A server's data, with a note of whose it is. Only one process has it at a time. */
final class DataFolder implements AutoCloseable {
  private static final String OWNER = "ensemble";

  private final Path path;
  private final FileChannel lock;

  private DataFolder(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /**
   * Makes the folder if it is missing.
   *
   * @throws ConfigException if it is another server's, or cannot be written
   * @throws StartException if it is in use
   */
  static DataFolder claim(Path path, Roster roster) {
    try {
      if (!Files.isDirectory(path)) {
        Files.createDirectories(path.toAbsolutePath().getParent());
        // The logs hold the hashes of the secrets.
        Files.createDirectory(
            path,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      }
      requireOurs(path, roster);
      DataFolder folder =
          new DataFolder(path, FileChannel.open(path.resolve("lock"), CREATE, WRITE));
      if (folder.lock.tryLock() == null) {
        folder.close();
        throw new StartException(
            "another ZooKeeper server is using %s. Stop it, or give this one its own zookeeper.data."
                .formatted(path),
            null);
      }
      folder.record(roster);
      return folder;
    } catch (IOException e) {
      throw new ConfigException(
          "user %s cannot keep ZooKeeper's data in %s (%s). Grant that, or set zookeeper.data."
              .formatted(
                  System.getProperty("user.name"),
                  path,
                  e instanceof AccessDeniedException ? "permission denied" : e),
          e);
    }
  }

  private static void requireOurs(Path path, Roster roster) throws IOException {
    Path note = path.resolve(OWNER);
    Roster owner = Files.exists(note) ? Roster.parse(Files.readString(note)) : null;
    if (owner == null && holdsData(path)) {
      throw new ConfigException(
          ("%s holds the data of another ensemble, which zkfc -zookeeper did not make. Set"
                  + " zookeeper.data to an empty folder.")
              .formatted(path));
    }
    if (owner != null && (owner.id() != roster.id() || !owner.isSameEnsemble(roster))) {
      throw new ConfigException(
          ("%s belongs to another ensemble or server: it is the data of %s, and this is %s. Keep"
                  + " the order of zookeeper.connect and change one server at a time, or set"
                  + " zookeeper.data to an empty folder.")
              .formatted(path, owner, roster));
    }
  }

  private static boolean holdsData(Path path) throws IOException {
    Path data = path.resolve("version-2");
    try (Stream<Path> files = Files.isDirectory(data) ? Files.list(data) : Stream.empty()) {
      return files.findAny().isPresent();
    }
  }

  void record(Roster roster) throws IOException {
    replace(OWNER, roster.toString());
    replace("myid", String.valueOf(roster.id()));
  }

  private void replace(String name, String line) throws IOException {
    Path draft = path.resolve(name + ".new");
    Files.writeString(draft, line + "\n", CREATE, WRITE, TRUNCATE_EXISTING, DSYNC);
    Files.move(draft, path.resolve(name), ATOMIC_MOVE);
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
