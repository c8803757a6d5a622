package org.zkfc.plumbing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * One request, whose reply a subclass turns into a {@code T}. It runs on a thread of its own,
 * because a socket's timeouts bound neither a name lookup nor a reply that trickles.
 * HttpURLConnection takes less memory and CPU than HttpClient, and starts sooner.
 */
public abstract class HttpCall<T> {
  public static final int MAX_REPLY_BYTES = 64 * 1024;

  private static final Executor WORKERS = Executors.newCachedThreadPool(Daemons.named("zkfc-http"));

  protected final CompletableFuture<T> reply = new CompletableFuture<>();
  private final String url;
  private final @Nullable SSLSocketFactory trust;
  private final @Nullable String json;
  private @Nullable HttpURLConnection inFlight;

  /**
   * Sends nothing yet.
   *
   * @param trust for HTTPS; null takes the JVM's authorities
   * @param json what to POST; null makes it a GET
   */
  protected HttpCall(String url, @Nullable SSLSocketFactory trust, @Nullable String json) {
    this.url = url;
    this.trust = trust;
    this.json = json;
  }

  /** Sets the request's headers. */
  protected abstract void prepare(HttpURLConnection connection);

  protected abstract T read(HttpURLConnection connection) throws IOException;

  /** What to throw. The failure may also be the caller's {@link InterruptedException}. */
  protected abstract IOException explained(Throwable failure, Duration timeout);

  /** The request's thread is free again, which can be long after its caller gave up. */
  protected void ended() {}

  public final T send(Duration timeout) throws IOException {
    return await(start(timeout), timeout);
  }

  /** Returns when it began, for {@link #await}. */
  protected final long start(Duration timeout) {
    long began = System.nanoTime();
    WORKERS.execute(() -> exchange(timeout));
    return began;
  }

  protected final T await(long began, Duration timeout) throws IOException {
    if (!endsWithin(timeout.minusNanos(System.nanoTime() - began))) {
      abandon();
      throw explained(new SocketTimeoutException(), timeout);
    }
    try {
      return reply.join();
    } catch (CompletionException e) {
      throw explained(Objects.requireNonNullElse(e.getCause(), e), timeout);
    }
  }

  protected final boolean endsWithin(Duration time) throws IOException {
    try {
      reply.get(time.toNanos(), NANOSECONDS);
      return true;
    } catch (ExecutionException e) {
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (InterruptedException e) {
      abandon();
      Thread.currentThread().interrupt();
      throw explained(e, time);
    }
  }

  /** Once this returns, nothing more is sent. */
  public final synchronized void abandon() {
    if (!reply.isDone() && reply.completeExceptionally(new IOException("the call was cancelled"))) {
      hangUp();
    }
  }

  protected final synchronized void hangUp() {
    HttpURLConnection connection = inFlight;
    if (connection != null) {
      // Elsewhere, since disconnect() waits for a read that is in progress.
      WORKERS.execute(() -> HttpConnections.hangUp(connection));
    }
  }

  /** For {@link #read}. Null if the body is longer than {@link #MAX_REPLY_BYTES}. */
  protected final @Nullable String body(HttpURLConnection connection, int code) throws IOException {
    InputStream in = code < 400 ? connection.getInputStream() : connection.getErrorStream();
    if (in == null) {
      return "";
    }
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    byte[] buffer = new byte[1024];
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      requireWanted();
      text.write(buffer, 0, count);
      if (text.size() > MAX_REPLY_BYTES) {
        return null;
      }
    }
    if (text.size() < connection.getContentLengthLong()) {
      throw new IOException("the connection closed in the middle of the reply");
    }
    in.close();
    return text.toString(UTF_8);
  }

  private void exchange(Duration timeout) {
    HttpURLConnection connection = null;
    try {
      connection = HttpConnections.open(new URL(url), trust);
      write(connection, timeout);
      reply.complete(read(connection));
    } catch (IOException | RuntimeException e) {
      reply.completeExceptionally(e);
      if (connection != null) {
        HttpConnections.hangUp(connection);
      }
    } finally {
      ended();
    }
  }

  private void write(HttpURLConnection connection, Duration timeout) throws IOException {
    int millis = (int) Math.min(Integer.MAX_VALUE, Math.max(0, timeout.toMillis()) + 1);
    connection.setConnectTimeout(millis);
    connection.setReadTimeout(millis);
    connection.setInstanceFollowRedirects(false);
    connection.setUseCaches(false);
    prepare(connection);
    byte[] bytes = json == null ? null : json.getBytes(UTF_8);
    if (bytes != null) {
      connection.setRequestMethod("POST");
      connection.setRequestProperty("Content-Type", "application/json");
      connection.setDoOutput(true);
      // Only in streaming mode does the JDK not send a POST again when the connection breaks.
      connection.setFixedLengthStreamingMode(bytes.length);
    }
    // Before connecting, so that a TLS handshake that trickles can be ended too.
    synchronized (this) {
      requireWanted();
      inFlight = connection;
    }
    connection.connect();
    synchronized (this) {
      requireWanted();
      if (bytes != null) {
        try (OutputStream out = connection.getOutputStream()) {
          out.write(bytes);
        }
      }
    }
  }

  private void requireWanted() throws IOException {
    if (reply.isDone()) {
      throw new IOException("nobody waits for the reply");
    }
  }

  @Override
  public String toString() {
    return (json == null ? "GET " : "POST ") + url;
  }
}
