package org.zkfc.sim;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.Term;

/**
 * P7: a service that has been in office, and still acts, is told to stop only if another could take
 * over or a lease requires it. It is the decision that is judged, whether or not it lands.
 */
final class Sparing {
  private final SimCluster cluster;
  private final World world;
  private final Scenario scenario;

  /** Those whose last claim had a successor behind it. */
  private final Set<Host> rightfulClaimants = new HashSet<>();

  private final Map<Long, Term.Holder> activators = new HashMap<>();
  private SimService active;
  private boolean established;

  /** What has begun with good cause must be finished, even if that cause then passes. */
  private boolean deposed;

  Sparing(SimCluster cluster) {
    this.cluster = cluster;
    world = cluster.world;
    scenario = cluster.scenario;
  }

  void activated(SimService service, boolean wasActing) {
    if (!wasActing || service != active) {
      active = service;
      established = false;
      deposed = false;
    }
  }

  void written(Term term) {
    // A store that fences lets a survey pass over a silent active, which that new term deposes.
    if (term != null
        && term.holder() == null
        && scenario.kind == Kind.STORAGE_FENCED
        && working()) {
      // Nor can a survey tell the writer from a former one that has yet to notice.
      deposed |=
          term.epoch() > active.epoch && (hasCause(active.host) || cluster.acting().size() > 1);
    }
    if (active == null || term == null || term.holder() == null) {
      return;
    }
    Host holder = cluster.host(term.holder().member());
    established |= holder == active.host && term.active() != null && term.epoch() == active.epoch;
    // An activation that a sidecar finds unfinished when it starts is undone, as it may land late.
    if (term.stage() == Term.Stage.ACTIVATING) {
      established &=
          activators.computeIfAbsent(term.epoch(), e -> term.holder()).equals(term.holder());
    }
    deposed |= term.stage() == Term.Stage.PROVING && rightfulClaimants.contains(holder);
  }

  void claims(Host host) {
    // Nobody else can tell an adoption that was left unfinished from any other activation.
    boolean unfinished = cluster.term() != null && cluster.term().stage() == Term.Stage.ACTIVATING;
    if (!working() || unfinished || hasCause(host)) {
      rightfulClaimants.add(host);
    } else {
      rightfulClaimants.remove(host);
    }
  }

  void aboutTo(Host host, Request<?> request) {
    if (deposed || active == null || !active.host.id.equals(target(host, request))) {
      return;
    }
    if (!working()) {
      // The write that would put it in office may still be on its way.
      deposed = !established;
      return;
    }
    world.coverage.count(Coverage.Check.STOPPED_FOR_A_SUCCESSOR);
    if (!hasCause(host)) {
      throw new Violation(
          "P7",
          "%s sends %s to %s, which works, though nobody could take over"
              .formatted(host, request.getClass().getSimpleName(), active.host));
    }
    deposed = true;
  }

  private static String target(Host sender, Request<?> request) {
    if (request instanceof Request.StepDown stepDown) {
      return stepDown.member();
    }
    if (request instanceof Request.Fence fence) {
      return fence.suspect().member();
    }
    return request instanceof Request.Kill ? sender.id : null;
  }

  private boolean working() {
    return established && !active.dead() && active.acting();
  }

  private boolean hasCause(Host decider) {
    // So long may a standby's hang go unseen, and the news of it be on its way.
    long lately = world.now() - scenario.timing.healthTimeout().toNanos() - scenario.lease();
    return cluster.operator.forcedSince(lately)
        || cluster.exclusion.waived
        || leaseRequiresIt(lately)
        || cluster.hosts().stream().anyMatch(host -> couldTakeOver(host, decider, lately));
  }

  private boolean leaseRequiresIt(long lately) {
    Host host = active.host;
    if (scenario.kind == Kind.LEASE_ENFORCING && !host.vitals.answered(host, lately)) {
      return true;
    }
    return (scenario.leased() || scenario.selfFences || scenario.quorum())
        && (cluster.zookeeper.trouble.since(lately) || host.route.troubledSince(lately));
  }

  private boolean couldTakeOver(Host successor, Host decider, long lately) {
    if (successor == active.host || !successor.vitals.showedFitSince(lately)) {
      return false;
    }
    if (!scenario.replicates || scenario.quorum()) {
      return true;
    }
    if (active.host.vitals.answered(decider, lately)) {
      return successor.emptiedAt >= lately || has(successor, active.host.data.asOf(lately));
    }
    // It may copy from any other standby.
    Data due = cluster.freshness.due();
    return cluster.hosts().stream()
        .anyMatch(host -> host != active.host && (host.emptiedAt >= lately || has(host, due)));
  }

  private static boolean has(Host host, Data data) {
    return host.data.lacks(data) == 0;
  }
}
