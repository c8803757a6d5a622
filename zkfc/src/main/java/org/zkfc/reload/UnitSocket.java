package org.zkfc.reload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.ReloadOrder.Answer;

/**
 * How {@code systemctl reload} asks its own sidecar, and hears the outcome, which a signal cannot
 * tell. A connection is the request. The answer is {@code +} or {@code -}, and a text.
 */
public final class UnitSocket {
  private static final Logger LOG = LogManager.getLogger(UnitSocket.class);

  /** For a sidecar that is starting to listen, and then for its answer. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final int MAX_ANSWER_BYTES = 8192;

  private UnitSocket() {}

  /** In the folder that systemd makes for the unit alone; null outside of such a unit. */
  public static @Nullable Path pathIn(Map<String, String> environment) {
    String folder = environment.getOrDefault("RUNTIME_DIRECTORY", "").replaceFirst(":.*", "");
    return folder.isEmpty() ? null : Path.of(folder, "reload.socket");
  }

  /** Serves until the process ends. */
  public static void serve(Path path, Reloader reloader) {
    try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      Files.deleteIfExists(path);
      server.bind(UnixDomainSocketAddress.of(path));
      while (true) {
        SocketChannel asker = server.accept();
        reloader.reload("systemctl reload", answer -> tell(asker, answer));
      }
    } catch (IOException e) {
      LOG.warn("systemctl reload will not work, as {} cannot be served: {}", path, e.getMessage());
    }
  }

  /** An answer fits the socket's buffer, so this cannot block. */
  private static void tell(SocketChannel asker, Answer answer) {
    try (asker) {
      asker.write(UTF_8.encode((answer.succeeded() ? "+" : "-") + answer.text()));
    } catch (IOException e) {
      LOG.debug("systemctl reload did not wait for the outcome: {}", e.getMessage());
    }
  }

  /** Has the sidecar reload. */
  public static Answer ask(Path path) throws IOException, InterruptedException {
    try (SocketChannel sidecar = connect(path)) {
      CompletableFuture.delayedExecutor(PATIENCE.toSeconds(), SECONDS)
          .execute(() -> giveUp(sidecar));
      String text =
          new String(Channels.newInputStream(sidecar).readNBytes(MAX_ANSWER_BYTES), UTF_8);
      if (text.isEmpty()) {
        throw new IOException("the sidecar gave no answer. Its log says whether it reloaded.");
      }
      return new Answer(text.startsWith("+"), text.substring(1));
    }
  }

  private static void giveUp(SocketChannel sidecar) {
    try {
      sidecar.shutdownInput();
    } catch (IOException answered) {
      // It is closed already.
    }
  }

  private static SocketChannel connect(Path path) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      try {
        return SocketChannel.open(UnixDomainSocketAddress.of(path));
      } catch (IOException e) {
        if (System.nanoTime() - deadline > 0) {
          throw new IOException(
              "no sidecar listens on %s (%s). One of an earlier release needs a restart."
                  .formatted(path, e.getMessage()),
              e);
        }
        Thread.sleep(100);
      }
    }
  }
}
