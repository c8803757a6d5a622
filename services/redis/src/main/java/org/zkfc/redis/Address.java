package org.zkfc.redis;

import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.zkfc.plumbing.HostAndPort;
import org.zkfc.plumbing.HostNames;

/** Where a Redis listens. */
record Address(String host, int port, boolean tls) {
  /** Nothing can listen on port 0, so a replica of this keeps its data and takes no writes. */
  static final Address NOWHERE = new Address("127.0.0.1", 0, false);

  private static final int DEFAULT_PORT = 6379;

  private static final Pattern URL = Pattern.compile("rediss?://" + HostAndPort.REGEX + "(?:/0?)?");

  static Address of(URI service) {
    InetSocketAddress address = HostAndPort.in(service, URL, DEFAULT_PORT);
    if (address == null) {
      // The value is not shown, as other clients take a password in its query.
      throw new IllegalArgumentException(
          "write redis://HOST:PORT, with a port from 1 to 65535 and nothing after it. All databases"
              + " fail over together, and a password goes in "
              + RedisKind.PASSWORD);
    }
    return new Address(
        address.getHostString(), address.getPort(), "rediss".equals(service.getScheme()));
  }

  InetSocketAddress unresolved() {
    return InetSocketAddress.createUnresolved(host, port);
  }

  boolean numeric() {
    return HostNames.isNumeric(host);
  }

  /** The command that makes a server a replica of this one. */
  List<String> replicaOf() {
    return List.of("REPLICAOF", host, Integer.toString(port));
  }

  /** Whether another name, or a number, stands for this host. */
  boolean resolvesLike(String otherHost) {
    try {
      return !Collections.disjoint(HostNames.addressesOf(host), HostNames.addressesOf(otherHost));
    } catch (UnknownHostException e) {
      return false;
    }
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
