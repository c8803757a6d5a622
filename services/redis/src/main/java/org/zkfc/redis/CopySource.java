package org.zkfc.redis;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.logging.log4j.LogManager;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceRefusedException;

/**
 * Lets others copy from a replica whose master is gone. Redis feeds replicas only while its own
 * link is up, so it is given a {@link StandIn} to follow. It stays a replica whatever dies when.
 *
 * <p>All of this runs as the activator, so a promotion or a new upstream cancels it.
 */
final class CopySource implements AutoCloseable {
  private static final Duration CLEAN_UP = Duration.ofSeconds(5);

  private final Endpoint endpoint;
  private final Observer observer;
  private final AtomicReference<@Nullable StandIn> current = new AtomicReference<>();

  CopySource(Endpoint endpoint, Observer observer) {
    this.endpoint = endpoint;
    this.observer = observer;
  }

  void serve(long epoch, Position least, Deadline deadline) throws IOException {
    Endpoint.Exchange exchange = endpoint.lookAsActivator(deadline);
    Connection activator = exchange.connection();
    try {
      Reading reading = observer.readAfter(exchange.replies());
      Info info = reading.info();
      Marker marker = reading.marker();
      if (info.master() || info.loading()) {
        throw new ServiceRefusedException(
            info.loading() ? "it is loading its data" : "it is a master");
      }
      if (marker != null && marker.epoch() > epoch) {
        throw new ServiceRefusedException(
            "it has data of epoch %d, which is later than %d".formatted(marker.epoch(), epoch));
      }
      if (reading.position().compareTo(least) < 0) {
        throw new ServiceRefusedException("it has " + reading.position() + ", not " + least);
      }
      if (!info.linkUp()) {
        String history =
            marker == null ? info.history() : marker.historyForCopies(info, reading.member());
        attach(activator, new StandIn(activator.localAddress(), history, info.offset()), deadline);
      }
      Batch admit = new Batch().add(endpoint.accounts().admitReplicas(epoch));
      Reply.requireAll(activator.send(admit, deadline));
    } finally {
      endpoint.giveBack(activator, deadline);
    }
  }

  private void attach(Connection activator, StandIn standIn, Deadline deadline) throws IOException {
    standIn.start(() -> detach(standIn));
    replaceWith(standIn);
    // First, so that the real password never goes to the stand-in.
    Batch login =
        new Batch()
            .add("CONFIG", "SET", "masteruser", Accounts.REPLICA, "masterauth", standIn.password());
    Reply.requireAll(activator.send(login, deadline));
    Reply.requireAll(activator.send(plainly(new Batch().add(follow(standIn))), deadline));
    try {
      while (!new Info(activator.send(new Batch().add(Info.COMMAND), deadline).get(0)).linkUp()) {
        if (standIn.takeRequestForAll()) {
          Reply.requireAll(activator.send(plainly(continueFromItself(standIn)), deadline));
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
      }
    } catch (InterruptedIOException e) {
      throw new IOException(
          "it cannot serve copies until it connects to this sidecar at %s, and has not (%s)"
              .formatted(standIn.address(), e.getMessage()),
          e);
    }
  }

  private static List<String> follow(StandIn standIn) {
    return standIn.address().replicaOf();
  }

  /**
   * A replica that has had no master since it read its append-only file, or whose full copy broke
   * off, asks for everything. A master that is demoted continues from itself, so it is one for the
   * length of a transaction, in which no client gets a turn.
   */
  private static Batch continueFromItself(StandIn standIn) {
    return new Batch().add("MULTI").add("REPLICAOF", "NO", "ONE").add(follow(standIn)).add("EXEC");
  }

  /** The stand-in has no certificate, and gets no data. REPLICAOF connects before it returns. */
  private Batch plainly(Batch connect) {
    return endpoint.address().tls()
        ? new Batch()
            .add("CONFIG", "SET", "tls-replication", "no")
            .add(connect)
            .add("CONFIG", "SET", "tls-replication", "yes")
        : connect;
  }

  /** Leaves no replica knocking at a port that anybody may take. */
  private void detach(StandIn standIn) {
    Deadline deadline = new Deadline(CLEAN_UP);
    try {
      Endpoint.Exchange exchange = endpoint.lookAsActivator(deadline);
      try {
        if (observer.readAfter(exchange.replies()).info().follows(standIn.address())) {
          exchange.connection().send(new Batch().add(Address.NOWHERE.replicaOf()), deadline);
        }
      } finally {
        endpoint.giveBack(exchange.connection(), deadline);
      }
    } catch (IOException e) {
      LogManager.getLogger(CopySource.class)
          .debug("cannot take {} off its stand-in master: {}", endpoint.address(), e.getMessage());
    }
  }

  private void replaceWith(@Nullable StandIn next) {
    StandIn before = current.getAndSet(next);
    if (before != null) {
      before.close();
    }
  }

  @Override
  public void close() {
    replaceWith(null);
  }
}
