package org.zkfc.rig;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;

/** Ports on loopback. */
public final class Ports {
  public static final String HOST = "127.0.0.1";

  /** Below the kernel's ephemeral range, so no client takes a port while its server restarts. */
  private static final int FIRST = 20_000;

  private static final int BLOCKS = 12;
  private static final int BLOCK_SIZE = 1000;

  /** Holds the first port of this JVM's block, so that tests which run side by side do not meet. */
  private static ServerSocket block;

  private static int next;

  private Ports() {}

  public static synchronized int free() throws IOException {
    if (block == null) {
      block = bindFirstOf(IntStream.range(0, BLOCKS).map(i -> FIRST + i * BLOCK_SIZE));
    }
    IntStream ports = IntStream.generate(() -> block.getLocalPort() + next++ % BLOCK_SIZE);
    try (ServerSocket probe = bindFirstOf(ports.limit(BLOCK_SIZE))) {
      return probe.getLocalPort();
    }
  }

  private static ServerSocket bindFirstOf(IntStream ports) throws IOException {
    IOException taken = null;
    for (PrimitiveIterator.OfInt port = ports.iterator(); port.hasNext(); ) {
      try {
        return new ServerSocket(port.nextInt(), 1, InetAddress.getLoopbackAddress());
      } catch (IOException e) {
        taken = e;
      }
    }
    throw new IOException("found no free port", taken);
  }

  public static boolean isOpen(int port) {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 1000);
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
