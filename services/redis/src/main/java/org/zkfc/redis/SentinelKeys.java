package org.zkfc.redis;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Addresses;
import org.zkfc.redis.sentinel.Probe;
import org.zkfc.redis.sentinel.SentinelPort;

/** Reads the keys of the Sentinel port. */
final class SentinelKeys {
  private static final String NAME = "sentinel.name";
  private static final String BIND = "sentinel.bind";
  private static final String USER = "sentinel.user";
  private static final String PASSWORD = "sentinel.password";
  private static final String OLD_PASSWORD = "sentinel.old-password";
  private static final String HOSTNAMES = "sentinel.announce-hostnames";
  private static final String CA = "sentinel.tls.ca";
  private static final String CERT = "sentinel.tls.cert";
  private static final String KEY = "sentinel.tls.key";
  private static final int DEFAULT_PORT = 26379;

  static final Set<String> SECRETS = Set.of(PASSWORD, OLD_PASSWORD, CA, CERT, KEY);
  static final Set<String> PLAIN = Set.of("member.ID.sentinel", NAME, BIND, USER, HOSTNAMES);

  private SentinelKeys() {}

  /**
   * Null if this member has no such port.
   *
   * @param tls its Redis has TLS, whose certificate names a host
   */
  static @Nullable SentinelPort read(
      String cluster,
      String member,
      Map<String, String> settings,
      boolean tls,
      Function<InetSocketAddress, Probe> probes) {
    String key = "member." + member + ".sentinel";
    String text = settings.get(key);
    if (text == null) {
      return null;
    }
    InetSocketAddress address = address(key, text, DEFAULT_PORT);
    if (Addresses.isWildcard(address)) {
      throw new IllegalArgumentException(
          "%s is given to clients, so name the host here, and put the wildcard in %s."
              .formatted(key, BIND));
    }
    String name = settings.getOrDefault(NAME, cluster);
    if (!name.matches("[^\\s,\\p{Cntrl}]{1,200}")) {
      throw new IllegalArgumentException(
          NAME + " must be one word of at most 200 characters, as in: sentinel monitor NAME ...");
    }
    needs(settings, USER, PASSWORD);
    needs(settings, OLD_PASSWORD, PASSWORD);
    needs(settings, CA, CERT);
    String hostnames = settings.getOrDefault(HOSTNAMES, Boolean.toString(tls));
    if (!hostnames.matches("(?i)true|false")) {
      throw new IllegalArgumentException(HOSTNAMES + " must be true or false.");
    }
    SSLContext context =
        settings.containsKey(CERT) || settings.containsKey(KEY)
            ? Tls.context(settings, CA, CERT, KEY)
            : null;
    List<String> passwords =
        Stream.of(PASSWORD, OLD_PASSWORD).map(settings::get).filter(Objects::nonNull).toList();
    return new SentinelPort(
        member,
        address,
        bind(settings.get(BIND), address.getPort()),
        name,
        settings.getOrDefault(USER, "default"),
        passwords,
        context,
        settings.containsKey(CA),
        Boolean.parseBoolean(hostnames),
        probes);
  }

  private static @Nullable String bind(@Nullable String text, int port) {
    InetSocketAddress bind = text == null ? null : address(BIND, text, port);
    if (bind != null && bind.getPort() != port) {
      throw new IllegalArgumentException(
          BIND + " takes only a host, such as 0.0.0.0. The port is that of member.ID.sentinel.");
    }
    return bind == null ? null : bind.getHostString();
  }

  private static InetSocketAddress address(String key, String text, int port) {
    try {
      return Addresses.parse(text, port);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(key + " is wrong: " + e.getMessage(), e);
    }
  }

  private static void needs(Map<String, String> settings, String key, String other) {
    if (settings.containsKey(key) && !settings.containsKey(other)) {
      throw new IllegalArgumentException(key + " needs " + other + " too.");
    }
  }
}
