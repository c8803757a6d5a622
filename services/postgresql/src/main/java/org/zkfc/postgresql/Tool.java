package org.zkfc.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.zkfc.fencing.Command;

/**
 * A run of {@code pg_rewind} or {@code pg_basebackup}. Its output goes to a file beside the data.
 */
final class Tool {
  /** Keepalives end a copy from a dead host long before this. */
  private static final Duration LIMIT = Duration.ofDays(7);

  private static final int TAIL_BYTES = 4096;

  private final Server server;
  private final String name;
  final Path log;

  Tool(Server server, String name) throws IOException {
    this.server = server;
    this.name = name;
    log = server.data.ownFile(name + ".log");
  }

  /** Whether it succeeded. */
  boolean run(Jobs.Job job, String doing, List<String> arguments) throws IOException {
    Files.deleteIfExists(log);
    job.doing(() -> doing + progress());
    List<String> line =
        new ArrayList<>(
            List.of(
                "sh",
                "-c",
                "exec \"$@\" >\"$0\" 2>&1",
                log.toString(),
                server.postmaster.tool(name)));
    line.addAll(arguments);
    return Postmaster.outcome(new Command(line, Map.of("LC_ALL", "C"), ""), LIMIT).status() == 0;
  }

  private String progress() {
    return tail().stream()
        .filter(line -> line.contains("%)"))
        .reduce((one, later) -> later)
        .map(line -> ": " + line)
        .orElse("");
  }

  String failure() {
    List<String> errors =
        tail().stream().filter(line -> line.matches(".*(error|fatal): .*")).toList();
    return (errors.isEmpty() ? name + " failed" : errors.get(0)) + " (see " + log + ")";
  }

  private List<String> tail() {
    try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r")) {
      byte[] tail = new byte[(int) Math.min(file.length(), TAIL_BYTES)];
      file.seek(file.length() - tail.length);
      file.readFully(tail);
      return new String(tail, UTF_8).lines().map(String::strip).toList();
    } catch (IOException notYet) {
      return List.of();
    }
  }

  /** What a sidecar that was killed has left running. Its arguments name our password file. */
  static void killLeftovers(DataDirectory data) throws IOException {
    String ours = data.own.resolve("pgpass").toString();
    List<ProcessHandle> left =
        ProcessHandle.allProcesses()
            .filter(
                process -> process.info().command().orElse("").matches(".*/pg_(rewind|basebackup)"))
            .filter(process -> process.info().commandLine().orElse("").contains(ours))
            .toList();
    left.forEach(ProcessHandle::destroyForcibly);
    Deadline deadline = Deadline.seconds(10);
    while (left.stream().anyMatch(process -> process.info().command().isPresent())) {
      deadline.pause("an earlier rewind or clone to end");
    }
  }
}
