package org.zkfc.gate;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.logging.log4j.LogManager;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;
import org.zkfc.health.Upstream;

/** Adds a clock and grants to a service, so that the core takes it to enforce the lease. */
final class GatedService implements HAService, HAService.TakesGrants, HAService.KeepsClock {
  /** What is known of one process of the service. */
  private record Inspected(String instance, @Nullable String leak) {}

  /** How far the clock of a service that has one of its own is ahead of ours, at least. */
  private record OwnClock(String instance, long ahead) {}

  private final HAService service;
  private final Netfence netfence;
  private final ShutInPeer asPeer;
  private volatile @Nullable Inspected inspected;
  private volatile @Nullable OwnClock ownClock;
  private volatile long handoverUntil = System.nanoTime();

  GatedService(HAService service, Netfence netfence) {
    this.service = service;
    this.netfence = netfence;
    asPeer = new ShutInPeer(service);
  }

  @Override
  public InetSocketAddress address() {
    return service.address();
  }

  @Override
  public Traits traits() {
    return service.traits();
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    if (type == Netfence.class) {
      return Optional.of(type.cast(netfence));
    }
    if (type == ServesCopies.class && service.ability(type).isPresent()) {
      return Optional.of(type.cast(asPeer));
    }
    if (type == PausesWrites.class) {
      return service.ability(PausesWrites.class).map(Pauses::new).map(type::cast);
    }
    return type.isInstance(this) ? Optional.of(type.cast(this)) : service.ability(type);
  }

  @Override
  public OptionalLong clock() {
    // One that enforces the lease itself can be granted nothing while it is silent.
    return ownClock == null ? OptionalLong.of(BootClock.now()) : OptionalLong.empty();
  }

  @Override
  public ServiceStatus status(Duration timeout) throws IOException {
    Gatekeeper keeper = netfence.keeper();
    return keeper == null
        ? asPeer.status(timeout)
        : gated(keeper, keeper.reach(() -> service.status(timeout)));
  }

  @Override
  public ServiceStatus poll(Duration timeout) throws IOException {
    Gatekeeper keeper = netfence.keeper();
    if (keeper == null) {
      return service.poll(timeout);
    }
    long began = System.nanoTime();
    ServiceStatus status = keeper.poll(timeout);
    inspect(keeper, status, timeout.minusNanos(System.nanoTime() - began));
    return gated(keeper, status);
  }

  /** Once for each process. Until that has succeeded, nothing is promised. */
  private void inspect(Gatekeeper keeper, ServiceStatus status, Duration timeout) {
    if (inspection(status) != null || keeper.tenancy.shut() || timeout.isNegative()) {
      return;
    }
    try {
      String leak =
          keeper.reach(() -> Optional.ofNullable(netfence.leak(true, timeout))).orElse(null);
      inspected = new Inspected(status.instance(), leak);
      if (leak != null) {
        LogManager.getLogger(GatedService.class).warn(noProof(leak));
      }
    } catch (IOException e) {
      LogManager.getLogger(GatedService.class)
          .debug("cannot tell yet whether netfence covers the service: {}", e.getMessage());
    }
  }

  private @Nullable Inspected inspection(ServiceStatus status) {
    Inspected last = inspected;
    return last != null && last.instance().equals(status.instance()) ? last : null;
  }

  private static String noProof(String leak) {
    return GatedStatus.OFF + leak;
  }

  private ServiceStatus gated(Gatekeeper keeper, ServiceStatus status) {
    long now = BootClock.now();
    Long own = status.clock();
    ownClock = own == null ? null : new OwnClock(status.instance(), own - now);
    Inspected found = inspection(status);
    boolean covered =
        own != null || keeper.tenancy.tenant() != null || (found != null && found.leak() == null);
    boolean shut = keeper.tenancy.shut();
    return !covered && found != null && status.healthy() && status.ready()
        ? GatedStatus.of(status, shut, null, noProof(String.valueOf(found.leak())))
        : GatedStatus.of(status, shut, covered ? now : null);
  }

  @Override
  public Activation prepareActivation(Duration timeout) throws IOException {
    Gatekeeper keeper = netfence.keeper();
    if (keeper == null) {
      return service.prepareActivation(timeout);
    }
    long began = System.nanoTime();
    Activation inner = keeper.reach(() -> service.prepareActivation(timeout));
    inspect(keeper, inner.identified(), timeout.minusNanos(System.nanoTime() - began));
    return new GatedActivation(keeper, inner, gated(keeper, inner.identified()));
  }

  @Override
  public void grant(long epoch, String instance, long until, Duration timeout) throws IOException {
    Gatekeeper keeper = netfence.keeper();
    if (keeper == null) {
      throw new ServiceRefusedException("netfence has not been started");
    }
    keeper.tenancy.grant(epoch, instance, until);
    OptionalLong own = onOwnClock(instance, until);
    if (own.isPresent()) {
      service
          .ability(TakesGrants.class)
          .orElseThrow()
          .grant(epoch, instance, own.getAsLong(), timeout);
    }
  }

  private OptionalLong onOwnClock(String instance, long until) {
    OwnClock own = ownClock;
    return own != null && own.instance().equals(instance)
        ? OptionalLong.of(until + own.ahead())
        : OptionalLong.empty();
  }

  @Override
  public void transitionToStandby(long epoch, @Nullable Upstream follow, Duration timeout)
      throws IOException {
    Gatekeeper keeper = netfence.keeper();
    if (keeper == null) {
      asPeer.transitionToStandby(epoch, follow, timeout);
      return;
    }
    if (System.nanoTime() - handoverUntil < 0) {
      // The service is well. If it dismisses its clients, that must not hold up their return.
      keeper.tenancy.unwatch();
    }
    keeper.stepDown(epoch, () -> service.transitionToStandby(epoch, follow, timeout));
  }

  @Override
  public void exercise(Duration timeout) throws IOException {
    service.exercise(timeout);
    Gatekeeper keeper = netfence.keeper();
    if (keeper != null) {
      keeper.exercise();
    }
  }

  @Override
  public void close() {
    asPeer.close();
    service.close();
  }

  private final class GatedActivation implements Activation {
    private final Gatekeeper keeper;
    private final Activation inner;
    private final ServiceStatus identified;

    GatedActivation(Gatekeeper keeper, Activation inner, ServiceStatus identified) {
      this.keeper = keeper;
      this.inner = inner;
      this.identified = identified;
    }

    @Override
    public ServiceStatus identified() {
      return identified;
    }

    @Override
    public void transitionToActive(long epoch, OptionalLong until, Duration timeout)
        throws IOException {
      if (identified.clock() == null) {
        inner.transitionToActive(epoch, OptionalLong.empty(), timeout);
        return;
      }
      long end = until.orElseThrow(() -> new ServiceRefusedException("it was granted no time"));
      String instance = identified.instance();
      keeper.activate(
          epoch,
          instance,
          end,
          () -> inner.transitionToActive(epoch, onOwnClock(instance, end), timeout));
    }

    @Override
    public void close() {
      inner.close();
    }
  }

  /** Writes are paused only for a handover, just before its step-down. */
  private final class Pauses implements PausesWrites {
    private final PausesWrites inner;

    Pauses(PausesWrites inner) {
      this.inner = inner;
    }

    @Override
    public void pauseWrites(Duration limit, Duration timeout) throws IOException {
      inner.pauseWrites(limit, timeout);
      handoverUntil = System.nanoTime() + SECONDS.toNanos(1);
    }

    @Override
    public void resumeWrites(Duration timeout) throws IOException {
      handoverUntil = System.nanoTime();
      inner.resumeWrites(timeout);
    }
  }
}
