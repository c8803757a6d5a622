package org.zkfc.hadoop.config;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.zkfc.config.ConfigException;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.NodeNames;
import org.zkfc.elector.zookeeper.Access;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;

/** Reads how to reach ZooKeeper, so that znodes and ACLs are those of a stock controller. */
public final class Quorum {
  /** What an empty list means to Hadoop. */
  private static final String CREATOR_ONLY = "auth::rwcda";

  private static final int MAX_FILE_BYTES = 256 * 1024;

  private Quorum() {}

  /** {@code conf} is as the local node sees it. */
  public static ZooKeeperSettings read(
      Cluster cluster, OwnKeys own, Configuration conf, Duration session) {
    Cluster.ZooKeeperKeys keys = cluster.zooKeeperKeys();
    String quorumKey = own.nameOf("zookeeper.connect").orElse(keys.quorum());
    String parentKey = own.nameOf("zookeeper.parent").orElse(keys.parent());
    String authKey = own.nameOf("zookeeper.auth").orElse(keys.auth());
    String aclKey = own.nameOf("zookeeper.acl").orElse(keys.acl());
    if (!Keys.isExplicit(conf, quorumKey)) {
      throw new ConfigException(
          quorumKey + " is not set. Set it to the ZooKeeper servers, like zk1:2181,zk2:2181.");
    }
    String acl = content(aclKey, conf.get(aclKey, ""));
    ZooKeeperSettings settings =
        new ZooKeeperSettings(
            conf.get(quorumKey).replaceAll("\\s", ""),
            layout(cluster, conf, parentKey),
            session,
            content(authKey, Keys.secret(conf, authKey)),
            acl.replace(',', ' ').isBlank() ? CREATOR_ONLY : acl,
            tls(conf, keys.tls()),
            new StockNames(cluster.name(), cluster.nodes()));
    try {
      Access.check(settings);
    } catch (IllegalArgumentException e) {
      String message = String.valueOf(e.getMessage());
      throw new ConfigException(
          message.startsWith("Entry")
              ? message.replace("zookeeper.auth", authKey).replace("zookeeper.acl", aclKey)
              : "%s (Check %s and %s.)".formatted(message, quorumKey, parentKey),
          e);
    }
    return settings;
  }

  /** For commands that stay out of ZooKeeper, whose user may not be able to read its secrets. */
  public static ZooKeeperSettings withoutCredentials(
      Cluster cluster, Configuration conf, Duration session) {
    Cluster.ZooKeeperKeys keys = cluster.zooKeeperKeys();
    return new ZooKeeperSettings(
        conf.getTrimmed(keys.quorum(), ""),
        layout(cluster, conf, keys.parent()),
        session,
        "",
        "",
        Map.of(),
        NodeNames.PLAIN);
  }

  private static Layout layout(Cluster cluster, Configuration conf, String parentKey) {
    String parent = conf.getTrimmed(parentKey, "");
    return new Layout(parent + (parent.endsWith("/") ? "" : "/") + cluster.name());
  }

  /** The value, or the content of the file that it names after an {@code @}. */
  private static String content(String key, String value) {
    String text = value.strip();
    if (!text.startsWith("@")) {
      return text;
    }
    String file = text.substring(1).strip();
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw new ConfigException(
            "%s names %s, which is above %d bytes.".formatted(key, file, MAX_FILE_BYTES));
      }
      return new String(bytes, StandardCharsets.UTF_8).replace("\uFEFF", "").strip();
    } catch (NoSuchFileException e) {
      throw new ConfigException(
          "%s names the file %s, which does not exist. Create it, or correct the name."
              .formatted(key, Path.of(file).toAbsolutePath()),
          e);
    } catch (IOException | InvalidPathException e) {
      throw new ConfigException(
          "%s names the file %s, which user %s cannot read. Correct the name or the permissions."
              .formatted(key, file, System.getProperty("user.name")),
          e);
    }
  }

  private static Map<String, String> tls(Configuration conf, String fallbackSwitch) {
    if (!conf.getBoolean("hadoop.zk.ssl.enabled", conf.getBoolean(fallbackSwitch, false))) {
      return Map.of();
    }
    Map<String, String> client = new HashMap<>();
    client.put("zookeeper.client.secure", "true");
    client.put("zookeeper.clientCnxnSocket", "org.apache.zookeeper.ClientCnxnSocketNetty");
    for (String store : new String[] {"keyStore", "trustStore"}) {
      String key = "hadoop.zk.ssl." + store.toLowerCase(Locale.ROOT);
      String location = conf.getTrimmed(key + ".location", "");
      if (location.isEmpty() || !Files.isReadable(Path.of(location))) {
        throw new ConfigException(
            "TLS to ZooKeeper is on, but %s.location is \"%s\". Set it to a file that user %s can read."
                .formatted(key, location, System.getProperty("user.name")));
      }
      client.put("zookeeper.ssl." + store + ".location", location);
      String password = Keys.secret(conf, key + ".password");
      requireOpens(key, location, password);
      client.put("zookeeper.ssl." + store + ".password", password);
    }
    return Map.copyOf(client);
  }

  /** ZooKeeper's client would only log a stack trace at each attempt to connect. */
  private static void requireOpens(String key, String location, String password) {
    if (location.matches("(?i).*\\.(jks|p12)")) {
      try {
        KeyStore.getInstance(new File(location), password.toCharArray());
      } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
        throw new ConfigException(
            "%s cannot be opened: %s. Check %s.location and %3$s.password."
                .formatted(location, e.getMessage(), key),
            e);
      }
    }
  }
}
