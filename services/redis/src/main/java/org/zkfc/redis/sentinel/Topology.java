package org.zkfc.redis.sentinel;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.status.StatusSource;

/**
 * Who is master, and who replicates.
 *
 * <p>The term only says whom to ask, since any copy of it may be stale. A master is named once it
 * has said, after the client's question, that it is still the activated one: no successor is
 * promoted before it has stopped. If it is slow to say so, a renewal of its lease does as well.
 */
final class Topology {
  static final long LONG_AGO = Long.MIN_VALUE / 4;
  private static final Logger LOG = LogManager.getLogger(Topology.class);

  /** Less than any failover takes. It limits each server to 200 looks a second. */
  private static final long FRESH = MILLISECONDS.toNanos(5);

  /** Beyond the lease, a failover that has not happened by now is not worth waiting for. */
  private static final long FAILOVER = MILLISECONDS.toNanos(2000);

  /** The time that a successor has to claim the role, once a lease has run out. */
  private static final long CLAIM = MILLISECONDS.toNanos(500);

  /** What must be known before a command is answered. */
  enum Need {
    NOTHING,
    BEARING,
    MASTER,
    REPLICAS
  }

  private final StatusSource source;
  private final Executor workers;
  private final Executor loop;
  private final Runnable changed;
  private final Outsiders outsiders;
  private final long startedAt = System.nanoTime();
  private Map<String, Node> members = Map.of();
  private Bearing bearing = new Bearing(null, 0, "it is starting", false);
  private boolean byName;

  /** This member's lease ran out while it was master, and no renewal has been seen since. */
  private boolean lapsed;

  private long lease;
  private long termSeenAt;
  private long leaseEndsAt = LONG_AGO;
  private long renewedAt = LONG_AGO;
  private long doubtedSince = startedAt;
  private @Nullable Node master;

  /**
   * @param changed runs on the loop whenever a server has answered, or failed to
   */
  Topology(StatusSource source, Executor workers, Executor loop, Runnable changed) {
    this.source = source;
    this.workers = workers;
    this.loop = loop;
    this.changed = changed;
    this.outsiders = new Outsiders(workers);
  }

  void configure(Setup setup, SentinelPort port) {
    byName = port.hostnames();
    lease = setup.timing().leaseNanos();
    Map<String, Node> next = new LinkedHashMap<>();
    members.values().forEach(node -> node.probe.close());
    for (Member member : setup.members()) {
      InetSocketAddress address = member.service().address();
      Probe probe = port.probes().apply(address);
      Node node = members.get(member.id());
      node = node != null && node.address.equals(address) ? node : new Node(address, probe);
      node.probe = probe;
      next.put(member.id(), node);
    }
    members = next;
    outsiders.configure(port, List.copyOf(next.values()));
  }

  /** Takes in the controller's status and the latest answers. */
  void update(long now) {
    ControllerStatus status = source.controllerStatus();
    Bearing next = bearingFrom(status, now);
    if (!next.sameTerm(bearing)) {
      termSeenAt = now;
    } else if (status.leaseEndsAt() > leaseEndsAt) {
      renewedAt = now;
    }
    if (next.lost() != null && bearing.lost() == null) {
      LOG.warn("Sentinel's clients are sent to the other sidecars, as {}", next.lost());
    }
    leaseEndsAt = status.leaseEndsAt();
    bearing = next;
    Node named = named();
    if (named != null && named.lookedAt < termSeenAt) {
      look(named);
    }
    doubtedSince = master == null ? doubtedSince : now;
    master = named != null && confirmedAt(named, now) >= termSeenAt ? named : null;
  }

