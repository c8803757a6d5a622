package org.zkfc.gate;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A process that has lost its port to another may still serve the connections that it has, and no
 * step-down reaches it. So those stay shut when the gate opens. Waiting for them to end would not
 * do: nobody tells a service that the gate has reset its client.
 */
final class OldConnections {
  private static final Pattern CLIENT_PORT = Pattern.compile(" \\. (\\d+) \\. ");

  private final PortGate gate;
  private final Set<Sockets.Row> barred = new HashSet<>();

  OldConnections(PortGate gate) {
    this.gate = gate;
  }

  /** Bars every connection that there is now, except the sidecar's own. */
  void bar() throws IOException {
    Set<Sockets.Row> served = Sockets.served(gate.ports);
    if (!anyBarred(served)) {
      gate.unbar();
    }
    barred.retainAll(served);
    barred.addAll(served);
    write();
  }

  /** In case the firewall was reloaded, or the last of them has ended. */
  void keepUp() throws IOException {
    if (!barred.isEmpty()) {
      Set<Sockets.Row> served = Sockets.served(gate.ports);
      barred.retainAll(served);
      if (barred.isEmpty() && !anyBarred(served)) {
        gate.unbar();
      }
      write();
    }
  }

  boolean remain() throws IOException {
    return gate.barred().contains("elements = ") && anyBarred(Sockets.served(gate.ports));
  }

  /** By the table, as an earlier sidecar may have barred them. It errs towards yes. */
  private boolean anyBarred(Set<Sockets.Row> served) throws IOException {
    Set<Integer> ports =
        CLIENT_PORT
            .matcher(gate.barred())
            .results()
            .map(port -> Integer.valueOf(port.group(1)))
            .collect(Collectors.toSet());
    return served.stream().anyMatch(row -> ports.contains(row.remote().getPort()));
  }

  private void write() throws IOException {
    gate.bar(barred.stream().map(row -> new Flow(row.remote(), row.local())).toList());
  }
}
