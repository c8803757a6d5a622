package org.zkfc.controller;

import com.codahale.metrics.MetricRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.Controller;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Event;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.TermWriteCompletion;
import org.zkfc.elector.ActiveStandbyElector;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.History;
import org.zkfc.elector.state.ReloadOrder;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.elector.zookeeper.ZooKeeperZnodes;
import org.zkfc.health.HAService.KeepsClock;
import org.zkfc.health.HealthMonitor;
import org.zkfc.plumbing.Daemons;
import org.zkfc.status.StatusSource;

/**
 * One sidecar's controller. A single thread feeds events to the {@link Controller} and starts its
 * effects. It never blocks: every call runs elsewhere and comes back as an event.
 */
public final class ZKFailoverController implements StatusSource {
  private static final Logger LOG = LogManager.getLogger(ZKFailoverController.class);

  /** Far more than can be outstanding while the control thread turns. */
  private static final int MAX_QUEUED = 10_000;

  private static final long ELECTOR_RETRY = TimeUnit.SECONDS.toNanos(1);
  private static final long GATE_READING_GAP = TimeUnit.MILLISECONDS.toNanos(5);
  private static final Duration SHORTEST_STALL = Duration.ofSeconds(10);

  private final BlockingQueue<Runnable> queue = new LinkedBlockingQueue<>(MAX_QUEUED);
  private final CompletableFuture<Effect.Exit> exit = new CompletableFuture<>();
  private final Object newPoll = new Object();
  private final Consumer<Event> turns = this::turn;
  private final Bystander bystander = new Bystander();
  private final ControllerConfigs configs;
  private final ZooKeeperZnodes client;
  private final Controller controller;
  private final HealthMonitor monitor;
  private final Znodes znodes;
  private final ActiveStandbyElector elector;
  private final RequestCalls calls;
  private final Workers workers;
  private final ControllerMetrics metrics;
  private final HookRunner hook;
  private final @Nullable KeepsClock gate;
  private long gateReadAt = System.nanoTime();
  private final List<Effect> firstEffects;

  private final List<Consumer<ControllerStatus>> subscribers = new CopyOnWriteArrayList<>();

  /** Counts down, away from the ids of the controller's own calls. */
  private long lastExerciseId;

  private volatile Setup setup;
  private volatile Control control = Control.NONE;
  private volatile ControllerStatus current;
  private volatile Snapshot snapshot = Snapshot.CONNECTING;
  private volatile Supplier<History> history = () -> History.EMPTY;

  public ZKFailoverController(Setup setup, Member self, MetricRegistry registry) {
    this.setup = setup;
    configs = new ControllerConfigs(self);
    controller = new Controller(configs.of(setup));
    firstEffects = controller.on(new Event.Tick(), System.nanoTime(), System.currentTimeMillis());
    current = controller.status();
    metrics = new ControllerMetrics(registry, setup);
    monitor =
        new HealthMonitor(
            self.ownService(),
            setup.healthInterval(),
            setup.timing().healthTimeout(),
            report -> {
              post(new Event.Polled(report));
              metrics.polled(report);
            });
    client = ZooKeeperZnodes.forSidecar(setup.zookeeper(), this::enqueue, bystander::beforeWatch);
    znodes = metrics.timed(client);
    elector = new ActiveStandbyElector(znodes, configs.candidacy(setup), this::observe);
    calls = new RequestCalls(self, monitor);
    gate = self.ownService().ability(KeepsClock.class).orElse(null);
    workers = new Workers(this::post);
    new StateGauges(registry, this::controllerStatus, this::drained).register();
    hook = new HookRunner(setup.cluster(), registry);
    hook.use(setup.hook());
    subscribe(status -> metrics.reported(status.report()));
    subscribe(hook::reported);
  }

  /** The configuration in force. */
  public Setup setup() {
    return setup;
  }

