package org.zkfc.sim;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.zkfc.core.turn.Event;
import org.zkfc.elector.state.Layout;

/** Everything that can go wrong. Striking returns what ends the fault. */
enum Fault {
  SIDECAR_FREEZES(Fault::freezeSidecar),
  CONTROL_LOOP_STICKS(Fault::stickControlLoop),
  SERVICE_FREEZES(Fault::freezeService),
  HOST_FREEZES(host -> all(freezeSidecar(host), freezeService(host), isolate(host))),
  SIDECAR_CRASHES(once(host -> ifUp(host, SimSidecar::kill))),
  SIDECAR_IS_STOPPED(Fault::stopSidecar),
  SERVICE_CRASHES(once(Host::killService)),
  SERVICE_RESTARTS_AT_ONCE(once(Fault::restartService)),
  SERVICE_LOSES_ITS_DATA(once(Fault::emptyDisk)),
  SERVICE_CLOSES_ITS_PORT(Fault::closePort),
  SERVICE_IS_DEMOTED_BY_HAND(once(Fault::demoteByHand)),
  SERVICE_IS_UNHEALTHY(quirk(Quirk.UNHEALTHY)),
  SERVICE_IS_BUSY(host -> block(host, false)),
  SERVICE_NEEDS_UNBLOCKING(host -> block(host, true)),
  SERVICE_PAUSES_BRIEFLY(once(Fault::pauseBriefly)),
  SIDECARS_ARE_LOCKED_OUT(Fault::lockOut),
  ACTIVATION_LOGIN_GOES_BAD(host -> host.give(Quirk.OBSTACLE)),
  HOST_LOSES_POWER(once(Host::powerOff)),
  SLOW_TRANSITIONS(quirk(Quirk.SLOW_TRANSITIONS)),
  SLOW_RECOVERY(host -> host.give(Quirk.SLOW_RECOVERY)),
  ACTIVATIONS_FAIL(quirk(Quirk.ACTIVATION_FAILS)),
  DEMOTIONS_FAIL(quirk(Quirk.DEMOTION_FAILS)),
  FENCES_FAIL(host -> host.give(Quirk.FENCING_FAILS)),
  FENCES_ARE_SLOW(host -> host.give(Quirk.FENCING_IS_SLOW)),
  REPLICA_LAGS(host -> host.give(Quirk.LAGS)),
  REPLICA_IS_STUCK(replica(Replica::stick)),
  REPLICA_IS_DETACHED(replica(Replica::detach)),
  REPLICA_LOGIN_GOES_BAD(replica(Replica::spoilLogin)),
  FULL_COPIES_ARE_SLOW(host -> host.give(Quirk.SLOW_COPIES)),
  LOCAL_CALLS_ARE_FLAKY(host -> host.to(host).degrade()),
  PEER_CALLS_ARE_FLAKY(
      host -> eachPeer(host, peer -> all(host.to(peer).degrade(), peer.to(host).degrade()))),
  ONE_WAY_PARTITION(Fault::cutOneWay),
  HOST_IS_ISOLATED(Fault::isolate),
  STATUS_PORT_IS_BLOCKED(Fault::blockStatusPort),
  ZOOKEEPER_IS_CUT_OFF(host -> host.route.up.cut()),
  ZOOKEEPER_REPLIES_ARE_LOST(Fault::loseReplies),
  ZOOKEEPER_LINK_IS_SLOW(host -> all(host.route.up.degrade(), host.route.down.degrade())),
  STALE_READS(Fault::lagBehind),
  SESSION_EXPIRES(once(Fault::expireSession)),
  ZOOKEEPER_IS_DOWN(host -> host.cluster.zookeeper.stop()),
  ZOOKEEPER_STALLS(host -> host.cluster.zookeeper.stall()),
  ZOOKEEPER_LOSES_ITS_DATA(losingTheTerm(cluster -> cluster.zookeeper.wipe())),
  ZOOKEEPER_IS_RESTORED(losingTheTerm(Fault::restore)),
  TERM_IS_DELETED(losingTheTerm(Fault::deleteTerm)),
  ZNODE_IS_DELETED(once(Fault::deleteZnode)),
  ZOOKEEPER_IS_FORMATTED(losingTheTerm(Fault::format)),
  WALL_CLOCK_STEPS(
      once(host -> host.wallOffsetMillis = host.cluster.world.between(-900_000, 900_000))),
  OPERATOR_PAUSES(Fault::pause),
  OPERATOR_FAILS_OVER(once(host -> host.cluster.operator.failover(host.id, false))),
  OPERATOR_CONFIRMS(once(Fault::switchOffAndConfirm)),
  LEASE_IS_CHANGED(Edits::lease),
  PRIORITY_IS_CHANGED(Edits::priority),
  FENCING_IS_CHANGED(Edits::fencing),
  MEMBER_IS_REMOVED(Edits::removal),
  MEMBER_IS_DRAINED(Edits::drain),
  GRANTS_ARE_LATE(quirk(Quirk.LATE_GRANTS)),
  RULES_ARE_FLUSHED(once(host -> host.kernel.flush()));

