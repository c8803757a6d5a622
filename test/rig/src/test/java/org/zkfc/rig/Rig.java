package org.zkfc.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A folder, {@code target/rig/NAME}, and the processes that run in it. Closing kills them, and so
 * does the kernel if the test's JVM dies. Their logs stay until the next run.
 */
public final class Rig implements AutoCloseable {
  /** The kernel ties a child's life to the thread that started it, so this one never ends. */
  private static final ExecutorService PARENT =
      Executors.newSingleThreadExecutor(
          work -> {
            Thread thread = new Thread(work, "rig-parent");
            thread.setDaemon(true);
            return thread;
          });

  /** How a command ended. */
  public record Result(int exit, String out, String err) {
    /** Asserts success, and returns the output without the space around it. */
    public String output() {
      assertThat(exit).as("exit code, after%n%s%s", out, err).isZero();
      return out.strip();
    }
  }

  private final Path dir;
  private final List<Child> children = new CopyOnWriteArrayList<>();
  private final AtomicInteger runs = new AtomicInteger();
  private volatile boolean separate;

  public Rig(String name) throws IOException {
    dir = Path.of("target", "rig", name).toAbsolutePath();
    deleteTree(dir);
    Files.createDirectories(dir);
  }

  public Path dir() {
    return dir;
  }

  /** From now on each process gets a session, and with it a share of the CPU, as a unit would. */
  public void scheduleSeparately() {
    separate = true;
  }

  public Path write(String file, String text) throws IOException {
    Path path = dir.resolve(file);
    Files.createDirectories(path.getParent());
    return Files.writeString(path, text);
  }

  /** Starts a process whose output is added to {@code NAME.log}. */
  public Child start(String name, Command command) throws IOException, InterruptedException {
    return launch(name, builder(command).redirectErrorStream(true));
  }

  /** Runs a command to its end, with no input. */
  public Result run(Command command) throws IOException, InterruptedException {
    String name = "run-" + runs.incrementAndGet();
    Path err = dir.resolve(name + ".err");
    Child child = launch(name, builder(command).redirectError(err.toFile()));
    child.closeInput();
    return new Result(child.awaitExit(), child.log(), Files.readString(err));
  }

  public static void deleteTree(Path root) throws IOException {
    if (Files.exists(root)) {
      try (Stream<Path> paths = Files.walk(root)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }

  private ProcessBuilder builder(Command command) {
    Command placed = separate ? command.under("setsid") : command;
    ProcessBuilder builder =
        new ProcessBuilder(placed.under("setpriv", "--pdeathsig", "KILL").words());
    builder.environment().putAll(command.environment());
    return builder.directory(dir.toFile());
  }

  private Child launch(String name, ProcessBuilder builder)
      throws IOException, InterruptedException {
    Path log = dir.resolve(name + ".log");
    int logStart = Math.toIntExact(log.toFile().length());
    builder.redirectOutput(Redirect.appendTo(log.toFile()));
    try {
      Child child = new Child(name, PARENT.submit(builder::start).get(), log, logStart);
      children.add(child);
      return child;
    } catch (ExecutionException e) {
      throw new IOException("cannot start " + builder.command(), e);
    }
  }

  @Override
  public void close() {
    children.forEach(Child::destroy);
    Await.until("the end of every process", () -> children.stream().noneMatch(Child::isAlive));
  }
}
