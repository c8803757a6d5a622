package org.zkfc.faults.address;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.zkfc.faults.ChangeFaults;
import org.zkfc.faults.Fault;
import org.zkfc.faults.GateFaults;
import org.zkfc.faults.HostFaults;
import org.zkfc.faults.Network;
import org.zkfc.faults.Network.Node;
import org.zkfc.faults.ReplicaFaults;
import org.zkfc.faults.Service;
import org.zkfc.faults.Setup;
import org.zkfc.faults.history.Look;
import org.zkfc.rig.Command;
import org.zkfc.rig.Programs;

/**
 * A {@code tcp://} program behind a floating IP. Each host has clients that send to the address by
 * way of that host alone, as if they remembered its MAC. A host is active if it answers them. The
 * program has no data, so a write is a ping, and what was written is kept here.
 */
public final class Floaters implements Service {
  private static final int PORT = 7000;
  private static final int CONNECT_MILLIS = 150;

  /** A port that accepts is all that this kind asks of a program. */
  private static final Set<String> UNNOTICED = Set.of("freeze-service");

  private static final List<Fault> FAULTS =
      Stream.of(HostFaults.ALL, ChangeFaults.ALL, GateFaults.ALL, List.of(ReplicaFaults.UPGRADE))
          .flatMap(List::stream)
          .filter(fault -> !UNNOTICED.contains(fault.name()))
          .toList();

  public static final Setup SETUP =
      new Setup(
          "gate", "floating-ip", List.of(), Set.of(), FAULTS, (site, folder) -> new Floaters());

  private final Spells spells = new Spells();
  private final BitSet written = new BitSet();

  @Override
  public Command install(Node host, Path data) {
    return Command.of(Programs.assumeInstalled("redis-server", "redis-server"))
        .plus("--port", PORT, "--dir", data, "--protected-mode", "no");
  }

  @Override
  public String url(Node host) {
    return "tcp://" + host.address() + ":" + PORT;
  }

  @Override
  public String configuration() {
    return "floating-ip = " + Network.FLOATING + "/32\nfloating-ip.interface = eth0\n";
  }

  @Override
  public Client client(Node host) {
    return new Client() {
      @Override
      public Optional<String> write(int value) throws IOException {
        Optional<String> spell = pingFloating(host);
        if (spell.isPresent()) {
          synchronized (written) {
            written.set(value);
          }
        }
        return spell;
      }

      @Override
      public Look.State look() throws IOException {
        Optional<String> spell = pingFloating(host);
        if (spell.isEmpty()) {
          try (Socket own = connect(host, host.address())) {
            ping(own);
          }
        }
        synchronized (written) {
          return new Look.State(
              spell.isPresent() ? Look.Role.ACTIVE : Look.Role.STANDBY,
              spell.orElse(""),
              spell.isPresent() ? "" : spells.latestHost(),
              true,
              (BitSet) written.clone(),
              Map.of());
        }
      }
    };
  }

  /** The host's spell with the address; empty if it does not answer for that. */
  private Optional<String> pingFloating(Node host) throws IOException {
    long askedAt = System.nanoTime();
    Socket socket;
    try {
      socket = connect(host, Network.FLOATING);
    } catch (SocketTimeoutException silent) {
      spells.silent(host.name(), askedAt);
      return Optional.empty();
    }
    // Its kernel has answered, even if the program is frozen.
    String spell = spells.answered(host.name(), System.nanoTime());
    try (socket) {
      ping(socket);
      return Optional.of(spell);
    }
  }

  private static Socket connect(Node host, String address) throws IOException {
    Socket socket = new Socket();
    try {
      socket.bind(new InetSocketAddress(host.gateway(), 0));
      socket.connect(new InetSocketAddress(address, PORT), CONNECT_MILLIS);
      socket.setSoTimeout(500);
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  private static void ping(Socket socket) throws IOException {
    socket.getOutputStream().write("PING\r\n".getBytes(US_ASCII));
    if (socket.getInputStream().read() != '+') {
      throw new IOException("no answer to PING");
    }
  }

  @Override
  public boolean synchronous() {
    return false;
  }
}
