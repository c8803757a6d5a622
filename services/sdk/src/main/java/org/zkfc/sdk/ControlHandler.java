package org.zkfc.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpsExchange;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.MessageDigest;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets a request in, routes it, and writes the reply. */
final class ControlHandler implements HttpHandler {
  private static final String HEALTH_TIMEOUT = "Zkfc-Health-Timeout";

  private final Protocol protocol;
  private final @Nullable Supplier<List<String>> tokens;

  ControlHandler(Protocol protocol, @Nullable Supplier<List<String>> tokens) {
    this.protocol = protocol;
    this.tokens = tokens;
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      try {
        admit(exchange);
        reply(exchange, 200, route(exchange));
      } catch (Refusal refusal) {
        reply(exchange, refusal.code(), Protocol.reasoned(refusal.reason()));
      } catch (InterruptedException e) {
        // No reply: any code would claim an outcome, and the callback may yet succeed.
        throw new InterruptedIOException("the request passed its deadline");
      }
    }
  }

  private void admit(HttpExchange exchange) throws Refusal {
    // Loopback is no defence against a page in a browser on this host.
    if (exchange.getRequestHeaders().containsKey("Origin")) {
      throw new Refusal(403, "requests from web pages are refused");
    }
    if (tokens != null
        && !bearsOneOf(tokens.get(), exchange.getRequestHeaders().getFirst("Authorization"))) {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
      throw new Refusal(401, "the bearer token is missing or wrong");
    }
  }

  private static boolean bearsOneOf(List<String> valid, @Nullable String header) {
    return header != null
        && valid.stream()
            .anyMatch(
                token ->
                    MessageDigest.isEqual(
                        header.getBytes(UTF_8), ("Bearer " + token).getBytes(UTF_8)));
  }

  private JsonObject route(HttpExchange exchange)
      throws Refusal, IOException, InterruptedException {
    switch (exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath()) {
      case "GET /ha/status" -> {
        return protocol.status(healthTimeout(exchange));
      }
      case "POST /ha/active" -> protocol.active(Request.read(exchange.getRequestBody()));
      case "POST /ha/standby" -> protocol.standby(Request.read(exchange.getRequestBody()));
      case "POST /ha/lease" -> protocol.lease(Request.read(exchange.getRequestBody()));
      default ->
          throw new Refusal(
              404, "the calls are GET /ha/status and POST /ha/active, /ha/standby and /ha/lease");
    }
    return new JsonObject();
  }

  private static OptionalLong healthTimeout(HttpExchange exchange) throws Refusal {
    String millis = exchange.getRequestHeaders().getFirst(HEALTH_TIMEOUT);
    try {
      return millis == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(millis));
    } catch (NumberFormatException e) {
      throw new Refusal(400, HEALTH_TIMEOUT + " must be a whole number of milliseconds");
    }
  }

  private static void reply(HttpExchange exchange, int code, JsonObject json) throws IOException {
    byte[] body = json.toString().getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    // The JDK writes head and body apart, and on a reused connection the body then waits 40 ms for
    // an ACK. A plain connection is cheap to make again; Tls has the cure for the other kind.
    if (!(exchange instanceof HttpsExchange)) {
      exchange.getResponseHeaders().set("Connection", "close");
    }
    exchange.sendResponseHeaders(code, body.length);
    exchange.getResponseBody().write(body);
  }
}
