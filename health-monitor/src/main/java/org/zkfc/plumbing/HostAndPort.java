package org.zkfc.plumbing;

import java.net.InetSocketAddress;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the address in a URL. URI's own parser finds no host in a name with an underscore. */
public final class HostAndPort {
  public static final String REGEX = "(?:\\[([0-9A-Fa-f:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?";

  private HostAndPort() {}

  /** As people and URLs write it. */
  public static String text(String host, int port) {
    return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
  }

  /**
   * Unresolved. Null if the URL has another form, or no port from 1 to 65535.
   *
   * @param form holds {@link #REGEX}, and no other group
   */
  public static @Nullable InetSocketAddress in(URI url, Pattern form, int defaultPort) {
    Matcher parts = form.matcher(url.toString());
    if (!parts.matches()) {
      return null;
    }
    int port = parts.group(3) == null ? defaultPort : Integer.parseInt(parts.group(3));
    String host = parts.group(1) == null ? parts.group(2) : parts.group(1);
    return port < 1 || port > 65535 ? null : InetSocketAddress.createUnresolved(host, port);
  }
}
