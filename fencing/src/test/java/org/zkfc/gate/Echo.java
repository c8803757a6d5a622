package org.zkfc.gate;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;
import org.zkfc.health.Upstream;
import org.zkfc.plumbing.Daemons;

/** A service that echoes in any role. */
final class Echo implements HAService {
  final int port;
  final List<Socket> connections = new CopyOnWriteArrayList<>();
  volatile String instance = "first";
  volatile Usher.Call<String> script = () -> instance;
  volatile boolean obeys = true;
  private final Traits traits;
  volatile Role role = Role.STANDBY;
  private ServerSocket listener;

  Echo(int port, Traits.Binding binding) throws IOException {
    this.port = port;
    traits = new Traits(binding, false);
    listener = listen();
  }

  private ServerSocket listen() throws IOException {
    ServerSocket bound = new ServerSocket(port);
    Daemons.start(
        "accept",
        () -> {
          try {
            while (true) {
              Socket socket = bound.accept();
              connections.add(socket);
              Daemons.start("echo", () -> serve(socket));
            }
          } catch (IOException expected) {
            // It was restarted.
          }
        });
    return bound;
  }

  private void serve(Socket socket) {
    try (socket) {
      socket.getInputStream().transferTo(socket.getOutputStream());
    } catch (IOException expected) {
      // Either side may reset it.
    } finally {
      connections.remove(socket);
    }
  }

  void hangUp() throws IOException {
    for (Socket socket : connections) {
      socket.close();
    }
    GateCases.until(connections::isEmpty);
  }

  /** Another process takes the port, and the old one serves on. */
  void replace(String next) throws IOException {
    listener.close();
    instance = next;
    GateCases.until(() -> Sockets.listeners(port).isEmpty());
    listener = listen();
  }

  /** It comes back active. */
  void restart() throws IOException {
    listener.close();
    instance = "second";
    hangUp();
    listener = listen();
  }

  @Override
  public InetSocketAddress address() {
    return InetSocketAddress.createUnresolved("127.0.0.1", port);
  }

  @Override
  public Traits traits() {
    return traits;
  }

  @Override
  public synchronized ServiceStatus status(Duration timeout) throws IOException {
    return new ServiceStatus(role, true, true, script.call(), 0, null, null, "");
  }

  @Override
  public void transitionToStandby(long epoch, Upstream follow, Duration timeout) {
    if (obeys) {
      role = Role.STANDBY;
    }
  }

  @Override
  public Activation prepareActivation(Duration timeout) throws IOException {
    ServiceStatus status = status(timeout);
    return new Activation() {
      @Override
      public ServiceStatus identified() {
        return status;
      }

      @Override
      public void transitionToActive(long epoch, OptionalLong until, Duration limit) {
        role = Role.ACTIVE;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void close() {}
}
