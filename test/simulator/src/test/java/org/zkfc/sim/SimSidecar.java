package org.zkfc.sim;

import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.zkfc.core.Controller;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Event;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.TermWriteCompletion;
import org.zkfc.elector.ActiveStandbyElector;
import org.zkfc.elector.Candidacy;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.NodeNames;

/** One run of a sidecar: the shipped controller and elector, on simulated threads. */
final class SimSidecar {
  static final Layout LAYOUT = new Layout("/zkfc/orders");

  /** As Hadoop's names are, to the elector. */
  private static final NodeNames SHARED_NAMES =
      new NodeNames() {
        @Override
        public byte[] encode(String member) {
          return NodeNames.PLAIN.encode(member);
        }

        @Override
        public String decode(byte[] data) {
          return data.length == 1 ? NodeNames.PLAIN.decode(data) : null;
        }

        @Override
        public boolean sharedWithStock() {
          return true;
        }
      };

  final Host host;
  ControllerConfig plan;

  /** Runs the controller and the elector. */
  final SimThread control;

  /** Runs all else: calls, the monitor, the status server, ZooKeeper's client. */
  final SimThread workers;

  final SimZnodes znodes;
  final long startedAt;
  Effect.Exit exit;

  /** The highest epoch that ZooKeeper has shown it. */
  long seenEpoch;

  /** The last one. */
  long shownEpoch;

  private final World world;
  private final String name;
  private final Controller controller;
  private final ActiveStandbyElector elector;
  private final SimCalls calls;
  private final SimMonitor monitor;
  private String phase = "";
  private long tickAt = Long.MAX_VALUE;

  SimSidecar(Host host, String name) {
    this.host = host;
    this.name = name;
    SimCluster cluster = host.cluster;

    world = cluster.world;
    startedAt = world.now();
    control = new SimThread(world);
    workers = new SimThread(world);
    plan = host.file.read(name);
    controller = new Controller(plan);
    znodes = new SimZnodes(world, cluster.zookeeper, host.route, workers, control);

    elector = new ActiveStandbyElector(znodes, candidacy(), this::observed);
    calls = new SimCalls(this);
    monitor = new SimMonitor(this, calls);
  }

  private Candidacy candidacy() {
    NodeNames names = host.cluster.scenario.sharedWithStock ? SHARED_NAMES : NodeNames.PLAIN;
    return new Candidacy(LAYOUT, names, plan.members(), host.id, plan.place());
  }

  void reload() {
    ControllerConfig next = host.file.read(name);
    control.run(
        () -> {
          plan = next;
          turn(new Event.Configured(next));
          elector.reconfigure(candidacy());
        });
  }

  private void observed(Snapshot snapshot) {
    if (snapshot.term() != null) {
      shownEpoch = snapshot.term().epoch();
      seenEpoch = Math.max(seenEpoch, shownEpoch);
    }
    turn(new Event.Observed(snapshot));
  }

  void start() {
    world.log(this, "starts");
    turn(new Event.Tick());
    elector.start();
    monitor.pollNow();
    retryElector();
  }

  private void retryElector() {
    elector.retry();
    control.after(World.SECOND, this::retryElector);
  }

  void post(Event event) {
    control.run(() -> turn(event));
  }

  private void turn(Event event) {
    if (dead()) {
      return;
    }
    long wall = SimCluster.WALL_AT_START + world.now() / World.MILLISECOND + host.wallOffsetMillis;
    if (host.cluster.scenario.gated) {
      controller.gateClock(OptionalLong.of(host.clock.millis()), host.clock.nanos());
    }
    List<Effect> effects = controller.on(event, host.clock.nanos(), wall);
    if (!report().phase().equals(phase)) {
      phase = report().phase();
      world.coverage.count(phase);
    }
    for (Effect effect : effects) {
      if (!dead()) {
        perform(effect);
      }
    }
    scheduleTick();
    if (event instanceof Event.Polled) {
      monitor.reported();
    }
  }

  private void scheduleTick() {
    long wakeAt = controller.wakeAt();
    if (wakeAt < tickAt) {
      tickAt = wakeAt;
      control.after(host.clock.trueTimeFor(wakeAt - host.clock.nanos()), () -> tick(wakeAt));
    }
  }

  private void tick(long scheduled) {
    if (scheduled == tickAt) {
      tickAt = Long.MAX_VALUE;
      if (host.clock.nanos() >= controller.wakeAt()) {
        turn(new Event.Tick());
      } else {
        scheduleTick();
      }
    }
  }

  private void perform(Effect effect) {
    if (effect instanceof Effect.Start start) {
      host.cluster.aboutTo(host, start.request());
      if (start.request() instanceof Request.WriteTerm write) {
        elector.write(write.write(), new TermWriteCompletion(start.id(), this::turn));
      } else {
        calls.start(start.id(), start.request());
      }
    } else if (effect instanceof Effect.Cancel cancel) {
      calls.cancel(cancel.id());
    } else if (effect instanceof Effect.PollNow) {
      monitor.pollNow();
    } else if (effect instanceof Effect.Publish publish) {
      elector.publish(publish.member());
    } else if (effect instanceof Effect.Remember remember) {
      host.cluster.retention.remembers(host, remember.entry());
      elector.remember(remember.entry());
    } else if (effect instanceof Effect.Explain explain) {
      world.coverage.count(explain.reason().code());
      world.log(this, explain.reason().text());
      if (explain.reason().code() == ReasonCode.DISCARDED
          || explain.reason().code() == ReasonCode.DISCARDED_ALL) {
        host.cluster.retention.warns(
            host, host.cluster.term(), explain.reason().code() == ReasonCode.DISCARDED);
      }
    } else {
      exit = (Effect.Exit) effect;
      znodes.close();
      kill();
    }
  }

  ControllerStatus controllerStatus() {
    return controller.status();
  }

  /** As of its last turn. */
  StatusReport report() {
    return controllerStatus().report();
  }

  /** What its status server would answer. */
  void status(boolean fresh, Consumer<StatusReport> answer) {
    Runnable reply =
        () -> {
          host.cluster.grants.answers(this);
          answer.accept(controllerStatus().reportAt(host.clock.nanos()));
        };
    workers.run(fresh ? () -> monitor.afterFreshPoll(reply) : reply);
  }

  void connectionClosed() {
    calls.connectionClosed();
    monitor.pollNow();
  }

  /** Returns what undoes it. */
  Runnable freeze() {
    control.freeze();
    workers.freeze();
    return () -> {
      control.thaw();
      workers.thaw();
    };
  }

  void kill() {
    world.log(this, exit == null ? "is killed" : "exits: " + exit.reason().text());
    control.kill();
    workers.kill();
    znodes.abandon();
    host.sidecarExited();
  }

  boolean dead() {
    return control.dead();
  }

  @Override
  public String toString() {
    return "zkfc " + name;
  }
}
