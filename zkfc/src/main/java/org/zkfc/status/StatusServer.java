package org.zkfc.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.codahale.metrics.MetricRegistry;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Setup;
import org.zkfc.config.StatusTls;

/** A sidecar's HTTP server, for peers, load balancers and people. It changes nothing. */
public final class StatusServer implements AutoCloseable {
  private static final Logger LOG = LogManager.getLogger(StatusServer.class);
  private static final URI PRIMARY = URI.create("/primary");
  private static final int BACKLOG = 512;

  /** Trusted types make the browser refuse any text that the script would use as markup. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:;"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  static {
    // The JDK reads these once, when a process makes its first server.
    Map.of(
            "sun.net.httpserver.nodelay", "true",
            "jdk.httpserver.maxConnections", "1024",
            "sun.net.httpserver.maxReqHeaderSize", "32768",
            "sun.net.httpserver.maxReqTime", "5",
            "sun.net.httpserver.maxRspTime", "10",
            "sun.net.httpserver.clockTick", "2000",
            "sun.net.httpserver.drainAmount", "0")
        .forEach(System.getProperties()::putIfAbsent);
  }

  private final HttpServer server;
  private final @Nullable Identity identity;
  private final RequestThreads threads = new RequestThreads();
  private @Nullable Watchers watchers;

  private StatusServer(HttpServer server, @Nullable Identity identity) {
    this.server = server;
    this.identity = identity;
  }

  /** Takes the port, for HTTPS unless {@code tls} is null. Connections wait for {@link #serve}. */
  public static StatusServer bind(InetSocketAddress address, @Nullable StatusTls tls)
      throws IOException {
    InetSocketAddress resolved = new InetSocketAddress(address.getHostString(), address.getPort());
    if (resolved.isUnresolved()) {
      throw new UnknownHostException("the name does not resolve");
    }
    if (tls == null) {
      return new StatusServer(HttpServer.create(resolved, BACKLOG), null);
    }
    Identity identity = new Identity(tls.identity().get());
    HttpsServer server = HttpsServer.create(resolved, BACKLOG);
    server.setHttpsConfigurator(new HttpsConfigurator(identity.context()));
    return new StatusServer(server, identity);
  }

  public InetSocketAddress address() {
    return server.getAddress();
  }

  /** New connections get this key. It cannot turn TLS on or off. */
  public void present(@Nullable StatusTls tls) {
    if (identity != null && tls != null) {
      identity.replace(tls.identity().get());
    }
  }

  /**
   * Starts to answer.
   *
   * @param setup the configuration in force
   * @param refused whether the last reload was refused
   */
  public void serve(
      Supplier<Setup> setup, BooleanSupplier refused, StatusSource source, MetricRegistry metrics) {
    Routes routes = new Routes(setup, refused, source, metrics);
    Watchers held = new Watchers(source);
    watchers = held;
    String cluster = Wire.headerValue(setup.get().cluster());
    server.createContext(
        "/",
        exchange -> {
          Reply refusal = refusalOf(exchange, cluster);
          String path = exchange.getRequestURI().getPath();
          boolean member =
              ("/status".equals(path) || "/settings".equals(path))
                  && exchange.getRequestHeaders().containsKey(Wire.CLUSTER_HEADER);
          if (!member || threads.crowded()) {
            // Else a client could pipeline requests, and have megabytes made that it never reads.
            exchange.getResponseHeaders().set("Connection", "close");
          }
          if (refusal == null && "/watch".equals(path)) {
            // One short reply on a connection always fits its buffer, so sending cannot block.
            held.add(exchange.getRequestURI(), reply -> send(exchange, cluster, reply));
          } else {
            Reply reply = refusal == null ? answer(exchange, routes, member) : refusal;
            threads.awaitClient();
            send(exchange, cluster, reply);
          }
        });
    server.setExecutor(threads);
    server.start();
  }

  private @Nullable Reply refusalOf(HttpExchange exchange, String cluster) throws IOException {
    String method = exchange.getRequestMethod();
    if (!method.equals("GET") && !method.equals("HEAD") && !method.equals("OPTIONS")) {
      exchange.getResponseHeaders().set("Allow", "GET, HEAD, OPTIONS");
      return Reply.text(405, "only GET, HEAD and OPTIONS are served; give orders with haadmin");
    }
    if (exchange.getRequestBody().read() >= 0) {
      return Reply.text(400, "a request must have no body");
    }
    threads.doneWithClient();
    String wanted = exchange.getRequestHeaders().getFirst(Wire.CLUSTER_HEADER);
    if (wanted != null && !wanted.equals(cluster)) {
      return Reply.text(421, "this sidecar belongs to cluster " + cluster);
    }
    return null;
  }

  private static Reply answer(HttpExchange exchange, Routes routes, boolean member)
      throws IOException {
    try {
      return routes.answer(
          asksForPrimary(exchange, routes) ? PRIMARY : exchange.getRequestURI(), member);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Reply.text(503, "the sidecar is stopping");
    } catch (RuntimeException e) {
      LOG.error("the status server failed on {}", exchange.getRequestURI().getRawPath(), e);
      return Reply.text(500, "internal error; the sidecar's log has the cause");
    }
  }

  /**
   * To Patroni's users {@code /} is a check, and a page there would make every member the primary.
   */
  private static boolean asksForPrimary(HttpExchange exchange, Routes routes) {
    String accepts = exchange.getRequestHeaders().getFirst("Accept");
    return "/".equals(exchange.getRequestURI().getPath())
        && (exchange.getRequestMethod().equals("OPTIONS")
            || (routes.hasQuorum() && (accepts == null || !accepts.contains("text/html"))));
  }

  private static void send(HttpExchange exchange, String cluster, Reply reply) throws IOException {
    Headers headers = exchange.getResponseHeaders();
    headers.set("Content-Type", reply.contentType());
    headers.set("Cache-Control", "no-store");
    headers.set("X-Content-Type-Options", "nosniff");
    headers.set("Content-Security-Policy", POLICY);
    headers.set(Wire.CLUSTER_HEADER, cluster);
    byte[] body = reply.body().getBytes(UTF_8);
    try (exchange) {
      if (exchange.getRequestMethod().equals("HEAD")) {
        headers.set("Content-Length", Integer.toString(body.length));
        exchange.sendResponseHeaders(reply.code(), -1);
      } else {
        exchange.sendResponseHeaders(reply.code(), body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  @Override
  public void close() {
    server.stop(0);
    if (watchers != null) {
      watchers.close();
    }
    threads.close();
  }
}