  private static final Layout LAYOUT = SimSidecar.LAYOUT;

  @SuppressWarnings("ImmutableEnumChecker") // none of the functions has state
  private final Function<Host, Runnable> strike;

  Fault(Function<Host, Runnable> strike) {
    this.strike = strike;
  }

  Runnable strike(Host host) {
    World world = host.cluster.world;
    world.coverage.count(this);
    world.log("FAULT", this + " at " + host);
    Runnable end = strike.apply(host);
    return () -> {
      world.log("fault ends", this + " at " + host);
      end.run();
    };
  }

  boolean needsTheKernel() {
    return this == GRANTS_ARE_LATE || this == RULES_ARE_FLUSHED;
  }

  boolean losesTheTerm() {
    return this == ZOOKEEPER_LOSES_ITS_DATA
        || this == ZOOKEEPER_IS_RESTORED
        || this == TERM_IS_DELETED
        || this == ZOOKEEPER_IS_FORMATTED;
  }

  private static Function<Host, Runnable> once(Consumer<Host> blow) {
    return host -> {
      blow.accept(host);
      return () -> {};
    };
  }

  private static Function<Host, Runnable> quirk(Quirk quirk) {
    return host -> ailing(host, host.give(quirk));
  }

  private static Function<Host, Runnable> losingTheTerm(Consumer<SimCluster> blow) {
    return once(
        host -> {
          // A second loss, before the first has been made good, is trouble that outlasts a moment.
          if (host.cluster.stability.termLostAt
              >= host.cluster.world.now() - host.cluster.scenario.lease()) {
            host.cluster.zookeeper.trouble.lasts(0);
          }
          host.cluster.stability.termLostAt = host.cluster.world.now();
          blow.accept(host.cluster);
        });
  }

  /** These last until the service is told again whom to follow. */
  private static Function<Host, Runnable> replica(Consumer<Replica> blow) {
    return once(
        host -> {
          if (host.cluster.scenario.replicates && !host.serviceDown() && !host.service.acting()) {
            blow.accept(host.service.replica);
          }
        });
  }

  static Runnable ailing(Host host, Runnable end) {
    host.trouble.begin();
    return all(end, host.trouble::end);
  }

  private static Runnable all(Runnable... ends) {
    return () -> Stream.of(ends).forEach(Runnable::run);
  }

  private static Runnable eachPeer(Host host, Function<Host, Runnable> blow) {
    return all(
        host.cluster.hosts().stream()
            .filter(peer -> peer != host)
            .map(blow)
            .toArray(Runnable[]::new));
  }

  private static void ifUp(Host host, Consumer<SimSidecar> blow) {
    if (!host.sidecarDown()) {
      blow.accept(host.sidecar);
    }
  }

  private static Runnable freezeSidecar(Host host) {
    return ailing(host, host.sidecarDown() ? all() : host.sidecar.freeze());
  }

  private static Runnable stopSidecar(Host host) {
    host.stoppedAt = host.cluster.world.now();
    ifUp(host, sidecar -> sidecar.post(new Event.Shutdown()));
    return ailing(host, all());
  }

  private static Runnable stickControlLoop(Host host) {
    return host.sidecarDown() ? all() : freeze(host, host.sidecar.control);
  }

  private static Runnable freezeService(Host host) {
    return host.serviceDown() ? all() : freeze(host, host.service.thread);
  }

  private static Runnable freeze(Host host, SimThread thread) {
    thread.freeze();
    return ailing(host, thread::thaw);
  }

  private static Runnable block(Host host, boolean curable) {
    return host.serviceDown() ? all() : ailing(host, host.service.block(curable));
  }

  /** Well within the health timeout, so that it is no cause for anything but a lease to lapse. */
  private static void pauseBriefly(Host host) {
    Scenario scenario = host.cluster.scenario;
    World world = host.cluster.world;
    long timeout = scenario.timing.healthTimeout().toNanos();
    if (host.vitals.serviceAnsweredSince(world.now() - timeout) && !host.serviceDown()) {
      long time = world.between(0, timeout * 3 / 4);
      world.after(time, host.service.block(false));
      if (scenario.kind == Kind.LEASE_ENFORCING) {
        host.trouble.lasts(time);
      }
    }
  }

