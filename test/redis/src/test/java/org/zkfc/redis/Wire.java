package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.zkfc.rig.Ports;

/** Leads from one loopback port to another. While cut it is silent, as a broken network is. */
final class Wire implements AutoCloseable {
  final String from;
  final String to;
  final int port = Ports.free();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocket listener =
      new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
  private final int target;
  private boolean cut;
  private boolean lagging;

  Wire(String from, String to, int target) throws IOException {
    this.from = from;
    this.to = to;
    this.target = target;
    threads.execute(this::accept);
  }

  synchronized void setCut(boolean cut) {
    this.cut = cut;
    notifyAll();
  }

  /** Holds back what a master sends to a replica, and lets all other traffic pass. */
  synchronized void setLagging(boolean lagging) {
    this.lagging = lagging;
    notifyAll();
  }

  private synchronized void awaitWhole(boolean replication) throws InterruptedException {
    while (cut || (lagging && replication)) {
      wait();
    }
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> connect(client));
      }
    } catch (IOException expected) {
      threads.shutdownNow();
    }
  }

  private void connect(Socket client) {
    try (client) {
      awaitWhole(false);
      AtomicBoolean replication = new AtomicBoolean();
      try (Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
        threads.execute(() -> copy(client, server, replication));
        copy(server, client, replication);
      }
    } catch (IOException | InterruptedException expected) {
      // The target is down, and the client learns that from the close.
    }
  }

  private void copy(Socket source, Socket sink, AtomicBoolean replication) {
    byte[] buffer = new byte[8192];
    try (sink) {
      sink.setTcpNoDelay(true);
      while (true) {
        int count = source.getInputStream().read(buffer);
        awaitWhole(replication.get() && source.getPort() == target);
        if (count < 0) {
          return;
        }
        if (new String(buffer, 0, count, ISO_8859_1).contains("\nPSYNC\r")) {
          replication.set(true);
        }
        sink.getOutputStream().write(buffer, 0, count);
      }
    } catch (IOException | InterruptedException expected) {
      // One side hung up.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
