package org.zkfc.demo;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;

/** How a {@link Notebook} reaches the {@link Archive}. */
record ArchiveClient(URI url) {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  void append(Entry entry) throws IOException {
    send(HttpRequest.newBuilder(url).POST(BodyPublishers.ofString(entry.line())));
  }

  /** The next few entries after the first {@code known}. */
  List<Entry> read(long known) throws IOException {
    return send(HttpRequest.newBuilder(url.resolve("/" + known)))
        .lines()
        .map(Entry::parse)
        .toList();
  }

  private static String send(HttpRequest.Builder request) throws IOException {
    HttpResponse<String> reply = Http.send(request, TIMEOUT);
    if (reply.statusCode() >= 300) {
      throw new IOException("the archive says: " + reply.body());
    }
    return reply.body();
  }
}
