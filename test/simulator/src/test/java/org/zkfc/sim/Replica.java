package org.zkfc.sim;

import org.zkfc.health.ReplicationLink;

/** One process's side of replication: whom it copies from, and whom it lets copy. */
class Replica {
  private static final long NOBODY = -1;

  /** The sidecar that ran when it was last told whom to follow. */
  private SimSidecar toldBy;

  /** The process that it is connected to; null if none. */
  private SimService source;

  /** When the full copy that is under way will have arrived; 0 if there is none. */
  private long copiedAt;

  /** As with Redis, a new connection needs the login of the epoch that the source serves in. */
  private long login = NOBODY;

  private long admits = NOBODY;
  private long toldAt;
  private boolean loginSpoilt;
  private boolean stuck;

  private final SimService service;
  private final Host host;
  private final SimCluster cluster;
  private final World world;

  Replica(SimService service) {
    this.service = service;
    host = service.host;
    cluster = host.cluster;
    world = cluster.world;
  }

  void follow(String upstream, long epoch) {
    if (!upstream.equals(service.upstream) || stuck) {
      disconnect();
    }
    service.upstream = upstream;
    toldBy = host.sidecarDown() ? null : host.sidecar;
    toldAt = world.now();
    login = epoch;
    admits = NOBODY;
    loginSpoilt = false;
    stuck = false;
  }

  /** Copies from nobody, and takes new replicas. */
  void feed(long epoch) {
    detach();
    admits = epoch;
  }

  /** Replicas that are connected stay so, and get the last writes. */
  void admitNobody() {
    admits = NOBODY;
  }

  void detach() {
    service.upstream = null;
    disconnect();
  }

  void spoilLogin() {
    loginSpoilt = true;
    disconnect();
  }

  /** Nothing more arrives, though the link looks well. */
  void stick() {
    stuck = true;
  }

  private void disconnect() {
    source = null;
    copiedAt = 0;
  }

  /** By the sidecar that runs now, in this epoch or a later one, with no answer lost since. */
  boolean toldSince(long epoch) {
    return toldBy == host.sidecar && login >= epoch && !host.to(host).trouble.since(toldAt);
  }

  boolean linked() {
    return source != null && source.host.listener() == source && copiedAt == 0;
  }

  /** Whether it would get a write that was made now. */
  boolean copying() {
    return linked() && !stuck && !host.has(Quirk.LAGS);
  }

  ReplicationLink link() {
    String upstream = service.upstream == null || loginSpoilt ? "" : service.upstream;
    return new ReplicationLink(upstream, linked(), linked() ? "" : "the link is down");
  }

  void step() {
    if (service.upstream == null || service.promoted() || !service.running()) {
      return;
    }
    Host from = cluster.host(service.upstream);
    boolean open = from.to(host).open() && !from.kernel.shutTo(host);
    if (source != from.listener() || !open) {
      disconnect();
    }
    if (from.listener() == null || !from.service.running() || !open) {
      return;
    }
    if (source != null && copiedAt == 0 && !from.data.continues(host.data)) {
      disconnect();
    }
    if (source == null) {
      connect(from.service);
    }
    if (source == null || stuck || host.has(Quirk.LAGS) || world.now() < copiedAt) {
      return;
    }
    if (copiedAt != 0) {
      copiedAt = 0;
      world.log(service, "replaces " + host.data + " by a full copy of " + from.data);
      world.coverage.count(Coverage.Event.FULL_COPY);
      cluster.retention.overwriting(host, source);
      host.data = from.data;
    } else if (world.chance(0.8)) {
      host.data = from.data;
    }
  }

  private void connect(SimService to) {
    Data offered = to.host.data;
    boolean admitted =
        cluster.scenario.kind == Kind.CONNECTION_BOUND
            ? login == to.replica.admits
            : to.acting() || offered.position().compareTo(host.data.position()) >= 0;
    if (!admitted || loginSpoilt) {
      return;
    }
    source = to;
    if (!offered.continues(host.data) || (host.data.offset() == 0 && offered.offset() > 1)) {
      long time = host.has(Quirk.SLOW_COPIES) ? cluster.slowTime() : cluster.scenario.lease() / 16;
      copiedAt = world.now() + time;
    }
  }
}
