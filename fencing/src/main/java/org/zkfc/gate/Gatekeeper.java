package org.zkfc.gate;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceStatus;
import org.zkfc.plumbing.Daemons;

/** Tells the {@link Tenancy} of each call to the service, and does what that decides. */
final class Gatekeeper implements Tenancy.Gate {
  private static final Logger LOG = LogManager.getLogger(Gatekeeper.class);
  private static final Duration ASK_LIMIT = Duration.ofSeconds(1);

  /** A timer ends a little before its lease. */
  private static final long EARLY_MILLIS = 100;

  interface Transition {
    void run() throws IOException;
  }

  final Tenancy tenancy = new Tenancy(this);
  private final PortGate gate;
  private final HAService service;
  volatile Duration stepDownLimit;
  private final Usher usher;
  private final OldConnections old;
  private final HalfOpen halfOpen;

  /** The end of the last grant. The port shuts if the next comes later. */
  private volatile long grantedUntil = Long.MAX_VALUE;

  private volatile @Nullable Tripwire wire;

  /** A wire was laid since the gate was last open. It may have broken, even if it is gone now. */
  private volatile boolean watched;

  /** What a tenant that names no instance listened on. Empty if that is not known. */
  private volatile Set<String> listeners = Set.of();

  Gatekeeper(PortGate gate, HAService service, Duration stepDownLimit) {
    this.gate = gate;
    this.service = service;
    this.stepDownLimit = stepDownLimit;
    usher = new Usher(gate, service.traits().scripted(), this::holdsConnections);
    old = new OldConnections(gate);
    halfOpen = new HalfOpen(gate.table);
  }

  void start() throws IOException {
    gate.install();
    Tenant left = Tenant.notedIn(gate.table.list("chain $T lease"));
    tenancy.inherit(left != null && gate.tripped() ? left.until(0) : left);
    if (left != null) {
      grantedUntil = left.until();
    }
    usher.start();
    service
        .ability(HAService.NamesItsConnections.class)
        .ifPresent(own -> own.onConnect(this::connected));
  }

  /** The kernel may know that the tripwire has broken before we do. */
  private void connected(Socket own) {
    if (watched || tenancy.shut()) {
      usher.admitAtOnce(own);
    }
  }

  private boolean holdsConnections() {
    Tripwire now = wire;
    return tenancy.shut() || (now == null ? watched : now.broken());
  }

  /** Makes a call to the service, whatever the state of the gate. */
  <T> T reach(Usher.Call<T> call) throws IOException {
    Tenant now = tenancy.tenant();
    if (now != null && !now.evicted() && now.lapsedAt(now())) {
      usher.admit();
    }
    return now == null ? call.call() : usher.during(call);
  }

  ServiceStatus poll(Duration timeout) throws IOException {
    long before = tenancy.transitions();
    try {
      ServiceStatus status = reach(() -> service.poll(timeout));
      tenancy.saw(status, before);
      return status;
    } finally {
      tenancy.keepUp();
      if (holdsConnections()) {
        halfOpen.expect();
      }
      halfOpen.endIfDue();
    }
  }

  /** Puts the gate under the lease, and only then activates. */
  void activate(long epoch, String instance, long until, Transition activation) throws IOException {
    tenancy.beginActivation(epoch, instance, until);
    try {
      listeners = Set.of();
      usher.during(
          () -> {
            activation.run();
            return true;
          });
      if (instance.isEmpty()) {
        listeners = listening();
      }
    } finally {
      tenancy.endActivation();
    }
  }

  void stepDown(long epoch, Transition call) throws IOException {
    long before = tenancy.beginStepDown();
    try {
      reach(
          () -> {
            call.run();
            return true;
          });
      tenancy.stoodBy(epoch, before, tenancy.tenant() == null ? null : statusAfterStepDown());
    } finally {
      tenancy.endStepDown();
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

  @Override
  public long now() {
    return BootClock.now();
  }

  @Override
  public void runUntil(Tenant tenant) throws IOException {
    gate.runUntil(tenant);
    if (now() >= grantedUntil - EARLY_MILLIS) {
      halfOpen.expect();
    }
    grantedUntil = tenant.until();
  }

  @Override
  public void shut(Tenant tenant) throws IOException {
    gate.shut(tenant);
  }

  @Override
  public void open(Tenant left, String instance) throws IOException {
    if (!left.is(instance)
        || (instance.isEmpty() && Collections.disjoint(listeners, listening()))) {
      old.bar();
    }
    usher.open();
    halfOpen.expect();
    grantedUntil = Long.MAX_VALUE;
    watched = false;
    listeners = Set.of();
    if (left.lapsedAt(now())) {
      LOG.info("netfence has opened port {} again, as the service is standby", ports());
    }
  }

  @Override
  public void keepOpen() throws IOException {
    usher.open();
    old.keepUp();
  }

  @Override
  public boolean inPlace() {
    return gate.table.inPlace();
  }

  @Override
  public void watch(String instance, Runnable gone) {
    Tripwire laid = new Tripwire(gate, service.address(), () -> isStill(instance), gone);
    wire = laid;
    watched = true;
    laid.start();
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

  @Override
  public void unwatch() {
    Tripwire now = wire;
    if (now != null) {
      now.stop();
    }
    wire = null;
  }

  @Override
  public void demote(long epoch) {
    Daemons.start(
        "netfence-demotion",
        () -> {
          try {
            stepDown(epoch, () -> service.transitionToStandby(epoch, null, stepDownLimit));
          } catch (IOException e) {
            LOG.debug("the port stays shut, as the service has not stood by: {}", e.getMessage());
          } finally {
            tenancy.demoted();
          }
        });
  }

  @Override
  public void sayEvicted(String why) {
    LOG.warn("netfence has shut port {} until the service stands by: {}", ports(), why);
  }

  @Override
  public void sayFailed(IOException upkeep) {
    LOG.warn("netfence cannot write its rules: {}", upkeep.getMessage());
  }

  /** Runs the code of an activation. A timer that no rule names has no effect. */
  void exercise() throws IOException {
    synchronized (tenancy) {
      if (tenancy.vacant()) {
        Tenant nobody = Tenant.of(0, "", now() + 1000);
        gate.table.rehearse(nobody.until(), nobody.note());
      }
    }
  }

  /** A gate with a tenant stays. */
  void stop() throws IOException {
    tenancy.stop();
    halfOpen.stop();
    usher.close();
    Tenant left = tenancy.tenant();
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
          Math.max(0, left.until() - now()),
          gate.table);
    }
  }

  private String ports() {
    return Netfence.text(gate.ports);
  }
}
