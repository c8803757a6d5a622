package org.zkfc.status;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import javax.net.ssl.SSLException;
import org.zkfc.config.Addresses;
import org.zkfc.config.Member;
import org.zkfc.config.StatusTls;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.health.ServiceStatus;
import org.zkfc.plumbing.HttpCall;

/** Reads a member's status server. */
public final class PeerClient {
  /** Bounds the threads that one address can hold, as when its name lookup hangs. */
  private static final int MAX_CALLS_PER_ADDRESS = 16;

  private static final Map<String, Semaphore> CALLS = new ConcurrentHashMap<>();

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
    String address = Addresses.text(member.controller());
    Semaphore calls = CALLS.computeIfAbsent(address, key -> new Semaphore(MAX_CALLS_PER_ADDRESS));
    if (!calls.tryAcquire()) {
      throw new IOException(address + ": earlier questions are still unanswered");
    }
    StatusTls tls = member.tls();
    String url = (tls == null ? "http://" : "https://") + address + path;
    return new HttpCall<T>(url, tls == null ? null : tls.trust(), null) {
      @Override
      protected void prepare(HttpURLConnection connection) {
        connection.setRequestProperty(Wire.CLUSTER_HEADER, Wire.headerValue(member.cluster()));
      }

      @Override
      protected T read(HttpURLConnection connection) throws IOException {
        requireSuccess(connection, member);
        String text = body(connection, HttpURLConnection.HTTP_OK);
        if (text == null) {
          throw new IOException("its answer is longer than " + MAX_REPLY_BYTES + " bytes");
        }
        return parser.parse(text);
      }

      @Override
      protected IOException explained(Throwable failure, Duration limit) {
        return failure instanceof InterruptedException
            ? new InterruptedIOException(address + ": the question was cancelled")
            : new IOException(address + ": " + explain(failure, limit), failure);
      }

      @Override
      protected void ended() {
        calls.release();
      }
    }.send(timeout);
  }

  private static void requireSuccess(HttpURLConnection connection, Member member)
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
    if (failure instanceof SocketTimeoutException) {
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
