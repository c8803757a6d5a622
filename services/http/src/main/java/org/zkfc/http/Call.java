package org.zkfc.http;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Future;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.plumbing.HttpCall;

/** One request of the protocol. {@link #get} and {@link #post} throw any reply but a success. */
final class Call extends HttpCall<Reply> {
  /** Well within the time for which a lease outlasts a late poll. */
  private static final Duration SECOND_TRY_AFTER = Duration.ofMillis(300);

  private final Endpoint endpoint;
  private final Map<String, String> headers;

  /** A POST. */
  Call(Endpoint endpoint, String path, JsonObject body) {
    this(endpoint, path, Map.of(), body);
  }

  private Call(
      Endpoint endpoint, String path, Map<String, String> headers, @Nullable JsonObject body) {
    super(endpoint.base() + path, endpoint.trust(), body == null ? null : body.toString());
    this.endpoint = endpoint;
    this.headers = headers;
  }

  /**
   * A GET. If its reply is late, the same is asked on a new connection too, since it may be the
   * connection that hangs and not the service.
   */
  static Reply get(Endpoint endpoint, String path, Map<String, String> headers, Duration timeout)
      throws IOException {
    Call first = new Call(endpoint, path, headers, null);
    Call second = new Call(endpoint, path, headers, null);
    long patience = Math.min(SECOND_TRY_AFTER.toNanos(), timeout.toNanos() / 2);
    long began = first.start(timeout);
    try {
      if (!first.endsWithin(Duration.ofNanos(patience))) {
        endpoint.kept().distrust();
        second.start(timeout);
        Future<?> unused = second.reply.thenAccept(first::answerWith);
      }
      return first.await(began, timeout).requireSuccess();
    } finally {
      second.abandon();
    }
  }

  void post(Duration timeout) throws IOException {
    send(timeout).requireSuccess();
  }

  /** A second request may be turned away just because the first is being served. */
  private synchronized void answerWith(Reply other) {
    if (other.code() == 200 && reply.complete(other)) {
      hangUp();
    }
  }

  @Override
  protected void prepare(HttpURLConnection connection) {
    endpoint.kept().offerTo(connection);
    headers.forEach(connection::setRequestProperty);
    connection.setRequestProperty("Accept", "application/json");
    if (endpoint.token() != null) {
      connection.setRequestProperty("Authorization", "Bearer " + endpoint.token());
    }
  }

  @Override
  protected Reply read(HttpURLConnection connection) throws IOException {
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
    String text = body(connection, code);
    if (text == null) {
      throw new Reply(toString(), endpoint, code, "")
          .failure("the reply is longer than the limit of " + MAX_REPLY_BYTES + " bytes");
    }
    return new Reply(toString(), endpoint, code, text);
  }

  @Override
  protected IOException explained(Throwable failure, Duration timeout) {
    if (failure instanceof InterruptedException) {
      return new InterruptedIOException(this + " was interrupted");
    }
    if (failure instanceof ServiceRefusedException
        || failure instanceof Reply.InconclusiveException) {
      return (IOException) failure;
    }
    if (failure instanceof SocketTimeoutException) {
      endpoint.kept().distrust();
      return new SocketTimeoutException(this + " got no answer in " + timeout.toMillis() + " ms");
    }
    if (failure instanceof SSLHandshakeException
        && failure.getCause() instanceof CertificateException) {
      return new IOException(
          this
              + " failed: its certificate must name this host, and be signed by one in "
              + HttpKind.CA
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
}
