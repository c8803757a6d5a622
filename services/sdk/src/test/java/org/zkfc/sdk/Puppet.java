package org.zkfc.sdk;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** A service that records its callbacks. They share one lock, as a simple service's would. */
final class Puppet implements ManagedService {
  interface Action {
    void run() throws Exception;
  }

  final List<String> calls = new CopyOnWriteArrayList<>();
  final List<Long> lapses = new CopyOnWriteArrayList<>();
  volatile Lease lease = Lease.NONE;
  volatile Action onActive = () -> {};
  volatile Action onStandby = () -> {};
  volatile Action onFollow = () -> {};
  volatile Action onHealth = () -> {};
  volatile Health health = Health.OK;
  volatile Position position;
  volatile Link link;

  @Override
  public synchronized void becomeActive(Lease granted) throws Exception {
    lease = granted;
    calls.add("active");
    onActive.run();
  }

  @Override
  public synchronized void becomeStandby() throws Exception {
    calls.add("standby");
    onStandby.run();
  }

  @Override
  public synchronized Health health() throws Exception {
    onHealth.run();
    return health;
  }

  @Override
  public synchronized Optional<Position> position() {
    return Optional.ofNullable(position);
  }

  @Override
  public Optional<Link> link() {
    return Optional.ofNullable(link);
  }

  @Override
  public synchronized void follow(Upstream upstream) throws Exception {
    calls.add(upstream == null ? "follow nobody" : "follow " + upstream.id() + upstream.epoch());
    onFollow.run();
  }

  @Override
  public void leaseLapsed(long epoch) {
    lapses.add(epoch);
    throw new IllegalStateException("this must not keep it from becoming standby");
  }

  @Override
  public void epochRaised(long epoch) {
    calls.add("epoch " + epoch);
  }
}
