package org.zkfc.address;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;
import org.zkfc.health.Upstream;
import org.zkfc.plumbing.HostAndPort;
import org.zkfc.plumbing.HostNames;

/**
 * Healthy while its port accepts. The program is told nothing: the role is only noted here, and the
 * controller moves the floating IP with it.
 */
final class TcpService implements HAService {
  private static final Traits TRAITS =
      new Traits(Traits.Binding.SENDER, false, Traits.Address.IS_THE_ROLE);

  /** Any process on the port will do, so a reload of the program is no failover. */
  private static final String INSTANCE = "tcp";

  private final InetSocketAddress address;
  private final Cidr floating;
  private @Nullable Role role;
  private long stepDowns;

  TcpService(InetSocketAddress address, Cidr floating) {
    this.address = address;
    this.floating = floating;
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  public Traits traits() {
    return TRAITS;
  }

  @Override
  public ServiceStatus status(Duration timeout) throws IOException {
    String host = address.getHostString();
    String trouble = "";
    try (Socket socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(HostNames.addressOf(host), address.getPort()),
          (int) Math.max(1, timeout.toMillis()));
    } catch (IOException e) {
      trouble =
          "%s accepts no connection: %s"
              .formatted(HostAndPort.text(host, address.getPort()), e.getMessage());
    }
    boolean healthy = trouble.isEmpty();
    return new ServiceStatus(role(), healthy, healthy, INSTANCE, 0, null, null, trouble);
  }

  /** A sidecar that starts goes by what an earlier one has left. */
  private synchronized Role role() throws IOException {
    if (role == null) {
      role = floating.isHere() ? Role.ACTIVE : Role.STANDBY;
    }
    return role;
  }

  @Override
  public synchronized void transitionToStandby(
      long epoch, @Nullable Upstream follow, Duration timeout) {
    stepDowns++;
    role = Role.STANDBY;
  }

  private synchronized long stepDowns() {
    return stepDowns;
  }

  private synchronized void activate(long stepDownsBefore) throws ServiceRefusedException {
    if (stepDowns != stepDownsBefore) {
      throw new ServiceRefusedException("it was told to stand by meanwhile");
    }
    role = Role.ACTIVE;
  }

  @Override
  public Activation prepareActivation(Duration timeout) throws IOException {
    long before = stepDowns();
    ServiceStatus status = status(timeout);
    return new Activation() {
      @Override
      public ServiceStatus identified() {
        return status;
      }

      @Override
      public void transitionToActive(long epoch, OptionalLong until, Duration limit)
          throws IOException {
        activate(before);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void close() {}
}
