package org.zkfc.health;

import java.io.IOException;
import java.net.ConnectException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.zkfc.health.HiddenHolder.Witness;
import org.zkfc.health.ProcFs.Holder;
import org.zkfc.health.ProcFs.Listener;
import org.zkfc.plumbing.HostNames;

/**
 * The local processes that get the connections to an address.
 *
 * @param holders oldest first
 * @param uid the user that the oldest runs as
 */
record PortOwner(InetSocketAddress address, ProcessId process, List<Holder> holders, long uid) {
  private static final int KNOCK_MILLIS = 20;

  /** Programs that listen on another's behalf: their death would not stop the service. */
  private static final Pattern FORWARDERS =
      Pattern.compile(
          "docker-proxy|rootless(port|kit).*|slirp4netns|pas(ta|st)(\\..*)?|conmon|kubectl"
              + "|ssh|sshd.*|socat|haproxy|nginx|envoy|stunnel.*|systemd.*|x?inetd");

  /**
   * @throws IOException saying why no process can be taken for the service
   */
  static PortOwner find(InetSocketAddress address, ProcFs proc, Witness witness)
      throws IOException {
    String scope = proc.scope();
    InetSocketAddress local = resolveLocal(address);
    List<Listener> listeners = listeners(local, proc);
    if (listeners.isEmpty()) {
      throw new IOException("nothing listens there in this network namespace");
    }
    List<Long> sockets = listeners.stream().map(Listener::socket).toList();
    List<Holder> holders = proc.holders(sockets);
    List<Long> inSight = holders.stream().map(Holder::socket).toList();
    for (Listener listener : listeners) {
      if (!inSight.contains(listener.socket())) {
        // A witness knows of one process, and a shared port may have more.
        holders =
            List.of(HiddenHolder.of(listener, sockets.size() == 1 ? witness : Witness.NONE, proc));
      }
    }
    for (Holder holder : holders) {
      requireService(holder.process());
    }
    List<ProcessId.Task> tasks = tasks(holders);
    if (Math.max(tasks.size(), sockets.size()) > ProcessId.MAX_TASKS) {
      throw new IOException("over " + ProcessId.MAX_TASKS + " processes or sockets share the port");
    }
    return new PortOwner(
        local, new ProcessId(scope, tasks, sockets), holders, proc.uid(tasks.get(0).pid()));
  }

  /** The cheap way to tell that the port has not changed hands. */
  Holder oldest() {
    return holders.get(0);
  }

  /** Leaves out those that have let go of the port, as long as the oldest keeps it. */
  PortOwner withoutLeavers(ProcFs proc) {
    if (process.tasks().size() == 1) {
      return this;
    }
    List<Holder> kept = holders.stream().filter(proc::stillHolds).toList();
    if (kept.size() == holders.size() || !proc.stillHolds(oldest())) {
      return this;
    }
    return new PortOwner(
        address, new ProcessId(process.scope(), tasks(kept), process.sockets()), kept, uid);
  }

  /** Whether no socket but its own listens there, as one would after a reload. */
  boolean listensAlone(ProcFs proc) throws IOException {
    return listeners(address, proc).stream()
        .map(Listener::socket)
        .allMatch(process.sockets()::contains);
  }

  private static List<ProcessId.Task> tasks(List<Holder> holders) {
    return holders.stream().map(holder -> holder.process().task()).distinct().toList();
  }

  /** True shows in microseconds that nothing listens, which /proc takes milliseconds to tell. */
  boolean portRefuses() {
    try (SocketChannel channel = SocketChannel.open()) {
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
      channel.socket().connect(address, KNOCK_MILLIS);
      return false;
    } catch (IOException e) {
      return e instanceof ConnectException;
    }
  }

  static void requireService(ProcFs.Stat process) throws IOException {
    long pid = process.task().pid();
    if (pid == 1) {
      throw new IOException(
          "process 1 holds the port; start the service under an init, as with docker --init, and let it open the port itself");
    }
    if (pid == ProcessHandle.current().pid()) {
      throw new IOException("the sidecar itself holds the port");
    }
    if (FORWARDERS.matcher(process.name()).matches()) {
      throw new IOException(
          "a port forwarder holds the port (%s); name the service's own address and port"
              .formatted(process.name()));
    }
  }

  static InetSocketAddress resolveLocal(InetSocketAddress address) throws IOException {
    InetAddress named = HostNames.addressOf(address.getHostString());
    InetAddress host = named.isAnyLocalAddress() ? InetAddress.getLocalHost() : named;
    if (!host.isLoopbackAddress() && NetworkInterface.getByInetAddress(host) == null) {
      throw new IOException("that is not an address of this host");
    }
    return new InetSocketAddress(host, address.getPort());
  }

  /** The sockets that get the connections to a resolved address. */
  static List<Listener> listeners(InetSocketAddress address, ProcFs proc) throws IOException {
    InetAddress host = address.getAddress();
    List<Listener> onPort =
        proc.listeners().stream().filter(listener -> listener.port() == address.getPort()).toList();
    // The kernel's order: the exact address, IPv4's wildcard, then IPv6's, which serves both.
    List<Predicate<InetAddress>> preferences =
        List.of(
            host::equals,
            bound ->
                bound.isAnyLocalAddress()
                    && bound instanceof Inet4Address
                    && host instanceof Inet4Address,
            bound -> bound.isAnyLocalAddress() && !(bound instanceof Inet4Address));
    for (Predicate<InetAddress> serves : preferences) {
      List<Listener> sockets =
          onPort.stream()
              .filter(listener -> serves.test(listener.address()))
              .distinct()
              .sorted(Comparator.comparingLong(Listener::socket))
              .toList();
      if (!sockets.isEmpty()) {
        return sockets;
      }
    }
    return List.of();
  }
}
