package org.zkfc.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.zkfc.config.Addresses;
import org.zkfc.config.Member;
import org.zkfc.config.StatusTls;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.health.HttpConnections;
import org.zkfc.health.ServiceStatus;

/** Reads a member's status server. */
public final class PeerClient {
  static final int MAX_REPLY_BYTES = 64 * 1024;

  /** Bounds the threads that one address can hold, as when its name lookup hangs. */
  private static final int MAX_CALLS_PER_ADDRESS = 16;

  private static final Map<String, Semaphore> CALLS = new ConcurrentHashMap<>();

  // Socket timeouts bound neither a name lookup nor a trickling reply, so the caller only waits.
  private static final ExecutorService CALLERS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "peer-client");
            thread.setDaemon(true);
            return thread;
          });

  private PeerClient() {}

  /**
   * Returns within {@code timeout}, and only with an answer from this very member of this cluster.
   *
   * @param fresh the member polls its service first, and the call fails if that gives no result
   * @throws IOException with a message that names the address and the cause
   */
  public static StatusReport ask(Member member, boolean fresh, Duration timeout)
      throws IOException {
    String path = fresh ? "/status?fresh" : "/status";
    return get(member, path, timeout, body -> reportOf(member, body));
  }

  /** The settings that a member's sidecar runs with, under the same rules as {@link #ask}. */
  public static SharedSettings settings(Member member, Duration timeout) throws IOException {
    return get(member, "/settings", timeout, PeerClient::settingsIn);
  }

  private interface Parser<T> {
    T parse(String body) throws IOException;
  }

  private static <T> T get(Member member, String path, Duration timeout, Parser<T> parser)
      throws IOException {
    long deadline = System.nanoTime() + timeout.toNanos();
    String address = Addresses.text(member.controller());
    CompletableFuture<HttpURLConnection> opened = new CompletableFuture<>();
    Semaphore calls = CALLS.computeIfAbsent(address, key -> new Semaphore(MAX_CALLS_PER_ADDRESS));
    if (!calls.tryAcquire()) {
      throw new IOException(address + ": earlier questions are still unanswered");
    }
    Future<T> answer =
        CALLERS.submit(
            () -> {
              try {
                HttpURLConnection connection = prepare(address, member, path, timeout);
                if (!opened.complete(connection)) {
                  throw new SocketTimeoutException();
                }
                return parser.parse(read(connection, member, deadline));
              } catch (IOException e) {
                hangUp(opened);
                throw e;
              } finally {
                calls.release();
              }
            });
    try {
      return answer.get(deadline - System.nanoTime(), NANOSECONDS);
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new IOException(address + ": " + explain(cause, timeout), cause);
    } catch (TimeoutException e) {
      CALLERS.execute(() -> hangUp(opened));
      throw new IOException(address + ": " + explain(e, timeout), e);
    } catch (InterruptedException e) {
      CALLERS.execute(() -> hangUp(opened));
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(address + ": the question was cancelled");
    }
  }

  private static void hangUp(CompletableFuture<HttpURLConnection> opened) {
    if (!opened.cancel(false)) {
      HttpConnections.hangUp(opened.join());
    }
  }

  private static HttpURLConnection prepare(
      String address, Member member, String path, Duration timeout) throws IOException {
    StatusTls tls = member.tls();
    URL url = new URL((tls == null ? "http://" : "https://") + address + path);
    HttpURLConnection connection = HttpConnections.open(url, tls == null ? null : tls.trust());
    int millis = (int) Math.max(1, Math.min(timeout.toMillis(), Integer.MAX_VALUE));
    connection.setConnectTimeout(millis);
    connection.setReadTimeout(millis);
    connection.setInstanceFollowRedirects(false);
    connection.setUseCaches(false);
    connection.setRequestProperty(Wire.CLUSTER_HEADER, Wire.headerValue(member.cluster()));
    return connection;
  }

  private static String read(HttpURLConnection connection, Member member, long deadline)
      throws IOException {
    int code = connection.getResponseCode();
    String cluster = connection.getHeaderField(Wire.CLUSTER_HEADER);
    if (cluster == null) {
      throw new IOException("what answers there is not a zkfc status server");
    }
    if (!cluster.equals(Wire.headerValue(member.cluster()))) {
      throw new IOException(
          "it belongs to cluster %.80s, not to %s".formatted(cluster, member.cluster()));
    }
    if (code == HttpURLConnection.HTTP_UNAVAILABLE) {
      throw new IOException("its service has not answered a fresh poll");
    }
    if (code != HttpURLConnection.HTTP_OK) {
      throw new IOException("it answered HTTP " + code);
    }
    try (InputStream body = connection.getInputStream()) {
      return readBody(body, deadline);
    }
  }

  private static SharedSettings settingsIn(String body) throws IOException {
    try {
      return Objects.requireNonNull(Wire.JSON.fromJson(body, SharedSettings.class));
    } catch (RuntimeException e) {
      throw new IOException("its answer is not a list of settings", e);
    }
  }

  private static StatusReport reportOf(Member member, String body) throws IOException {
    StatusReport report = parse(body);
    if (!report.id().equals(member.id())) {
      throw new IOException("it is member %.80s, not %s".formatted(report.id(), member.id()));
    }
    return report;
  }

  /** Watches the deadline itself, since a disconnect waits for the read in progress. */
  private static String readBody(InputStream body, long deadline) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    byte[] chunk = new byte[2048];
    for (int length = body.read(chunk); length >= 0; length = body.read(chunk)) {
      all.write(chunk, 0, length);
      if (all.size() > MAX_REPLY_BYTES) {
        throw new IOException("its answer is longer than " + MAX_REPLY_BYTES + " bytes");
      }
      if (System.nanoTime() - deadline > 0) {
        throw new SocketTimeoutException();
      }
    }
    return all.toString(UTF_8);
  }

  private static StatusReport parse(String body) throws IOException {
    try {
      StatusReport report = Wire.JSON.fromJson(body, StatusReport.class);
      // Gson leaves null whatever is missing, and any role that it does not know.
      Objects.requireNonNull(report.code());
      Objects.requireNonNull(report.phase());
      ServiceStatus service = report.service();
      if (service != null) {
        Objects.requireNonNull(service.role());
        Objects.requireNonNull(service.instance());
        Objects.requireNonNull(service.detail());
      }
      return report;
    } catch (RuntimeException e) {
      throw new IOException("its answer is not a status report", e);
    }
  }

  private static String explain(Throwable failure, Duration timeout) {
    if (failure instanceof TimeoutException || failure instanceof SocketTimeoutException) {
      return "no answer within " + timeout.toMillis() + " ms";
    }
    if (failure instanceof UnknownHostException) {
      return "the name does not resolve";
    }
    if (failure instanceof SSLException) {
      return "TLS failed (%s). It must serve TLS, with a certificate for this name from status.tls.ca"
          .formatted(failure.getMessage());
    }
    return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }
}