  /**
   * Puts a configuration in force whose restart keys, and own service, are those of the last.
   *
   * @return ends once the znodes have the ACLs that it asks for
   */
  public Future<Void> reconfigure(Setup next) throws InterruptedException {
    BlockingQueue<Future<Void>> done = new LinkedBlockingQueue<>(1);
    enqueue(
        () -> {
          setup = next;
          metrics.reconfigure(next);
          hook.use(next.hook());
          configure();
          elector.reconfigure(configs.candidacy(setup));
          done.add(client.reconfigure(next.zookeeper()));
        });
    // A loop that does not turn for so long ends the process.
    Future<Void> acls = done.poll(stallLimit().toNanos(), TimeUnit.NANOSECONDS);
    if (acls == null) {
      throw new InterruptedException("the control loop has ended");
    }
    return acls;
  }

  /** Call it before {@link #start}. The action must not wait, and may answer from any thread. */
  public void onReloadOrder(Consumer<Consumer<ReloadOrder.Answer>> action) {
    elector.onReloadOrder(
        order -> action.accept(answer -> enqueue(() -> elector.answerReload(order, answer))));
  }

  /** As last read, so that it holds while ZooKeeper is down. */
  private List<String> drained() {
    return setup.members().stream().map(Member::id).filter(control::drains).toList();
  }

  private Duration stallLimit() {
    return SHORTEST_STALL.plus(setup.timing().lease());
  }

  @Override
  public void subscribe(Consumer<ControllerStatus> subscriber) {
    subscribers.add(subscriber);
  }

  public void start() {
    Thread thread = Daemons.unstarted("control", this::run);
    thread.setUncaughtExceptionHandler(
        (dead, cause) -> {
          exit.complete(new Effect.Exit(true, ReasonCode.CONTROL_FAILED.with(cause.toString())));
          LOG.error("the control thread died", cause);
        });
    thread.start();
    monitor.start();
  }

  @Override
  public ControllerStatus controllerStatus() {
    return current;
  }

  /** The status after a poll that begins now, or the latest one if that takes too long. */
  @Override
  public ControllerStatus freshControllerStatus(Duration limit) throws InterruptedException {
    long askedAt = System.nanoTime();
    bystander.needed();
    monitor.pollNow();
    synchronized (newPoll) {
      long left = limit.toNanos();
      while (current.polledAt() < askedAt && left > 0) {
        TimeUnit.NANOSECONDS.timedWait(newPoll, left);
        left = askedAt + limit.toNanos() - System.nanoTime();
      }
    }
    return current;
  }

  @Override
  public Snapshot snapshot() {
    return snapshot;
  }

  @Override
  public History history() {
    return history.get();
  }

  /** Gives up the role, and stays out of the election for this long. Zero rejoins it. */
  public void cede(Duration time) {
    post(new Event.Cede(time));
  }

  /** Makes calls like those of a failover, which change nothing and which no decision awaits. */
  public void exercise() {
    enqueue(
        () -> {
          elector.exercise();
          for (Request<?> request : calls.harmless(setup.timing().healthTimeout())) {
            perform(new Effect.Start(--lastExerciseId, request));
          }
        });
  }

  /** Blocks while it reads /proc as it would after an exit of the service. */
  public void exerciseExitWatch() {
    monitor.exercise();
  }

  /** Hands over if this member is active, and then ends {@link #awaitExit}. */
  public void shutdown() {
    post(new Event.Shutdown());
  }

  /** Waits for the controller to end, and ends it if its loop stalls. Closes its session. */
  public Effect.Exit awaitExit() throws InterruptedException {
    Effect.Exit ended = watchUntilExit();
    monitor.close();
    workers.close();
    znodes.close();
    hook.close();
    return ended;
  }

