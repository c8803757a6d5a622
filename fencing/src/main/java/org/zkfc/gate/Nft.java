package org.zkfc.gate;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.Daemons;

/** One long-lived {@code nft -i}, which answers ten times as fast as a new {@code nft}. */
public final class Nft implements AutoCloseable {
  private static final int LIMIT_SECONDS = 2;
  private static final int MAX_OUTPUT = 1 << 20;

  /** It keeps every line in its history. */
  private static final int RUNS_PER_PROCESS = 2000;

  /** Success is silent, so each transaction is followed by a question with a known answer. */
  private static final String QUESTION = "\ndescribe ip version\n";

  private static final String ANSWER = "4 bits\n";
  private static final Pattern ERROR = Pattern.compile("Error: (.*)");
  private static final ScheduledThreadPoolExecutor WATCHDOG =
      new ScheduledThreadPoolExecutor(1, Daemons.named("nft-watchdog"));

  static {
    WATCHDOG.setRemoveOnCancelPolicy(true);
  }

  /** The kernel will not let this process at the rules. */
  public static final class NotPermitted extends IOException {
    private static final long serialVersionUID = 1;

    NotPermitted() {
      super(
          "this process lacks CAP_NET_ADMIN. Under systemd, install the drop-in net-admin.conf; in"
              + " a container, add NET_ADMIN");
    }

    public NotPermitted(String message) {
      super(message);
    }
  }

  private final byte[] buffer = new byte[4096];
  private @Nullable Process process;
  private int runs;

  /**
   * Runs the commands as one transaction, and returns what they print.
   *
   * @throws IOException in an operator's words. The transaction may have been made all the same.
   */
  public synchronized String run(List<String> commands) throws IOException {
    if (process == null || !process.isAlive() || runs++ >= RUNS_PER_PROCESS) {
      close();
      process = start();
    }
    ProcessHandle handle = process.toHandle();
    Future<?> watchdog = WATCHDOG.schedule(handle::destroyForcibly, LIMIT_SECONDS, SECONDS);
    try {
      return exchange(process, String.join("; ", commands));
    } catch (IOException e) {
      // Its cache may hold what the kernel refused.
      close();
      throw e;
    } finally {
      watchdog.cancel(false);
    }
  }

  private String exchange(Process nft, String line) throws IOException {
    nft.getOutputStream().write((line + QUESTION).getBytes(US_ASCII));
    nft.getOutputStream().flush();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    String output = "";
    while (!output.contains(ANSWER) && bytes.size() < MAX_OUTPUT) {
      int count = nft.getInputStream().read(buffer);
      if (count < 0) {
        break;
      }
      bytes.write(buffer, 0, count);
      output = bytes.toString(US_ASCII);
    }
    if (output.contains("Operation not permitted")) {
      throw new NotPermitted();
    }
    Matcher error = ERROR.matcher(output);
    if (error.find()) {
      throw new IOException("nft says: " + error.group(1));
    }
    if (!output.contains(ANSWER)) {
      throw new IOException(
          "nft ended, or did not answer within %d s. %.200s"
              .formatted(LIMIT_SECONDS, output)
              .strip());
    }
    return output;
  }

  private static Process start() throws IOException {
    // A user's PATH seldom has sbin.
    for (String folder : (System.getenv("PATH") + ":/usr/sbin:/sbin").split(":", -1)) {
      Path program = Path.of(folder, "nft");
      if (program.isAbsolute() && Files.isExecutable(program)) {
        var builder = new ProcessBuilder(program.toString(), "-i").redirectErrorStream(true);
        builder.environment().clear();
        // It would write its history there.
        builder.environment().put("HOME", "/dev/null");
        return builder.start();
      }
    }
    throw new IOException("there is no nft program. Install the package nftables");
  }

  /** Ends the process. The next {@link #run} starts another. */
  @Override
  public synchronized void close() {
    if (process != null) {
      process.destroyForcibly();
    }
    process = null;
    runs = 0;
  }
}
