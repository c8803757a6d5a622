package org.zkfc.config;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.zkfc.elector.zookeeper.Access;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;

/**
 * What {@code zkfc -zookeeper} takes from the file. It reads no other key, so the file need not
 * name a cluster yet, and the server's user needs no other secret.
 *
 * @param servers their client ports, unresolved
 * @param passwords each is {@code USER:PASSWORD}
 */
public record EnsembleConfig(List<InetSocketAddress> servers, List<String> passwords, Path data) {
  /** How far a server's ports are above its client port, as 2888 and 3888 are above 2181. */
  public static final int QUORUM_OFFSET = 707;

  public static final int ELECTION_OFFSET = 1707;
  public static final int MAX_PASSWORDS = 8;
  public static final int MAX_PASSWORD_LENGTH = 1024;

  static final String DATA = "zookeeper.data";

  private static final int MAX_SERVERS = 9;
  private static final int MAX_CLIENT_PORT = 65_535 - ELECTION_OFFSET;

  /**
   * Looks up no name.
   *
   * @throws ConfigException with file, line, key and fix
   */
  public static EnsembleConfig load(Path file) {
    Set<String> secrets = new HashSet<>(ZooKeeperKeys.SECRETS);
    secrets.addAll(TlsKeys.SECRETS);
    Settings settings = new Settings(file, secrets);
    KnownKeys.check(settings, Set.of(), "zookeeper.");
    Setting connect = settings.require("zookeeper.connect", "host-a, host-b, host-c");
    Setting auth = settings.require("zookeeper.auth", "@zookeeper.auth");
    if (settings.get("zookeeper.tls", "true"::equalsIgnoreCase, false)) {
      throw settings
          .given("zookeeper.tls")
          .wrong("zkfc -zookeeper does not speak TLS. Remove this, or use another ensemble.");
    }
    ZooKeeperSettings client = ZooKeeperKeys.read(settings, "any", Duration.ZERO);
    return new EnsembleConfig(
        connect.as(unused -> servers(client.connect())),
        auth.as(unused -> passwords(client)),
        settings.get(DATA, settings::resolve, Path.of("/var/lib/zkfc/zookeeper")));
  }

  private static List<InetSocketAddress> servers(String connect) {
    if (connect.contains("/")) {
      throw new IllegalArgumentException(
          "zkfc -zookeeper takes no path here. Put it in zookeeper.parent.");
    }
    List<InetSocketAddress> servers = List.copyOf(Access.servers(connect));
    if (servers.size() > MAX_SERVERS || Set.copyOf(servers).size() < servers.size()) {
      throw new IllegalArgumentException(
          "list each server once, and at most " + MAX_SERVERS + " of them. Three are usual.");
    }
    for (InetSocketAddress server : servers) {
      if (Addresses.isWildcard(server) || server.getPort() > MAX_CLIENT_PORT) {
        throw new IllegalArgumentException(
            "%s cannot be a server. Give the address of its host, and a port up to %d."
                .formatted(Addresses.text(server), MAX_CLIENT_PORT));
      }
    }
    return servers;
  }

  private static List<String> passwords(ZooKeeperSettings client) {
    List<String> passwords = Access.passwords(client);
    if (passwords.isEmpty()
        || passwords.size() > MAX_PASSWORDS
        || passwords.stream().anyMatch(p -> p.endsWith(":") || p.length() > MAX_PASSWORD_LENGTH)) {
      throw new IllegalArgumentException(
          "zkfc -zookeeper needs 1 to %d entries like digest:USER:PASSWORD, of up to %d characters."
              .formatted(MAX_PASSWORDS, MAX_PASSWORD_LENGTH));
    }
    return passwords;
  }

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return servers + " in " + data;
  }
}