  /** Counts its own wake-ups, so that a freeze of the whole process is not taken for a stall. */
  private Effect.Exit watchUntilExit() throws InterruptedException {
    long stalledSeconds = 0;
    while (true) {
      try {
        return exit.get(1, TimeUnit.SECONDS);
      } catch (TimeoutException e) {
        stalledSeconds = current.turning(System.nanoTime()) ? 0 : stalledSeconds + 1;
        if (stalledSeconds >= stallLimit().toSeconds()) {
          exit.complete(
              new Effect.Exit(
                  true, ReasonCode.CONTROL_FAILED.with("no turn for " + stalledSeconds + " s")));
        }
      } catch (ExecutionException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private void post(Event event) {
    enqueue(() -> turn(event));
  }

  private void enqueue(Runnable task) {
    if (!queue.offer(task)) {
      exit.complete(new Effect.Exit(true, ReasonCode.CONTROL_FAILED.with("its queue is full")));
    }
  }

  private void run() {
    elector.start();
    firstEffects.forEach(this::perform);
    long retryAt = System.nanoTime() + ELECTOR_RETRY;
    while (!exit.isDone()) {
      Runnable task;
      try {
        task = queue.poll(controller.wakeAt() - System.nanoTime(), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        throw new IllegalStateException("nothing interrupts the control thread", e);
      }
      if (task != null) {
        task.run();
        history = elector.history();
      }
      if (System.nanoTime() >= controller.wakeAt()) {
        turn(new Event.Tick());
      }
      if (System.nanoTime() >= retryAt) {
        retryAt = System.nanoTime() + ELECTOR_RETRY;
        elector.retry();
      }
    }
  }

  private void configure() {
    monitor.setTimes(setup.healthInterval(), configs.timing(setup).healthTimeout());
    turn(new Event.Configured(configs.of(setup)));
  }

  private void observe(Snapshot seen) {
    if (seen.obstacle() == null) {
      if (configs.granted(client.grantedSession(), setup)) {
        configure();
      }
      control = Objects.requireNonNullElse(seen.control(), Control.NONE);
    }
    snapshot = seen;
    turn(new Event.Observed(seen));
    bystander.observe(seen, controller.config());
  }

  private void turn(Event event) {
    if (exit.isDone()) {
      return;
    }
    if (event instanceof Event.Completed call) {
      metrics.completed(call);
    }
    if (gate != null && System.nanoTime() - gateReadAt >= GATE_READING_GAP) {
      OptionalLong clock = gate.clock();
      gateReadAt = System.nanoTime();
      controller.gateClock(clock, gateReadAt);
    }
    List<Effect> effects = controller.on(event, System.nanoTime(), System.currentTimeMillis());
    current = controller.status();
    for (Consumer<ControllerStatus> subscriber : subscribers) {
      subscriber.accept(current);
    }
    for (Effect effect : effects) {
      perform(effect);
    }
    if (event instanceof Event.Polled) {
      synchronized (newPoll) {
        newPoll.notifyAll();
      }
    }
  }

  private void perform(Effect effect) {
    if (effect instanceof Effect.Start start) {
      if (start.request() instanceof Request.WriteTerm write) {
        elector.write(write.write(), new TermWriteCompletion(start.id(), turns));
      } else if (start.request() instanceof Request.Blocking<?> call) {
        workers.start(start.id(), calls.jobFor(start.id(), call, setup));
        metrics.started(start.id(), start.request());
      }
    } else if (effect instanceof Effect.Cancel cancel) {
      workers.cancel(cancel.id());
      metrics.cancelled(cancel.id());
    } else if (effect instanceof Effect.PollNow) {
      monitor.pollNow();
    } else if (effect instanceof Effect.Publish publish) {
      elector.publish(publish.member());
    } else if (effect instanceof Effect.Remember remember) {
      elector.remember(remember.entry());
      metrics.remembered(remember.entry(), remember.causeCode());
    } else if (effect instanceof Effect.Explain explain) {
      LOG.log(
          explain.reason().code().alarming() ? Level.WARN : Level.INFO, explain.reason().text());
    } else if (effect instanceof Effect.Exit ended) {
      exit.complete(ended);
    }
  }
}
