package org.zkfc.redis.sentinel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.elector.Snapshot;
import org.zkfc.status.StatusSource;

/** The master, its replicas and the other Sentinel ports, under the configuration in force. */
final class Group {
  final StatusSource source;
  final Topology topology;
  final News news;
  final long startedAt = System.nanoTime();
  private @Nullable Setup setup;
  private @Nullable SentinelPort port;
  private String name = "";
  private final Map<String, InetSocketAddress> others = new LinkedHashMap<>();
  private final Map<InetSocketAddress, InetSocketAddress> located = new ConcurrentHashMap<>();
  private final AtomicBoolean locating = new AtomicBoolean();

  Group(StatusSource source, Topology topology, News news) {
    this.source = source;
    this.topology = topology;
    this.news = news;
  }

  void configure(Setup next, SentinelPort nextPort) {
    setup = next;
    port = nextPort;
    name = Resp.wire(nextPort.name());
    topology.configure(next, nextPort);
    others.clear();
    for (Member member : next.members()) {
      SentinelPort other = SentinelPort.of(member);
      if (other != null && !member.id().equals(nextPort.member())) {
        others.put(member.id(), other.address());
        located.putIfAbsent(other.address(), other.address());
      }
    }
    located.keySet().retainAll(others.values());
  }

  /** Looks up the other ports' names in the background, as a name server may hang. */
  void locateOthers(Executor workers) {
    boolean byName = port().hostnames();
    if (!locating.getAndSet(true)) {
      workers.execute(
          () -> {
            located.replaceAll((address, former) -> Node.announce(address, byName));
            locating.set(false);
          });
    }
  }

  InetSocketAddress announced(InetSocketAddress other) {
    return located.getOrDefault(other, other);
  }

  Setup setup() {
    return requireNonNull(setup);
  }

  SentinelPort port() {
    return requireNonNull(port);
  }

  String name() {
    return name;
  }

  /** By member. */
  Map<String, InetSocketAddress> others() {
    return others;
  }

  /** Without ZooKeeper that is not known, and a client does better to try it. */
  boolean mayRun(String member) {
    Snapshot snapshot = source.snapshot();
    return snapshot.obstacle() != null || snapshot.members().containsKey(member);
  }

  /** The master, or else the server to flag as down. */
  Node lastMaster() {
    Node named = topology.member(source.controllerStatus().report().active());
    return news.lastMaster(
        named != null ? named : requireNonNull(topology.member(port().member())));
  }

  /** Forty hexadecimal digits, which every sidecar works out alike. */
  String idOf(String member) {
    String hex =
        UUID.nameUUIDFromBytes((setup().cluster() + "/" + member).getBytes(UTF_8)).toString();
    return hex.replace("-", "") + hex.substring(0, 8);
  }
}
