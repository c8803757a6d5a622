package org.zkfc.elector.zookeeper;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.apache.zookeeper.ZooDefs.OpCode;

/** Stands between a client and a local ZooKeeper, to lose a reply or to let a rival go first. */
public final class WriteProxy implements AutoCloseable {
  private final InetAddress loopback = InetAddress.getLoopbackAddress();
  private final ServerSocket listener = new ServerSocket(0, 8, loopback);
  private final AtomicBoolean losing = new AtomicBoolean();
  private final Map<Integer, Runnable> before = new ConcurrentHashMap<>();
  private final AtomicInteger lost = new AtomicInteger();

  public WriteProxy(int port) throws IOException {
    inBackground(
        () -> {
          while (!listener.isClosed()) {
            relay(listener.accept(), new Socket(loopback, port));
          }
        });
  }

  public String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  /** The next transaction is applied, but the connection breaks in place of its reply. */
  public void loseNextReply() {
    losing.set(true);
  }

  public int repliesLost() {
    return lost.get();
  }

  public void beforeNextWrite(Runnable action) {
    before.put(OpCode.multi, action);
  }

  void beforeNextExists(Runnable action) {
    before.put(OpCode.exists, action);
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void relay(Socket client, Socket server) {
    AtomicReference<Integer> doomedCall = new AtomicReference<>();
    Predicate<ByteBuffer> passRequest =
        request -> {
          Runnable action = before.remove(request.getInt(4));
          if (action != null) {
            action.run();
          }
          if (request.getInt(4) == OpCode.multi && losing.getAndSet(false)) {
            doomedCall.set(request.getInt(0));
          }
          return true;
        };
    Predicate<ByteBuffer> passReply =
        reply -> {
          boolean doomed = Integer.valueOf(reply.getInt(0)).equals(doomedCall.get());
          if (doomed) {
            lost.incrementAndGet();
          }
          return !doomed;
        };
    inBackground(() -> copy(client, server, passRequest));
    inBackground(() -> copy(server, client, passReply));
  }

  private static void copy(Socket from, Socket to, Predicate<ByteBuffer> pass) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      DataInputStream in = new DataInputStream(from.getInputStream());
      byte[] frame = in.readNBytes(in.readInt());
      while (pass.test(ByteBuffer.wrap(frame))) {
        to.getOutputStream()
            .write(ByteBuffer.allocate(4 + frame.length).putInt(frame.length).put(frame).array());
        frame = in.readNBytes(in.readInt());
      }
    }
  }

  private interface Io {
    void run() throws IOException;
  }

  private static void inBackground(Io task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (IOException e) {
                // One side has hung up, which is how every relay ends.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}