  /** A script has no login. Only a service that needs grants is any the worse for it. */
  private static Runnable lockOut(Host host) {
    return switch (host.cluster.scenario.kind) {
      case SCRIPT -> all();
      case LEASE_ENFORCING -> ailing(host, host.give(Quirk.LOCKED_OUT));
      default -> host.give(Quirk.LOCKED_OUT);
    };
  }

  private static void restartService(Host host) {
    host.killService();
    host.startService();
  }

  private static void emptyDisk(Host host) {
    host.killService();
    host.data = Data.EMPTY;
    host.promises = new Promises();
    host.emptiedAt = host.cluster.world.now();
  }

  /** It ends with the process: until then nothing else takes the port. */
  private static Runnable closePort(Host host) {
    SimService service = host.listener();
    if (service == null) {
      return all();
    }
    service.deaf = true;
    ifUp(host, SimSidecar::connectionClosed);
    return ailing(host, () -> host.kill(service.name));
  }

  private static void demoteByHand(Host host) {
    if (!host.serviceDown()) {
      host.trouble.lasts(0);
      host.service.setByHand(false);
    }
  }

  private static Runnable cutOneWay(Host host) {
    World world = host.cluster.world;
    Host peer = world.oneOf(host.cluster.hosts().stream().filter(other -> other != host).toList());
    return world.chance(0.5) ? host.to(peer).cut() : peer.to(host).cut();
  }

  private static Runnable blockStatusPort(Host host) {
    return all(
        host.give(Quirk.STATUS_BLOCKED),
        eachPeer(
            host,
            peer -> {
              Trouble link = peer.to(host).trouble;
              link.begin();
              return link::end;
            }));
  }

  private static Runnable isolate(Host host) {
    return all(
        host.route.up.cut(),
        host.route.down.cut(),
        eachPeer(host, peer -> all(host.to(peer).cut(), peer.to(host).cut())));
  }

  /** Sometimes the client finds out at once, and sometimes only by its timeout. */
  private static Runnable loseReplies(Host host) {
    World world = host.cluster.world;
    if (world.chance(0.5)) {
      ifUp(
          host,
          sidecar ->
              sidecar.workers.after(
                  world.between(0, 4 * World.MILLISECOND), sidecar.znodes::disconnect));
    }
    return host.route.down.cut();
  }

  private static Runnable lagBehind(Host host) {
    long lag = host.cluster.world.between(0, 3 * host.cluster.scenario.lease());
    host.route.lag = lag;
    host.route.down.trouble.begin();
    return () -> {
      host.route.lag = 0;
      host.route.down.trouble.end();
      host.route.down.trouble.lasts(lag);
    };
  }

  private static void expireSession(Host host) {
    host.route.up.trouble.lasts(0);
    ifUp(host, sidecar -> host.cluster.zookeeper.expire(sidecar.znodes.session()));
  }

  /** Any of the sidecars may restart around it, and so forget what they had seen. */
  private static void restore(SimCluster cluster) {
    World world = cluster.world;
    cluster.backups.restore();
    for (Host host : cluster.hosts()) {
      if (host.supervised && world.chance(0.4) && !cluster.scenario.trustsSelfFence()) {
        ifUp(host, SimSidecar::kill);
        world.after(world.between(0, cluster.scenario.lease()), host::startSidecar);
      }
    }
  }

  private static void deleteTerm(SimCluster cluster) {
    if (cluster.world.chance(0.3) && cluster.term() != null) {
      cluster.put(LAYOUT.term(), "garbled".getBytes(UTF_8));
    } else {
      cluster.zookeeper.delete(cluster.world.chance(0.5) ? LAYOUT.term() : LAYOUT.base());
    }
  }

  private static void deleteZnode(Host host) {
    SimCluster cluster = host.cluster;
    String path =
        cluster.world.oneOf(
            List.of(
                LAYOUT.lock(),
                LAYOUT.lock(),
                LAYOUT.breadcrumb(),
                LAYOUT.history(),
                LAYOUT.members()));
    if (path.equals(LAYOUT.members())) {
      cluster.hosts().forEach(each -> each.route.up.trouble.lasts(0));
    }
    cluster.world.log("operator", "deletes " + path);
    cluster.zookeeper.delete(path);
  }

  private static void format(SimCluster cluster) {
    for (Host host : cluster.hosts()) {
      ifUp(
          host,
          sidecar -> {
            sidecar.kill();
            cluster.zookeeper.expire(sidecar.znodes.session());
          });
    }
    cluster.operator.format();
  }

  private static Runnable pause(Host host) {
    host.cluster.operator.pause(true);
    return () -> host.cluster.operator.pause(false);
  }

  private static void switchOffAndConfirm(Host host) {
    host.powerOff();
    host.cluster.operator.confirmFenced(host.id);
  }
}
