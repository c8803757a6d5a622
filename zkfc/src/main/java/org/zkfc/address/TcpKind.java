package org.zkfc.address;

import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceKind;
import org.zkfc.plumbing.HostAndPort;

/** A program at {@code tcp://HOST:PORT} that runs on every member, and knows no roles. */
public final class TcpKind implements ServiceKind {
  private static final Pattern URL = Pattern.compile("tcp://" + HostAndPort.REGEX + "/?");

  @Override
  public Set<String> schemes() {
    return Set.of("tcp");
  }

  @Override
  public Set<String> keys() {
    return Set.of(Cidr.KEY);
  }

  @Override
  public HAService open(String cluster, String member, URI service, Map<String, String> settings) {
    InetSocketAddress address = HostAndPort.in(service, URL, 0);
    if (address == null) {
      throw new IllegalArgumentException(
          "write tcp://HOST:PORT, with the port that the program listens on, from 1 to 65535.");
    }
    String floating = settings.get(Cidr.KEY);
    if (floating == null) {
      throw new IllegalArgumentException(
          "a tcp:// service fails over by its address. Add a line like: floating-ip = 192.0.2.10/24");
    }
    try {
      return new TcpService(address, Cidr.parse(floating));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(Cidr.KEY + " is wrong: " + e.getMessage(), e);
    }
  }
}
