package org.zkfc.redis.sentinel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;

/**
 * Writes replies, in RESP2 or RESP3, for which Netty has no encoder. A string is a bulk string, a
 * number an integer, a list an array and a map a map.
 */
final class Resp {
  static final Line OK = new Line("+OK");

  /** A status or an error. */
  record Line(String text) {}

  record Push(List<Object> items) {}

  /** For people to read. */
  record Text(String text) {}

  /** One reply for each argument of a command. */
  record Several(List<Object> replies) {}

  enum Null {
    STRING,
    ARRAY
  }

  private Resp() {}

  static Line error(String text) {
    return new Line("-" + text);
  }

  /** Our own text as a client's would be held. */
  static String wire(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  static byte[] encode(Object reply, boolean resp3) {
    StringBuilder out = new StringBuilder();
    write(out, reply, resp3);
    return out.toString().getBytes(ISO_8859_1);
  }

  private static void write(StringBuilder out, Object reply, boolean resp3) {
    if (reply instanceof String text) {
      head(out, '$', text.length()).append(text).append("\r\n");
    } else if (reply instanceof Number number) {
      head(out, ':', number.longValue());
    } else if (reply instanceof Line line) {
      // An error may quote the client, whose text must not become a second reply.
      out.append(line.text().replace('\r', ' ').replace('\n', ' ')).append("\r\n");
    } else if (reply instanceof List<?> items) {
      head(out, '*', items.size());
      items.forEach(item -> write(out, item, resp3));
    } else if (reply instanceof Map<?, ?> fields) {
      head(out, resp3 ? '%' : '*', resp3 ? fields.size() : 2L * fields.size());
      fields.forEach(
          (key, value) -> {
            write(out, key, resp3);
            write(out, value, resp3);
          });
    } else if (reply instanceof Push push) {
      head(out, resp3 ? '>' : '*', push.items().size());
      push.items().forEach(item -> write(out, item, resp3));
    } else if (reply instanceof Text text) {
      String body = resp3 ? "txt:" + text.text() : text.text();
      head(out, resp3 ? '=' : '$', body.length()).append(body).append("\r\n");
    } else if (reply instanceof Several several) {
      several.replies().forEach(each -> write(out, each, resp3));
    } else {
      out.append(resp3 ? "_\r\n" : (Null) reply == Null.ARRAY ? "*-1\r\n" : "$-1\r\n");
    }
  }

  private static StringBuilder head(StringBuilder out, char type, long count) {
    return out.append(type).append(count).append("\r\n");
  }
}
