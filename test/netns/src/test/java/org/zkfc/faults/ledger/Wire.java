package org.zkfc.faults.ledger;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The ledger's data protocol: on each connection, one list of numbers goes each way. */
final class Wire {
  /** {@code WRITE value} is answered by the epoch of the server's activation, or by nothing. */
  static final long WRITE = 1;

  /** {@code PULL dataEpoch offset} is answered by the source's data epoch and what is missing. */
  static final long PULL = 2;

  /**
   * {@code LOOK} is answered by the epoch of the activation or 0, the letter of the member that it
   * follows or 0, and the words of a bit set of its values.
   */
  static final long LOOK = 3;

  static final int PORT = 9001;
  static final int TIMEOUT_MILLIS = 1000;

  private Wire() {}

  static List<Long> call(String host, Long... request) throws IOException {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(host, PORT), TIMEOUT_MILLIS);
      send(socket, List.of(request));
      return receive(socket);
    }
  }

  static void send(Socket socket, List<Long> message) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES + message.size() * Long.BYTES);
    bytes.putInt(message.size());
    message.forEach(bytes::putLong);
    socket.getOutputStream().write(bytes.array());
  }

  static List<Long> receive(Socket socket) throws IOException {
    socket.setSoTimeout(TIMEOUT_MILLIS);
    DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    List<Long> message = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      message.add(in.readLong());
    }
    return message;
  }
}
