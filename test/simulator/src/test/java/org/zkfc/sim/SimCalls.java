package org.zkfc.sim;

import static org.zkfc.sim.Exchange.ok;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.zkfc.core.turn.Event;
import org.zkfc.core.turn.Outcome;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Request.Done;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.gate.GatedStatus;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** Carries a sidecar's requests over the simulated links, each under its timeout. */
final class SimCalls {
  private record Prepared(SimService service, int connection) {}

  private final SimSidecar sidecar;
  private final Host host;
  private final SimCluster cluster;
  private final World world;
  private final Map<Long, Exchange<?>> running = new HashMap<>();
  private final Map<Long, Prepared> prepared = new HashMap<>();
  private final SimFencing fencing;
  private final SimAddress address;

  /** Null with no {@code netfence}. */
  private final SimGatekeeper keeper;

  private Exchange<Done> activation;
  private long transitions;

  SimCalls(SimSidecar sidecar) {
    this.sidecar = sidecar;
    host = sidecar.host;
    cluster = host.cluster;
    world = cluster.world;
    fencing = new SimFencing(sidecar);
    address = new SimAddress(sidecar);
    keeper = cluster.scenario.gated ? new SimGatekeeper(sidecar, this::demote) : null;
  }

  void connectionClosed() {
    if (keeper != null) {
      keeper.gone();
    }
  }

  private void demote(long epoch) {
    Duration limit = cluster.scenario.timing.stepDown();
    stepDown(
        new Exchange<>(sidecar, limit, outcome -> keeper.demoted()),
        new Request.StepDown(host.id, epoch, null, limit));
  }

  void cancel(long id) {
    Exchange<?> exchange = running.remove(id);
    if (exchange != null) {
      exchange.cancel();
    }
  }

  void identify(Duration timeout, Consumer<Outcome<Request.Identity>> onEnd) {
    Exchange<Request.Identity> poll = new Exchange<>(sidecar, timeout, onEnd);
    if (keeper != null) {
      keeper.poll(poll);
    }
    identify(gated(poll), service -> {});
  }

  private Exchange<Request.Identity> gated(Exchange<Request.Identity> exchange) {
    if (keeper != null) {
      exchange.mapValue(it -> new Request.Identity(keeper.gated(it.status()), it.process()));
    }
    return exchange;
  }

  private Exchange<ServiceStatus> openForStatus(long id, Duration timeout, String member) {
    Exchange<ServiceStatus> exchange = open(id, timeout);
    if (keeper != null && member.equals(host.id)) {
      keeper.gate(exchange);
    }
    return exchange;
  }

  private boolean byDoor(SimService service) {
    return service.host != host && service.host.kernel.shut();
  }

  private ServiceStatus asFound(SimService service) {
    return byDoor(service) ? GatedStatus.of(service.status(), true, null) : service.status();
  }

  /** As {@code ShutInPeer}. */
  private Outcome<Done> serveCopies(SimService service, Request.ServeCopies serve) {
    if (!byDoor(service)) {
      return service.serveCopies(serve.epoch(), serve.least());
    }
    Outcome<Done> outcome = service.standBy(serve.epoch(), null);
    if (outcome instanceof Outcome.Ok) {
      outcome = service.serveCopies(serve.epoch(), serve.least());
    }
    if (outcome instanceof Outcome.Ok) {
      service.host.kernel.invite(host, serve.epoch());
    }
    return outcome;
  }

  void start(long id, Request<?> request) {
    if (request instanceof Request.AskPeer ask) {
      askPeer(open(id, ask.timeout()), ask);
    } else if (request instanceof Request.Probe probe) {
      openForStatus(id, probe.timeout(), probe.member())
          .askService(
              cluster.host(probe.member()), (service, reply) -> reply.accept(ok(asFound(service))));
    } else if (request instanceof Request.Identify identify) {
      identify(
          gated(open(id, identify.timeout())),
          service -> {
            host.identifiedWith = host.data;
            prepared.put(id, new Prepared(service, service.connect()));
          });
      endScripts();
    } else if (request instanceof Request.Activate activate) {
      activate(id, activate);
    } else if (request instanceof Request.StepDown stepDown) {
      stepDown(open(id, stepDown.timeout()), stepDown);
    } else if (request instanceof Request.ServeCopies serve) {
      this.<Done>open(id, serve.timeout())
          .askService(
              cluster.host(serve.member()),
              (service, reply) -> reply.accept(serveCopies(service, serve)));
    } else if (request instanceof Request.Detach detach) {
      this.<Done>open(id, detach.timeout())
          .askService(
              host,
              (service, reply) ->
                  perhapsLater(
                      service,
                      service.transitionTime(true),
                      () -> reply.accept(service.detach(detach.epoch()))));
    } else if (request instanceof Request.ChangeQuorum change) {
      this.<Done>open(id, change.timeout())
          .askService(
              host, (service, reply) -> service.quorum().change(id, sidecar, change, reply));
    } else if (request instanceof Request.PrepareHandover prepare) {
      this.<Done>open(id, prepare.timeout())
          .askService(host, (service, reply) -> reply.accept(ok(Done.DONE)));
    } else if (request instanceof Request.Unblock unblock) {
      this.<Boolean>open(id, unblock.timeout())
          .reachService(host, (service, reply) -> reply.accept(ok(service.unblock())));
    } else if (request instanceof Request.HoldAddress hold) {
      address.hold(open(id, hold.timeout()), hold.until());
    } else if (request instanceof Request.DropAddress drop) {
      address.drop(open(id, drop.timeout()));
    } else if (request instanceof Request.Grant grant && keeper != null) {
      keeper.grant(open(id, grant.timeout()), grant);
    } else if (request instanceof Request.Grant grant) {
      this.<Done>open(id, grant.timeout())
          .askService(
              host,
              (service, reply) ->
                  reply.accept(service.grant(grant.epoch(), grant.instance(), grant.until())));
    } else if (request instanceof Request.PauseWrites pause) {
      openForStatus(id, pause.timeout(), host.id)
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
      fencing.awaitExit(
          open(id, exit.timeout().multipliedBy(2)), exit.process(), exit.timeout().toNanos());
    } else if (request instanceof Request.Kill kill) {
      fencing.kill(open(id, kill.timeout()), kill.process());
    } else {
      Request.Fence fence = (Request.Fence) request;
      fencing.fence(open(id, fence.timeout()), fence);
    }
  }

