package org.zkfc.address;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.fencing.NetAdmin;
import org.zkfc.health.HAService.HoldsAddress;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.plumbing.Daemons;
import org.zkfc.plumbing.HostNames;

/**
 * An address that answers on this host only while the lease runs. The gate is in place before the
 * address comes, and until it has gone. It touches nothing before the first call.
 *
 * <p>The address also has a lifetime, a few seconds beyond the lease. That is too coarse for a
 * proof, but it clears up after a sidecar that has died, before anybody flushes the gate away.
 */
public final class FloatingIp implements HoldsAddress, AutoCloseable {
  private static final Logger LOG = LogManager.getLogger(FloatingIp.class);
  private static final long SPARE_SECONDS = 7;
  private static final long LEAST_SPARE = Duration.ofSeconds(1).toNanos();
  private static final long RENEW_AT_SPARE = Duration.ofSeconds(2).toNanos();
  private static final Duration LOOK_EVERY = Duration.ofSeconds(2);

  /** With this many renewals in a row, in case one is lost; later with each new lifetime. */
  private static final int ANNOUNCEMENTS = 3;

  private enum Wanted {
    UNKNOWN,
    HERE,
    AWAY
  }

  final Cidr cidr;
  private final List<String> ownNames;
  private final Link link;
  private final AddressGate gate;

