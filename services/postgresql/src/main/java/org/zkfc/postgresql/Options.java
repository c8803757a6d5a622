package org.zkfc.postgresql;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * This kind's keys.
 *
 * @param start null for {@code pg_ctl}
 * @param minCopies 0 for a majority
 * @param tls by libpq's names, which pgjdbc shares
 */
record Options(
    String user,
    @Nullable String password,
    Path data,
    Path bin,
    @Nullable String start,
    int minCopies,
    Map<String, String> tls) {
  static final String USER = "postgresql.user";
  static final String PASSWORD = "service.password";
  static final String DATA = "postgresql.data";
  static final String BIN = "postgresql.bin";
  static final String START = "postgresql.start";
  static final String MIN_COPIES = "postgresql.min-copies";

  /** As {@link #START}: something else starts the server again whenever it has stopped. */
  static final String SUPERVISOR = "supervisor";

  private static final String SSL_MODE = "postgresql.sslmode";
  private static final String SSL_CA = "postgresql.sslrootcert";
  private static final String SSL_CERT = "postgresql.sslcert";
  private static final String SSL_KEY = "postgresql.sslkey";
  private static final List<String> SSL_MODES =
      List.of("disable", "prefer", "require", "verify-ca", "verify-full");

  static final Set<String> KEYS =
      Set.of(USER, PASSWORD, DATA, BIN, START, MIN_COPIES, SSL_MODE, SSL_CA, SSL_CERT, SSL_KEY);

  static Options of(Map<String, String> settings) {
    String password = settings.get(PASSWORD);
    if (password != null && password.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException(
          PASSWORD + " has a line break or another control character. Choose one without.");
    }
    return new Options(
        settings.getOrDefault(USER, "postgres"),
        password,
        path(settings, DATA, "/var/lib/postgresql/17/main"),
        path(settings, BIN, "/usr/lib/postgresql/17/bin"),
        settings.get(START),
        minCopies(settings.get(MIN_COPIES)),
        tls(settings));
  }

  private static Path path(Map<String, String> settings, String key, String example) {
    String value = settings.get(key);
    if (value == null) {
      throw new IllegalArgumentException(
          "this needs %s too. Add a line like: %1$s = %s".formatted(key, example));
    }
    Path path = Path.of(value).normalize();
    if (!path.isAbsolute() || path.getParent() == null) {
      throw new IllegalArgumentException(
          "%s must be a whole path, such as %s.".formatted(key, example));
    }
    return path;
  }

  private static int minCopies(@Nullable String value) {
    if (value != null && !value.matches("[1-9][0-9]?")) {
      throw new IllegalArgumentException(
          MIN_COPIES + " counts members, from 1. Remove it for a majority of them.");
    }
    return value == null ? 0 : Integer.parseInt(value);
  }

  private static Map<String, String> tls(Map<String, String> settings) {
    Map<String, String> tls = new TreeMap<>();
    for (String key : List.of(SSL_CA, SSL_CERT, SSL_KEY)) {
      if (settings.containsKey(key)) {
        tls.put(
            key.substring(key.indexOf('.') + 1), path(settings, key, "/etc/zkfc/FILE").toString());
      }
    }
    if (settings.containsKey(SSL_CERT) != settings.containsKey(SSL_KEY)) {
      throw new IllegalArgumentException(
          settings.containsKey(SSL_CERT)
              ? SSL_CERT + " needs " + SSL_KEY + " too."
              : SSL_KEY + " needs " + SSL_CERT + " too.");
    }
    String mode =
        settings.getOrDefault(SSL_MODE, settings.containsKey(SSL_CA) ? "verify-full" : "prefer");
    if (!SSL_MODES.contains(mode)) {
      throw new IllegalArgumentException(SSL_MODE + " must be one of " + SSL_MODES + ".");
    }
    if (mode.startsWith("verify") != settings.containsKey(SSL_CA)) {
      throw new IllegalArgumentException(
          "%s verify-ca and verify-full need %s, and no other mode uses it."
              .formatted(SSL_MODE, SSL_CA));
    }
    tls.put("sslmode", mode);
    return tls;
  }

  @Override
  public String toString() {
    return "PostgreSQL in " + data;
  }
}
