package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.Daemons;

/**
 * A master that has nothing to say. It tells one replica to continue from where it is, and then
 * sends nothing, so the replica counts as connected and its data cannot change.
 */
final class StandIn implements AutoCloseable {
  private static final Logger LOG = LogManager.getLogger(StandIn.class);

  /** A copy that has begun goes on without it. */
  private static final Duration LIFE = Duration.ofSeconds(30);

  private static final int HANDSHAKE_MILLIS = 2000;
  private static final int MAX_COMMANDS = 16;
  private static final int MAX_LINE = 256;

  private final ServerSocket listener;
  private final String password = UUID.randomUUID().toString();
  private final String history;
  private final long offset;
  private volatile @Nullable Socket replica;
  private final AtomicBoolean askedForAll = new AtomicBoolean();

  /**
   * @param history the replication id that a replica at {@code offset} is to have
   */
  StandIn(InetAddress at, String history, long offset) throws IOException {
    this.listener = new ServerSocket(0, 4, at);
    this.history = history;
    this.offset = offset;
  }

  Address address() {
    return new Address(listener.getInetAddress().getHostAddress(), listener.getLocalPort(), false);
  }

  /** It opens nothing else, and no real Redis that later gets this port accepts it. */
  String password() {
    return password;
  }

  /** Whether, since the last call, the replica said that it has no place to continue from. */
  boolean takeRequestForAll() {
    return askedForAll.getAndSet(false);
  }

  /**
   * @param atEnd runs when its time is up, while it still has the port
   */
  void start(Runnable atEnd) {
    Daemons.start("redis-stand-in", () -> run(atEnd));
  }

  private void run(Runnable atEnd) {
    Deadline end = new Deadline(LIFE);
    try {
      while (true) {
        listener.setSoTimeout(end.millisLeft());
        serve(listener.accept(), end);
      }
    } catch (IOException e) {
      if (!listener.isClosed()) {
        atEnd.run();
      }
    } finally {
      close();
    }
  }

  private void serve(Socket socket, Deadline end) {
    replica = socket;
    try (socket) {
      socket.setTcpNoDelay(true);
      InputStream in = new BufferedInputStream(socket.getInputStream());
      if (shakeHands(socket, in)) {
        // Its acknowledgements.
        byte[] ignored = new byte[MAX_LINE];
        do {
          socket.setSoTimeout(end.millisLeft());
        } while (in.read(ignored) >= 0);
      }
    } catch (IOException | NumberFormatException e) {
      LOG.debug("a connection to the stand-in master ended: {}", e.getMessage());
    }
  }

  private boolean shakeHands(Socket socket, InputStream in) throws IOException {
    Deadline deadline = new Deadline(Duration.ofMillis(HANDSHAKE_MILLIS));
    OutputStream out = socket.getOutputStream();
    boolean known = false;
    for (int i = 0; i < MAX_COMMANDS; i++) {
      List<String> words = new ArrayList<>();
      int count = Integer.parseInt(line(socket, in, deadline).replace("*", ""));
      while (words.size() < Math.min(count, MAX_COMMANDS)) {
        line(socket, in, deadline);
        words.add(line(socket, in, deadline));
      }
      known |= words.equals(List.of("AUTH", Accounts.REPLICA, password));
      if (words.size() < 3 || !words.get(0).equals("PSYNC")) {
        out.write("+OK\r\n".getBytes(UTF_8));
      } else if (!known || words.get(1).equals("?")) {
        // Told to continue from nowhere, Redis would crash.
        out.write("-NOMASTERLINK\r\n".getBytes(UTF_8));
        askedForAll.compareAndSet(false, known);
        return false;
      } else {
        boolean unchanged = Long.parseLong(words.get(2)) == offset + 1;
        out.write(("+CONTINUE " + (unchanged ? history : words.get(1)) + "\r\n").getBytes(UTF_8));
        return true;
      }
    }
    return false;
  }

  private static String line(Socket socket, InputStream in, Deadline deadline) throws IOException {
    StringBuilder line = new StringBuilder();
    while (line.length() < MAX_LINE) {
      socket.setSoTimeout(deadline.millisLeft());
      int next = in.read();
      if (next < 0) {
        break;
      }
      if (next == '\n') {
        return line.toString().strip();
      }
      line.append((char) next);
    }
    throw new EOFException("that is no replica's handshake");
  }

  @Override
  public void close() {
    try (listener) {
      Socket open = replica;
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      LOG.debug("closing the stand-in master failed: {}", e.getMessage());
    }
  }
}
