package org.zkfc.fencing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.zkfc.plumbing.Daemons;

/**
 * A program to run under a deadline, in a session of its own. If it is cut short, all that it
 * started is killed. If it exits by itself, what it started lives on, and outlives this JVM too.
 */
public final class Command {
  public static final int MAX_OUTPUT_BYTES = 64 * 1024;

  /**
   * As an argument a script would show in ps, passwords and all, and be mangled in an ASCII locale.
   */
  static final String READ_AND_RUN = "IFS= read -r -d '' zkfc_script; eval \"$zkfc_script\"";

  /** Stays until the script ends, even if that execs. If it fails, ends its process group. */
  static final String SUPERVISE =
      "set -m; bash -e -c \"$ZKFC_READ_AND_RUN\" & set +m; wait $!; status=$?;"
          + " [ $status = 0 ] || kill -KILL -- -$! 2>/dev/null; exit $status";

  private static final Logger LOG = LogManager.getLogger(Command.class);
  private static final long READ_EVERY_MILLIS = 5;
  private static final ExecutorService WRITERS =
      Executors.newCachedThreadPool(Daemons.named("command-input"));

  private final List<String> arguments;
  private final Map<String, String> environment;
  private final String input;
  private final boolean needsNetAdmin;

  /**
   * @param environment added to this process's own
   * @param input all of its standard input
   */
  public Command(List<String> arguments, Map<String, String> environment, String input) {
    this(arguments, environment, input, false);
  }

  private Command(
      List<String> arguments,
      Map<String, String> environment,
      String input,
      boolean needsNetAdmin) {
    this.needsNetAdmin = needsNetAdmin;
    this.arguments = List.copyOf(arguments);
    this.environment = Map.copyOf(environment);
    this.input = input;
  }

  /** Runs {@code script} under {@code bash -e -c}, with nothing on its standard input. */
  public static Command shell(String script, Map<String, String> environment) {
    return ofScript(List.of("bash", "-e", "-c", READ_AND_RUN), environment, script);
  }

  /**
   * As {@link #shell}, and {@link ProcessTree#named} finds it for as long as it runs. The name is
   * ASCII, and shows in ps.
   */
  public static Command named(String name, String script, Map<String, String> environment) {
    Map<String, String> variables = new HashMap<>(environment);
    variables.put("ZKFC_READ_AND_RUN", READ_AND_RUN);
    return ofScript(List.of("bash", "-c", SUPERVISE, name), variables, script);
  }

  private static Command ofScript(List<String> bash, Map<String, String> variables, String script) {
    return new Command(bash, variables, script + '\0', NetAdmin.isAskedFor(script));
  }

  /** The same, and it inherits CAP_NET_ADMIN even if that is {@linkplain NetAdmin reserved}. */
  public Command withNetAdmin() {
    return new Command(arguments, environment, input, true);
  }

  /**
   * A program that is not found exits with status 127.
   *
   * @throws TimeoutException after killing its process tree
   * @throws InterruptedException after killing its process tree
   */
  public CommandResult run(Duration timeout)
      throws IOException, TimeoutException, InterruptedException {
    return run(timeout, tree -> {});
  }

  /**
   * As {@link #run(Duration)}, and the caller can kill it too.
   *
   * @param started is called before the command gets its input, so a script that it kills never
   *     runs
   */
  public CommandResult run(Duration timeout, Consumer<ProcessTree> started)
      throws IOException, TimeoutException, InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    String id = UUID.randomUUID().toString();
    try (OutputRelay output = new OutputRelay(id)) {
      Process process = start(id, output);
      ProcessTree tree = new ProcessTree(process.toHandle(), id);
      try {
        started.accept(tree);
        send(input, process.getOutputStream());
        while (!process.waitFor(READ_EVERY_MILLIS, TimeUnit.MILLISECONDS)) {
          output.read();
          requireTimeLeft(deadline, timeout);
        }
        output.markEnd();
        while (!output.read()) {
          requireTimeLeft(deadline, timeout);
          Thread.sleep(1);
        }
        return new CommandResult(process.exitValue(), output.text());
      } catch (IOException | TimeoutException | InterruptedException e) {
        tree.kill();
        throw e;
      }
    }
  }

  /** As {@link #run(Duration)}, for a fence method. Messages call the program {@code what}. */
  CommandResult runToFence(String what, Duration timeout)
      throws FenceException, InterruptedException {
    try {
      return run(timeout);
    } catch (TimeoutException e) {
      throw NodeFencer.timedOut(timeout, e);
    } catch (IOException e) {
      throw new FenceException("cannot run " + what + ": " + e.getMessage(), e);
    }
  }

  /** Writes and closes on another thread, because the reader may never read. */
  static void send(String text, OutputStream pipe) {
    WRITERS.execute(
        () -> {
          try (pipe) {
            pipe.write(text.getBytes(UTF_8));
          } catch (IOException e) {
            LOG.trace("a command left its input unread: {}", e.getMessage());
          }
        });
  }

  private Process start(String id, OutputRelay output) throws IOException, InterruptedException {
    List<String> line = new ArrayList<>(needsNetAdmin ? List.of() : NetAdmin.dropper());
    line.add("setsid");
    line.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(line).redirectErrorStream(true).redirectOutput(output.pipe());
    try {
      builder.environment().putAll(environment);
    } catch (IllegalArgumentException quotesTheValue) {
      throw new IOException("a variable of its environment has a NUL, or = in its name");
    }
    builder.environment().put(ProcessTree.VARIABLE, id);
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return builder.start();
  }

  private static void requireTimeLeft(long deadline, Duration timeout) throws TimeoutException {
    if (System.nanoTime() - deadline >= 0) {
      throw new TimeoutException("no result within " + timeout.toMillis() + " ms");
    }
  }
}
