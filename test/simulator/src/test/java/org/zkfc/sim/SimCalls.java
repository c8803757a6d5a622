package org.zkfc.sim;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.zkfc.core.Event;
import org.zkfc.core.Outcome;
import org.zkfc.core.Request;
import org.zkfc.core.Request.Done;
import org.zkfc.core.StatusReport;
import org.zkfc.core.Timing;
import org.zkfc.elector.Suspect;
import org.zkfc.health.ProcessState;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** Carries a sidecar's requests over the simulated links, each under its timeout. */
final class SimCalls {
  /** One call. It ends once, but what it has sent goes on. */
  private final class Exchange<R> {
    private final Consumer<Outcome<R>> onEnd;
    private boolean ended;

    Exchange(Duration timeout, Consumer<Outcome<R>> onEnd) {
      this.onEnd = onEnd;
      sidecar.workers.after(
          host.clock.trueTimeFor(timeout.toNanos()),
          () -> end(new Outcome.Failed<>("timed out", false)));
    }

    void end(Outcome<R> outcome) {
      if (!ended) {
        ended = true;
        onEnd.accept(outcome);
      }
    }

    /** A worker may be frozen just before it sends. */
    void send(Host to, Consumer<Consumer<Outcome<R>>> handler) {
      Consumer<Outcome<R>> reply =
          outcome -> to.to(host).send(() -> sidecar.workers.run(() -> end(outcome)));
      sidecar.workers.after(
          0,
          () -> {
            if (!ended) {
              host.to(to)
                  .send(
                      () -> {
                        if (to.on()) {
                          handler.accept(reply);
                        }
                      });
            }
          });
    }

    void reachService(Host to, BiConsumer<SimService, Consumer<Outcome<R>>> handler) {
      if (to != host && !sidecar.plan.traits().reachableByPeers()) {
        throw new Violation("P1", host + " called a service that only its own host can reach");
      }
      send(
          to,
          reply -> {
            SimService service = to.listener();
            if (service == null) {
              reply.accept(refused());
            } else {
              service.thread.run(() -> handler.accept(service, reply));
            }
          });
    }

    /** As {@link #reachService}, for a call that needs a login and a service that is not busy. */
    void askService(Host to, BiConsumer<SimService, Consumer<Outcome<R>>> handler) {
      reachService(
          to,
          (service, reply) -> {
            if (to.has(Quirk.LOCKED_OUT)) {
              reply.accept(lockedOut(to));
            } else if (service.blocked()) {
              reply.accept(new Outcome.Busy<>("busy"));
            } else {
              handler.accept(service, reply);
            }
          });
    }
  }

  private record Prepared(SimService service, int connection) {}

  private final SimSidecar sidecar;
  private final Host host;
  private final SimCluster cluster;
  private final World world;
  private final Map<Long, Exchange<?>> running = new HashMap<>();
  private final Map<Long, Prepared> prepared = new HashMap<>();
  private final Set<String> seenListening = new HashSet<>();
  private Exchange<Done> activation;
  private long transitions;

  SimCalls(SimSidecar sidecar) {
    this.sidecar = sidecar;
    host = sidecar.host;
    cluster = host.cluster;
    world = cluster.world;
  }

  void cancel(long id) {
    Exchange<?> exchange = running.remove(id);
    if (exchange != null) {
      exchange.ended = true;
    }
  }

  void identify(Duration timeout, Consumer<Outcome<Request.Identity>> onEnd) {
    identify(new Exchange<>(timeout, onEnd), service -> {});
  }

  void start(long id, Request<?> request) {
    if (request instanceof Request.AskPeer ask) {
      askPeer(open(id, ask.timeout()), ask);
    } else if (request instanceof Request.Probe probe) {
      this.<ServiceStatus>open(id, probe.timeout())
          .askService(
              cluster.host(probe.member()), (service, reply) -> reply.accept(ok(service.status())));
    } else if (request instanceof Request.Identify identify) {
      identify(
          open(id, identify.timeout()),
          service -> prepared.put(id, new Prepared(service, service.connect())));
      endScripts();
    } else if (request instanceof Request.Activate activate) {
      activate(id, activate);
    } else if (request instanceof Request.StepDown stepDown) {
      stepDown(open(id, stepDown.timeout()), stepDown);
    } else if (request instanceof Request.ServeCopies serve) {
      this.<Done>open(id, serve.timeout())
          .askService(
              cluster.host(serve.member()),
              (service, reply) -> reply.accept(service.serveCopies(serve.epoch())));
    } else if (request instanceof Request.Unblock unblock) {
      this.<Boolean>open(id, unblock.timeout())
          .reachService(host, (service, reply) -> reply.accept(ok(service.unblock())));
    } else if (request instanceof Request.Grant grant) {
      this.<Done>open(id, grant.timeout())
          .askService(
              host,
              (service, reply) ->
                  reply.accept(service.grant(grant.epoch(), grant.instance(), grant.until())));
    } else if (request instanceof Request.PauseWrites pause) {
      this.<ServiceStatus>open(id, pause.timeout())
          .askService(
              host,
              (service, reply) -> {
                service.pauseWrites(pause.limit().toNanos());
                reply.accept(ok(service.status()));
              });
    } else if (request instanceof Request.ResumeWrites resume) {
      this.<Done>open(id, resume.timeout())
          .askService(
              host,
              (service, reply) -> {
                service.pauseWrites(0);
                reply.accept(ok(Done.DONE));
              });
    } else if (request instanceof Request.AwaitExit exit) {
      awaitExit(open(id, exit.timeout().multipliedBy(2)), exit.process(), exit.timeout().toNanos());
    } else if (request instanceof Request.Kill kill) {
      kill(open(id, kill.timeout()), kill.process());
    } else {
      Request.Fence fence = (Request.Fence) request;
      fence(open(id, fence.timeout()), fence);
    }
  }

