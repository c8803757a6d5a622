package org.zkfc.hadoop.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.ha.HAServiceStatus;
import org.zkfc.admin.CommandException;
import org.zkfc.core.turn.Timing;
import org.zkfc.fencing.FenceException;
import org.zkfc.fencing.FenceTarget;
import org.zkfc.fencing.NodeFencer;
import org.zkfc.hadoop.config.Node;
import org.zkfc.hadoop.rpc.Dialer;
import org.zkfc.health.ServiceRefusedException;

/** {@code -failover} on a cluster with no controllers, where the command does their work. */
record ManualFailover(Site site, StateChangeRequestInfo source) {
  void run(Node from, Node to, boolean forceFence, boolean forceActive)
      throws CommandException, InterruptedException {
    NodeFencer fencer = site.fencers().of(from, to);
    check(from, to, forceActive);
    boolean fenced = !stepsDown(from) || forceFence;
    if (fenced) {
      fence(from, fencer);
    }
    try {
      site.transition(to, daemon -> daemon.transitionToActive(source));
    } catch (IOException e) {
      String outcome = fenced ? from.id() + " is fenced" : goBack(from, to, e);
      throw failure(
          "%s did not become active (%s); %s".formatted(to.id(), e.getMessage(), outcome));
    }
  }

  private void check(Node from, Node to, boolean forceActive) throws CommandException {
    if (from.id().equals(to.id())) {
      throw failure("both ids are " + to.id() + ". Name the active, then a standby.");
    }
    try {
      HAServiceStatus status = site.status(to);
      if (status.getState() != HAServiceState.STANDBY) {
        throw failure("%s is %s. Name a standby.".formatted(to.id(), status.getState()));
      }
      if (!status.isReadyToBecomeActive() && !forceActive) {
        throw failure(
            "%s is not ready (%s). Add --forceactive to go on."
                .formatted(to.id(), status.getNotReadyReason()));
      }
      new Dialer(to).tell(HAServiceProtocol::monitorHealth, site.timeouts().check());
    } catch (IOException e) {
      throw failure("%s is not healthy: %s".formatted(to.id(), e.getMessage()));
    }
    for (Node other : site.cluster().nodes()) {
      if (!other.id().equals(from.id()) && !other.id().equals(to.id()) && saysActive(other)) {
        throw failure("%s is the active, so name it first.".formatted(other.id()));
      }
    }
  }

  /** A third node that is silent is the operator's business: they said which one is active. */
  private boolean saysActive(Node node) {
    return new Dialer(node).stateIfKnown(site.timeouts().check()) == HAServiceState.ACTIVE;
  }

  private boolean stepsDown(Node node) {
    try {
      new Dialer(node)
          .tell(daemon -> daemon.transitionToStandby(source), site.timeouts().manualStepDown());
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private void fence(Node node, NodeFencer fencer) throws CommandException, InterruptedException {
    Timing timing = site.timeouts().timing();
    FenceTarget target =
        new FenceTarget(
            node.id(), node.address().getHostString(), node.address().getPort(), 0, false);
    List<String> failures = new ArrayList<>();
    for (int method = 0; method < fencer.methodNames().size(); method++) {
      try {
        fencer.fence(method, target, timing.fenceTimeout());
        return;
      } catch (FenceException e) {
        failures.add(fencer.methodNames().get(method) + ": " + e.getMessage());
      }
    }
    throw failure(
        "%s could not be fenced (%s)"
            .formatted(
                node.id(), failures.isEmpty() ? "it has no method" : String.join("; ", failures)));
  }

  /** An activation that got no answer may still land, so only a fence makes the way back safe. */
  private String goBack(Node from, Node to, IOException activation) throws InterruptedException {
    try {
      if (!stepsDown(to) || !(activation instanceof ServiceRefusedException)) {
        fence(to, site.fencers().of(to, from));
      }
      site.transition(from, daemon -> daemon.transitionToActive(source));
      return from.id() + " is active again";
    } catch (IOException | CommandException e) {
      return "nor is %s active again (%s)".formatted(from.id(), e.getMessage());
    }
  }

  private static CommandException failure(String why) {
    return new CommandException("Failover failed: " + why);
  }
}
