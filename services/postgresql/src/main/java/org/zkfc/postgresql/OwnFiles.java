package org.zkfc.postgresql;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** A member's own configuration and keys in its data directory, which a copy would overwrite. */
final class OwnFiles {
  private OwnFiles() {}

  static void copy(Path from, Path to) throws IOException {
    for (Path file : DataDirectory.list(from)) {
      String name = file.getFileName().toString();
      // A link leads out of the directory, to something that no copy touches.
      if (name.matches(".*\\.(conf|crt|key|crl|pem)") && Files.isSymbolicLink(file)) {
        Files.deleteIfExists(to.resolve(name));
        Files.createSymbolicLink(to.resolve(name), Files.readSymbolicLink(file));
      } else if (name.matches(".*\\.(conf|crt|key|crl|pem)") && Files.isRegularFile(file)) {
        Durably.copy(file, to.resolve(name));
      } else if (name.equals("conf.d") && Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS)) {
        copy(file, Durably.makeFolder(to.resolve(name)));
      }
    }
  }
}
