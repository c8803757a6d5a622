package org.zkfc.address;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;
import org.zkfc.health.Upstream;

/**
 * Any service, with a floating IP. The controller holds and drops the address by calls of its own,
 * so all that changes for the service is that trouble with the address shows in its polls.
 */
public final class FloatingService implements HAService {
  private final HAService service;
  private final FloatingIp ip;
  private final Listening listening;
  private final Traits traits;
  private volatile @Nullable String healthyInstance;

  public FloatingService(HAService service, FloatingIp ip) {
    this.service = service;
    this.ip = ip;
    listening = new Listening(ip.cidr, service.address().getPort());
    Traits own = service.traits();
    traits =
        own.hasFloatingIp()
            ? own
            : new Traits(own.binding(), own.storageFences(), Traits.Address.FLOATING, own.quorum());
  }

  @Override
  public ServiceStatus poll(Duration timeout) throws IOException {
    String before = healthyInstance;
    healthyInstance = null;
    ServiceStatus status = service.poll(timeout);
    String trouble = ip.trouble();
    if (!status.healthy()) {
      return status;
    }
    healthyInstance = status.instance();
    if (!status.instance().equals(before)) {
      listening.forget();
    }
    trouble = trouble == null ? listening.trouble() : trouble;
    if (trouble == null) {
      return status;
    }
    return new ServiceStatus(
        status.role(),
        false,
        false,
        status.instance(),
        status.epoch(),
        status.position(),
        status.clock(),
        trouble,
        status.obstacle(),
        status.link(),
        status.lineage(),
        status.quorum());
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    if (type == Listening.class) {
      return Optional.of(type.cast(listening));
    }
    return type.isInstance(ip) ? Optional.of(type.cast(ip)) : service.ability(type);
  }

  @Override
  public Traits traits() {
    return traits;
  }

  @Override
  public InetSocketAddress address() {
    return service.address();
  }

  @Override
  public ServiceStatus status(Duration timeout) throws IOException {
    return service.status(timeout);
  }

  @Override
  public Activation prepareActivation(Duration timeout) throws IOException {
    return service.prepareActivation(timeout);
  }

  @Override
  public void transitionToStandby(long epoch, @Nullable Upstream follow, Duration timeout)
      throws IOException {
    service.transitionToStandby(epoch, follow, timeout);
  }

  @Override
  public void exercise(Duration timeout) throws IOException {
    service.exercise(timeout);
  }

  @Override
  public void close() {
    ip.close();
    service.close();
  }
}
