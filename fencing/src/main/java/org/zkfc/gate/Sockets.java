package org.zkfc.gate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringTokenizer;
import org.zkfc.plumbing.HostNames;

/** The TCP sockets of this network namespace. */
final class Sockets {
  private static final int CONNECT_MILLIS = 1000;

  /** The kernel may skip a row while sockets come and go. */
  private static final int LOOKS = 3;

  /** The name is what a descriptor of it links to. */
  record Row(int localPort, int remotePort, String name) {}

  private Sockets() {}

  /** The names of the sockets that listen on this port. */
  static Set<String> listeners(int port) throws IOException {
    return read(Set.of(port), true).stream().map(Row::name).collect(toSet());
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

  /** Whether a connection to this address ends here, and is not passed on to another namespace. */
  static boolean endsHere(InetSocketAddress service) throws IOException {
    int port = service.getPort();
    try (Socket probe = new Socket()) {
      connect(probe, service);
      for (int look = 0; look < LOOKS; look++) {
        if (read(Set.of(port), false).stream()
            .anyMatch(row -> row.localPort() == port && row.remotePort() == probe.getLocalPort())) {
          return true;
        }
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
        Row row = new Row(port(fields[1]), port(fields[2]), "socket:[" + fields[9] + "]");
        if (ports.contains(row.localPort()) || ports.contains(row.remotePort())) {
          found.add(row);
        }
      }
    }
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
