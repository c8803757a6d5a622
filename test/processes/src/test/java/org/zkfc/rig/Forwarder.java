package org.zkfc.rig;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Passes connections from one loopback port to another, as a container's published port does. */
public final class Forwarder implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocket listener;
  private final int target;
  private volatile boolean cut;

  public Forwarder(int port, int target) throws IOException {
    this.listener = new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
    this.target = target;
    threads.execute(this::accept);
  }

  public String address() {
    return Ports.HOST + ":" + listener.getLocalPort();
  }

  /** From now on it loses every byte, as a broken network does. */
  public void cut() {
    cut = true;
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> connect(client));
      }
    } catch (IOException expected) {
      threads.shutdown();
    }
  }

  private void connect(Socket client) {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
      threads.execute(() -> copy(client, server));
      copy(server, client);
    } catch (IOException expected) {
      // The target is not up, and the client learns that from the close.
    }
  }

  private void copy(Socket from, Socket to) {
    try (to) {
      byte[] buffer = new byte[8192];
      for (int count = 0; count >= 0; count = from.getInputStream().read(buffer)) {
        to.getOutputStream().write(buffer, 0, cut ? 0 : count);
      }
    } catch (IOException expected) {
      // One side hung up.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
