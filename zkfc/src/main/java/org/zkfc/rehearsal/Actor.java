package org.zkfc.rehearsal;

import static java.time.Duration.ofSeconds;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.Controller;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Event;
import org.zkfc.core.turn.Outcome;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.TermWriteCompletion;
import org.zkfc.core.turn.Timing;
import org.zkfc.elector.ActiveStandbyElector;
import org.zkfc.elector.Candidacy;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.NodeNames;
import org.zkfc.health.Health;
import org.zkfc.health.HealthReport;
import org.zkfc.health.Position;
import org.zkfc.health.ProcessState;
import org.zkfc.health.QuorumStatus;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;

/**
 * A member of the rehearsal: the real controller and elector, with a service that is a few fields.
 */
final class Actor {
  static final Layout LAYOUT = new Layout("/rehearsal");

  private static final Timing TIMING =
      new Timing(
          ofSeconds(3),
          ofSeconds(10),
          ofSeconds(60),
          ofSeconds(60),
          ofSeconds(1),
          ofSeconds(30),
          ofSeconds(5),
          ofSeconds(10));

  final String id;
  private final Stage stage;
  private final Function<String, Actor> cast;
  private final Controller controller;
  private final ActiveStandbyElector elector;
  private final boolean replicates;

  /** Null unless it replicates by quorum. */
  private final @Nullable List<String> followers;

  private long detached;
  private boolean running = true;
  private int starts;
  private Role role = Role.STANDBY;
  private long epoch;

  Actor(
      String id,
      List<String> members,
      boolean replicates,
      boolean quorum,
      Stage stage,
      Function<String, Actor> cast) {
    this.id = id;
    this.replicates = replicates;
    followers = quorum ? members : null;
    this.stage = stage;
    this.cast = cast;
    Map<String, Integer> priorities = new HashMap<>();
    Map<String, List<String>> fenceMethods = new HashMap<>();
    for (String member : members) {
      priorities.put(member, 1);
      fenceMethods.put(member, List.of());
    }
    Traits traits = new Traits(Traits.Binding.STEP_DOWN, false, Traits.Address.FIXED, quorum);
    controller =
        new Controller(
            new ControllerConfig(
                id,
                id,
                id,
                LAYOUT.base(),
                priorities,
                Map.of(),
                TIMING,
                traits,
                fenceMethods,
                true,
                false));
    elector =
        new ActiveStandbyElector(
            stage.connect(),
            new Candidacy(LAYOUT, NodeNames.PLAIN, members, id, id),
            snapshot -> turn(new Event.Observed(snapshot)));
  }

  void start() {
    poll();
    elector.start();
  }

  StatusReport report() {
    return controller.status().reportAt(stage.now());
  }

  long wakeAt() {
    return controller.wakeAt();
  }

  void crashService() {
    running = false;
    poll();
  }

  void restartService() {
    running = true;
    starts++;
    role = Role.STANDBY;
    poll();
  }

  void poll() {
    turn(
        new Event.Polled(
            running
                ? new HealthReport(Health.HEALTHY, status(), instance(), stage.now(), "")
                : new HealthReport(Health.NOT_RESPONDING, null, null, stage.now(), "it is down")));
  }

  private String instance() {
    return id + starts;
  }

  private ServiceStatus status() {
    Position position = replicates ? new Position(1, 1) : null;
    Long clock = replicates ? null : TimeUnit.NANOSECONDS.toMillis(stage.now());
    QuorumStatus quorum =
        followers == null
            ? null
            : new QuorumStatus(0, followers, position, detached, true, 1, 0, "");
    return new ServiceStatus(
        role, true, true, instance(), epoch, position, clock, "", null, null, null, quorum);
  }

  private void turn(Event event) {
    for (Effect effect : controller.on(event, stage.now(), 1)) {
      if (effect instanceof Effect.Start start) {
        call(start.id(), start.request());
      } else if (effect instanceof Effect.PollNow) {
        stage.later(this::poll);
      } else if (effect instanceof Effect.Publish publish) {
        elector.publish(publish.member());
      } else if (effect instanceof Effect.Remember remember) {
        elector.remember(remember.entry());
      }
    }
  }

  private void call(long call, Request<?> request) {
    if (request instanceof Request.WriteTerm write) {
      elector.write(write.write(), new TermWriteCompletion(call, this::turn));
    } else {
      stage.later(() -> turn(new Event.Completed(call, answer(request))));
    }
  }

  private Outcome<?> answer(Request<?> request) {
    if (request instanceof Request.AskPeer ask) {
      return new Outcome.Ok<>(cast.apply(ask.member()).report());
    }
    if (request instanceof Request.AwaitExit) {
      return new Outcome.Ok<>(running ? ProcessState.RUNNING : ProcessState.EXITED);
    }
    if (request instanceof Request.Probe probe) {
      return cast.apply(probe.member()).serve(request);
    }
    return (request instanceof Request.StepDown down ? cast.apply(down.member()) : this)
        .serve(request);
  }

  private Outcome<?> serve(Request<?> request) {
    if (!running) {
      return new Outcome.Failed<>("it is down", false);
    }
    if (request instanceof Request.Identify) {
      return new Outcome.Ok<>(new Request.Identity(status(), instance()));
    }
    if (request instanceof Request.Activate activate) {
      role = Role.ACTIVE;
      epoch = activate.epoch();
    } else if (request instanceof Request.Detach detach) {
      detached = detach.epoch();
    } else if (request instanceof Request.StepDown) {
      role = Role.STANDBY;
    }
    boolean wantsStatus =
        request instanceof Request.StepDown
            || request instanceof Request.Probe
            || request instanceof Request.PauseWrites;
    return new Outcome.Ok<>(wantsStatus ? status() : Request.Done.DONE);
  }
}
