package org.zkfc.redis.sentinel;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.zkfc.plumbing.HostAndPort;
import org.zkfc.redis.sentinel.Probe.Sight;

/** Sentinel's descriptions of servers, with its fields in its order. */
final class Records {
  private final Group group;
  private final long now = System.nanoTime();
  private final Node master;
  private final boolean up;

  Records(Group group, long askedAt) {
    this.group = group;
    master = group.lastMaster();
    up = group.topology.masterAsOf(askedAt, now) != null;
  }

  Map<String, String> master() {
    Map<String, String> fields = server(group.name(), master, "master", up);
    put(fields, "config-epoch", group.topology.bearing().epoch());
    put(fields, "num-slaves", group.topology.replicasOf(master).size());
    put(fields, "num-other-sentinels", group.others().size());
    put(fields, "quorum", (group.others().size() + 1) / 2 + 1);
    put(fields, "failover-timeout", group.setup().timing().transition().toMillis());
    put(fields, "parallel-syncs", Math.max(1, group.setup().members().size() - 1));
    return fields;
  }

  List<Map<String, String>> replicas() {
    return group.topology.replicasOf(master).stream().map(this::replica).toList();
  }

  /** Clients go by the flags alone, so a replica that does not replicate is flagged as down. */
  private Map<String, String> replica(Node node) {
    boolean good = up && node.replicates(master, now);
    Sight sight = node.sight;
    InetSocketAddress upstream = good ? master.announced : sight == null ? null : sight.upstream();
    Map<String, String> fields =
        server(HostAndPort.text(node.host(), node.port()), node, "slave", good);
    put(fields, "master-link-down-time", 0);
    put(fields, "master-link-status", good ? "ok" : "err");
    put(fields, "master-host", upstream == null ? "?" : upstream.getHostString());
    put(fields, "master-port", upstream == null ? 0 : upstream.getPort());
    put(fields, "slave-priority", sight == null ? 100 : sight.priority());
    put(fields, "slave-repl-offset", sight == null ? 0 : sight.offset());
    put(fields, "replica-announced", 1);
    return fields;
  }

  List<Map<String, String>> sentinels() {
    List<Map<String, String>> records = new ArrayList<>();
    group
        .others()
        .forEach(
            (member, address) -> {
              String id = group.idOf(member);
              Map<String, String> fields =
                  common(id, group.announced(address), id, "sentinel", group.mayRun(member), 0);
              put(fields, "last-hello-message", 0);
              put(fields, "voted-leader", "?");
              put(fields, "voted-leader-epoch", 0);
              records.add(fields);
            });
    return records;
  }

  private Map<String, String> server(String name, Node node, String role, boolean good) {
    Sight sight = node.sight;
    long age = NANOSECONDS.toMillis(now - Math.max(node.answeredAt, group.startedAt));
    Map<String, String> fields =
        common(name, node.announced, sight == null ? "" : sight.runId(), role, good, age);
    put(fields, "info-refresh", age);
    put(
        fields,
        "role-reported",
        sight == null ? role : sight.upstream() == null ? "master" : "slave");
    put(fields, "role-reported-time", age);
    return fields;
  }

  private Map<String, String> common(
      String name, InetSocketAddress address, String runId, String role, boolean good, long age) {
    Map<String, String> fields = new LinkedHashMap<>();
    put(fields, "name", name);
    put(fields, "ip", address.getHostString());
    put(fields, "port", address.getPort());
    put(fields, "runid", runId);
    put(fields, "flags", good ? role : "s_down," + role + ",disconnected");
    put(fields, "link-pending-commands", 0);
    put(fields, "link-refcount", 1);
    put(fields, "last-ping-sent", 0);
    put(fields, "last-ok-ping-reply", age);
    put(fields, "last-ping-reply", age);
    if (!good) {
      put(fields, "s-down-time", age);
    }
    put(fields, "down-after-milliseconds", group.setup().timing().lease().toMillis());
    return fields;
  }

  private static void put(Map<String, String> fields, String name, Object value) {
    fields.put(name, value.toString());
  }
}
