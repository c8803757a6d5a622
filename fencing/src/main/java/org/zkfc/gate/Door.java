package org.zkfc.gate;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.zkfc.plumbing.HostNames;

/**
 * The way through a shut gate for other members, who need the last writes of a service whose
 * sidecar has died. Here are both of its sides: the rules, and the packets that they match.
 *
 * <p>A sidecar is known by its first packet, which comes from a port that Linux gives to no client,
 * and offers a smaller window than any client does. So it needs no other open port, and no right.
 *
 * <p>Its service has no such mark. So once the sidecar has made the one behind the gate a standby,
 * it sends an <i>invitation</i>, and for a while its whole host may connect. That names the epoch
 * of the step-down, so one that comes late opens nothing for a later activation.
 */
final class Door {
  /** Assigned to no protocol. */
  private static final int FIRST_PORT = 29200;

  private static final int PORTS = 64;
  private static final String OURS = "tcp sport " + FIRST_PORT + "-" + (FIRST_PORT + PORTS - 1);

  /** Linux offers at most 1152 bytes with its smallest buffer, and some 64,000 by default. */
  private static final String NARROW = "tcp window < 2048";

  private static final int INVITED_SECONDS = 30;
  private static final long INVITATION = ByteBuffer.wrap("zkfcopen".getBytes(US_ASCII)).getLong();
  private static final AtomicInteger NEXT = new AtomicInteger();

  /** Ends every invitation, and every connection that came in by the door. */
  static final List<String> LOCK =
      List.of(
          "flush chain $T invitations",
          "flush set $T invited4",
          "flush set $T invited6",
          "flush set $T guests4",
          "flush set $T guests6");

  private Door() {}

  /** Makes the chain {@code door}, which accepts a guest's packets and returns the others. */
  static List<String> rules(String ports) {
    List<String> all =
        new ArrayList<>(
            List.of("add chain $T invitations", "add chain $T door", "flush chain $T door"));
    String rule = "add rule $T door ";
    String syn = rule + "tcp dport " + ports + " tcp flags & (syn|ack) == syn ";
    all.add(rule + OURS + " tcp dport " + ports + " jump invitations");
    for (Family ip : Family.values()) {
      String guests = "@" + ip.named("guests");
      String admit = " add " + guests + " { " + ip.toService + " }";
      all.add(ip.flowSet("guests", PortGate.MAX_FLOWS));
      all.add(
          "add set $T %s { type %s; flags dynamic; timeout %ds; size 1024; }"
              .formatted(ip.named("invited"), ip.addressType, INVITED_SECONDS));
      all.add(syn + OURS + " " + NARROW + admit);
      all.add(syn + ip.source + " @" + ip.named("invited") + admit);
      all.add(rule + ip.toService + " " + guests + " accept");
      all.add(rule + ip.fromService + " " + guests + " accept");
    }
    return all;
  }

  /** The rules that heed an invitation from a step-down in this epoch or a later one. */
  static List<String> heeding(long epoch) {
    List<String> all = new ArrayList<>(List.of("flush chain $T invitations"));
    for (Family ip : Family.values()) {
      // TCP's header has 5 words, or 8 with timestamps. Not formatted(): an activation waits.
      for (int words : new int[] {5, 8}) {
        all.add(
            String.join(
                " ",
                "add rule $T invitations tcp doff",
                String.valueOf(words),
                payload(words),
                String.valueOf(INVITATION),
                payload(words + 2),
                ">=",
                String.valueOf(epoch),
                "update",
                "@".concat(ip.named("invited")),
                "{",
                ip.source,
                "}"));
      }
    }
    return all;
  }

  /** The 64 bits that begin at this word of a segment. */
  private static String payload(int word) {
    return String.join(",", "@th", String.valueOf(32 * word), "64");
  }

  /** An unconnected socket that the door lets in. */
  static Socket socket() throws IOException {
    for (int tries = 0; tries < PORTS; tries++) {
      Socket socket = new Socket();
      try {
        socket.setReceiveBufferSize(1);
        socket.bind(
            new InetSocketAddress(FIRST_PORT + Math.floorMod(NEXT.getAndIncrement(), PORTS)));
        return socket;
      } catch (BindException taken) {
        socket.close();
      }
    }
    throw new BindException(
        "ports %d to %d are all in use, and netfence needs one to reach a member whose port is shut"
            .formatted(FIRST_PORT, FIRST_PORT + PORTS - 1));
  }

  /** Only after a step-down in this epoch has succeeded. The service gets 16 bytes of nonsense. */
  static void invite(InetSocketAddress service, long epoch, int millis) throws IOException {
    try (Socket socket = socket()) {
      socket.setSoLinger(true, 0);
      socket.setSoTimeout(millis);
      socket.connect(
          new InetSocketAddress(HostNames.addressOf(service.getHostString()), service.getPort()),
          millis);
      socket
          .getOutputStream()
          .write(ByteBuffer.allocate(16).putLong(INVITATION).putLong(epoch).array());
      socket.shutdownOutput();
      try {
        // Whatever comes back, the gate has seen it.
        socket.getInputStream().read();
      } catch (SocketException expected) {
        // A server that speaks TLS may hang up so.
      }
    }
  }
}