  private <R> Exchange<R> open(long id, Duration timeout) {
    return open(id, timeout, () -> {});
  }

  private <R> Exchange<R> open(long id, Duration timeout, Runnable cleanUp) {
    Exchange<R> exchange =
        new Exchange<>(
            timeout,
            outcome -> {
              running.remove(id);
              cleanUp.run();
              sidecar.post(new Event.Completed(id, outcome));
            });
    running.put(id, exchange);
    return exchange;
  }

  private void askPeer(Exchange<StatusReport> exchange, Request.AskPeer ask) {
    Host peer = cluster.host(ask.member());
    exchange.send(
        peer,
        reply -> {
          if (peer.sidecarDown()) {
            reply.accept(refused());
          } else if (!peer.has(Quirk.STATUS_BLOCKED)) {
            peer.sidecar.status(ask.fresh(), report -> reply.accept(ok(report)));
          }
        });
  }

  private void identify(Exchange<Request.Identity> exchange, Consumer<SimService> bind) {
    if (scriptAlone()) {
      exchange.send(
          host,
          reply -> {
            if (scriptAlone()) {
              reply.accept(ok(new Request.Identity(notRunning(), null)));
            } else {
              sidecar.workers.after(0, () -> identify(exchange, bind));
            }
          });
      return;
    }
    exchange.reachService(
        host,
        (service, reply) -> {
          if (host.has(Quirk.LOCKED_OUT)) {
            reply.accept(lockedOut(host));
          } else if (service.blocked()) {
            // A busy service gets as long as a silent one.
            sidecar.workers.after(cluster.scenario.lease() / 32, () -> identify(exchange, bind));
          } else {
            Runnable answer =
                () -> {
                  String process = cluster.scenario.processesVisible ? service.name : null;
                  seenListening.add(service.name);
                  bind.accept(service);
                  reply.accept(ok(new Request.Identity(service.status(), process)));
                };
            perhapsLater(service, service.busyFor(), answer);
          }
        });
  }

  /** Scripts run even when the service's process does not. */
  private boolean scriptAlone() {
    return cluster.scenario.kind == Kind.SCRIPT && host.serviceDown();
  }

  private ServiceStatus notRunning() {
    Role role = host.lingering == null ? Role.STANDBY : Role.ACTIVE;
    return new ServiceStatus(role, false, false, "", 0, null, null, "it is not running");
  }

  private void activate(long id, Request.Activate request) {
    Prepared bound = prepared.remove(request.identifyId());
    if (cluster.scenario.kind == Kind.SCRIPT) {
      activateByScript(id, request);
      return;
    }
    this.<Done>open(id, request.timeout())
        .askService(
            host,
            (service, reply) -> {
              if (service != bound.service()) {
                reply.accept(refused());
                return;
              }
              perhapsLater(
                  service,
                  service.transitionTime(false),
                  () ->
                      reply.accept(
                          service.activate(bound.connection(), request.epoch(), request.until())));
            });
  }

  /** A script activates whatever process is there when it gets to it. */
  private void activateByScript(long id, Request.Activate request) {
    long transition = transitions;
    Runnable close =
        () -> {
          if (transition == transitions) {
            host.endScripts();
          }
        };
    Exchange<Done> exchange = open(id, request.timeout(), close);
    activation = exchange;
    sidecar.workers.after(
        0,
        () -> {
          if (exchange.ended || transition != transitions) {
            exchange.end(new Outcome.Failed<>("ended by a later transition", true));
            return;
          }
          long time = host.has(Quirk.SLOW_TRANSITIONS) ? cluster.slowTime() : World.MILLISECOND;
          host.spawnScript()
              .after(
                  time,
                  () -> {
                    SimService service = host.listener();
                    Outcome<Done> outcome =
                        service == null
                            ? new Outcome.Failed<>("exit 1", true)
                            : service.activate(0, request.epoch(), request.until());
                    sidecar.workers.after(0, () -> exchange.end(outcome));
                  });
        });
  }

  /** Each transition of a script first ends those before it, even one that has yet to start. */
  private void endScripts() {
    if (cluster.scenario.kind != Kind.SCRIPT) {
      return;
    }
    transitions++;
    Exchange<Done> earlier = activation;
    sidecar.workers.run(host::endScripts);
    if (earlier != null) {
      sidecar.workers.after(0, () -> earlier.end(new Outcome.Failed<>("killed", false)));
    }
  }

