package org.zkfc.postgresql;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.Upstream;
import org.zkfc.plumbing.HostAndPort;

/** One member's PostgreSQL as the configuration names it. A reload changes some of that. */
final class Site {
  private static final Pattern URL = Pattern.compile("postgresql://" + HostAndPort.REGEX + "/?");
  private static final int DEFAULT_PORT = 5432;

  final String cluster;
  final String member;
  final InetSocketAddress address;
  volatile Options options;

  /** This one included. */
  volatile List<Upstream> members = List.of();

  Site(String cluster, String member, InetSocketAddress address, Options options) {
    this.cluster = cluster;
    this.member = member;
    this.address = address;
    this.options = options;
  }

  static InetSocketAddress address(URI service) {
    InetSocketAddress address = HostAndPort.in(service, URL, DEFAULT_PORT);
    if (address == null) {
      throw new IllegalArgumentException(
          "write postgresql://HOST[:PORT], with a port from 1 to 65535 and no database.");
    }
    return address;
  }

  List<Upstream> others() {
    return members.stream().filter(other -> !other.id().equals(member)).toList();
  }

  Session connect(Deadline deadline) throws IOException {
    return Session.open(address, options, Session.Kind.RESERVED, deadline);
  }

  /**
   * For plain SQL. WAL senders are few, and standbys need them, so it takes one only if it must.
   */
  Session connectSparingly(InetSocketAddress to, Deadline deadline) throws IOException {
    try {
      return Session.open(to, options, Session.Kind.ORDINARY, deadline);
    } catch (LockedOutException full) {
      return Session.open(to, options, Session.Kind.RESERVED, deadline);
    }
  }

  Session connect(Upstream other, Deadline deadline) throws IOException {
    return Session.open(address(other.service()), options, Session.Kind.RESERVED, deadline);
  }
}
