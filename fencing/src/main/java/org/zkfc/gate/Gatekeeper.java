package org.zkfc.gate;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.plumbing.Daemons;

/**
 * Decides the gate's state. It is open on a standby. From before an activation it has a {@link
 * Tenant}, and follows the lease. Only a step-down that a status bears out opens it again, and once
 * it has shut, the gatekeeper asks for that itself, as a service on the SDK would.
 */
final class Gatekeeper {
  private static final Logger LOG = LogManager.getLogger(Gatekeeper.class);
  private static final Duration ASK_LIMIT = Duration.ofSeconds(1);

  /** How often a gate that nothing changes is written again, in case the firewall was reloaded. */
  private static final long UPKEEP = SECONDS.toNanos(5);

  interface Transition {
    void run() throws IOException;
  }

  private final PortGate gate;
  private final HAService service;
  private final Duration stepDownLimit;
  private final Usher usher;
  private final OldConnections old;
  private volatile @Nullable Tenant tenant;
  private volatile @Nullable Tripwire wire;

  /** Counts the starts and ends of transitions. A status from across one says nothing. */
  private volatile long transitions;

  /** What a tenant that names no instance listened on. Empty if that is not known. */
  private volatile Set<String> listeners = Set.of();

  private long activations;
  private int activating;
  private int steppingDown;
  private boolean demoting;
  private boolean stopped;

  /** The instance that the last poll found acting. */
  private @Nullable String acting;

  /** Until it has, only ZooKeeper knows which process is active. */
  private boolean everAnswered;

  /** The latest end of a lease that this sidecar has been given for the tenant. */
  private long granted;

  private long upkeepAt;

  Gatekeeper(PortGate gate, HAService service, Duration stepDownLimit) {
    this.gate = gate;
    this.service = service;
    this.stepDownLimit = stepDownLimit;
    usher = new Usher(gate, service.traits().scripted(), this::holdsConnections);
    old = new OldConnections(gate);
  }

  /** Takes the gate over as an earlier sidecar left it. */
  synchronized void start() throws IOException {
    gate.table.install();
    Tenant left = Tenant.notedIn(gate.table.list("chain $T lease"));
    tenant = left != null && gate.tripped() ? left.until(0) : left;
    upkeepAt = System.nanoTime();
    usher.start();
    service
        .ability(HAService.NamesItsConnections.class)
        .ifPresent(own -> own.onConnect(usher::admitAtOnce));
  }

  boolean guarding() {
    return tenant != null;
  }

  boolean shut() {
    Tenant now = tenant;
    return now != null && now.lapsed();
  }

  private boolean holdsConnections() {
    Tripwire now = wire;
    return shut() || (now != null && now.broken());
  }

  /** Makes a call to the service, whatever the state of the gate. */
  <T> T reach(Usher.Call<T> call) throws IOException {
    Tenant now = tenant;
    if (now != null && !now.evicted() && now.lapsed()) {
      usher.admit();
    }
    return now == null ? call.call() : usher.during(call);
  }

  ServiceStatus poll(Duration timeout) throws IOException {
    long before = transitions;
    try {
      ServiceStatus status = reach(() -> service.poll(timeout));
      saw(status, before);
      return status;
    } finally {
      keepUp();
    }
  }

  private synchronized void saw(ServiceStatus status, long before) {
    if (before != transitions || activating > 0 || steppingDown > 0 || stopped) {
      return;
    }
    everAnswered = true;
    acting = status.role().mayAct() ? status.instance() : null;
    Tenant now = tenant;
    if (now == null) {
      return;
    }
    if (!now.is(status.instance()) || now.lapsed()) {
      evict(now.is(status.instance()) ? "the lease has run out" : "the service has restarted");
      if (!demoting) {
        demoting = true;
        Daemons.start("netfence-demotion", () -> demote(Math.max(now.epoch(), status.epoch())));
      }
    } else {
      watch(status.instance());
    }
  }

  private void demote(long epoch) {
    try {
      stepDown(epoch, () -> service.transitionToStandby(epoch, null, stepDownLimit));
    } catch (IOException e) {
      LOG.debug("the port stays shut, as the service has not stood by: {}", e.getMessage());
    } finally {
      synchronized (this) {
        demoting = false;
      }
    }
  }

  /** Puts the gate under the lease, and only then activates. */
  void activate(long epoch, String instance, long until, Transition activation) throws IOException {
    synchronized (this) {
      if (demoting || (tenant != null && tenant.evicted())) {
        throw new ServiceRefusedException("netfence has shut its port, until it has stood by");
      }
      transitions++;
      activations++;
      let(Tenant.of(epoch, instance, until));
      listeners = Set.of();
      activating++;
    }
    try {
      usher.during(
          () -> {
            activation.run();
            return true;
          });
      if (instance.isEmpty()) {
        listeners = listening();
      }
    } finally {
      synchronized (this) {
        activating--;
        transitions++;
      }
    }
  }

  /** An active that a sidecar without netfence left gets its gate with the first grant. */
  synchronized void grant(long epoch, String instance, long until) throws IOException {
    Tenant now = tenant;
    if (now == null && (instance.equals(acting) || !everAnswered) && steppingDown == 0) {
      activations++;
      let(Tenant.of(epoch, instance, until));
    } else if (now == null || !now.is(instance)) {
      throw new ServiceRefusedException("that process is not active");
    } else if (now.evicted()) {
      throw new ServiceRefusedException("netfence has shut its port");
    } else {
      let(now.until(Math.max(until, granted)));
    }
  }

