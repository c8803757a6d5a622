package org.zkfc.hadoop.cli;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceStatus;
import org.apache.hadoop.ha.ZKFCProtocol;
import org.jspecify.annotations.Nullable;
import org.zkfc.admin.Handover;
import org.zkfc.admin.Members;
import org.zkfc.admin.Terminal;
import org.zkfc.config.Setup;
import org.zkfc.config.Values;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.hadoop.config.Node;
import org.zkfc.hadoop.rpc.Dialer;

/**
 * Makes a node active where some controllers may be stock. Those know nothing of orders and take
 * any free lock, so they are asked to stay out of the election meanwhile.
 */
final class Takeover {
  /** A daemon that takes longer than this is unlikely to be in the election. */
  private static final Duration GLANCE = Duration.ofSeconds(2);

  private static final int REJOIN = -1;

  private final Site site;
  private final Node to;
  private final Terminal terminal;
  private final List<Node> ceded = new ArrayList<>();

  Takeover(Site site, Node to, Terminal terminal) {
    this.site = site;
    this.to = to;
    this.terminal = terminal;
  }

  /** Asks the node's own controller, stock or ours, which checks who is asking. */
  void throughItsController(boolean force) throws IOException {
    requireFit(force);
    new Dialer(to).tellController(ZKFCProtocol::gracefulFailover, site.timeouts().takeover());
  }

  /** Needs the right to write to ZooKeeper. */
  void throughZooKeeper(Setup setup, boolean force) throws IOException {
    requireFit(force);
    try (ClusterClient zooKeeper = ClusterClient.open(setup.zookeeper())) {
      ClusterView before = zooKeeper.view();
      if (to.controller() != null && !before.members().containsKey(to.id())) {
        if (force) {
          throughItsController(true);
          return;
        }
        throw new IOException("the sidecar of " + to.id() + " is not registered in ZooKeeper");
      }
      Node stockActive = silenceStockStandbys(before);
      if (stockActive != null && cedes(stockActive, before)) {
        awaitElection(before, zooKeeper);
      } else {
        Handover.run(setup, null, Members.named(setup, to.id()), force, terminal);
      }
    } finally {
      ceded.forEach(node -> tryToCede(node, REJOIN));
    }
    if (site.status(to).getState() != HAServiceState.ACTIVE) {
      throw new IOException(to.id() + " did not become active. See haadmin -status.");
    }
  }

  private void requireFit(boolean force) throws IOException {
    HAServiceStatus status = site.status(to);
    if (status.getState() == HAServiceState.OBSERVER) {
      throw new IOException(to.id() + " is an observer. Make it a standby first.");
    }
    if (!status.isReadyToBecomeActive() && !force) {
      throw new IOException(
          "%s is not ready to become active, and only zkfc's haadmin -failover --forceactive overrides that: %s"
              .formatted(to.id(), status.getNotReadyReason()));
    }
  }

  /** Returns the active, if no sidecar is registered for it. */
  private @Nullable Node silenceStockStandbys(ClusterView view) {
    Node active = null;
    for (Node node : site.cluster().nodes()) {
      if (node.controller() != null && !view.members().containsKey(node.id())) {
        HAServiceState state = new Dialer(node).stateIfKnown(GLANCE);
        if (state == HAServiceState.ACTIVE) {
          active = node;
        } else if (state == HAServiceState.STANDBY) {
          silence(node);
        }
      }
    }
    return active;
  }

  /** False if its controller is no stock one after all, but a sidecar that has died. */
  private boolean cedes(Node active, ClusterView view) throws IOException {
    site.cluster().nodes().stream()
        .filter(node -> view.members().containsKey(node.id()) && !node.id().equals(to.id()))
        .forEach(this::silence);
    ceded.add(active);
    try {
      cede(active, cedeMillis());
      return true;
    } catch (IOException e) {
      if (active.id().equals(view.active())) {
        return false;
      }
      throw new IOException(
          "the controller of %s did not give way: %s".formatted(active.id(), e.getMessage()), e);
    }
  }

  private void awaitElection(ClusterView before, ClusterClient zooKeeper) throws IOException {
    Duration limit = site.timeouts().takeover();
    long deadline = System.nanoTime() + limit.toNanos();
    while (true) {
      ClusterView view = zooKeeper.view();
      if (view.epoch() > before.epoch() && to.id().equals(view.active())) {
        return;
      }
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        MemberRecord member = view.members().get(to.id());
        throw new IOException(
            "%s is not active after %s: %s"
                .formatted(
                    to.id(),
                    Values.text(limit),
                    member == null ? "its sidecar has gone" : member.reason()));
      }
      zooKeeper.awaitChange(Duration.ofNanos(left));
    }
  }

  private void silence(Node standby) {
    if (tryToCede(standby, cedeMillis())) {
      ceded.add(standby);
    }
  }

  /** A controller that cannot be reached is most likely down, and a cede ends by itself. */
  private boolean tryToCede(Node node, int millis) {
    try {
      cede(node, millis);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private void cede(Node node, int millis) throws IOException {
    new Dialer(node)
        .tellController(controller -> controller.cedeActive(millis), site.timeouts().cede());
  }

  private int cedeMillis() {
    return (int) Math.min(site.timeouts().cede().toMillis(), Integer.MAX_VALUE);
  }
}
