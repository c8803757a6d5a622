package org.zkfc.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.zkfc.rig.Child;

/** What a process holds, and the CPU time that it has used, from {@code /proc}. */
public record Footprint(double mebibytes, int threads, int descriptors, Duration cpu, long at) {
  public static Footprint of(Child process) throws IOException {
    Path proc = Path.of("/proc", Long.toString(process.pid()));
    List<String> status = Files.readAllLines(proc.resolve("status"));
    try (Stream<Path> descriptors = Files.list(proc.resolve("fd"))) {
      return new Footprint(
          number(status, "VmRSS:") / 1024.0,
          number(status, "Threads:"),
          Math.toIntExact(descriptors.count()),
          ProcessHandle.of(process.pid()).orElseThrow().info().totalCpuDuration().orElseThrow(),
          System.nanoTime());
    }
  }

  /** In percent of one core. */
  public double cpuSince(Footprint earlier) {
    return 100.0 * cpu.minus(earlier.cpu).toNanos() / (at - earlier.at);
  }

  private static int number(List<String> status, String field) {
    String line = status.stream().filter(row -> row.startsWith(field)).findFirst().orElseThrow();
    return Integer.parseInt(line.replaceAll("\\D", ""));
  }
}