  private void let(Tenant next) throws IOException {
    if (stopped) {
      throw new ServiceRefusedException("the sidecar is stopping");
    }
    Tenant before = tenant;
    if (before != null && !before.process().equals(next.process())) {
      unwatch();
    }
    try {
      gate.table.runUntil(next.until(), next.note());
    } catch (ServiceRefusedException e) {
      throw e;
    } catch (IOException e) {
      // The rule may be in place, and somebody must then take it away.
      tenant = before == null ? next : before;
      throw new ServiceRefusedException("netfence failed: " + e.getMessage(), e);
    }
    tenant = next;
    granted = next.until();
    // By then the next grant is overdue.
    upkeepAt = System.nanoTime() + (next.until() - BootClock.now()) * 1_000_000 / 2;
  }

  void stepDown(long epoch, Transition call) throws IOException {
    long before;
    synchronized (this) {
      before = activations;
      steppingDown++;
      transitions++;
    }
    try {
      reach(
          () -> {
            call.run();
            return true;
          });
      ServiceStatus after = tenant == null ? null : statusAfterStepDown();
      stoodBy(epoch, before, after);
    } finally {
      synchronized (this) {
        steppingDown--;
        transitions++;
      }
    }
  }

  private @Nullable ServiceStatus statusAfterStepDown() {
    try {
      return reach(() -> service.status(stepDownLimit));
    } catch (IOException e) {
      LOG.debug("the port stays under the lease, as there is no status: {}", e.getMessage());
      return null;
    }
  }

  private Set<String> listening() {
    try {
      return Sockets.listeners(service.address().getPort());
    } catch (IOException unknown) {
      return Set.of();
    }
  }

  /** A step-down cancels only an activation that began before it, and in no later epoch. */
  private synchronized void stoodBy(
      long epoch, long activationsBefore, @Nullable ServiceStatus after) {
    everAnswered = true;
    acting = null;
    Tenant now = tenant;
    if (now == null || activations != activationsBefore || epoch < now.epoch() || stopped) {
      return;
    }
    // The core takes no less for proof, and a successor then counts on the lease.
    if (after == null || after.role().mayAct()) {
      return;
    }
    unwatch();
    try {
      if (!now.is(after.instance())
          || (after.instance().isEmpty() && Collections.disjoint(listeners, listening()))) {
        old.bar();
      }
      usher.open();
      listeners = Set.of();
      tenant = null;
      if (now.lapsed()) {
        LOG.info("netfence has opened port {} again, as the service is standby", ports());
      }
    } catch (IOException e) {
      evict("it cannot be opened: " + e.getMessage());
    }
  }

  private void watch(String instance) {
    if (wire == null) {
      long since = activations;
      wire = new Tripwire(gate, service.address(), () -> isStill(instance), () -> gone(since));
      wire.start();
    }
  }

  private Optional<Boolean> isStill(String instance) {
    try {
      return instance.isEmpty()
          ? Optional.empty()
          : Optional.of(reach(() -> service.status(ASK_LIMIT)).instance().equals(instance));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private synchronized void gone(long activationsBefore) {
    if (activations != activationsBefore) {
      // It may speak of an earlier tenant. The next poll lays another.
      unwatch();
    } else if (wire != null) {
      evict("the service's process has gone");
    }
  }

  /** The next poll lays it again, if there is still a tenant. */
  synchronized void unwatch() {
    Tripwire now = wire;
    if (now != null) {
      now.stop();
    }
    wire = null;
  }

  private void evict(String why) {
    Tenant now = tenant;
    if (now != null && !now.evicted()) {
      LOG.warn("netfence has shut port {} until the service stands by: {}", ports(), why);
      tenant = now.until(0);
      unwatch();
      upkeepAt = System.nanoTime();
      keepUp();
    }
  }

  private synchronized void keepUp() {
    if (stopped || System.nanoTime() - upkeepAt < 0) {
      return;
    }
    Tenant now = tenant;
    try {
      if (now == null) {
        upkeepAt = System.nanoTime() + UPKEEP;
        usher.open();
        old.keepUp();
      } else if (now.evicted()) {
        gate.shut(now.note());
      } else if (granted != 0) {
        renewOrShut(now);
      } else if (now.lapsed()) {
        gate.table.shut(now.note(), List.of());
      }
    } catch (IOException e) {
      upkeepAt = System.nanoTime() + UPKEEP;
      LOG.warn("netfence cannot write its rules: {}", e.getMessage());
    }
  }

  private void renewOrShut(Tenant now) throws IOException {
    try {
      gate.table.runUntil(now.until(), now.note());
    } catch (ServiceRefusedException tooLate) {
      gate.table.shut(now.note(), List.of());
    }
  }

  /** Runs the code of an activation. A timer that no rule names has no effect. */
  synchronized void exercise() throws IOException {
    if (tenant == null && !stopped) {
      Tenant nobody = Tenant.of(0, "", BootClock.now() + 1000);
      gate.table.rehearse(nobody.until(), nobody.note());
    }
  }

  /** A gate with a tenant stays. */
  synchronized void stop() throws IOException {
    stopped = true;
    unwatch();
    usher.close();
    Tenant left = tenant;
    if (left == null && old.remain()) {
      LOG.warn(
          "netfence leaves its table, open, to reset connections from before the service's restart."
              + " Once the old process has ended, run: nft delete table {}",
          gate.table);
    } else if (left == null) {
      gate.table.remove();
    } else {
      LOG.warn(
          "netfence shuts port {} in {} ms, unless a sidecar is back by then. To go on without zkfc,"
              + " stop every sidecar, and run: nft delete table {}",
          ports(),
          Math.max(0, left.until() - BootClock.now()),
          gate.table);
    }
  }

  private String ports() {
    return Netfence.text(gate.ports);
  }
}
