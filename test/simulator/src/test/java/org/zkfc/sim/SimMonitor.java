package org.zkfc.sim;

import java.util.ArrayList;
import java.util.List;
import org.zkfc.core.turn.Event;
import org.zkfc.core.turn.Outcome;
import org.zkfc.core.turn.Request;
import org.zkfc.health.Health;
import org.zkfc.health.HealthReport;
import org.zkfc.health.ServiceStatus;

/** Stands in for the health monitor: one poll at a time. */
final class SimMonitor {
  private record Waiter(long since, Runnable then) {}

  private final SimSidecar sidecar;
  private final SimCalls calls;
  private final Host host;
  private final List<Waiter> waiters = new ArrayList<>();
  private boolean polling;
  private boolean again;
  private long polls;

  SimMonitor(SimSidecar sidecar, SimCalls calls) {
    this.sidecar = sidecar;
    this.calls = calls;
    host = sidecar.host;
  }

  void pollNow() {
    sidecar.workers.after(0, this::poll);
  }

  void afterFreshPoll(Runnable then) {
    waiters.add(new Waiter(host.clock.nanos(), then));
    pollNow();
  }

  void reported() {
    if (!waiters.isEmpty()) {
      long polledAt = sidecar.controllerStatus().polledAt();
      waiters.stream()
          .filter(w -> w.since() <= polledAt)
          .forEach(w -> sidecar.workers.run(w.then()));
      waiters.removeIf(waiter -> waiter.since() <= polledAt);
    }
  }

  private void poll() {
    if (polling) {
      again = true;
      return;
    }
    polling = true;
    again = false;
    long number = ++polls;
    long askedAt = host.clock.nanos();
    calls.identify(
        sidecar.plan.timing().healthTimeout(),
        outcome -> {
          polling = false;
          sidecar.post(new Event.Polled(report(outcome, askedAt)));
          sidecar.workers.after(
              again ? 0 : host.cluster.scenario.pollInterval,
              () -> {
                if (number == polls) {
                  poll();
                }
              });
        });
  }

  private static HealthReport report(Outcome<Request.Identity> outcome, long askedAt) {
    if (outcome instanceof Outcome.Ok<Request.Identity> ok) {
      ServiceStatus status = ok.value().status();
      Health health = status.healthy() ? Health.HEALTHY : Health.UNHEALTHY;
      return new HealthReport(
          health, status, ok.value().process(), askedAt, status.healthy() ? "" : "it says so");
    }
    if (outcome instanceof Outcome.LockedOut<?> lockedOut) {
      return new HealthReport(Health.LOCKED_OUT, null, null, askedAt, lockedOut.why());
    }
    String why = ((Outcome.Failed<?>) outcome).why();
    return new HealthReport(Health.NOT_RESPONDING, null, null, askedAt, why);
  }
}