  private void stepDown(Exchange<ServiceStatus> exchange, Request.StepDown request) {
    Host target = cluster.host(request.member());
    long decidedAt = world.now();
    endScripts();
    if (scriptAlone()) {
      exchange.send(
          host,
          reply -> {
            if (host.has(Quirk.DEMOTION_FAILS) || !host.serviceDown()) {
              reply.accept(new Outcome.Failed<>("exit 1", true));
            } else {
              host.dropAddress();
              reply.accept(ok(notRunning()));
            }
          });
      return;
    }
    exchange.askService(
        target,
        (service, reply) ->
            perhapsLater(
                service,
                service.transitionTime(true),
                () -> {
                  cluster.stability.struckBy(target, decidedAt);
                  reply.accept(
                      service.standBy(request.epoch(), request.follow())
                              instanceof Outcome.Failed<?> failed
                          ? new Outcome.Failed<>(failed.why(), true)
                          : ok(service.status()));
                }));
  }

  private void awaitExit(Exchange<ProcessState> exchange, String process, long left) {
    long pause = Math.min(left, cluster.scenario.lease() / 100);
    sidecar.workers.after(
        World.MILLISECOND,
        () -> {
          ProcessState state = host.stateOf(process);
          if (state != ProcessState.RUNNING || left <= 0) {
            exchange.end(ok(state));
          } else if (!exchange.ended) {
            world.after(
                pause, () -> awaitExit(exchange, process, left - pause - World.MILLISECOND));
          }
        });
  }

  private void kill(Exchange<Done> exchange, String process) {
    long decidedAt = world.now();
    if (host.stateOf(process) == ProcessState.RUNNING) {
      requireCauseToKill(process);
    }
    sidecar.workers.after(
        World.MILLISECOND,
        () -> {
          if (!seenListening.contains(process) || host.has(Quirk.FENCING_FAILS)) {
            exchange.end(new Outcome.Failed<>("cannot kill " + process, true));
          } else {
            cluster.stability.struckBy(host, decidedAt);
            host.kill(process);
            exchange.end(ok(Done.DONE));
          }
        });
  }

  /** A service that nothing has disturbed steps down when it is asked, whatever its role. */
  private void requireCauseToKill(String process) {
    Timing timing = cluster.scenario.timing;
    Duration attempt = timing.stepDown().plus(timing.healthTimeout()).plus(timing.lease());
    world.coverage.count(Coverage.Check.KILL_HAD_A_CAUSE);
    long since = world.now() - attempt.toNanos();
    if (!host.faultedSince(since) && host.lockedOutAt < since && !onlyAnExitIsProof()) {
      throw new Violation("Kill", process + " is killed, though nothing was wrong on " + host);
    }
  }

  private boolean onlyAnExitIsProof() {
    Suspect suspect = cluster.term() == null ? null : cluster.term().suspect(host.id);
    return cluster.scenario.kind == Kind.PROCESS_BOUND && suspect != null && suspect.unanswered();
  }

  /** A method tells the truth, and ends when it is cancelled; but its command may be under way. */
  private void fence(Exchange<Done> exchange, Request.Fence request) {
    Host target = cluster.host(request.suspect().member());
    boolean power = cluster.scenario.fenceMethods.get(request.method()).equals(Scenario.POWER);
    long decidedAt = world.now();
    sidecar.workers.after(
        host.has(Quirk.FENCING_IS_SLOW) ? cluster.slowTime() : 5 * World.MILLISECOND,
        () -> {
          if (exchange.ended) {
            return;
          }
          if (host.has(Quirk.FENCING_FAILS) || (request.activationInFlight() && !power)) {
            exchange.end(new Outcome.Failed<>("exit 1", true));
          } else if (power) {
            cluster.stability.struckBy(target, decidedAt);
            target.powerOff();
            exchange.end(ok(Done.DONE));
          } else {
            exchange.send(
                target,
                reply -> {
                  cluster.stability.struckBy(target, decidedAt);
                  reply.accept(sshfence(target, request.suspect().process()));
                });
          }
        });
  }

  /** A process that has closed its port is beyond it, but shows by its name or its connections. */
  private static Outcome<Done> sshfence(Host target, String recorded) {
    if (target.listener() != null) {
      target.kill(target.listener().name);
    }
    boolean stillThere =
        recorded != null ? target.stateOf(recorded) == ProcessState.RUNNING : !target.serviceDown();
    if (target.lingering != null) {
      return new Outcome.Failed<>("its status does not say standby", true);
    }
    return stillThere ? new Outcome.Failed<>("the process still runs", true) : ok(Done.DONE);
  }

  private static void perhapsLater(SimService service, long delay, Runnable work) {
    if (delay == 0) {
      work.run();
    } else {
      service.thread.after(delay, work);
    }
  }

  private static <R> Outcome<R> ok(R value) {
    return new Outcome.Ok<>(value);
  }

  private <R> Outcome<R> lockedOut(Host by) {
    by.lockedOutAt = world.now();
    return new Outcome.LockedOut<>("too many clients");
  }

  private static <R> Outcome<R> refused() {
    return new Outcome.Failed<>("connection refused", false);
  }
}
