package org.zkfc.logging;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.apache.logging.log4j.LogManager;

/** The sidecar's log, and the ways to end the process that do not depend on it. */
public final class Logging {
  /** The exit code after an uncaught throwable: {@code EX_SOFTWARE}. */
  private static final int CRASHED = 70;

  private static final Duration FLUSH_LIMIT = Duration.ofSeconds(2);
  private static final String FILE = "log4j2.configurationFile";
  private static final String BUILT_IN = "classpath:org/zkfc/logging/";

  private Logging() {}

  /**
   * Must run before the first logger is made, and loads nothing itself. Whatever file configures
   * the appenders, events reach them through a bounded queue that drops when it is full.
   *
   * @throws IllegalArgumentException if {@code ZKFC_LOG_FORMAT} or {@code ZKFC_LOG_DIR} is wrong
   */
  public static void configure() {
    Map.of(
            "log4j2.contextSelector",
                "org.apache.logging.log4j.core.async.BasicAsyncLoggerContextSelector",
            "log4j2.asyncLoggerRingBufferSize", "1024",
            "log4j2.asyncQueueFullPolicy", "Discard",
            "log4j2.discardThreshold", "FATAL",
            // The writer is woken for each event, so it need not also poll every 10 ms.
            "log4j2.asyncLoggerTimeout", "60000",
            // A handover on SIGTERM is still to be logged.
            "log4j2.shutdownHookEnabled", "false",
            // Hadoop's jars may bring a provider of their own.
            "slf4j.provider", "org.apache.logging.slf4j.SLF4JServiceProvider",
            "slf4j.internal.verbosity", "WARN")
        .forEach(System.getProperties()::putIfAbsent);
    if (System.getProperty("log4j.configurationFile") == null
        && System.getenv("LOG4J_CONFIGURATION_FILE") == null) {
      useBuiltInFiles(
          System.getenv().getOrDefault("ZKFC_LOG_FORMAT", "").strip().toLowerCase(Locale.ROOT),
          System.getenv().getOrDefault("ZKFC_LOG_DIR", "").strip());
    }
  }

  private static void useBuiltInFiles(String format, String folder) {
    String pattern =
        switch (format) {
          case "", "text" -> "text";
          case "journal" -> folder.isEmpty() ? "journal" : "text";
          case "json" -> "json";
          default ->
              throw new IllegalArgumentException(
                  "ZKFC_LOG_FORMAT is '" + format + "'. Use text, journal or json.");
        };
    System.setProperty("zkfc.log.format", pattern);
    if (!folder.isEmpty()) {
      System.setProperty("zkfc.log.file", writableLogIn(folder).getPath());
    }
    String sink = folder.isEmpty() ? "stderr" : "files";
    System.getProperties()
        .putIfAbsent(FILE, BUILT_IN + "common.properties," + BUILT_IN + sink + ".properties");
  }

  /** Log4j would print a stack trace and go on with no log. */
  private static File writableLogIn(String folder) {
    File log = new File(folder, "zkfc.log");
    try {
      Files.createDirectories(Path.of(folder));
      Files.newOutputStream(log.toPath(), CREATE, APPEND).close();
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "ZKFC_LOG_DIR is %s, where user %s cannot write zkfc.log. Grant that, or change it."
              .formatted(folder, System.getProperty("user.name")),
          e);
    }
    return log;
  }

  /** A sidecar that lost a thread could look alive and no longer compete, so it ends instead. */
  public static void haltOnUncaughtThrowable() {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) ->
            halt(
                CRASHED,
                () -> {
                  LogManager.getLogger(Logging.class)
                      .fatal("exiting, because thread {} died", thread.getName(), failure);
                  LogManager.shutdown();
                }));
  }

  /** Writes out what is queued, if the sink takes it in time, and ends the process. */
  public static void flushAndHalt(int exitCode) {
    halt(exitCode, LogManager::shutdown);
  }

  /**
   * Shutdown hooks are skipped: the sidecar's own would hand over, and may be the caller. A second
   * caller waits, as it would find nothing to flush, and cut the first one's last lines short.
   */
  private static synchronized void halt(int exitCode, Runnable lastWords) {
    try {
      Thread writer = new Thread(lastWords, "log-flush");
      writer.setUncaughtExceptionHandler((thread, failure) -> failure.printStackTrace());
      writer.start();
      writer.join(FLUSH_LIMIT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      Runtime.getRuntime().halt(exitCode);
    }
  }
}
