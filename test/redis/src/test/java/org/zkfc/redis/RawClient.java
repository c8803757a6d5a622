package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A client that keeps what libraries hide: the type of every reply, and the order of fields. */
final class RawClient implements AutoCloseable {
  /** A reply. Its text is a scalar's value, or an aggregate's count. */
  record Frame(char type, String text, List<Frame> items) {
    List<String> texts() {
      return items.stream().map(Frame::text).toList();
    }

    Map<String, String> fields() {
      Map<String, String> fields = new LinkedHashMap<>();
      for (int i = 0; i < items.size(); i += 2) {
        fields.put(items.get(i).text(), items.get(i + 1).text());
      }
      return fields;
    }

    @Override
    public String toString() {
      return type + text + (items.isEmpty() ? "" : items.toString());
    }
  }

  private final Socket socket;
  private final InputStream in;

  RawClient(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(60_000);
    in = new BufferedInputStream(socket.getInputStream());
  }

  /** The words are split at blanks. */
  Frame call(String command) throws IOException {
    send(encode(command));
    return read();
  }

  static String encode(String command) {
    String[] words = command.split(" ", -1);
    StringBuilder request = new StringBuilder("*" + words.length + "\r\n");
    for (String word : words) {
      request.append("$" + word.getBytes(UTF_8).length + "\r\n" + word + "\r\n");
    }
    return request.toString();
  }

  void send(String bytes) throws IOException {
    socket.getOutputStream().write(bytes.getBytes(UTF_8));
  }

  Frame read() throws IOException {
    String line = line();
    char type = line.charAt(0);
    String text = line.substring(1);
    List<Frame> items = new ArrayList<>();
    if ("$=".indexOf(type) >= 0 && !text.equals("-1")) {
      text = new String(in.readNBytes(Integer.parseInt(text)), UTF_8);
      line();
    } else if ("*%>".indexOf(type) >= 0) {
      for (int i = Integer.parseInt(text) * (type == '%' ? 2 : 1); i > 0; i--) {
        items.add(read());
      }
    }
    return new Frame(type, text, items);
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("closed");
      }
      line.append((char) next);
    }
    return line.substring(0, line.length() - 1);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
