package org.zkfc.gate;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.HAService;
import org.zkfc.health.PeerService.ServesCopies;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Upstream;

/** Another member's service. A call that its port refuses is made again by the {@link Door}. */
final class ShutInPeer implements ServesCopies, AutoCloseable {
  private final HAService service;

  /** Null for a kind of service that makes its own sockets. */
  private final @Nullable HAService byDoor;

  ShutInPeer(HAService service) {
    this.service = service;
    byDoor =
        service.ability(HAService.TakesSockets.class).map(it -> it.over(Door::socket)).orElse(null);
  }

  ServiceStatus status(Duration timeout) throws IOException {
    long end = System.nanoTime() + timeout.toNanos();
    try {
      return service.status(timeout);
    } catch (IOException e) {
      return GatedStatus.of(doorAfter(e).status(left(end)), true, null);
    }
  }

  void transitionToStandby(long epoch, @Nullable Upstream follow, Duration timeout)
      throws IOException {
    long end = System.nanoTime() + timeout.toNanos();
    try {
      service.transitionToStandby(epoch, follow, timeout);
    } catch (IOException e) {
      doorAfter(e).transitionToStandby(epoch, follow, left(end));
    }
  }

  /** Its lease has ended, so it is owed a step-down, which its own sidecar may never send. */
  @Override
  public void serveCopies(long epoch, Position least, Duration timeout) throws IOException {
    long end = System.nanoTime() + timeout.toNanos();
    try {
      service.ability(ServesCopies.class).orElseThrow().serveCopies(epoch, least, timeout);
    } catch (IOException e) {
      HAService shutIn = doorAfter(e);
      shutIn.transitionToStandby(epoch, null, left(end));
      // This succeeds only on a standby.
      shutIn.ability(ServesCopies.class).orElseThrow().serveCopies(epoch, least, left(end));
      Door.invite(service.address(), epoch, (int) left(end).toMillis());
    }
  }

  /** A shut gate refuses a connection from another host, and resets one from its own. */
  private HAService doorAfter(IOException failure) throws IOException {
    boolean refused =
        failure instanceof ConnectException || failure.getCause() instanceof SocketException;
    if (byDoor == null || !refused) {
      throw failure;
    }
    return byDoor;
  }

  private static Duration left(long end) {
    return Duration.ofNanos(Math.max(1_000_000, end - System.nanoTime()));
  }

  @Override
  public void close() {
    if (byDoor != null) {
      byDoor.close();
    }
  }
}
