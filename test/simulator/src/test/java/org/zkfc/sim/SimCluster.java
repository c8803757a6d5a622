package org.zkfc.sim;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.Term;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.health.Role;

/**
 * Hosts, ZooKeeper and an operator in virtual time, with the promises checked after every event.
 */
final class SimCluster {
  static final long WALL_AT_START = 1_000_000;

  final World world;
  final Scenario scenario;
  final SimZooKeeper zookeeper;
  final Operator operator;
  final Replication replication;
  final Exclusion exclusion;
  final Freshness freshness;
  final Stability stability;
  final Retention retention;
  final Sparing sparing;
  final Grants grants;
  final Backups backups;
  final Commits commits;

  /** Hears of each request before it is sent, so that a fault can strike at that very step. */
  BiConsumer<Host, Request<?>> onStep = (host, request) -> {};

  /** How long slow things take; 0 draws it afresh each time. */
  long slowness;

  int promotions;

  private final List<Host> hosts = new ArrayList<>();
  private Znodes.Node termNode;
  private Term term;

  SimCluster(World world, Scenario scenario) {
    this.world = world;
    this.scenario = scenario;
    zookeeper = new SimZooKeeper(world, scenario.timing.session().toNanos());
    scenario.priorities.keySet().forEach(id -> hosts.add(new Host(this, id)));
    operator = new Operator(this);
    replication = new Replication(this);
    exclusion = new Exclusion(this);
    freshness = new Freshness(this);
    stability = new Stability(this);
    retention = new Retention(this);
    sparing = new Sparing(this);
    grants = new Grants(this);
    Candour candour = new Candour(this);
    world.every(scenario.lease() / 4, () -> hosts.forEach(candour::check));
    backups = new Backups(this);
    commits = new Commits(this);
    zookeeper.onChange(this::znodesChanged);
    world.afterEachEvent(
        () -> {
          for (Host host : hosts) {
            if (scenario.gated && host.service != null) {
              host.service.observeGate();
            }
            host.vitals.observe(world.now());
          }
          exclusion.check();
          freshness.observe();
          stability.check();
        });
    world.coverage.count(scenario.kind);
    world.log("scenario", scenario);
  }

  List<Host> hosts() {
    return hosts;
  }

  Host host(String id) {
    for (Host host : hosts) {
      if (host.id.equals(id)) {
        return host;
      }
    }
    throw new IllegalArgumentException(id);
  }

  long slowTime() {
    return slowness > 0
        ? slowness
        : world.between(0, scenario.lease() * (world.chance(0.5) ? 1 : 9));
  }

  void aboutTo(Host host, Request<?> request) {
    if (request instanceof Request.WriteTerm write
        && write.write().term().stage() == Term.Stage.PROVING) {
      stability.claimSent();
      if (write.write().term().epoch() != host.sidecar.shownEpoch) {
        freshness.claims(host);
        retention.claims(host);
        sparing.claims(host);
      }
    }
    backups.aboutTo(host, request);
    sparing.aboutTo(host, request);
    grants.aboutTo(host, request);
    onStep.accept(host, request);
  }

  void activated(SimService service, boolean wasActing) {
    backups.activated(service);
    if (!wasActing) {
      promotions++;
      freshness.promoted(service);
      if (!scenario.quorum()) {
        retention.promoted(service.host);
      }
    }
    sparing.activated(service, wasActing);
    stability.activated(service, wasActing);
  }

  /** What comes next is no successor of the term that there was. */
  void forgetTerm() {
    term = null;
    termNode = null;
    freshness.written(null);
  }

  /** The term as ZooKeeper's leader has it; null if it is missing or damaged. */
  Term term() {
    return term;
  }

  <T extends Record> T read(String path, Class<T> type) {
    Znodes.Node node = zookeeper.tree().node(path);
    try {
      return node == null ? null : ZnodeCodec.decode(node.data(), type);
    } catch (ZnodeCodec.UnreadableException e) {
      return null;
    }
  }

  /** Writes a znode by hand. */
  void put(String path, byte[] data) {
    boolean exists = zookeeper.tree().node(path) != null;
    zookeeper.apply(
        List.of(exists ? new Znodes.Update(path, data, -1) : new Znodes.Create(path, data, false)),
        0);
  }

  private void znodesChanged() {
    String path = SimSidecar.LAYOUT.term();
    Znodes.Node node = zookeeper.tree().node(path);
    if (Objects.equals(node, termNode)) {
      return;
    }
    Term before = term;
    boolean renewal =
        node != null && termNode != null && Arrays.equals(node.data(), termNode.data());
    termNode = node;
    term = renewal ? before : read(path, Term.class);
    if (world.traced() && !renewal && !describe(term).equals(describe(before))) {
      world.log("zookeeper", describe(term));
    }
    exclusion.written(before, term);
    freshness.written(term);
    sparing.written(term);
    grants.written(term);
    backups.written(term);
  }

  private static String describe(Term term) {
    if (term == null) {
      return "has no term";
    }
    return "term %d %s %s suspects=%s prefer=%s"
            .formatted(
                term.epoch(),
                term.stage(),
                term.holder() == null ? "-" : term.holder().incarnation(),
                term.suspects().stream()
                    .map(
                        s ->
                            s.member()
                                + (s.presumed() ? "?" : "@" + s.epoch())
                                + (s.unanswered() ? "!" : ""))
                    .toList(),
                term.succession().prefer())
        + (term.quorum() == null ? "" : " " + term.quorum());
  }

  /** The members whose services may be acting. */
  List<String> acting() {
    return hosts.stream()
        .filter(host -> host.processes().stream().anyMatch(SimService::acting))
        .map(host -> host.id)
        .toList();
  }

  /** The one active, if every sidecar agrees and every standby follows it; else null. */
  String settledActive() {
    String active = term == null ? null : term.active();
    if (active == null) {
      return null;
    }
    for (Host host : hosts) {
      if (host.sidecarDown()
          || host.serviceDown()
          || !active.equals(host.sidecar.report().active())) {
        return null;
      }
      boolean inPlace =
          host.id.equals(active)
              ? host.sidecar.report().serving() && host.service.role() == Role.ACTIVE
              : !host.service.role().mayAct()
                  && (follows(host, active) || host.has(Quirk.OBSERVER));
      if (!inPlace) {
        return null;
      }
    }
    Kernel kernel = host(active).kernel;
    return kernel.shut() || (scenario.floats && !kernel.answersForAddress()) ? null : active;
  }

  private boolean follows(Host host, String active) {
    return active.equals(host.service.upstream)
        && (!scenario.replicates || host.service.replica.copying());
  }

  String reasons() {
    return hosts.stream()
        .map(host -> host + ": " + (host.sidecarDown() ? "down" : host.sidecar.report().reason()))
        .collect(Collectors.joining("; "));
  }
}
