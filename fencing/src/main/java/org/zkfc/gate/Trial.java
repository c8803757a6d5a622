package org.zkfc.gate;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;

/** Proves on a loopback port of its own that this kernel enforces a lease. */
final class Trial {
  private static final int LEASE_MILLIS = 500;
  private static final int PATIENCE_MILLIS = 100;

  private Trial() {}

  static void run(Nft nft, String table) throws IOException, InterruptedException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort());
        Socket server = listener.accept()) {
      client.setSoTimeout(PATIENCE_MILLIS);
      PortGate gate = new PortGate(nft, table, Set.of(listener.getLocalPort()));
      gate.table.install();
      try {
        gate.watch(1);
        // An activation, and then a renewal, whose rules differ.
        for (int grant = 0; grant < 2; grant++) {
          gate.runUntil(Tenant.of(0, "trial", BootClock.now() + LEASE_MILLIS));
        }
        if (!delivers(server, client)) {
          throw new IOException("a reply on loopback was stopped while its lease ran");
        }
        Thread.sleep(LEASE_MILLIS + PATIENCE_MILLIS);
        if (delivers(server, client)) {
          throw new IOException("a reply got through after its lease. Use another fence method");
        }
      } finally {
        gate.table.remove();
      }
    }
  }

  private static boolean delivers(Socket server, Socket client) {
    try {
      server.getOutputStream().write(1);
      return client.getInputStream().read() == 1;
    } catch (IOException stopped) {
      return false;
    }
  }
}
