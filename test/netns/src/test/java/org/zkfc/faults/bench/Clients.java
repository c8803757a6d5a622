package org.zkfc.faults.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.zkfc.rig.Await;

/** Write to Redis servers every few milliseconds, and record which one acknowledged, and when. */
final class Clients implements AutoCloseable {
  /** A server's file name is its host's. */
  private static final byte[] WRITE = "INCR n\r\nCONFIG GET dbfilename\r\n".getBytes(US_ASCII);

  private static final long PAUSE_NANOS = 4_000_000;

  record Ack(long sentAt, long at, String host, boolean ordinary) {}

  private final Queue<Ack> acks = new ConcurrentLinkedQueue<>();
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean closed;

  /**
   * @param ordinary whether this client's first write after a fault ends the outage
   */
  void add(String from, String to, int patienceMillis, boolean ordinary) {
    add(from, to, patienceMillis, patienceMillis, ordinary);
  }

  void add(String from, String to, int connectMillis, int replyMillis, boolean ordinary) {
    Thread thread =
        new Thread(
            () -> {
              while (!closed) {
                try (Socket socket = new Socket()) {
                  socket.bind(new InetSocketAddress(from, 0));
                  socket.connect(new InetSocketAddress(to, 6379), connectMillis);
                  socket.setSoTimeout(replyMillis);
                  write(socket, ordinary);
                } catch (IOException unanswered) {
                  LockSupport.parkNanos(PAUSE_NANOS);
                }
              }
            });
    threads.add(thread);
    thread.start();
  }

  private void write(Socket socket, boolean ordinary) throws IOException {
    var replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
    while (!closed) {
      long sentAt = System.nanoTime();
      socket.getOutputStream().write(WRITE);
      // One line for the write, and five for the name and its value.
      String[] lines = new String[6];
      for (int i = 0; i < lines.length; i++) {
        lines[i] = replies.readLine();
        if (lines[i] == null) {
          throw new IOException("closed");
        }
      }
      if (lines[0].startsWith(":")) {
        acks.add(new Ack(sentAt, System.nanoTime(), lines[5], ordinary));
      }
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  Stream<Ack> since(long instant) {
    return acks.stream().filter(ack -> ack.sentAt() > instant);
  }

  /** Waits for one. */
  Ack first(long since, Predicate<Ack> wanted) {
    return Await.await("an acknowledgement")
        .until(
            () -> since(since).filter(wanted).min(Comparator.comparingLong(Ack::at)),
            Optional::isPresent)
        .orElseThrow();
  }

  /** In milliseconds, among those that ended after this. */
  double longestPause(long since) {
    long[] times = acks.stream().mapToLong(Ack::at).toArray();
    long longest = 0;
    for (int i = times.length - 1; i > 0 && times[i] > since; i--) {
      longest = Math.max(longest, times[i] - times[i - 1]);
    }
    return longest / 1e6;
  }

  @Override
  public void close() throws InterruptedException {
    closed = true;
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
