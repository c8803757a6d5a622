package org.zkfc.elector.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The ZooKeeper server on this host, if there is just one. A client takes two thirds of a session
 * to miss a server whose host has died, and that host may be the active's.
 */
final class OwnServer {
  private static final int PATIENCE_MILLIS = 200;

  private final CompletableFuture<List<InetSocketAddress>> local = new CompletableFuture<>();

  OwnServer(List<InetSocketAddress> servers) {
    Session.inBackground(
        "zookeeper-own",
        () ->
            local.complete(
                servers.stream()
                    .map(server -> new InetSocketAddress(server.getHostString(), server.getPort()))
                    .filter(OwnServer::isLocal)
                    .toList()));
  }

  /** It knocks first, because the client pauses for up to a second after a refusal. */
  @Nullable InetSocketAddress ifListening() {
    List<InetSocketAddress> found =
        local.copy().completeOnTimeout(List.of(), PATIENCE_MILLIS, MILLISECONDS).join();
    if (found.size() != 1) {
      return null;
    }
    try (Socket knock = new Socket()) {
      knock.connect(found.get(0), PATIENCE_MILLIS);
      return found.get(0);
    } catch (IOException down) {
      return null;
    }
  }

  private static boolean isLocal(InetSocketAddress server) {
    InetAddress address = server.getAddress();
    try {
      return address != null
          && (address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null);
    } catch (IOException e) {
      return false;
    }
  }
}
