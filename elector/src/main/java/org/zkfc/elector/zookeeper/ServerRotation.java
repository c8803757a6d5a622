package org.zkfc.elector.zookeeper;

import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.StaticHostProvider;
import org.jspecify.annotations.Nullable;

/**
 * ZooKeeper's own choice of servers, which resolves a name on each attempt, with a shorter pause
 * between rounds. It also reports a round that failed, of which the client itself says nothing.
 */
final class ServerRotation implements HostProvider {
  private static final long PAUSE_MILLIS = 100;

  private final HostProvider servers;
  private final Consumer<List<String>> roundFailed;
  private final Set<String> unresolved = new TreeSet<>();
  private final @Nullable OwnServer own;
  private @Nullable InetSocketAddress first;
  private @Nullable InetSocketAddress latest;
  private volatile @Nullable InetSocketAddress connected;
  private final List<InetSocketAddress> listed;
  private int attempts;
  private boolean triedOwn;

  /** {@code roundFailed} gets the names that did not resolve. */
  ServerRotation(
      List<InetSocketAddress> servers, boolean ownFirst, Consumer<List<String>> roundFailed) {
    this.own = ownFirst && servers.size() > 1 ? new OwnServer(servers) : null;
    this.servers = new StaticHostProvider(servers);
    this.roundFailed = roundFailed;
    listed = servers;
  }

  /** Begins with the server that has just worked, since a dead one would cost most of a lease. */
  void carryOnFrom(ServerRotation former) {
    InetSocketAddress server = former.connected;
    if (server != null
        && listed.stream()
            .anyMatch(
                each ->
                    each.getPort() == server.getPort()
                        && each.getHostString().equals(server.getHostString()))) {
      first = server;
    }
  }

  @Override
  public InetSocketAddress next(long ignoredPause) {
    latest = first != null ? first : choose();
    first = null;
    return latest;
  }

  private InetSocketAddress choose() {
    if (attempts == size()) {
      roundFailed.accept(List.copyOf(unresolved));
      startRound();
    }
    InetSocketAddress near = own == null || triedOwn ? null : own.ifListening();
    triedOwn = true;
    if (near != null) {
      return near;
    }
    attempts++;
    InetSocketAddress server = servers.next(PAUSE_MILLIS);
    if (server.isUnresolved()) {
      unresolved.add(server.getHostString());
    }
    return server;
  }

  @Override
  public void onConnected() {
    connected = latest;
    startRound();
    servers.onConnected();
  }

  @Override
  public int size() {
    return servers.size();
  }

  @Override
  public boolean updateServerList(Collection<InetSocketAddress> next, InetSocketAddress current) {
    return servers.updateServerList(next, current);
  }

  private void startRound() {
    attempts = 0;
    triedOwn = false;
    unresolved.clear();
  }
}
