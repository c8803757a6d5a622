package org.zkfc.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A process that a {@link Rig} started. */
public final class Child {
  private static final int EXIT_SECONDS = 90;

  private final String name;
  private final Process process;
  private final Path log;
  private final int logStart;

  Child(String name, Process process, Path log, int logStart) {
    this.name = name;
    this.process = process;
    this.log = log;
    this.logStart = logStart;
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** What this process has written to its standard output and error. */
  public String log() throws IOException {
    byte[] all = Files.readAllBytes(log);
    return new String(all, logStart, all.length - logStart, UTF_8);
  }

  /** Writes a line to its standard input. */
  public void send(String line) throws IOException {
    process.getOutputStream().write((line + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  public void freeze() throws IOException, InterruptedException {
    signal("STOP");
  }

  public void thaw() throws IOException, InterruptedException {
    signal("CONT");
  }

  /** Sends a signal by its name, such as {@code INT}. */
  public void signal(String signal) throws IOException, InterruptedException {
    assertThat(isAlive()).as("%s runs; see %s", name, log).isTrue();
    Process kill = new ProcessBuilder("sh", "-c", "kill -s $0 $1", signal, "" + pid()).start();
    assertThat(kill.waitFor(EXIT_SECONDS, SECONDS) && kill.exitValue() == 0)
        .as("SIG%s reaches %s", signal, name)
        .isTrue();
  }

  /** Sends SIGTERM, and returns the exit code. */
  public int terminate() throws InterruptedException {
    process.toHandle().destroy();
    return awaitExit();
  }

  /** Sends SIGKILL to it and to all below it, and waits for its end. */
  public void kill() throws InterruptedException {
    destroy();
    awaitExit();
  }

  public int awaitExit() throws InterruptedException {
    assertThat(process.waitFor(EXIT_SECONDS, SECONDS)).as("%s exits; see %s", name, log).isTrue();
    return process.exitValue();
  }

  void destroy() {
    List<ProcessHandle> below = isAlive() ? process.descendants().toList() : List.of();
    process.destroyForcibly();
    below.forEach(ProcessHandle::destroyForcibly);
  }

  void closeInput() throws IOException {
    process.getOutputStream().close();
  }
}