  /** ZooKeeper's client takes seconds to notice that it is cut off, and other signs come sooner. */
  private Bearing bearingFrom(ControllerStatus status, long now) {
    Bearing told = Bearing.of(status, now);
    String self = status.report().id();
    lapsed = !told.leaseRuns() && (lapsed || self.equals(status.report().active()));
    if (told.lost() != null) {
      return told;
    }
    if (lapsed) {
      return told.lost(Bearing.LAPSED);
    }
    if (told.active() != null && !members.containsKey(told.active())) {
      return told.lost("its file lacks member " + told.active());
    }
    boolean alone = members.size() > 1 && now - CLAIM > status.leaseEndsAt();
    for (Map.Entry<String, Node> member : members.entrySet()) {
      alone &= member.getKey().equals(self) || member.getValue().state(now) == Node.State.SILENT;
    }
    return alone ? told.lost("it reaches no other member") : told;
  }

  private @Nullable Node named() {
    return bearing.active() == null ? null : members.get(bearing.active());
  }

  /** When this server was last known to be the master. */
  private long confirmedAt(Node named, long now) {
    return switch (named.state(now)) {
      case ANSWERS -> named.sight != null && named.sight.activated() ? named.lookedAt : LONG_AGO;
      case REFUSES -> bearing.leaseRuns() ? named.lookedAt : LONG_AGO;
      case SILENT -> bearing.leaseRuns() ? renewedAt : LONG_AGO;
      case DOWN -> LONG_AGO;
    };
  }

  /** The master as of the last answers, for news. A question takes {@link #masterAsOf}. */
  @Nullable Node master() {
    return master;
  }

  /** Null unless one is known to have been the master when the question arrived, or later. */
  @Nullable Node masterAsOf(long askedAt, long now) {
    return master != null && confirmedAt(master, now) >= askedAt - FRESH ? master : null;
  }

  /** Whether waiting would make the answer no better. If it would, this sees that it will. */
  boolean settled(Need need, long askedAt, long now) {
    if (need == Need.NOTHING) {
      return true;
    }
    if (bearing.lost() != null) {
      return now - startedAt > FAILOVER;
    }
    if (need == Need.BEARING) {
      return true;
    }
    boolean settled = masterAsOf(askedAt, now) != null;
    Node named = named();
    if (!settled && named != null && named.lookedAt < now - FRESH) {
      look(named);
    }
    settled |= master == null && now - doubtedSince > lease + FAILOVER;
    if (need == Need.REPLICAS) {
      for (Node node : all()) {
        if (node.lookedAt < askedAt - FRESH) {
          look(node);
          settled &= node.equals(named) || !node.awaited(askedAt - FRESH, now);
        }
      }
    }
    return settled;
  }

  /** Called once a second. */
  void patrol(long now) {
    if (master != null && master.sight != null) {
      for (Node node : all()) {
        node.mark(master.sight.history(), written(master, node, now));
      }
    }
    lookAround(now);
  }

  /**
   * How much the master is known to have written. What cuts a replica's link may cut this sidecar's
   * too, so the other replicas bear witness. With no witness, only progress shows a live link.
   */
  private long written(Node master, Node judged, long now) {
    return all().stream()
        .filter(
            node ->
                node.equals(master)
                    ? node.state(now) != Node.State.SILENT
                    : !node.equals(judged) && node.replicates(master, now))
        .mapToLong(node -> node.sight == null ? 0 : node.sight.offset())
        .max()
        .orElse(Long.MAX_VALUE);
  }

  void lookAround(long now) {
    if (master != null) {
      outsiders.tend(master, now);
    }
    members.values().forEach(this::look);
    outsiders.all().forEach(this::look);
  }

  private void look(Node node) {
    node.look(byName, workers, loop, changed);
  }

  private List<Node> all() {
    List<Node> all = new ArrayList<>(members.values());
    all.addAll(outsiders.adopted());
    return all;
  }

  /** Every server that clients may know of, but this one. */
  List<Node> replicasOf(Node upstream) {
    List<Node> replicas = all();
    replicas.removeIf(
        node -> node.equals(upstream) || (node.sight != null && !node.sight.announced()));
    return replicas;
  }

  @Nullable Node member(@Nullable String id) {
    return id == null ? null : members.get(id);
  }

  Bearing bearing() {
    return bearing;
  }
}
