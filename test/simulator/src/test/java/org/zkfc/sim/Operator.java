package org.zkfc.sim;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.zookeeper.Znodes;

/** Does what haadmin does to the znodes. It never confirms anything that is not true. */
final class Operator {
  private static final Layout LAYOUT = SimSidecar.LAYOUT;

  /** The last order, whether or not it still stands. */
  FailoverOrder order;

  long orderedAt = Long.MIN_VALUE;
  long orderEndedAt = Long.MIN_VALUE;
  private long forcedAt = Long.MIN_VALUE;

  /** What haadmin would have printed for the last order; null while it waits. */
  String verdict;

  private final SimCluster cluster;
  private final World world;
  private int orders;

  Operator(SimCluster cluster) {
    this.cluster = cluster;
    world = cluster.world;
  }

  Control control() {
    return requireNonNullElse(cluster.read(LAYOUT.control(), Control.class), Control.NONE);
  }

  void pause(boolean paused) {
    world.log("operator", paused ? "pauses" : "resumes");
    write(control().pausing(paused));
  }

  void drain(String member, boolean drained) {
    if (control().drains(member) != drained) {
      world.log("operator", (drained ? "drains " : "undrains ") + member);
      write(control().draining(member, drained));
    }
  }

  void confirmFenced(String member) {
    Map<String, MemberRecord> members = new TreeMap<>();
    for (Host host : cluster.hosts()) {
      members.compute(host.id, (id, none) -> cluster.read(LAYOUT.member(id), MemberRecord.class));
    }
    ClusterView view = new ClusterView(cluster.term(), members, control(), null);
    Term term = view.credibleTerm();
    if (term != null && term.suspect(member) == null) {
      return;
    }
    world.log("operator", "confirms that " + member + " is down");
    long epoch = term == null ? Control.NO_TERM : term.suspect(member).epoch();
    write(control().confirming(member, epoch, view.highestEpoch()));
  }

  /** With every sidecar stopped. The members that are switched off are confirmed. */
  void format() {
    world.log("operator", "formats");
    long floor =
        Math.max(control().epochFloor(), cluster.term() == null ? 0 : cluster.term().epoch());
    floor = Math.max(floor, SimCluster.WALL_AT_START + world.now() / World.MILLISECOND);
    cluster.zookeeper.delete(
        LAYOUT.term(), LAYOUT.lock(), LAYOUT.breadcrumb(), LAYOUT.members(), LAYOUT.control());
    Map<String, Long> confirmed = new TreeMap<>();
    cluster.hosts().stream()
        .filter(host -> !host.on())
        .forEach(host -> confirmed.put(host.id, Control.NO_TERM));
    write(new Control(false, confirmed, floor));
  }

  boolean forcedSince(long instant) {
    return forcedAt >= instant || (waiting() && order.force());
  }

  boolean waiting() {
    return order != null && verdict == null;
  }

  void failover(String to, boolean force) {
    Term term = cluster.term();
    if (waiting() || (term == null && !force)) {
      return;
    }
    world.log("operator", "orders a failover to " + to + (force ? " by force" : ""));
    order = new FailoverOrder("order" + ++orders, to, term == null ? 0 : term.epoch(), force);
    orderedAt = world.now();
    verdict = null;
    if (cluster.zookeeper.tree().node(LAYOUT.control()) == null) {
      write(Control.NONE);
    }
    cluster.zookeeper.apply(
        List.of(new Znodes.Create(LAYOUT.order(), ZnodeCodec.encode(order), false)), 0);
    await();
  }

  private void await() {
    Term term = cluster.term();
    String active = term == null ? null : term.active();
    forcedAt = order.force() ? world.now() : forcedAt;
    if (order.to().equals(active)) {
      verdict = "done";
    } else if (term != null
        && term.refusal() != null
        && term.refusal().order().equals(order.id())) {
      verdict = term.refusal().reason();
    } else if (active != null && term.epoch() > order.epoch()) {
      verdict = term.succession().cause();
    } else if (world.now() - orderedAt > 2 * cluster.scenario.timing.transition().toNanos()) {
      verdict = "timed out";
    } else {
      world.after(cluster.scenario.lease() / 20, this::await);
      return;
    }
    world.log("operator", "is told: " + verdict);
    orderEndedAt = world.now();
    cluster.zookeeper.delete(LAYOUT.order());
  }

  private void write(Control control) {
    for (String path : LAYOUT.lineage()) {
      cluster.zookeeper.apply(List.of(new Znodes.Create(path, new byte[0], false)), 0);
    }
    cluster.put(LAYOUT.control(), ZnodeCodec.encode(control));
  }
}
