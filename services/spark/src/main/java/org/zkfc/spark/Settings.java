package org.zkfc.spark;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.zkfc.sdk.ControlEndpoint;
import org.zkfc.sdk.ManagedService;

/**
 * Spark's properties, as they concern zkfc. Secrets are in files, as the Master's UI shows these.
 */
final class Settings {
  private static final String PREFIX = "spark.zkfc.";
  private static final String PORT = PREFIX + "port";
  private static final String BIND = PREFIX + "bind";
  private static final String TOKEN = PREFIX + "tokenFile";
  private static final String KEY_STORE = PREFIX + "keyStore";
  private static final String PASSWORD = PREFIX + "keyStorePasswordFile";
  private static final List<String> KEYS = List.of(PORT, BIND, TOKEN, KEY_STORE, PASSWORD);
  private static final String DIRECTORY = "spark.deploy.recoveryDirectory";
  private static final String ZOOKEEPER = "spark.deploy.zookeeper.url";
  private static final int DEFAULT_PORT = 7079;
  private static final int MAX_SECRET_BYTES = 4096;

  private final Map<String, String> values;

  Settings(Map<String, String> values) {
    this.values = values;
    for (String key : values.keySet()) {
      if (key.startsWith(PREFIX) && !KEYS.contains(key)) {
        throw new IllegalArgumentException(
            key + " is unknown. The properties are " + String.join(", ", KEYS));
      }
    }
  }

  boolean persistsInZooKeeper() {
    if (has(DIRECTORY) == has(ZOOKEEPER)) {
      throw new IllegalArgumentException(
          "set exactly one of %s and %s, to say where the Masters share their state"
              .formatted(DIRECTORY, ZOOKEEPER));
    }
    return has(ZOOKEEPER);
  }

  ControlEndpoint.Builder endpoint(ManagedService service) throws IOException {
    ControlEndpoint.Builder builder = ControlEndpoint.builder(service, port());
    if (has(TOKEN)) {
      // Checked first, as this error would show a token that was given in place of the file's name.
      String unused = secret(TOKEN);
      builder.tokenFile(Path.of(get(TOKEN)));
    }
    if (has(BIND)) {
      builder.bind(address());
    }
    if (has(KEY_STORE) != has(PASSWORD)) {
      throw new IllegalArgumentException("TLS needs both " + KEY_STORE + " and " + PASSWORD);
    }
    if (has(KEY_STORE)) {
      builder.tls(Path.of(get(KEY_STORE)), secret(PASSWORD).toCharArray());
    }
    return builder;
  }

  private int port() {
    if (!has(PORT)) {
      return DEFAULT_PORT;
    }
    int port = get(PORT).matches("\\d{1,5}") ? Integer.parseInt(get(PORT)) : 0;
    if (port < 1 || port > 65535) {
      throw new IllegalArgumentException(PORT + " is " + get(PORT) + "; use 1 to 65535");
    }
    return port;
  }

  private InetAddress address() throws IOException {
    try {
      InetAddress address = InetAddress.getAllByName(get(BIND))[0];
      if (!address.isLoopbackAddress() && !has(TOKEN)) {
        throw new IllegalArgumentException(
            BIND + " is " + get(BIND) + ", which other hosts can reach; set " + TOKEN + " too");
      }
      return address;
    } catch (UnknownHostException e) {
      throw new IOException(BIND + " is " + get(BIND) + ", which does not resolve", e);
    }
  }

  /** The error leaves out the value, which may be the secret itself. */
  private String secret(String key) throws IOException {
    byte[] bytes;
    try (InputStream in = new FileInputStream(get(key))) {
      bytes = in.readNBytes(MAX_SECRET_BYTES + 1);
    } catch (IOException e) {
      throw new IOException(key + " must name a file that the Master can read");
    }
    if (bytes.length > MAX_SECRET_BYTES) {
      throw new IOException(key + " names a file of more than " + MAX_SECRET_BYTES + " bytes");
    }
    return new String(bytes, StandardCharsets.UTF_8).replace("\uFEFF", "").strip();
  }

  private boolean has(String key) {
    return !get(key).isEmpty();
  }

  private String get(String key) {
    return values.getOrDefault(key, "").strip();
  }
}