  /** Changes the interface, in order, and so that no renewal waits for a program to start. */
  private final ScheduledExecutorService upkeep =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("floating-ip"));

  // Guarded by this.
  private long lastOrder;
  private Wanted wanted = Wanted.UNKNOWN;
  private Future<?> lastChange = CompletableFuture.completedFuture(null);
  private Future<?> lapse = lastChange;
  private boolean placed;
  private long openUntil;
  private long expiresAt;
  private int announced;
  private @Nullable String failure;
  private @Nullable NetworkInterface device;
  private long lookedAt;

  /**
   * @param device null for the interface whose subnet holds the address
   * @param ownNames the hosts that the members are reached at, which must not move
   */
  public FloatingIp(Cidr cidr, @Nullable String device, List<String> ownNames) {
    this.cidr = cidr;
    this.ownNames = List.copyOf(ownNames);
    link = new Link(cidr, device);
    gate = new AddressGate(cidr);
  }

  @Override
  public String toString() {
    return cidr.toString();
  }

  @Override
  public void tryAddress(Duration timeout) throws IOException {
    NetAdmin.reserveWithRaw();
    for (String name : ownNames) {
      if (resolvesToIt(name)) {
        throw new IOException(
            "it is the address of the member at %s. Give floating-ip one that no host has."
                .formatted(name));
      }
    }
    link.trial(link.find(), timeout);
    gate.trial();
  }

  private boolean resolvesToIt(String name) {
    try {
      return HostNames.addressesOf(name).contains(cidr.address());
    } catch (UnknownHostException goneWithItsHost) {
      return false;
    }
  }

  @Override
  public void holdAddress(long order, long until, Duration timeout) throws IOException {
    admit(order, Wanted.HERE);
    try {
      Future<?> needed;
      synchronized (gate) {
        // Of those that queued behind a slow nft, only the last need go on.
        admit(order, Wanted.HERE);
        gate.openUntil(until);
        needed = opened(until, timeout);
      }
      if (needed != null) {
        await(needed, timeout);
      }
    } catch (IOException e) {
      failed(order, e);
      throw e;
    }
  }

  /** Returns the change without which the address would not last until then; null if it will. */
  private synchronized @Nullable Future<?> opened(long until, Duration timeout) {
    placed &= System.nanoTime() - openUntil < 0;
    openUntil = until;
    lapse.cancel(false);
    lapse = upkeep.schedule(this::lapsed, until - System.nanoTime(), NANOSECONDS);
    boolean lasts = placed && expiresAt - until >= LEAST_SPARE;
    if (!lasts || lastChange.isDone()) {
      change(() -> place(timeout));
    }
    return lasts ? null : lastChange;
  }

  private void place(Duration timeout) throws IOException {
    boolean here = cidr.isHere();
    long now = System.nanoTime();
    long seconds;
    boolean renew;
    synchronized (this) {
      if (!stillOurs()) {
        throw new ServiceRefusedException("its lease has run out");
      }
      seconds = Math.max(0, NANOSECONDS.toSeconds(openUntil - now)) + SPARE_SECONDS;
      placed &= here;
      renew = !placed || expiresAt - openUntil < RENEW_AT_SPARE;
      if (!renew && announced >= ANNOUNCEMENTS) {
        failure = null;
        return;
      }
    }
    NetworkInterface found = link.find();
    if (renew) {
      link.add(found, seconds, timeout);
    }
    // The announcement does not pass the gate, and a late one would draw clients off a successor.
    if (stillOurs()) {
      link.announce(found, timeout);
    }
    synchronized (this) {
      if (!placed) {
        LOG.info("the floating IP {} is on {}", cidr, found.getName());
      }
      announced = placed ? Math.min(announced + 1, ANNOUNCEMENTS) : 1;
      expiresAt = renew ? now + Duration.ofSeconds(seconds).toNanos() : expiresAt;
      placed = wanted == Wanted.HERE;
      failure = null;
    }
  }

  /** The gate has shut by now, unless it was flushed away since the last renewal. */
  private synchronized void lapsed() {
    if (wanted == Wanted.HERE && !stillOurs()) {
      placed = false;
      failure = "its lease has run out";
      change(() -> remove(LOOK_EVERY));
    }
  }

  private synchronized boolean stillOurs() {
    return wanted == Wanted.HERE && System.nanoTime() - openUntil < 0;
  }

  @Override
  public void dropAddress(long order, Duration timeout) throws IOException {
    Future<?> removal;
    synchronized (this) {
      admit(order, Wanted.AWAY);
      placed = false;
      failure = null;
      change(
          () -> {
            keepClientsFromReturning(order);
            remove(timeout);
          });
      removal = lastChange;
    }
    await(removal, timeout);
    synchronized (gate) {
      admit(order, Wanted.AWAY);
      try {
        gate.remove();
      } catch (IOException e) {
        LOG.warn("the floating IP is off this host, but its rules stay: {}", e.getMessage());
      }
    }
  }

  /** One that is reset, and is back before the address has gone, would wait for its timeout. */
  private void keepClientsFromReturning(long order) {
    try {
      if (cidr.isHere()) {
        synchronized (gate) {
          admit(order, Wanted.AWAY);
          gate.dropNewConnections();
        }
      }
    } catch (IOException e) {
      LOG.debug("the floating IP takes connections until it has gone: {}", e.getMessage());
    }
  }

  private void remove(Duration timeout) throws IOException {
    if (cidr.isHere()) {
      link.remove(timeout);
      LOG.info("the floating IP {} is off this host", cidr);
    }
  }

  private synchronized void admit(long order, Wanted next) throws ServiceRefusedException {
    if (order < lastOrder) {
      throw new ServiceRefusedException("a later call has overtaken this one");
    }
    lastOrder = order;
    wanted = next;
  }

  /** Why the address does not answer here, or could not; null if all is well. */
  synchronized @Nullable String trouble() {
    long now = System.nanoTime();
    try {
      if (device == null || now - lookedAt >= LOOK_EVERY.toNanos()) {
        lookedAt = now;
        device = null;
        device = link.find();
        // A network manager or an operator may have put it on a standby.
        if (wanted == Wanted.AWAY && lastChange.isDone()) {
          change(() -> remove(LOOK_EVERY));
        }
      }
      if (!device.isUp()) {
        return "%s, the interface of the floating IP, has no link".formatted(device.getName());
      }
    } catch (IOException e) {
      return e.getMessage();
    }
    return wanted == Wanted.HERE && !placed && failure != null
        ? "the floating IP %s does not answer here: %s".formatted(cidr.host(), failure)
        : null;
  }

  private synchronized void failed(long order, IOException e) {
    if (order != lastOrder) {
      return;
    }
    if (wanted == Wanted.HERE) {
      failure = e.getMessage();
    } else if (!(e instanceof ServiceRefusedException)) {
      LOG.warn("the floating IP {}: {}", cidr, e.getMessage());
    }
  }

  private interface Change {
    void make() throws IOException;
  }

  private synchronized void change(Change change) {
    long order = lastOrder;
    lastChange =
        upkeep.submit(
            () -> {
              try {
                change.make();
                return null;
              } catch (IOException e) {
                failed(order, e);
                throw e;
              }
            });
  }

  private static void await(Future<?> change, Duration timeout) throws IOException {
    try {
      change.get(timeout.toNanos(), NANOSECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    } catch (TimeoutException | CancellationException e) {
      change.cancel(true);
      throw new IOException(
          "the interface was not changed within " + timeout.toMillis() + " ms", e);
    } catch (InterruptedException e) {
      change.cancel(true);
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }

  /** Leaves the address as it is: the next sidecar may take it over within its lease. */
  @Override
  public void close() {
    upkeep.shutdownNow();
    gate.close();
  }
}
