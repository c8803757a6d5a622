package org.zkfc.hadoop.rpc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.jspecify.annotations.Nullable;
import org.zkfc.hadoop.config.Node;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.ServiceBusyException;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;

/**
 * Gets a daemon's status, and tells a daemon that hangs from a connection or a port that does. A
 * ResourceManager's admin port has one thread, which any slow {@code rmadmin} command occupies.
 */
final class HealthCalls implements AutoCloseable {
  /** A daemon whose handlers are all stuck also says "too busy", and does so for ever. */
  private static final int TIMEOUTS_OF_BACK_OFF = 4;

  private final Node node;
  private final Dialer dialer;
  private final Connection.Query<HAServiceProtocol, ServiceStatus> query;

  /** Kept between polls, so that health does not depend on a KDC. */
  private final AtomicReference<@Nullable Connection<HAServiceProtocol>> idle =
      new AtomicReference<>();

  private volatile OptionalLong backOffSince = OptionalLong.empty();
  private volatile boolean closed;

  HealthCalls(Node node, Dialer dialer, Connection.Query<HAServiceProtocol, ServiceStatus> query) {
    this.node = node;
    this.dialer = dialer;
    this.query = query;
  }

  /** As {@link #status}, for the sidecar's own polls, which come one at a time. */
  ServiceStatus poll(Duration timeout) throws IOException {
    long since = backOffSince.orElse(System.nanoTime());
    backOffSince = OptionalLong.empty();
    try {
      return status(timeout);
    } catch (LockedOutException e) {
      if (Failures.isBackOff(e.getCause())) {
        backOffSince = OptionalLong.of(since);
        Duration limit = timeout.multipliedBy(TIMEOUTS_OF_BACK_OFF);
        if (System.nanoTime() - since > limit.toNanos()) {
          throw new ServiceBusyException(
              "it has been too busy to take any call for over " + limit.toMillis() + " ms");
        }
      }
      throw e;
    }
  }

  ServiceStatus status(Duration timeout) throws IOException {
    long start = System.nanoTime();
    Connection<HAServiceProtocol> kept = idle.getAndSet(null);
    if (kept != null) {
      try {
        return ask(kept, start, timeout);
      } catch (ServiceRefusedException | InterruptedIOException e) {
        throw e;
      } catch (IOException expected) {
        // It may have ended while it was idle, which says nothing of the daemon that is there now.
      }
    }
    return ask(dialer.daemonAt(node.healthAddress()), start, timeout);
  }

  private ServiceStatus ask(Connection<HAServiceProtocol> connection, long start, Duration timeout)
      throws IOException {
    CompletableFuture<ServiceStatus> answer = connection.start(query);
    try {
      if (!endsWithin(answer, timeout.dividedBy(4))) {
        return askAround(connection, answer, start, timeout);
      }
      ServiceStatus status = connection.await(answer, start, timeout);
      if (!idle.compareAndSet(null, connection) || closed) {
        connection.close();
      }
      return status;
    } catch (IOException e) {
      connection.close();
      throw e;
    }
  }

  /** The first call keeps its place in the daemon's queue, while others try different ways in. */
  private ServiceStatus askAround(
      Connection<HAServiceProtocol> first,
      CompletableFuture<ServiceStatus> answer,
      long start,
      Duration timeout)
      throws IOException {
    try (first;
        Connection<HAServiceProtocol> second = dialer.daemonAt(node.healthAddress());
        Connection<HAServiceProtocol> client = dialer.daemonAt(node.clientAddress())) {
      Future<?> unused = second.start(query).thenAccept(answer::complete);
      if (node.clientAddress().equals(node.healthAddress())) {
        return first.await(answer, start, timeout);
      }
      Future<?> signOfLife = client.start(HAServiceProtocol::getServiceStatus);
      try {
        return first.await(answer, start, timeout);
      } catch (SocketTimeoutException late) {
        if (answered(client, signOfLife)) {
          throw new LockedOutException(
              late.getMessage()
                  + ", though the port for clients answers; an admin command may be running");
        }
        throw late;
      }
    }
  }

  /** A ResourceManager's answer there is that it does not know the protocol. */
  private static boolean answered(Connection<?> connection, Future<?> call) {
    try {
      connection.await(call, System.nanoTime(), Duration.ZERO);
      return true;
    } catch (IOException e) {
      return e instanceof ServiceRefusedException && !Failures.isBackOff(e.getCause());
    }
  }

  private static boolean endsWithin(Future<?> call, Duration limit) {
    try {
      call.get(limit.toNanos(), NANOSECONDS);
    } catch (TimeoutException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException expected) {
      // The caller's own wait reports it.
    }
    return true;
  }

  @Override
  public void close() {
    closed = true;
    Connection<HAServiceProtocol> kept = idle.getAndSet(null);
    if (kept != null) {
      kept.close();
    }
  }
}
