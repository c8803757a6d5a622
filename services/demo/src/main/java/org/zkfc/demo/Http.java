package org.zkfc.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.Proxy;
import java.net.URL;
import java.net.URLConnection;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;

/** Text over HTTP, for the example. */
final class Http {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private static final Gson GSON = new Gson();

  private Http() {}

  /** Empty if the server does not answer. */
  static <T> Optional<T> json(String url, Class<T> type) throws IOException {
    URLConnection connection = new URL(url).openConnection(Proxy.NO_PROXY);
    connection.setConnectTimeout(1000);
    connection.setReadTimeout(1000);
    try (InputStream in = connection.getInputStream()) {
      return Optional.of(GSON.fromJson(new String(in.readAllBytes(), UTF_8), type));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  static HttpResponse<String> send(HttpRequest.Builder request, Duration timeout)
      throws IOException {
    try {
      return CLIENT.send(request.timeout(timeout).build(), HttpResponse.BodyHandlers.ofString());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }

  static void reply(HttpExchange exchange, int code, String text) throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.sendResponseHeaders(code, body.length == 0 ? -1 : body.length);
      if (body.length > 0) {
        exchange.getResponseBody().write(body);
      }
    }
  }
}
