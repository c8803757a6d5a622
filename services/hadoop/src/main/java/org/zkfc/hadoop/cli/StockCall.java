package org.zkfc.hadoop.cli;

import static org.zkfc.hadoop.cli.StockCommands.FORCE_ACTIVE;
import static org.zkfc.hadoop.cli.StockCommands.FORCE_FENCE;
import static org.zkfc.hadoop.cli.StockCommands.FORCE_MANUAL;
import static org.zkfc.hadoop.cli.StockCommands.FORCE_UNREADY;

import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.commons.cli.CommandLine;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.ha.HealthCheckFailedException;
import org.apache.hadoop.ha.ServiceFailedException;
import org.zkfc.admin.CommandException;
import org.zkfc.admin.Members;
import org.zkfc.admin.Successor;
import org.zkfc.admin.Terminal;
import org.zkfc.config.Setup;
import org.zkfc.hadoop.config.Node;
import org.zkfc.hadoop.rpc.Dialer;
import org.zkfc.hadoop.rpc.Failures;

/** One run of one of the {@link StockCommands}. Only a failover may need ZooKeeper. */
record StockCall(Site site, Setup setup, CommandLine line, Terminal terminal) {
  void getServiceState() throws IOException {
    terminal.print(site.status(node(0)).getState().toString());
  }

  /** Succeeds even if a node is down, as scripts written for stock Hadoop expect. */
  void getAllServiceState() {
    for (Node node : site.cluster().nodes()) {
      String state;
      try {
        state = site.status(node).getState().toString();
      } catch (IOException e) {
        state = "Failed to connect: " + e.getMessage();
      }
      InetSocketAddress address = Node.resolve(node.address());
      terminal.print(
          "%-50s %-10s".formatted(address.getHostName() + ":" + address.getPort(), state));
    }
  }

  void checkHealth() throws IOException, CommandException {
    try {
      new Dialer(node(0)).tell(HAServiceProtocol::monitorHealth, site.timeouts().check());
    } catch (IOException e) {
      if (Failures.is(e, HealthCheckFailedException.class)) {
        throw new CommandException("Health check failed: " + e.getMessage());
      }
      throw e;
    }
  }

  void transitionToActive() throws IOException, CommandException {
    Node node = node(0);
    StateChangeRequestInfo source = byHand();
    if (!line.hasOption(FORCE_ACTIVE)) {
      for (Node other : site.cluster().nodes()) {
        if (!other.id().equals(node.id())) {
          requireInactive(other);
        }
      }
    }
    site.transition(node, daemon -> daemon.transitionToActive(source));
  }

  private void requireInactive(Node other) throws CommandException {
    try {
      if (site.status(other).getState() == HAServiceState.ACTIVE) {
        throw new CommandException(
            "transitionToActive: Node %s is already active. Use -failover.".formatted(other.id()));
      }
    } catch (IOException e) {
      throw new CommandException(
          "transitionToActive: Node %s may be active (%s). If you know that it is down, add --forceactive."
              .formatted(other.id(), e.getMessage()));
    }
  }

  void transitionToStandby() throws IOException, CommandException {
    Node node = node(0);
    StateChangeRequestInfo source = byHand();
    site.transition(node, daemon -> daemon.transitionToStandby(source));
  }

  void transitionToObserver() throws IOException, CommandException {
    Node node = node(0);
    StateChangeRequestInfo source = byHand();
    try {
      site.transition(node, daemon -> daemon.transitionToObserver(source));
    } catch (IOException e) {
      if (Failures.is(e, ServiceFailedException.class)) {
        throw new CommandException("transitionToObserver failed! " + e.getMessage());
      }
      throw e;
    }
  }

  void failover() throws IOException, CommandException, InterruptedException {
    int count = line.getArgList().size();
    boolean force = line.hasOption(FORCE_UNREADY);
    if (!site.cluster().automatic()) {
      if (count != 2) {
        throw new CommandException("failover: with automatic failover off, name FROM and TO.");
      }
      Node from = node(0);
      Node to = node(1);
      new ManualFailover(site, source()).run(from, to, line.hasOption(FORCE_FENCE), force);
      terminal.print("Failover from %s to %s successful".formatted(from.id(), to.id()));
      return;
    }
    if (line.hasOption(FORCE_FENCE)) {
      throw new CommandException(
          "--forcefence is not supported with automatic failover: the controllers fence when they must.");
    }
    line.getArgList().forEach(id -> Members.named(setup, id));
    Node to =
        count > 0
            ? node(count - 1)
            : site.cluster().node(Successor.best(site.setupWithoutFencing()).id());
    confirmIfForcedByHand();
    if (force) {
      terminal.confirm(
          line,
          "Make %s active even if it is in safe mode? The cluster then refuses writes."
              .formatted(to.id()));
    }
    Takeover takeover = new Takeover(site, to, terminal);
    if (force || to.controller() == null) {
      takeover.throughZooKeeper(site.setupWithoutFencing(), force);
    } else {
      takeover.throughItsController(false);
    }
    terminal.print("Failover to " + to.describe() + " successful");
  }

  private Node node(int operand) {
    return site.cluster().node(Members.named(setup, line.getArgList().get(operand)).id());
  }

  private StateChangeRequestInfo byHand() throws CommandException {
    if (site.cluster().automatic() && !line.hasOption(FORCE_MANUAL)) {
      throw new CommandException(
          "Automatic failover is enabled for %s, and a transition by hand could leave two actives. Use -failover, or add --forcemanual."
              .formatted(setup.cluster()));
    }
    return source();
  }

  private StateChangeRequestInfo source() throws CommandException {
    confirmIfForcedByHand();
    return new StateChangeRequestInfo(
        line.hasOption(FORCE_MANUAL)
            ? RequestSource.REQUEST_BY_USER_FORCED
            : RequestSource.REQUEST_BY_USER);
  }

  private void confirmIfForcedByHand() throws CommandException {
    if (line.hasOption(FORCE_MANUAL)) {
      terminal.confirm(
          line,
          "--forcemanual goes round the controllers. That can leave two actives, which may corrupt the data. Go on?");
    }
  }
}
