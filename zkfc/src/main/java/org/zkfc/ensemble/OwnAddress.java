package org.zkfc.ensemble;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.zkfc.StartException;
import org.zkfc.config.Addresses;
import org.zkfc.config.ConfigException;
import org.zkfc.config.EnsembleConfig;
import org.zkfc.config.ThisHost;
import org.zkfc.plumbing.HostNames;

/**
 * Which server of {@code zookeeper.connect} this is.
 *
 * @param listed as the list has it
 * @param listen resolved
 */
record OwnAddress(InetSocketAddress listed, InetSocketAddress listen) {
  /** Debian gives a host's own name this address, where no other host could reach it. */
  private static final String PLACEHOLDER = "127.0.1.1";

  /**
   * The server that is named, or with none, the one on this host.
   *
   * @throws ConfigException unless there is exactly one
   */
  static OwnAddress among(List<InetSocketAddress> servers, @Nullable String named) {
    InetSocketAddress listed = named == null ? local(servers) : named(servers, named);
    InetAddress address = ThisHost.resolve(listed);
    boolean everywhere =
        address.getHostAddress().equals(PLACEHOLDER)
            && !HostNames.isNumeric(listed.getHostString());
    return new OwnAddress(
        listed,
        everywhere
            ? new InetSocketAddress(listed.getPort())
            : new InetSocketAddress(address, listed.getPort()));
  }

  private static InetSocketAddress named(List<InetSocketAddress> servers, String name) {
    List<InetSocketAddress> found =
        servers.stream()
            .filter(
                server ->
                    name.equalsIgnoreCase(Addresses.text(server))
                        || name.equalsIgnoreCase(server.getHostString()))
            .toList();
    if (found.size() != 1) {
      throw new ConfigException(
          "-zookeeper %s is not one server of zookeeper.connect. Use one of %s."
              .formatted(name, text(servers)));
    }
    return found.get(0);
  }

  private static InetSocketAddress local(List<InetSocketAddress> servers) {
    List<InetSocketAddress> local = servers.stream().filter(ThisHost::has).toList();
    if (local.isEmpty()) {
      throw ThisHost.notAmong(
          servers,
          "no server of zookeeper.connect (%s) resolves to this host. Run zkfc -zookeeper only on"
                  .formatted(text(servers))
              + " those.");
    }
    if (local.size() > 1) {
      throw new ConfigException(
          "several servers of zookeeper.connect are on this host. Say after -zookeeper which of %s"
                  .formatted(text(local))
              + " this is.");
    }
    return local.get(0);
  }

  /**
   * ZooKeeper would find out that its quorum port is taken only when it is to lead.
   *
   * @throws StartException if a port cannot be had
   */
  void requireFreePorts() {
    for (int offset : List.of(0, EnsembleConfig.QUORUM_OFFSET, EnsembleConfig.ELECTION_OFFSET)) {
      int port = listen.getPort() + offset;
      try (ServerSocket trial = new ServerSocket()) {
        trial.setReuseAddress(true);
        trial.bind(new InetSocketAddress(listen.getAddress(), port));
      } catch (IOException e) {
        throw new StartException(
            ("cannot listen on port %d for the ZooKeeper server %s: %s. Stop what has the port, or"
                    + " correct zookeeper.connect.")
                .formatted(port, Addresses.text(listed), e.getMessage()),
            e);
      }
    }
  }

  private static String text(List<InetSocketAddress> servers) {
    return servers.stream().map(Addresses::text).collect(Collectors.joining(", "));
  }
}
