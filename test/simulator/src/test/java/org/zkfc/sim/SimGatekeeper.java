package org.zkfc.sim;

import static org.zkfc.sim.Exchange.ok;

import java.util.function.LongConsumer;
import org.zkfc.core.turn.Outcome;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Request.Done;
import org.zkfc.health.ServiceStatus;
import org.zkfc.sim.Kernel.Tenant;

/**
 * Stands in for {@code Gatekeeper} and {@code GatedService}, which block on threads and read real
 * clocks. Its methods and fields have their names: a change to one belongs in the other.
 */
final class SimGatekeeper {
  private static final String SHUT = "netfence has shut its port, until it has stood by";

  /** A timer takes time to reach the kernel, which has no shorter ones. */
  private static final long SHORTEST_MILLIS = 28;

  private final SimSidecar sidecar;
  private final Host host;
  private final Kernel kernel;
  private final World world;
  private final LongConsumer demote;
  private Tenant tenant;
  private long transitions;
  private long activations;
  private int underWay;
  private int steppingDown;
  private boolean demoting;
  private boolean watching;
  private boolean everAnswered;
  private String acting;
  private long granted;

  /** {@code demote} sends a step-down in an epoch, and calls {@link #demoted} at its end. */
  SimGatekeeper(SimSidecar sidecar, LongConsumer demote) {
    this.sidecar = sidecar;
    this.demote = demote;
    host = sidecar.host;
    kernel = host.kernel;
    world = host.cluster.world;
    tenant = kernel.rule();
  }

  void poll(Exchange<Request.Identity> exchange) {
    long before = transitions;
    exchange.passThrough(
        outcome -> {
          if (outcome instanceof Outcome.Ok<Request.Identity> ok
              && before == transitions
              && underWay == 0) {
            saw(ok.value().status());
          }
          keepUp();
          return outcome;
        });
  }

  private void saw(ServiceStatus status) {
    everAnswered = true;
    acting = status.role().mayAct() ? status.instance() : null;
    if (tenant == null) {
      return;
    }
    if (tenant.instance().equals(status.instance()) && !kernel.ended(tenant)) {
      watching = true;
      return;
    }
    evict();
    if (!demoting) {
      demoting = true;
      world.coverage.count(Coverage.Event.GATE_DEMOTED);
      demote.accept(Math.max(tenant.epoch(), status.epoch()));
    }
  }

  void demoted() {
    demoting = false;
  }

  /** Puts the gate under the lease. Returns why it cannot; null if it has. */
  String admit(Request.Activate request, String instance) {
    if (request.until().isEmpty()) {
      return "it was granted no time";
    }
    if (demoting || (tenant != null && tenant.evicted())) {
      return SHUT;
    }
    transitions++;
    activations++;
    return let(new Tenant(request.epoch(), instance, request.until().getAsLong()));
  }

  <R> void during(Exchange<R> transition) {
    underWay++;
    transitions++;
    transition.passThrough(
        outcome -> {
          underWay--;
          transitions++;
          return outcome;
        });
  }

  void grant(Exchange<Done> exchange, Request.Grant request) {
    long sentAt = host.clock.millis();
    sidecar.workers.after(
        host.lateness(),
        () -> {
          long late = host.clock.millis() - sentAt;
          String refusal = grant(request, request.until() + (kernel.countsFromArrival ? late : 0));
          exchange.end(refusal == null ? ok(Done.DONE) : new Outcome.Failed<>(refusal, true));
        });
  }

  private String grant(Request.Grant request, long until) {
    String instance = request.instance();
    if (tenant == null && (instance.equals(acting) || !everAnswered) && steppingDown == 0) {
      activations++;
      return let(new Tenant(request.epoch(), instance, until));
    }
    if (tenant == null || !tenant.instance().equals(instance)) {
      return "that process is not active";
    }
    return tenant.evicted() ? SHUT : let(tenant.until(Math.max(until, granted)));
  }

  private String let(Tenant next) {
    if (next.until() - host.clock.millis() < SHORTEST_MILLIS) {
      world.coverage.count(Coverage.Event.GRANT_CAME_TOO_LATE);
      return "the lease ran out before it reached the kernel";
    }
    if (kernel.shut()) {
      world.log(host, "opens its gate again");
      world.coverage.count(Coverage.Event.GATE_REOPENED);
    }
    kernel.write(next);
    tenant = next;
    granted = next.until();
    return null;
  }

  void stepDown(Exchange<ServiceStatus> exchange, long epoch) {
    long before = activations;
    steppingDown++;
    during(exchange);
    exchange.passThrough(
        outcome -> {
          steppingDown--;
          if (outcome instanceof Outcome.Ok) {
            stoodBy(epoch, before);
          }
          return outcome;
        });
    gate(exchange);
  }

  private void stoodBy(long epoch, long activationsBefore) {
    everAnswered = true;
    acting = null;
    if (tenant != null && activations == activationsBefore && epoch >= tenant.epoch()) {
      world.log(host, "opens its gate for a standby");
      watching = false;
      tenant = null;
      kernel.write(null);
    }
  }

  /** The tripwire: the service's port has closed. */
  void gone() {
    long before = activations;
    sidecar.workers.after(
        0,
        () -> {
          if (watching && activations == before) {
            evict();
          }
          watching = false;
        });
  }

  private void evict() {
    if (tenant != null && !tenant.evicted()) {
      world.log(host, "shuts its gate until the service stands by");
      tenant = tenant.until(0);
      watching = false;
      keepUp();
    }
  }

  private void keepUp() {
    if (tenant != null && (granted != 0 || kernel.ended(tenant))) {
      kernel.write(tenant);
    }
  }

  void gate(Exchange<ServiceStatus> exchange) {
    exchange.mapValue(this::gated);
  }

  ServiceStatus gated(ServiceStatus status) {
    boolean shut = kernel.ended(tenant);
    return new ServiceStatus(
        status.role(),
        status.healthy() && !(shut && status.role().mayAct()),
        status.ready() && !shut,
        status.instance(),
        status.epoch(),
        status.position(),
        host.clock.millis(),
        shut && status.healthy() ? SHUT : status.detail(),
        shut ? SHUT : status.obstacle(),
        status.link(),
        status.lineage());
  }
}
