package org.zkfc.config;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Reads the keys under {@code zookeeper.tls} and {@code status.tls}. */
final class TlsKeys {
  private static final String ZOOKEEPER = "zookeeper.tls";
  private static final String STATUS = "status.tls";
  private static final String CA = ".ca";
  private static final String KEYSTORE = ".keystore";
  private static final String PASSWORD = ".keystore-password";

  static final Set<String> SECRETS = Set.of(ZOOKEEPER + PASSWORD, STATUS + PASSWORD);
  static final List<String> ALL =
      List.of(
          ZOOKEEPER,
          ZOOKEEPER + CA,
          ZOOKEEPER + KEYSTORE,
          ZOOKEEPER + PASSWORD,
          STATUS + CA,
          STATUS + KEYSTORE,
          STATUS + PASSWORD);

  private final Settings settings;
  private final String prefix;

  private TlsKeys(Settings settings, String prefix) {
    this.settings = settings;
    this.prefix = prefix;
  }

  /** The properties of ZooKeeper's client. That would meet a bad file only in the background. */
  static Map<String, String> zooKeeper(Settings settings) {
    TlsKeys keys = new TlsKeys(settings, ZOOKEEPER);
    if (!settings.get(ZOOKEEPER, TlsKeys::isTrue, false)) {
      keys.refuseWithout(ZOOKEEPER + " = true", CA, KEYSTORE, PASSWORD);
      return Map.of();
    }
    Map<String, String> client = new HashMap<>();
    client.put("zookeeper.client.secure", "true");
    client.put("zookeeper.clientCnxnSocket", "org.apache.zookeeper.ClientCnxnSocketNetty");
    if (keys.trust() != null) {
      client.put("zookeeper.ssl.trustStore.location", keys.file(CA).toString());
      client.put("zookeeper.ssl.trustStore.type", "PEM");
    }
    if (keys.find(KEYSTORE).isPresent()) {
      keys.identity();
      client.put("zookeeper.ssl.keyStore.location", keys.file(KEYSTORE).toString());
      client.put("zookeeper.ssl.keyStore.password", keys.password());
    } else {
      keys.refuseWithout(ZOOKEEPER + KEYSTORE, PASSWORD);
    }
    return Map.copyOf(client);
  }

  /** Null for plain HTTP. For a sidecar, the key is tried at once. */
  static @Nullable StatusTls status(Settings settings, boolean sidecar) {
    TlsKeys keys = new TlsKeys(settings, STATUS);
    if (keys.find(KEYSTORE).isEmpty()) {
      keys.refuseWithout(STATUS + KEYSTORE, CA, PASSWORD);
      return null;
    }
    if (sidecar) {
      SSLContext identity = keys.identity();
      return new StatusTls(keys.trust(), () -> identity);
    }
    return new StatusTls(keys.trust(), keys::identity);
  }

  private @Nullable SSLSocketFactory trust() {
    return find(CA)
        .map(ca -> ca.as(name -> TlsFiles.trusting(settings.resolve(name))))
        .orElse(null);
  }

  private SSLContext identity() {
    String password = password();
    return settings
        .given(prefix + KEYSTORE)
        .as(name -> TlsFiles.identity(settings.resolve(name), password));
  }

  private String password() {
    return find(PASSWORD).map(settings::content).orElse("");
  }

  private Path file(String suffix) {
    return settings.given(prefix + suffix).as(settings::resolve);
  }

  private Optional<Setting> find(String suffix) {
    return settings.find(prefix + suffix);
  }

  /** A certificate that is silently ignored would pass for protection. */
  private void refuseWithout(String needed, String... suffixes) {
    for (String suffix : suffixes) {
      Optional<Setting> stray = find(suffix);
      if (stray.isPresent()) {
        throw stray.get().wrong("it has no effect without " + needed + ". Add that, or remove it.");
      }
    }
  }

  private static boolean isTrue(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw new IllegalArgumentException("write true or false.");
    };
  }
}
