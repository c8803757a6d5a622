package org.zkfc.rig;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * Passes connections from one loopback port to another, and can be cut. It is part of the rig, but
 * lives here because the elector's tests are the first to need it.
 */
public final class Relay implements AutoCloseable {
  /** Sees the traffic of one connection, and may block to hold it back. */
  public interface Tap {
    /** The next piece, in either direction; empty at the end. */
    default byte[] read(InputStream in) throws IOException {
      byte[] buffer = new byte[8192];
      return Arrays.copyOf(buffer, Math.max(0, in.read(buffer)));
    }

    /** Called before a piece goes to the server. */
    default void request(byte[] piece) {}

    /** Called before a piece goes to the client. If it throws, the connection breaks instead. */
    default void reply(byte[] piece) throws IOException, InterruptedException {}
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocket listener;
  private final int target;
  private final Supplier<Tap> taps;
  private boolean cut;

  private Relay(int port, int target, Supplier<Tap> taps) throws IOException {
    this.listener = new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
    this.target = target;
    this.taps = taps;
    threads.execute(this::accept);
  }

  public static Relay between(int port, int target) throws IOException {
    return new Relay(port, target, () -> new Tap() {});
  }

  /** From any free port. */
  public static Relay to(int target) throws IOException {
    return between(0, target);
  }

  /** From any free port, with a new tap for each connection. */
  public static Relay to(int target, Supplier<Tap> taps) throws IOException {
    return new Relay(0, target, taps);
  }

  public int port() {
    return listener.getLocalPort();
  }

  public String address() {
    return "127.0.0.1:" + port();
  }

  /** While cut it is silent, as a broken network is. What it held back arrives afterwards. */
  public synchronized void setCut(boolean cut) {
    this.cut = cut;
    notifyAll();
  }

  private synchronized void awaitWhole() throws InterruptedException {
    while (cut) {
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
      awaitWhole();
      Tap tap = taps.get();
      try (Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
        threads.execute(() -> copy(client, server, tap, true));
        copy(server, client, tap, false);
      }
    } catch (IOException | InterruptedException expected) {
      // The target is down, and the client learns that from the close.
    }
  }

  private void copy(Socket source, Socket sink, Tap tap, boolean toServer) {
    try (sink) {
      sink.setTcpNoDelay(true);
      byte[] piece;
      do {
        piece = tap.read(source.getInputStream());
        if (toServer) {
          tap.request(piece);
        } else {
          tap.reply(piece);
        }
        awaitWhole();
        sink.getOutputStream().write(piece);
      } while (piece.length > 0);
    } catch (IOException | InterruptedException expected) {
      // One side hung up.
    }
  }

  /** Takes no more connections, and breaks those that are held back. */
  @Override
  public void close() throws IOException {
    listener.close();
  }
}
