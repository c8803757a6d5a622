package org.zkfc.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.gson.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.HttpConnections;
import org.zkfc.health.ServiceRefusedException;

/**
 * One request. It runs on a thread of its own, because a socket's timeouts bound neither a name
 * lookup nor a reply that trickles.
 */
final class Call {
  static final int MAX_REPLY_BYTES = 64 * 1024;

  /** Well within the time for which a lease outlasts a late poll. */
  private static final Duration SECOND_TRY_AFTER = Duration.ofMillis(300);

  private static final Executor WORKERS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "zkfc-http");
            thread.setDaemon(true);
            return thread;
          });

  private final Endpoint endpoint;
  private final String url;
  private final Map<String, String> headers;
  private final @Nullable JsonObject body;
  private final CompletableFuture<Reply> reply = new CompletableFuture<>();
  private @Nullable HttpURLConnection inFlight;

  /** A POST. */
  Call(Endpoint endpoint, String path, JsonObject body) {
    this(endpoint, path, Map.of(), body);
  }

  private Call(
      Endpoint endpoint, String path, Map<String, String> headers, @Nullable JsonObject body) {
    this.endpoint = endpoint;
    this.url = endpoint.base() + path;
    this.headers = headers;
    this.body = body;
  }

  /**
   * A GET. If its reply is late, the same is asked on a new connection too, since it may be the
   * connection that hangs and not the service.
   */
  static Reply get(Endpoint endpoint, String path, Map<String, String> headers, Duration timeout)
      throws IOException {
    Call first = new Call(endpoint, path, headers, null);
    Call second = new Call(endpoint, path, headers, null);
    long start = System.nanoTime();
    WORKERS.execute(() -> first.exchange(timeout));
    try {
      if (!first.endsWithin(Math.min(SECOND_TRY_AFTER.toNanos(), timeout.toNanos() / 2))) {
        endpoint.kept().distrust();
        WORKERS.execute(() -> second.exchange(timeout));
        Future<?> unused = second.reply.thenAccept(first::answerWith);
      }
      return first.await(start, timeout);
    } finally {
      second.abandon();
    }
  }

  /** Returns the reply if it is a success. */
  Reply send(Duration timeout) throws IOException {
    long start = System.nanoTime();
    WORKERS.execute(() -> exchange(timeout));
    return await(start, timeout);
  }

  private Reply await(long start, Duration timeout) throws IOException {
    if (!endsWithin(timeout.toNanos() - (System.nanoTime() - start))) {
      abandon();
      throw late(timeout);
    }
    try {
      return reply.join().requireSuccess();
    } catch (CompletionException e) {
      throw explained(e.getCause() == null ? e : e.getCause(), timeout);
    }
  }

  private boolean endsWithin(long nanos) throws InterruptedIOException {
    try {
      reply.get(nanos, NANOSECONDS);
      return true;
    } catch (ExecutionException e) {
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (InterruptedException e) {
      abandon();
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(this + " was interrupted");
    }
  }

  /** Once this returns, nothing more is sent. */
  synchronized void abandon() {
    if (!reply.isDone() && reply.completeExceptionally(new IOException("the call was cancelled"))) {
      hangUp();
    }
  }

  /** A second request may be turned away just because the first is being served. */
  private synchronized void answerWith(Reply other) {
    if (other.code() == 200 && reply.complete(other)) {
      hangUp();
    }
  }

  private void hangUp() {
    HttpURLConnection connection = inFlight;
    if (connection != null) {
      // Elsewhere, since disconnect() waits for a read that is in progress.
      WORKERS.execute(() -> HttpConnections.hangUp(connection));
    }
  }

  private void exchange(Duration timeout) {
    try {
      HttpURLConnection connection = open(timeout);
      try {
        write(connection);
        reply.complete(read(connection));
      } catch (IOException e) {
        reply.completeExceptionally(e);
        HttpConnections.hangUp(connection);
      }
    } catch (IOException | RuntimeException e) {
      reply.completeExceptionally(e);
    }
  }

  private HttpURLConnection open(Duration timeout) throws IOException {
    HttpURLConnection connection = HttpConnections.open(new URL(url), endpoint.trust());
    int millis = (int) Math.min(Integer.MAX_VALUE, Math.max(0, timeout.toMillis()) + 1);
    connection.setConnectTimeout(millis);
    connection.setReadTimeout(millis);
    connection.setInstanceFollowRedirects(false);
    connection.setUseCaches(false);
    endpoint.kept().offerTo(connection);
    headers.forEach(connection::setRequestProperty);
    connection.setRequestProperty("Accept", "application/json");
    if (endpoint.token() != null) {
      connection.setRequestProperty("Authorization", "Bearer " + endpoint.token());
    }
    return connection;
  }

  private void write(HttpURLConnection connection) throws IOException {
    byte[] bytes = body == null ? new byte[0] : body.toString().getBytes(UTF_8);
    if (body != null) {
      connection.setRequestMethod("POST");
      connection.setRequestProperty("Content-Type", "application/json");
      connection.setDoOutput(true);
      // Only in streaming mode does the JDK not send a POST again when the connection breaks.
      connection.setFixedLengthStreamingMode(bytes.length);
    }
    connection.connect();
    synchronized (this) {
      requireWanted();
      inFlight = connection;
      if (body != null) {
        try (OutputStream out = connection.getOutputStream()) {
          out.write(bytes);
        }
      }
    }
  }

  private Reply read(HttpURLConnection connection) throws IOException {
    int code;
    try {
      code = connection.getResponseCode();
    } catch (HttpRetryException e) {
      // How streaming mode reports a demand for credentials.
      return new Reply(toString(), endpoint, e.responseCode(), "");
    }
    if (code < 0) {
      throw new ServiceRefusedException(this + " was answered with something that is not HTTP");
    }
    InputStream in = code < 400 ? connection.getInputStream() : connection.getErrorStream();
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    if (in != null) {
      byte[] buffer = new byte[1024];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        requireWanted();
        text.write(buffer, 0, count);
        if (text.size() > MAX_REPLY_BYTES) {
          throw new Reply(toString(), endpoint, code, "")
              .failure("the reply is longer than the limit of " + MAX_REPLY_BYTES + " bytes");
        }
      }
      if (text.size() < connection.getContentLengthLong()) {
        throw new IOException("the connection closed in the middle of the reply");
      }
      in.close();
    }
    return new Reply(toString(), endpoint, code, text.toString(UTF_8));
  }

  private void requireWanted() throws IOException {
    if (reply.isDone()) {
      throw new IOException("nobody waits for the reply");
    }
  }

  private IOException explained(Throwable failure, Duration timeout) {
    if (failure instanceof ServiceRefusedException
        || failure instanceof Reply.InconclusiveException) {
      return (IOException) failure;
    }
    if (failure instanceof SocketTimeoutException) {
      return late(timeout);
    }
    if (failure instanceof SSLHandshakeException
        && failure.getCause() instanceof CertificateException) {
      return new IOException(
          this
              + " failed: its certificate must name this host, and be signed by one in "
              + Trust.KEY
              + " ("
              + endpoint.quote(String.valueOf(failure.getMessage()))
              + ")",
          failure);
    }
    String why =
        failure instanceof UnknownHostException
            ? "the host's name does not resolve"
            : failure.getMessage() == null ? failure.toString() : failure.getMessage();
    return new IOException(this + " failed: " + endpoint.quote(why), failure);
  }

  private SocketTimeoutException late(Duration timeout) {
    endpoint.kept().distrust();
    return new SocketTimeoutException(this + " got no answer in " + timeout.toMillis() + " ms");
  }

  @Override
  public String toString() {
    return (body == null ? "GET " : "POST ") + url;
  }
}
