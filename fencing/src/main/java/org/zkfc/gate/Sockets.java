package org.zkfc.gate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringTokenizer;
import org.zkfc.plumbing.HostNames;

/** The TCP sockets of this network namespace. */
public final class Sockets {
  private static final int CONNECT_MILLIS = 1000;

  /** The kernel may skip a row while sockets come and go. */
  private static final int LOOKS = 3;

  /** The name of a socket that was closed, or has yet to be accepted. */
  private static final String UNHELD = "socket:[0]";

  /** The name is what a descriptor of it links to. */
  record Row(InetSocketAddress local, InetSocketAddress remote, String name) {
    int localPort() {
      return local.getPort();
    }

    int remotePort() {
      return remote.getPort();
    }
  }

  private Sockets() {}

  /** The names of the sockets that listen on this port. */
  static Set<String> listeners(int port) throws IOException {
    return read(Set.of(port), true).stream().map(Row::name).collect(toSet());
  }

  /** The addresses that this port is listened on at, by the names of the sockets. */
  public static Map<String, InetAddress> listeningAt(int port) throws IOException {
    return read(Set.of(port), true).stream()
        .collect(toMap(Row::name, row -> row.local().getAddress(), (first, again) -> first));
  }

  /** The client ends of connections to these ports that one of these processes holds. */
  static Set<Row> clients(Set<Integer> ports, List<ProcessHandle> processes) throws IOException {
    List<Row> rows = read(ports, false);
    Set<String> held = new HashSet<>();
    processes.forEach(process -> addDescriptors(process.pid(), held));
    return rows.stream()
        .filter(row -> ports.contains(row.remotePort()) && held.contains(row.name()))
        .collect(toSet());
  }

  /** The server ends of connections to these ports, except those from this process. */
  static Set<Row> served(Set<Integer> ports) throws IOException {
    Set<Row> rows = new HashSet<>();
    for (int look = 0; look < LOOKS; look++) {
      rows.addAll(read(ports, false));
    }
    Set<String> held = new HashSet<>();
    addDescriptors(ProcessHandle.current().pid(), held);
    Set<Flow> own =
        rows.stream()
            .filter(row -> held.contains(row.name()))
            .map(row -> new Flow(row.local(), row.remote()))
            .collect(toSet());
    return rows.stream()
        .filter(row -> ports.contains(row.localPort()) && row.remotePort() != 0)
        .filter(row -> !row.name().equals(UNHELD))
        .filter(row -> !own.contains(new Flow(row.remote(), row.local())))
        .collect(toSet());
  }

  /**
   * Whether a shut gate is in front of this address. Only that lets a connection be made, and then
   * resets it without the service's end knowing. It sends no data.
   */
  static boolean behindAShutGate(InetSocketAddress service)
      throws IOException, InterruptedException {
    if (listeners(service.getPort()).isEmpty()) {
      return false;
    }
    try (Socket probe = new Socket()) {
      connect(probe, service);
      Thread.sleep(PortGate.HOLD_MILLIS);
      probe.setSoTimeout(CONNECT_MILLIS);
      try {
        probe.shutdownOutput();
        probe.getInputStream().read();
        return false;
      } catch (SocketException reset) {
        return hasServerEnd(probe, service.getPort());
      }
    }
  }

  private static boolean hasServerEnd(Socket client, int port) throws IOException {
    for (int look = 0; look < LOOKS; look++) {
      if (read(Set.of(port), false).stream()
          .anyMatch(row -> row.localPort() == port && row.remotePort() == client.getLocalPort())) {
        return true;
      }
    }
    return false;
  }

  /** Whether a connection to this address ends here, and is not passed on to another namespace. */
  static boolean endsHere(InetSocketAddress service) throws IOException {
    int port = service.getPort();
    try (Socket probe = new Socket()) {
      connect(probe, service);
      if (hasServerEnd(probe, port)) {
        return true;
      }
      // This throws if the service has reset the connection, which then proves nothing.
      probe.getOutputStream().write(' ');
      return false;
    }
  }

  /** Closing it sends a reset, to which the service sends nothing. */
  static void connect(Socket socket, InetSocketAddress service) throws IOException {
    socket.setSoLinger(true, 0);
    socket.connect(
        new InetSocketAddress(HostNames.addressOf(service.getHostString()), service.getPort()),
        CONNECT_MILLIS);
  }

  private static List<Row> read(Set<Integer> ports, boolean onlyListeners) throws IOException {
    List<Row> found = new ArrayList<>();
    read(Path.of("/proc/net/tcp"), ports, onlyListeners, found);
    Path ipv6 = Path.of("/proc/net/tcp6");
    if (Files.exists(ipv6)) {
      read(ipv6, ports, onlyListeners, found);
    }
    return found;
  }

  private static void read(Path table, Set<Integer> ports, boolean onlyListeners, List<Row> found)
      throws IOException {
    try (BufferedReader lines = Files.newBufferedReader(table, ISO_8859_1)) {
      lines.readLine();
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        StringTokenizer words = new StringTokenizer(line);
        String[] fields = new String[10];
        for (int i = 0; i < fields.length; i++) {
          fields[i] = words.nextToken();
        }
        // The kernel lists listeners first.
        if (onlyListeners && !fields[3].equals("0A")) {
          return;
        }
        if (ports.contains(port(fields[1])) || ports.contains(port(fields[2]))) {
          found.add(new Row(end(fields[1]), end(fields[2]), "socket:[" + fields[9] + "]"));
        }
      }
    }
  }

  /** The kernel prints an address as words in its own byte order. */
  private static InetSocketAddress end(String field) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(field.indexOf(':') / 2).order(ByteOrder.nativeOrder());
    for (int at = 0; bytes.hasRemaining(); at += 8) {
      bytes.putInt(Integer.parseUnsignedInt(field, at, at + 8, 16));
    }
    return new InetSocketAddress(InetAddress.getByAddress(bytes.array()), port(field));
  }

  private static int port(String address) {
    return Integer.parseInt(address, address.indexOf(':') + 1, address.length(), 16);
  }

  private static void addDescriptors(long pid, Set<String> targets) {
    try (DirectoryStream<Path> all = Files.newDirectoryStream(Path.of("/proc/" + pid + "/fd"))) {
      all.forEach(descriptor -> targets.add(target(descriptor)));
    } catch (IOException | DirectoryIteratorException ignored) {
      // It has ended, or runs as another user.
    }
  }

  private static String target(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closed) {
      return "";
    }
  }
}
