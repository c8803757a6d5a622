package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.ServiceBusyException;
import org.zkfc.health.ServiceRefusedException;

/** Redis's answer to one command: a value, or an error. */
final class Reply {
  private final String command;
  private final @Nullable Object value;
  private final @Nullable String error;

  Reply(String command, @Nullable Object value, @Nullable String error) {
    this.command = command;
    this.value = value;
    // Redis quotes the arguments of a command that it does not know, passwords too.
    this.error = error == null ? null : error.replaceFirst("(?s), with args beginning.*", "");
  }

  static void requireAll(List<Reply> replies) throws IOException {
    for (Reply reply : replies) {
      reply.require();
    }
  }

  /** Empty if it succeeded. */
  String error() {
    return error == null ? "" : error;
  }

  boolean failedWith(String... starts) {
    for (String start : starts) {
      if (error().startsWith(start)) {
        return true;
      }
    }
    return false;
  }

  void require() throws IOException {
    if (failedWith("BUSY ")) {
      throw new ServiceBusyException("Redis is busy running a script");
    }
    if (error != null) {
      throw new ServiceRefusedException(refusal());
    }
  }

  /** For a command without which nothing can be known of the server, which may well be working. */
  Reply admitted() throws LockedOutException {
    if (failedWith("NOPERM", "ERR unknown command")) {
      throw new LockedOutException(refusal());
    }
    return this;
  }

  /** The error, with what to do about it. */
  String refusal() {
    return "Redis refused " + command + ": " + error + advice();
  }

  String text() throws IOException {
    require();
    return text(value);
  }

  /** The strings of an array, and of the arrays in it. Empty for nil. */
  List<String> texts() throws IOException {
    require();
    List<String> texts = new ArrayList<>();
    collect(value, texts);
    return texts;
  }

  private static void collect(@Nullable Object item, List<String> texts) {
    if (item instanceof List<?> items) {
      items.forEach(inner -> collect(inner, texts));
    } else if (item instanceof byte[] bytes) {
      texts.add(new String(bytes, UTF_8));
    }
  }

  /** The answer to CONFIG GET. */
  Map<String, String> settings() throws IOException {
    List<String> texts = texts();
    Map<String, String> settings = new TreeMap<>();
    for (int i = 0; i + 1 < texts.size(); i += 2) {
      settings.put(texts.get(i), texts.get(i + 1));
    }
    return settings;
  }

  private String text(@Nullable Object item) throws IOException {
    if (item instanceof byte[] bytes) {
      return new String(bytes, UTF_8);
    }
    throw nonsense();
  }

  private ServiceRefusedException nonsense() {
    return new ServiceRefusedException("the answer to " + command + " is not one that Redis gives");
  }

  private String advice() {
    if (failedWith("NOAUTH", "WRONGPASS")) {
      return " Check %s and %s".formatted(RedisKind.PASSWORD, RedisKind.USER);
    }
    if (failedWith("NOPERM")) {
      return ". Grant that to " + RedisKind.USER + "; docs/redis.md lists what it needs";
    }
    return failedWith("ERR unknown command", "ERR syntax error")
        ? ". It must be Redis 7.0 or newer, or Valkey, and this command must not be renamed"
        : "";
  }
}
