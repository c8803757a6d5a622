package org.zkfc.config;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.NodeNames;
import org.zkfc.elector.zookeeper.Access;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;

/** Reads the keys under {@code zookeeper}. */
final class ZooKeeperKeys {
  private static final String AUTH = "zookeeper.auth";
  private static final String ACL = "zookeeper.acl";

  /** An ACL counts, because a digest in it is a password's hash. */
  static final Set<String> SECRETS = Set.of(AUTH, ACL);

  private static final int CLIENT_PORT = 2181;
  private static final int MAX_PATH = 255;

  private ZooKeeperKeys() {}

  static ZooKeeperSettings read(Settings settings, String cluster, Duration session) {
    Setting connect = settings.require("zookeeper.connect", "zk1:2181,zk2:2181,zk3:2181");
    String base = settings.get("zookeeper.parent", ZooKeeperKeys::path, "/zkfc") + "/" + cluster;
    if ((base + "/").startsWith("/zookeeper/")) {
      throw settings
          .given("zookeeper.parent")
          .wrong("ZooKeeper keeps /zookeeper for itself. Use another parent, such as /zkfc.");
    }
    ZooKeeperSettings zookeeper =
        new ZooKeeperSettings(
            connect.as(ZooKeeperKeys::servers),
            new Layout(base),
            session,
            settings.find(AUTH).map(settings::content).orElse(""),
            settings.find(ACL).map(settings::content).orElse(""),
            TlsKeys.zooKeeper(settings),
            NodeNames.PLAIN);
    try {
      Access.check(zookeeper);
    } catch (IllegalArgumentException e) {
      String message = String.valueOf(e.getMessage());
      throw List.of(ACL, AUTH).stream()
          .filter(message::contains)
          .flatMap(key -> settings.find(key).stream())
          .findFirst()
          .orElse(connect)
          .wrong(message);
    }
    return zookeeper;
  }

  /** Servers between commas, then perhaps a chroot. */
  private static String servers(String text) {
    int slash = text.contains("://") ? -1 : text.indexOf('/');
    String servers =
        Values.list(slash < 0 ? text : text.substring(0, slash)).stream()
            .map(server -> Addresses.text(Addresses.parse(server, CLIENT_PORT)))
            .collect(Collectors.joining(","));
    return slash < 0 ? servers : servers + path(text.substring(slash));
  }

  /** With no slash at its end, so the root is empty. */
  private static String path(String text) {
    if (text.length() > MAX_PATH || !text.matches("(/[\\w-][\\w.-]*+)*+/?")) {
      throw new IllegalArgumentException(
          "this is not a znode path. Start it with '/', and use up to 255 ASCII letters, digits,"
              + " '.', '_' and '-', as in /apps/zkfc.");
    }
    return text.endsWith("/") ? text.substring(0, text.length() - 1) : text;
  }
}
