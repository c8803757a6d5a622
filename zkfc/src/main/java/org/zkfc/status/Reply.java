package org.zkfc.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** One answer of the status server. */
record Reply(int code, String contentType, String body) {
  static Reply text(int code, String line) {
    return new Reply(code, "text/plain; charset=utf-8", line + "\n");
  }

  /** A file of the page for people. It holds no data: the script reads {@code /cluster}. */
  static Reply file(String name, String type) throws IOException {
    try (InputStream in = Objects.requireNonNull(Reply.class.getResourceAsStream(name))) {
      return new Reply(200, type + "; charset=utf-8", new String(in.readAllBytes(), UTF_8));
    }
  }

  static Reply json(Object value) {
    return new Reply(200, "application/json", Wire.JSON.toJson(value) + "\n");
  }
}
