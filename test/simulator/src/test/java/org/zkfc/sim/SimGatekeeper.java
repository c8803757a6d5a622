package org.zkfc.sim;

import static org.zkfc.sim.Exchange.ok;

import java.io.IOException;
import java.util.function.LongConsumer;
import org.zkfc.core.turn.Outcome;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Request.Done;
import org.zkfc.gate.GatedStatus;
import org.zkfc.gate.Tenancy;
import org.zkfc.gate.Tenant;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;

/** Runs the shipped {@link Tenancy} between a sidecar's calls and its {@link Kernel}. */
final class SimGatekeeper implements Tenancy.Gate {
  /** A timer takes time to reach the kernel, which has no shorter ones. */
  private static final long SHORTEST_MILLIS = 28;

  private final Tenancy tenancy = new Tenancy(this);
  private final SimSidecar sidecar;
  private final Host host;
  private final Kernel kernel;
  private final World world;
  private final LongConsumer demote;

  /** What the tripwire calls; null if none is laid. */
  private Runnable gone;

  /** {@code demote} sends a step-down in an epoch, and calls {@link #demoted} at its end. */
  SimGatekeeper(SimSidecar sidecar, LongConsumer demote) {
    this.sidecar = sidecar;
    this.demote = demote;
    host = sidecar.host;
    kernel = host.kernel;
    world = host.cluster.world;
    tenancy.inherit(kernel.rule());
  }

  void poll(Exchange<Request.Identity> exchange) {
    long before = tenancy.transitions();
    exchange.passThrough(
        outcome -> {
          if (outcome instanceof Outcome.Ok<Request.Identity> ok) {
            tenancy.saw(ok.value().status(), before);
          }
          tenancy.keepUp();
          return outcome;
        });
  }

  void demoted() {
    tenancy.demoted();
  }

  /** Puts the gate under the lease. Returns why it cannot; null if it has. */
  String admit(Request.Activate request, String instance) {
    if (request.until().isEmpty()) {
      return "it was granted no time";
    }
    try {
      tenancy.beginActivation(request.epoch(), instance, request.until().getAsLong());
      return null;
    } catch (ServiceRefusedException e) {
      return e.getMessage();
    }
  }

  /** For the activation that {@link #admit} has let begin. */
  <R> void during(Exchange<R> activation) {
    activation.passThrough(
        outcome -> {
          tenancy.endActivation();
          return outcome;
        });
  }

  void grant(Exchange<Done> exchange, Request.Grant request) {
    long sentAt = now();
    sidecar.workers.after(
        host.lateness(),
        () -> {
          long late = kernel.countsFromArrival ? now() - sentAt : 0;
          try {
            tenancy.grant(request.epoch(), request.instance(), request.until() + late);
            exchange.end(ok(Done.DONE));
          } catch (ServiceRefusedException e) {
            exchange.end(new Outcome.Failed<>(e.getMessage(), true));
          }
        });
  }

  void stepDown(Exchange<ServiceStatus> exchange, long epoch) {
    long before = tenancy.beginStepDown();
    exchange.passThrough(
        outcome -> {
          if (outcome instanceof Outcome.Ok<ServiceStatus> ok) {
            tenancy.stoodBy(epoch, before, ok.value());
          }
          tenancy.endStepDown();
          return outcome;
        });
    gate(exchange);
  }

  /** The service's port has closed. */
  void gone() {
    if (gone != null) {
      sidecar.workers.after(0, gone);
    }
  }

  void gate(Exchange<ServiceStatus> exchange) {
    exchange.mapValue(this::gated);
  }

  ServiceStatus gated(ServiceStatus status) {
    return GatedStatus.of(status, tenancy.shut(), now());
  }

  @Override
  public long now() {
    return host.clock.millis();
  }

  @Override
  public void runUntil(Tenant tenant) throws ServiceRefusedException {
    if (tenant.until() - now() < SHORTEST_MILLIS) {
      world.coverage.count(Coverage.Event.GRANT_CAME_TOO_LATE);
      throw new ServiceRefusedException("the lease ran out before it reached the kernel");
    }
    if (kernel.shut()) {
      world.log(host, "opens its gate again");
      world.coverage.count(Coverage.Event.GATE_REOPENED);
    }
    kernel.write(tenant);
  }

  @Override
  public void shut(Tenant tenant) {
    kernel.write(tenant.until(Math.min(tenant.until(), now())));
  }

  @Override
  public void open(Tenant left, String instance) {
    world.log(host, "opens its gate for a standby");
    kernel.write(null);
  }

  @Override
  public void keepOpen() {
    kernel.keepOpen();
  }

  @Override
  public boolean inPlace() {
    return !kernel.flushed();
  }

  @Override
  public void watch(String instance, Runnable gone) {
    this.gone = gone;
  }

  @Override
  public void unwatch() {
    gone = null;
  }

  @Override
  public void demote(long epoch) {
    world.coverage.count(Coverage.Event.GATE_DEMOTED);
    demote.accept(epoch);
  }

  @Override
  public void sayEvicted(String why) {
    world.log(host, "shuts its gate until the service stands by: " + why);
  }

  @Override
  public void sayFailed(IOException upkeep) {
    throw new AssertionError("this kernel takes every rule", upkeep);
  }
}
