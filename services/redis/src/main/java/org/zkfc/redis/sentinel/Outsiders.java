package org.zkfc.redis.sentinel;

import static java.util.concurrent.TimeUnit.HOURS;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Addresses;
import org.zkfc.redis.sentinel.Probe.Sight;

/** Replicas that are no members. They are learnt from the master, and follow each new one. */
final class Outsiders {
  private static final Logger LOG = LogManager.getLogger(Outsiders.class);
  private static final int MAX = 64;
  private static final long FORGET_AFTER = HOURS.toNanos(1);

  private static final class Outsider {
    final Node node;
    long listedAt;

    /** It has been seen to hold this cluster's data, and so is not a stranger at that address. */
    boolean adopted;

    Outsider(Node node) {
      this.node = node;
    }
  }

  private final Executor workers;
  private final Map<InetSocketAddress, Outsider> byAddress = new LinkedHashMap<>();
  private final Set<InetSocketAddress> redirecting = ConcurrentHashMap.newKeySet();
  private List<Node> members = List.of();
  private @Nullable SentinelPort port;

  Outsiders(Executor workers) {
    this.workers = workers;
  }

  void configure(SentinelPort next, List<Node> nextMembers) {
    port = next;
    members = nextMembers;
    for (Node node : all()) {
      node.probe.close();
      node.probe = next.probes().apply(node.address);
    }
  }

  void tend(Node master, long now) {
    if (master.sight == null || port == null) {
      return;
    }
    for (InetSocketAddress address : master.sight.replicas()) {
      if (!byAddress.containsKey(address) && !isMember(address) && byAddress.size() < MAX) {
        byAddress.put(address, new Outsider(new Node(address, port.probes().apply(address))));
      }
      Outsider listed = byAddress.get(address);
      if (listed != null) {
        listed.listedAt = now;
      }
    }
    for (Outsider outsider : new ArrayList<>(byAddress.values())) {
      Node node = outsider.node;
      Sight sight = node.sight;
      boolean promoted = sight != null && sight.upstream() == null && outsider.listedAt != now;
      if (promoted || isMember(node.address) || now - outsider.listedAt > FORGET_AFTER) {
        byAddress.remove(node.address);
        node.probe.close();
      } else if (sight != null && isMember(sight.runId())) {
        outsider.adopted = false;
      } else if (outsider.listedAt == now && node.replicates(master, now)) {
        outsider.adopted = true;
      } else if (outsider.adopted && node.state(now) == Node.State.ANSWERS) {
        redirect(node, master.announced);
      }
    }
  }

  private boolean isMember(InetSocketAddress address) {
    return members.stream().anyMatch(m -> m.address.equals(address) || m.announced.equals(address));
  }

  /** A master lists a replica by the address that it connects from, which may be another. */
  private boolean isMember(String runId) {
    return members.stream().anyMatch(m -> m.sight != null && m.sight.runId().equals(runId));
  }

  private void redirect(Node node, InetSocketAddress master) {
    if (!redirecting.add(node.address)) {
      return;
    }
    List<InetSocketAddress> ours = members.stream().map(member -> member.address).toList();
    Probe probe = node.probe;
    String replica = Addresses.text(node.address);
    workers.execute(
        () -> {
          try {
            if (probe.redirect(master, ours, Node.TIMEOUT)) {
              LOG.info("pointed the replica at {} to {}", replica, Addresses.text(master));
            }
          } catch (IOException e) {
            // It is tried again in a second, and -check names the replica.
            LOG.debug("cannot point {} at the master: {}", replica, e.getMessage());
          } finally {
            redirecting.remove(node.address);
          }
        });
  }

  Collection<Node> all() {
    return byAddress.values().stream().map(outsider -> outsider.node).toList();
  }

  Collection<Node> adopted() {
    return byAddress.values().stream().filter(o -> o.adopted).map(o -> o.node).toList();
  }
}
