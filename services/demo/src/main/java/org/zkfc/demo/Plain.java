package org.zkfc.demo;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;

/** A service that knows of no lease. It takes requests while a file exists, which scripts make. */
final class Plain {
  static final String SCRIPTS =
      """
      script.status = test -e "$ZKFC_DEMO/$ZKFC_MEMBER.active" || exit 7
      script.active = touch "$ZKFC_DEMO/$ZKFC_MEMBER.active"
      script.standby = rm -f "$ZKFC_DEMO/$ZKFC_MEMBER.active"
      """;

  private static final int PATIENCE_MILLIS = 500;

  private final ServerSocket listener;
  private final Path flag;

  /** Serves until this JVM exits. */
  Plain(String id, Workspace workspace) throws IOException {
    listener = new ServerSocket(workspace.freePort(), 50, InetAddress.getLoopbackAddress());
    flag = workspace.dir().resolve(id + ".active");
    new Thread(this::listen, "service-" + id).start();
  }

  int port() {
    return listener.getLocalPort();
  }

  /** What a client sees. */
  boolean takesARequest() {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(listener.getInetAddress(), port()), PATIENCE_MILLIS);
      socket.setSoTimeout(PATIENCE_MILLIS);
      socket.getOutputStream().write('?');
      return socket.getInputStream().read() == 'y';
    } catch (IOException refused) {
      return false;
    }
  }

  private void listen() {
    try {
      while (true) {
        Socket client = listener.accept();
        new Thread(() -> answer(client), "request").start();
      }
    } catch (IOException e) {
      System.err.println("a service has stopped: " + e);
    }
  }

  private void answer(Socket client) {
    try (client) {
      while (client.getInputStream().read() >= 0) {
        client.getOutputStream().write(Files.exists(flag) ? 'y' : 'n');
      }
    } catch (IOException reset) {
      // The kernel has shut the port, or the client has gone.
    }
  }
}
