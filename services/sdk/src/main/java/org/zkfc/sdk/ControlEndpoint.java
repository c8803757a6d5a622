package org.zkfc.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP endpoint through which sidecars steer a {@link ManagedService}. It keeps the JVM alive
 * until it is closed.
 *
 * <pre>{@code
 * ControlEndpoint endpoint = ControlEndpoint.builder(service, 9000).start();
 * }</pre>
 */
public final class ControlEndpoint implements AutoCloseable {
  private static final int MAX_REQUESTS = 256;
  private static final long DEADLINE_SECONDS = 60;

  private static final LeaseClock CLOCK = LeaseClock.ofThisHost();

  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, Threads.named("zkfc-timer"));
  private final ExecutorService requests =
      new ThreadPoolExecutor(
          0,
          MAX_REQUESTS,
          DEADLINE_SECONDS,
          SECONDS,
          new SynchronousQueue<>(),
          Threads.named("zkfc-control"));
  private final ScheduledThreadPoolExecutor renewals =
      new ScheduledThreadPoolExecutor(1, Threads.named("zkfc-files"));
  private final HttpServer server;
  private final Protocol protocol;

  private ControlEndpoint(Builder settings, HttpServer server) {
    this.server = server;
    protocol = new Protocol(settings.service, settings.clock, settings.enforcesLease, timer);
    timer.setRemoveOnCancelPolicy(true);
    Future<?> unused = timer.scheduleWithFixedDelay(CLOCK::compare, 1, 1, SECONDS);
    for (Renewed<?> file : settings.files) {
      unused = renewals.scheduleWithFixedDelay(file::renew, 1, 1, SECONDS);
    }
    server.createContext("/", new ControlHandler(protocol, settings.token));
    server.setExecutor(this::serve);
  }

  /** Port 0 picks a free one. */
  public static Builder builder(ManagedService service, int port) {
    return new Builder(service, port);
  }

  public InetSocketAddress address() {
    return server.getAddress();
  }

  /** The interrupt ends a wait for a callback, and also a read from a client that went silent. */
  private void serve(Runnable exchange) {
    Future<?> request = requests.submit(exchange);
    Future<?> unused = timer.schedule(() -> request.cancel(true), DEADLINE_SECONDS, SECONDS);
  }

  /**
   * Ends the lease, waits up to a minute for the service to become standby, and stops listening.
   */
  @Override
  public void close() {
    try {
      protocol.close(SECONDS.toMillis(DEADLINE_SECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      server.stop(0);
      requests.shutdownNow();
      timer.shutdownNow();
      renewals.shutdownNow();
    }
  }

  /** The endpoint's settings. */
  public static final class Builder {
    private final ManagedService service;
    private final int port;
    private final List<Renewed<?>> files = new ArrayList<>();
    private @Nullable Supplier<List<String>> token;
    private @Nullable InetAddress host;
    private @Nullable SSLContext tls;
    private boolean enforcesLease = true;
    private LongSupplier clock = CLOCK;

    private Builder(ManagedService service, int port) {
      this.service = service;
      this.port = port;
    }

    /**
     * Demands the sidecars' {@code service.token} of every request, and listens on all addresses
     * unless {@link #bind} names one. Space around it, as read from a file, is ignored.
     */
    public Builder token(String secret) {
      List<String> tokens = tokensIn(secret);
      token = () -> tokens;
      return this;
    }

    /**
     * As {@link #token}, from a file that is read again each second, so that the token can change
     * with no restart. Each of its lines is a token that is accepted.
     */
    public Builder tokenFile(Path file) throws IOException {
      Renewed<List<String>> tokens =
          new Renewed<>(
              file, content -> tokensIn(new String(content, UTF_8).replace("\uFEFF", "")));
      files.add(tokens);
      token = tokens;
      return this;
    }

    private static List<String> tokensIn(String text) {
      List<String> tokens =
          text.lines().map(String::strip).filter(line -> !line.isEmpty()).toList();
      if (tokens.isEmpty() || !tokens.stream().allMatch(word -> word.matches("\\p{Graph}+"))) {
        throw new IllegalArgumentException(
            "the token must be one word of ASCII letters, digits or punctuation");
      }
      return tokens;
    }

    /** Listens on this address alone. Any but a loopback address needs a {@link #token}. */
    public Builder bind(InetAddress address) {
      host = address;
      return this;
    }

    /**
     * Serves HTTPS with the key and certificate of a PKCS #12 or JKS file, which is read again each
     * second.
     */
    public Builder tls(Path keyStore, char[] password) throws IOException {
      Renewed<SSLContext> key = Tls.renewed(keyStore, password);
      files.add(key);
      return tls(LatestKey.of(key));
    }

    /** Serves HTTPS. */
    public Builder tls(SSLContext context) {
      tls = context;
      return this;
    }

    /**
     * For a service that cannot ask its {@link Lease} before each action. It then acts until it is
     * told to stop, so a lost host is replaced only after a fence method has succeeded.
     */
    public Builder withoutLease() {
      enforcesLease = false;
      return this;
    }

    Builder clock(LongSupplier millis) {
      clock = millis;
      return this;
    }

    /** Starts listening, with the service as standby. */
    public ControlEndpoint start() throws IOException {
      InetSocketAddress address = address();
      HttpServer server;
      try {
        server = tls == null ? HttpServer.create(address, 0) : Tls.server(address, tls);
      } catch (BindException e) {
        throw new IOException("cannot listen on " + address + ": " + e.getMessage(), e);
      }
      ControlEndpoint endpoint = new ControlEndpoint(this, server);
      WarmUp.run(endpoint.timer);
      server.start();
      return endpoint;
    }

    InetSocketAddress address() {
      if (host == null) {
        return token == null
            ? new InetSocketAddress(InetAddress.getLoopbackAddress(), port)
            : new InetSocketAddress(port);
      }
      if (token == null && !host.isLoopbackAddress()) {
        throw new IllegalStateException(
            "anybody who reaches "
                + host.getHostAddress()
                + " could make this service active; set a token, or bind a loopback address");
      }
      return new InetSocketAddress(host, port);
    }
  }
}
