package org.zkfc.gate;

import java.net.Inet4Address;
import java.net.InetSocketAddress;

/** A TCP connection to a gated port. Two clients may share a port, but never all of this. */
record Flow(InetSocketAddress client, InetSocketAddress server) {
  Family family() {
    return client.getAddress() instanceof Inet4Address ? Family.V4 : Family.V6;
  }

  /** As an element of an nftables set. */
  String element() {
    return end(client) + " . " + end(server);
  }

  private static String end(InetSocketAddress end) {
    return end.getAddress().getHostAddress().replaceFirst("%.*", "") + " . " + end.getPort();
  }
}
