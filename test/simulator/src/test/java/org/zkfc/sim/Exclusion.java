package org.zkfc.sim;

import java.util.ArrayList;
import java.util.List;
import org.zkfc.elector.state.Term;

/** P1 and P2: one service acts at a time, in ever higher epochs. And a pause means what it says. */
final class Exclusion {
  /** For stories in which an operator breaks the rules by hand. */
  boolean waived;

  /** A service has outlived its lease because its gate's rules were gone. */
  boolean breached;

  long highestTerm;

  private final SimCluster cluster;
  private final List<SimService> activated = new ArrayList<>();
  private SimService writer;
  private long highestEpoch;
  private Host highestAt;
  private boolean adopted;

  Exclusion(SimCluster cluster) {
    this.cluster = cluster;
  }

  void activated(SimService service, boolean wasActing) {
    if (!activated.contains(service)) {
      activated.add(service);
    }
    if (cluster.scenario.kind == Kind.STORAGE_FENCED) {
      takeStorage(service);
      return;
    }
    check();
    // One that lands late behind a shut gate is heard by nobody.
    if (service.host.kernel.shut() && service.epoch < highestEpoch) {
      return;
    }
    cluster.world.coverage.count(Coverage.Check.EPOCH_ROSE);
    // An adoption that failed is tried again in its epoch. A script takes whatever process is
    // there.
    boolean repeatable = adopted || cluster.scenario.kind == Kind.SCRIPT;
    boolean again = wasActing || (repeatable && service.host == highestAt);
    if (service.epoch < highestEpoch + (again ? 0 : 1)) {
      throw new Violation(
          "P2", service + " acts in epoch " + service.epoch + " after " + highestEpoch);
    }
    highestEpoch = service.epoch;
    highestAt = service.host;
    adopted = wasActing;
  }

  /** The store has one writer by itself. A former one dies at its next write. */
  private void takeStorage(SimService service) {
    writer = service;
    for (SimService former : activated) {
      if (former != service && former.acting()) {
        former.host.trouble.lasts(cluster.scenario.lease());
        former.thread.after(
            cluster.world.between(0, cluster.scenario.lease()),
            () -> {
              if (former.acting() && writer != former) {
                former.exit();
              }
            });
      }
    }
  }

  void check() {
    if (activated.size() > 1) {
      activated.removeIf(service -> !service.promoted());
      List<SimService> acting = activated.stream().filter(SimService::acting).toList();
      if (acting.size() > 1 && !waived && cluster.scenario.kind != Kind.STORAGE_FENCED) {
        throw new Violation("P1", "two services act at once: " + acting);
      }
    }
    if (cluster.scenario.floats) {
      List<Host> answering =
          cluster.hosts().stream().filter(host -> host.kernel.answersForAddress()).toList();
      if (answering.size() > 1) {
        throw new Violation("P1", "two hosts answer for the address: " + answering);
      }
    }
  }

  void written(Term before, Term after) {
    highestTerm = Math.max(highestTerm, after == null ? 0 : after.epoch());
    if (before == null || after == null) {
      return;
    }
    if (after.epoch() < before.epoch()) {
      throw new Violation(
          "P2", "the term fell from epoch " + before.epoch() + " to " + after.epoch());
    }
    boolean claim = after.epoch() > before.epoch() && after.stage() == Term.Stage.PROVING;
    Operator operator = cluster.operator;
    boolean elected =
        claim || (before.stage() == Term.Stage.PROVING && after.stage() == Term.Stage.ACTIVATING);
    if (elected && operator.control().drained() != null) {
      String member = after.holder().member();
      cluster.world.coverage.count(Coverage.Check.NOT_DRAINED);
      if (operator.control().drains(member) && !member.equals(before.succession().returnTo())) {
        throw new Violation("drain", member + " was elected while it was drained");
      }
    }
    long staleView = cluster.world.now() - 10 * cluster.scenario.lease();
    if (claim && !operator.waiting() && operator.orderEndedAt < staleView) {
      cluster.world.coverage.count(Coverage.Check.NOT_PAUSED);
      if (operator.control().paused()) {
        throw new Violation("pause", after.holder() + " claimed while the cluster was paused");
      }
    }
  }
}
