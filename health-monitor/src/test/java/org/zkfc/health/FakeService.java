package org.zkfc.health;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** A service whose answers the test chooses. */
final class FakeService implements HAService {
  interface Answer {
    ServiceStatus give(int call) throws IOException, InterruptedException;
  }

  final AtomicInteger calls = new AtomicInteger();
  volatile Answer answer = call -> standby("one");
  volatile Traits traits = new Traits(Traits.Binding.STEP_DOWN, false);
  private final InetSocketAddress address;

  FakeService(String host, int port) {
    this.address = InetSocketAddress.createUnresolved(host, port);
  }

  static ServiceStatus standby(String instance) {
    return new ServiceStatus(Role.STANDBY, true, true, instance, 0, null, null, "");
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  public Traits traits() {
    return traits;
  }

  @Override
  public ServiceStatus status(Duration timeout) throws IOException {
    try {
      return answer.give(calls.incrementAndGet());
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }

  @Override
  public Activation prepareActivation(Duration timeout) {
    throw new AssertionError("the monitor only asks");
  }

  @Override
  public void transitionToStandby(long epoch, Upstream follow, Duration timeout) {
    throw new AssertionError("the monitor only asks");
  }

  @Override
  public void close() {}
}
