package org.zkfc.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;

/** What makes a service large: memory that it has touched, which the kernel frees at its exit. */
public final class Ballast {
  private static final int MEBIBYTES = 4096;

  /** Ends the name of a case. */
  public static final String LARGE = "-4GiB";

  public static final List<String> JVM_FLAGS =
      List.of("-Xms" + MEBIBYTES + "m", "-Xmx" + MEBIBYTES + "m", "-XX:+AlwaysPreTouch");

  private Ballast() {}

  /** Stores values of 1 MiB in a Redis, and so in its replicas. */
  public static Command forRedis(Object... options) {
    return Command.of("redis-benchmark", "-q", "-c", 1, "-n", MEBIBYTES, "-r", Integer.MAX_VALUE)
        .plus(options)
        .plus("SETRANGE", "ballast:__rand_int__", (1 << 20) - 64, "x");
  }

  public static void assertIn(Child service) throws IOException {
    assertThat(Footprint.of(service).mebibytes()).as("resident MiB").isGreaterThan(MEBIBYTES);
  }
}
