package org.zkfc.http;

import java.net.InetSocketAddress;
import java.net.URL;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Where a service is, the token that it wants, and whom to trust if not the JVM's list. */
record Endpoint(
    URL base, @Nullable String token, @Nullable SSLSocketFactory trust, KeptConnections kept) {
  private static final int MAX_QUOTE = 300;
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Z}]+");

  InetSocketAddress address() {
    String host = base.getHost().replace("[", "").replace("]", "");
    return InetSocketAddress.createUnresolved(
        host, base.getPort() < 0 ? base.getDefaultPort() : base.getPort());
  }

  /** The service's words as one short line that is fit for a log: error pages echo headers. */
  String quote(String words) {
    String safe = token == null ? words : words.replace(token, "(token)");
    String line = UNPRINTABLE.matcher(safe).replaceAll(" ").strip();
    return line.codePointCount(0, line.length()) <= MAX_QUOTE
        ? line
        : line.substring(0, line.offsetByCodePoints(0, MAX_QUOTE)) + "...";
  }

  @Override
  public String toString() {
    return base.toString();
  }
}
