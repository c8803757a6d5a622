package org.zkfc.config;

import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.zkfc.plumbing.HostAndPort;

/** Reads and writes {@code HOST:PORT}, without looking a name up. */
public final class Addresses {
  private static final Pattern HOST_AND_PORT =
      Pattern.compile(
          "(?:\\[([0-9A-Fa-f.]*:[0-9A-Fa-f:.]{1,44})]|(\\w[\\w.-]{0,252}))(?::([0-9]{1,9}))?");
  private static final int MAX_PORT = 65_535;

  private Addresses() {}

  /** The address as people and URLs write it. */
  public static String text(InetSocketAddress address) {
    return HostAndPort.text(address.getHostString(), address.getPort());
  }

  /** An unresolved address. A {@code defaultPort} of 0 makes the port required. */
  public static InetSocketAddress parse(String text, int defaultPort) {
    Matcher parts = HOST_AND_PORT.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "this is not an address. Write HOST:PORT with no scheme, and an IPv6 address in"
              + " brackets, as in [fd00::1]:8019.");
    }
    String host = parts.group(1) != null ? parts.group(1) : parts.group(2);
    if (parts.group(3) == null && defaultPort == 0) {
      throw new IllegalArgumentException("the port is missing. Write HOST:PORT.");
    }
    int port = parts.group(3) == null ? defaultPort : Integer.parseInt(parts.group(3));
    if (port < 1 || port > MAX_PORT) {
      throw new IllegalArgumentException(port + " is not a port. Use one from 1 to 65535.");
    }
    return InetSocketAddress.createUnresolved(host.toLowerCase(Locale.ROOT), port);
  }

  public static boolean isWildcard(InetSocketAddress address) {
    return address.getHostString().matches("[0.:]+");
  }
}
