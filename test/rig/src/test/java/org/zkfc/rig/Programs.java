package org.zkfc.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** Programs that a test needs from the system. */
public final class Programs {
  private Programs() {}

  /** Returns the program's path, or skips the test with a message that names its package. */
  public static Path assumeInstalled(String program, String debianPackage) {
    Optional<Path> found =
        Arrays.stream((System.getenv("PATH") + ":/usr/sbin:/sbin").split(":"))
            .map(folder -> Path.of(folder, program))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(found.isPresent(), program + " is not installed (package " + debianPackage + ")");
    return found.orElseThrow();
  }

  /** The folder of PostgreSQL's programs: {@code PGBIN}, or else Debian's newest. */
  public static Path postgresql() {
    String named = System.getenv("PGBIN");
    Optional<Path> debian =
        Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
            .flatMap(Arrays::stream)
            .map(version -> version.toPath().resolve("bin"))
            .max(Path::compareTo);
    assumeTrue(
        named != null || debian.isPresent(), "PostgreSQL is not installed (package postgresql)");
    return named != null ? Path.of(named) : debian.orElseThrow();
  }
}