  private <R> Exchange<R> open(long id, Duration timeout) {
    return open(id, timeout, () -> {});
  }

  private <R> Exchange<R> open(long id, Duration timeout, Runnable cleanUp) {
    Exchange<R> exchange =
        new Exchange<>(
            sidecar,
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
            reply.accept(Exchange.refused());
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
          if (host.has(Quirk.LOCKED_OUT) || host.has(Quirk.STALE_PASSWORD)) {
            reply.accept(exchange.lockedOut(host));
          } else if (service.blocked()) {
            // A busy service gets as long as a silent one.
            sidecar.workers.after(cluster.scenario.lease() / 32, () -> identify(exchange, bind));
          } else {
            Runnable answer =
                () -> {
                  String process = cluster.scenario.processesVisible ? service.name : null;
                  fencing.seenListening.add(service.name);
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
    boolean script = cluster.scenario.kind == Kind.SCRIPT;
    String refusal =
        keeper == null ? null : keeper.admit(request, script ? "" : bound.service().name);
    if (refusal != null) {
      Exchange<Done> refused = open(id, request.timeout());
      sidecar.workers.after(0, () -> refused.end(new Outcome.Failed<>(refusal, true)));
      return;
    }
    if (script) {
      activateByScript(id, request);
    } else {
      activateProcess(id, request, bound);
    }
    if (keeper != null) {
      keeper.during(running.get(id));
    }
  }

  private void activateProcess(long id, Request.Activate request, Prepared bound) {
    this.<Done>open(id, request.timeout())
        .askService(
            host,
            (service, reply) -> {
              if (service != bound.service()) {
                reply.accept(Exchange.refused());
                return;
              }
              perhapsLater(
                  service,
                  service.transitionTime(false),
                  () ->
                      reply.accept(
                          service.activate(
                              bound.connection(),
                              request.epoch(),
                              request.until(),
                              request.mandate())));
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
    if (keeper != null && target == host) {
      keeper.stepDown(exchange, request.epoch());
    }
    endScripts();
    if (scriptAlone()) {
      exchange.send(host, this::standByAlone);
      return;
    }
    // Redis is told whom to follow after a look at it, on a connection that a promotion closes.
    boolean bound = cluster.scenario.kind == Kind.CONNECTION_BOUND && request.follow() != null;
    exchange.askService(
        target,
        (service, reply) -> {
          long epochAtLook = service.epoch;
          long time = service.transitionTime(true);
          if (cluster.scenario.kind == Kind.SCRIPT && time > 0) {
            // The script goes on if the process exits under it.
            host.spawnScript()
                .after(
                    time,
                    () -> {
                      if (service.dead()) {
                        standByAlone(reply);
                      }
                    });
          }
          perhapsLater(
              service,
              time,
              () -> {
                boolean overtaken =
                    service.epoch != epochAtLook
                        || (service.promoted() && service.epoch > request.epoch());
                if (bound && overtaken) {
                  reply.accept(new Outcome.Failed<>("connection closed", false));
                  return;
                }
                cluster.stability.struckBy(target, decidedAt);
                reply.accept(
                    service.standBy(request.epoch(), request.follow())
                            instanceof Outcome.Failed<?> failed
                        ? new Outcome.Failed<>(failed.why(), true)
                        : ok(service.status()));
              });
        });
  }

  private void standByAlone(Consumer<Outcome<ServiceStatus>> reply) {
    if (host.has(Quirk.DEMOTION_FAILS) || !host.serviceDown()) {
      reply.accept(new Outcome.Failed<>("exit 1", true));
    } else {
      host.dropAddress();
      reply.accept(ok(notRunning()));
    }
  }

  private static void perhapsLater(SimService service, long delay, Runnable work) {
    if (delay == 0) {
      work.run();
    } else {
      service.thread.after(delay, work);
    }
  }
}
