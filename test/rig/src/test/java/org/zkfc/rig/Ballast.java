package org.zkfc.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/** What a large service holds, and the kernel must free when it dies. */
final class Ballast {
  private static final int MEBIBYTE = 1 << 20;

  private final List<ByteBuffer> memory = new ArrayList<>();
  private final List<SocketChannel> sockets = new ArrayList<>();

  /** The memory is written to, and so resident. The sockets are connected in pairs. */
  void growTo(int mebibytes, int socketCount) {
    while (memory.size() < mebibytes) {
      memory.add(ByteBuffer.allocateDirect(MEBIBYTE));
    }
    if (sockets.size() >= socketCount) {
      return;
    }
    try (ServerSocketChannel server = ServerSocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      while (sockets.size() < socketCount) {
        sockets.add(SocketChannel.open(server.getLocalAddress()));
        sockets.add(server.accept());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
