package org.zkfc.postgresql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.fencing.Command;
import org.zkfc.fencing.CommandResult;
import org.zkfc.health.ProcFs;

/** Stops and starts this host's server. */
final class Postmaster {
  private static final Logger LOG = LogManager.getLogger(Postmaster.class);
  private static final Duration TOOL_LIMIT = Duration.ofSeconds(30);
  private static final String OPTIONS = "postmaster.opts";

  private final Site site;
  private final DataDirectory data;

  Postmaster(Site site, DataDirectory data) {
    this.site = site;
    this.data = data;
  }

  /** Null unless it runs. A lock file may be left from a crash, and its pid be another's by now. */
  DataDirectory.@Nullable PidFile running() throws IOException {
    DataDirectory.PidFile file = data.pidFile();
    return file != null && runs(file.pid()) ? file : null;
  }

  /** The health monitor tells of a crash while the kernel is still tearing the process down. */
  private boolean runs(long pid) {
    try {
      ProcFs.Stat stat = isOurs(pid) ? ProcFs.SYSTEM.stat(pid) : null;
      return stat != null && !stat.exiting();
    } catch (IOException unreadable) {
      return isOurs(pid);
    }
  }

  private boolean isOurs(long pid) {
    Path process = Path.of("/proc", Long.toString(pid));
    try {
      return Files.isSameFile(process.resolve("cwd"), data.path)
          && DataDirectory.read(process.resolve("comm")).matches("post(gres|master)\n");
    } catch (IOException goneOrAnothers) {
      return false;
    }
  }

  /** Notes that the sidecar owes it a start, and how it was started. */
  void willStop() throws IOException {
    // Not synced: after a power cut, whatever starts it at boot does so.
    Files.writeString(data.ownFile(data.stopped.getFileName().toString()), "");
    rememberOptions();
  }

  /** A rewind deletes the file in which the postmaster left its command line. */
  void rememberOptions() throws IOException {
    String options = DataDirectory.read(data.path.resolve(OPTIONS));
    if (!options.isEmpty() && !options.equals(DataDirectory.read(data.ownFile(OPTIONS)))) {
      Durably.write(data.ownFile(OPTIONS), options.getBytes(ISO_8859_1));
    }
  }

  /** Ends every session at once, and then writes a checkpoint and sends it to the standbys. */
  void beginFastShutdown(DataDirectory.PidFile server) throws IOException {
    signal("INT", server.pid());
  }

  /** For a server that takes no connections. */
  void reload() throws IOException {
    DataDirectory.PidFile server = running();
    if (server != null) {
      signal("HUP", server.pid());
    }
  }

  /** Ends the rest of one of its processes. If that {@link #sleeps} later, it has run since. */
  void wake(long pid) throws IOException {
    signal("HUP", pid);
  }

  static boolean sleeps(long pid) throws IOException {
    return DataDirectory.read(Path.of("/proc", Long.toString(pid), "status"))
        .contains("\nState:\tS");
  }

  boolean awaitExit(DataDirectory.PidFile server, Deadline deadline) throws InterruptedIOException {
    while (isOurs(server.pid())) {
      if (deadline.passed()) {
        return false;
      }
      try {
        deadline.pause("PostgreSQL to stop");
      } catch (SocketTimeoutException justPassed) {
        // One more look.
      }
    }
    return true;
  }

  /** As in a crash, which loses nothing that was flushed. Returns once no process is left. */
  void stopAtOnce(DataDirectory.PidFile server) throws IOException {
    if (isOurs(server.pid())) {
      signal("QUIT", server.pid());
    }
    if (!awaitExit(server, Deadline.seconds(1))) {
      LOG.warn("killing PostgreSQL, which has not stopped within 1 s of an immediate shutdown");
      ProcessHandle.of(server.pid())
          .filter(it -> isOurs(it.pid()))
          .ifPresent(ProcessHandle::destroyForcibly);
      if (!awaitExit(server, Deadline.seconds(10))) {
        throw new IOException("process " + server.pid() + " is still there 10 s after SIGKILL");
      }
      killOrphans();
    }
  }

  /**
   * A busy backend outlives its postmaster. It can still commit, and keeps a new one from starting.
   */
  void killOrphans() {
    ProcessHandle.allProcesses()
        .filter(process -> isOurs(process.pid()) && isChild(process.pid()))
        .filter(process -> process.parent().filter(parent -> runs(parent.pid())).isEmpty())
        .forEach(ProcessHandle::destroyForcibly);
  }

  private static boolean isChild(long pid) {
    try {
      return DataDirectory.read(Path.of("/proc", Long.toString(pid), "cmdline"))
          .startsWith("postgres: ");
    } catch (IOException gone) {
      return false;
    }
  }

  /** Returns once a postmaster runs. It may take no connections for a long while yet. */
  void start() throws IOException {
    String how = site.options.start();
    if (running() == null) {
      // A new one quits while the pid in the lock file is still being torn down.
      DataDirectory.PidFile old = data.pidFile();
      if (old != null && !runs(old.pid())) {
        awaitExit(old, Deadline.seconds(10));
      }
      Durably.touch(data.standbySignal);
      data.removePlaceholders();
      if (how == null) {
        run("pg_ctl start", new Command(pgCtlStart(), Map.of(), ""), TOOL_LIMIT);
      } else if (!how.equals(Options.SUPERVISOR)) {
        run(Options.START, Command.shell(how, Map.of()), TOOL_LIMIT);
      }
    }
    Deadline deadline = Deadline.seconds(how == null ? 3 : 10);
    while (running() == null) {
      deadline.pause(
          how == null
              ? "PostgreSQL to start; see " + data.ownFile("server.log")
              : "PostgreSQL to start, with " + Options.START + " = " + how + "; see its log");
    }
    Files.deleteIfExists(data.stopped);
  }

  private List<String> pgCtlStart() throws IOException {
    List<String> line =
        new ArrayList<>(
            List.of(
                tool("pg_ctl"),
                "start",
                "--no-wait",
                "-D",
                data.path.toString(),
                "-l",
                data.ownFile("server.log").toString()));
    // The program, and then each argument in quotes, such as Debian's config_file.
    String last =
        new String(DataDirectory.read(data.ownFile(OPTIONS)).getBytes(ISO_8859_1), UTF_8).strip();
    if (last.contains(" \"")) {
      line.addAll(
          List.of(
              "-o",
              last.substring(last.indexOf(" \"") + 1)
                  + " -D '"
                  + data.path.toString().replace("'", "'\\''")
                  + "'"));
    }
    return line;
  }

  String tool(String name) {
    return site.options.bin().resolve(name).toString();
  }

  /** Java can send only SIGTERM and SIGKILL. */
  private void signal(String name, long pid) throws IOException {
    Process kill =
        new ProcessBuilder(tool("pg_ctl"), "kill", name, Long.toString(pid))
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    Deadline deadline = new Deadline(TOOL_LIMIT);
    while (kill.isAlive()) {
      deadline.pause("pg_ctl kill");
    }
  }

  private static void run(String what, Command command, Duration limit) throws IOException {
    CommandResult result = outcome(command, limit);
    if (result.status() != 0) {
      throw new IOException(what + " failed: " + String.join(" ", result.lastLines(2)));
    }
  }

  static CommandResult outcome(Command command, Duration limit) throws IOException {
    try {
      return command.run(limit);
    } catch (TimeoutException e) {
      throw new IOException(e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("cancelled");
    }
  }
}
