package org.zkfc.sim;

/** When a host last did not answer, and could or could not have taken over. The checks ask this. */
final class Vitals {
  private final Host host;
  private long serviceSilentAt;
  private long sidecarSilentAt;
  private long sidecarStillAt;
  private long shutAt = Long.MIN_VALUE;
  private long unfitAt;
  private long fitAt;
  private long serviceFitAt;
  private long sidecarRanAt;
  private long linkedAt;
  private long strayedAt;

  Vitals(Host host) {
    this.host = host;
  }

  /** Call it after each event. */
  void observe(long now) {
    if (!serviceAnswers()) {
      serviceSilentAt = now;
    }
    if (host.kernel.shut() && !host.kernel.hasDoor()) {
      shutAt = now;
    }
    if (!sidecarRuns()) {
      sidecarStillAt = now;
    }
    if (sidecarStillAt == now || host.has(Quirk.STATUS_BLOCKED)) {
      sidecarSilentAt = now;
    }
    serviceFitAt = serviceSilentAt != now && electable() ? now : serviceFitAt;
    sidecarRanAt = sidecarStillAt != now ? now : sidecarRanAt;
    if (serviceSilentAt != now && sidecarStillAt != now && electable()) {
      fitAt = now;
    } else {
      unfitAt = now;
    }
    if (host.cluster.scenario.replicates && host.service != null) {
      Replica replica = host.service.replica;
      linkedAt = replica.linked() || host.service.acting() ? now : linkedAt;
      strayedAt = replica.copying() || !host.cluster.replication.flowing() ? strayedAt : now;
    }
  }

  private boolean serviceAnswers() {
    SimService service = host.listener();
    return service != null
        && service.running()
        && service.busyFor() == 0
        && !host.has(Quirk.LOCKED_OUT);
  }

  private boolean sidecarRuns() {
    return !host.sidecarDown() && host.sidecar.control.running() && host.sidecar.workers.running();
  }

  private boolean electable() {
    return host.priority > 0
        && !host.has(Quirk.UNHEALTHY)
        && !host.has(Quirk.OBSTACLE)
        && !host.has(Quirk.OBSERVER);
  }

  /** At some time since then it could have been made active, whatever its data. */
  boolean wasFitSince(long instant) {
    return fitAt >= instant;
  }

  /** As {@link #wasFitSince}, but its sidecar may have passed on a poll only after a stall. */
  boolean showedFitSince(long instant) {
    return serviceFitAt >= instant && sidecarRanAt >= instant;
  }

  boolean wasLinkedSince(long instant) {
    return linkedAt >= instant;
  }

  /** All along, for as long as there was an active to copy from. */
  boolean copiedSince(long instant) {
    return strayedAt < instant;
  }

  boolean sidecarRanSince(long instant) {
    return sidecarStillAt < instant;
  }

  boolean fitSince(long instant) {
    return unfitAt < instant;
  }

  boolean serviceAnsweredSince(long instant) {
    return serviceSilentAt < instant;
  }

  boolean sidecarAnswered(Host asker, long since) {
    return sidecarSilentAt < since && reached(asker, since);
  }

  /** Whether all along the asker could have had the service's status, one way or the other. */
  boolean answered(Host asker, long since) {
    boolean direct =
        asker == host || (host.cluster.scenario.kind.traits().reachableByPeers() && shutAt < since);
    // A poll that was lost keeps its sidecar from knowing anything until it times out.
    long polledSince = since - host.cluster.scenario.timing.healthTimeout().toNanos();
    return serviceSilentAt < since
        && reached(asker, since)
        && (direct || (sidecarSilentAt < since && reached(host, polledSince)));
  }

  private boolean reached(Host asker, long since) {
    return !asker.to(host).trouble.since(since)
        && !host.to(asker).trouble.since(since)
        && asker.sidecar.plan.priorities().containsKey(host.id);
  }
}
