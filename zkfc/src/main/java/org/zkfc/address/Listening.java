package org.zkfc.address;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zkfc.gate.Sockets;

/** Whether the service on this host would answer on the floating IP, which need not be here. */
public final class Listening {
  private static final long LOOK_EVERY = Duration.ofSeconds(2).toNanos();
  private static final int CONNECT_MILLIS = 200;

  /** Only a socket that takes every IPv4 address has this one. */
  private static final String ANY_IPV4 = "127.0.0.77";

  private final Cidr cidr;
  private final int port;
  private Map<String, InetAddress> sockets = Map.of();
  private @Nullable String trouble;
  private long lookAt = System.nanoTime();

  Listening(Cidr cidr, int port) {
    this.cidr = cidr;
    this.port = port;
  }

  /** It may come back with other settings. */
  synchronized void forget() {
    lookAt = System.nanoTime();
  }

  /**
   * Why it would not, and the fix. Null if it would, or if nothing listens: a script's program may
   * run only while it is active.
   */
  public synchronized @Nullable String trouble() {
    if (trouble == null && System.nanoTime() - lookAt < 0) {
      return null;
    }
    lookAt = System.nanoTime() + LOOK_EVERY;
    try {
      Map<String, InetAddress> now = Sockets.listeningAt(port);
      if (!now.equals(sockets)) {
        trouble = now.isEmpty() || covers(now) ? null : deaf(now);
        sockets = now;
      }
    } catch (IOException cannotTell) {
      // What is not known must not cost a service its role.
      trouble = null;
      sockets = Map.of();
    }
    return trouble;
  }

  private boolean covers(Map<String, InetAddress> listeners) throws IOException {
    boolean mayTakeBoth = false;
    for (InetAddress bound : listeners.values()) {
      boolean sameFamily = (bound instanceof Inet6Address) == cidr.isIpv6();
      if (bound.equals(cidr.address()) || (bound.isAnyLocalAddress() && sameFamily)) {
        return true;
      }
      mayTakeBoth |= bound.isAnyLocalAddress() && !cidr.isIpv6();
    }
    return mayTakeBoth && takesIpv4();
  }

  /** The kernel's list does not say whether a socket on :: is for IPv6 alone. */
  private boolean takesIpv4() throws IOException {
    try (Socket probe = new Socket()) {
      probe.connect(new InetSocketAddress(ANY_IPV4, port), CONNECT_MILLIS);
      return true;
    } catch (ConnectException refused) {
      return false;
    }
  }

  private String deaf(Map<String, InetAddress> listeners) {
    return "it would not answer on the floating IP %s, as port %d listens only on %s. Make it listen on %s"
        .formatted(
            cidr.host(),
            port,
            listeners.values().stream().map(Cidr::text).distinct().sorted().collect(joining(", ")),
            cidr.isIpv6() ? "all IPv6 addresses (::)" : "all IPv4 addresses (0.0.0.0)");
  }
}
