package org.zkfc.gate;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.Daemons;

/**
 * Keeps a restarted process from inheriting the lease. It holds an idle connection, which the
 * kernel ends with the process, and from that packet on the gate holds new connections.
 *
 * <p>Servers close idle connections too. That costs a client that connects just then 0.2 s, and
 * those that are connected nothing.
 */
final class Tripwire {
  private static final Logger LOG = LogManager.getLogger(Tripwire.class);

  /** Keeps this work out of the failover that has just made the service active, or ended it. */
  private static final long AFTER_FAILOVER_MILLIS = 30;

  private static final long AFTER_RELEASE_MILLIS = 3;
  private static final long NO_LISTENER_MILLIS = 250;

  /** A server that sends us away at once is full, and needs the place. */
  private static final long SENT_AWAY_MILLIS = 4000;

  private final PortGate gate;
  private final InetSocketAddress address;
  private final Supplier<Optional<Boolean>> sameInstance;
  private final Runnable replaced;
  private final Thread thread = Daemons.unstarted("netfence-tripwire", this::run);
  private Set<String> listeners = Set.of();
  private @Nullable Socket wire;
  private boolean stopped;
  private volatile boolean broken;

  /**
   * @param sameInstance asks the service; empty if it cannot tell
   * @param replaced the process is gone, and new connections are still being held
   */
  Tripwire(
      PortGate gate,
      InetSocketAddress address,
      Supplier<Optional<Boolean>> sameInstance,
      Runnable replaced) {
    this.gate = gate;
    this.address = address;
    this.sameInstance = sameInstance;
    this.replaced = replaced;
  }

  void start() {
    thread.start();
  }

  boolean broken() {
    return broken;
  }

  /** Once this returns it changes no rule. A wire that has broken stays so. */
  synchronized void stop() {
    stopped = true;
    cut();
  }

  private void run() {
    try {
      Thread.sleep(AFTER_FAILOVER_MILLIS);
      while (!stopped()) {
        try {
          if (!watchOnce()) {
            replaced.run();
            return;
          }
        } catch (IOException e) {
          LOG.debug("cannot watch {} for a restart: {}", address, e.getMessage());
          Thread.sleep(NO_LISTENER_MILLIS);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns false if the process is gone. */
  private boolean watchOnce() throws IOException, InterruptedException {
    if (listeners.isEmpty()) {
      listeners = Sockets.listeners(address.getPort());
      if (listeners.isEmpty()) {
        throw new IOException("nothing listens");
      }
    } else if (broken && !sameProcess()) {
      return false;
    }
    long laidAt = System.nanoTime();
    Socket socket = lay();
    try (socket) {
      Sockets.connect(socket, address);
      // Only now is it known whose connection this is.
      if (!sameProcess()) {
        return false;
      }
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      LOG.trace("the idle connection to {} broke: {}", address, e.getMessage());
    }
    broken = true;
    // A successor that asks a restarted process must be refused, and not held.
    Thread.sleep(AFTER_RELEASE_MILLIS);
    if (!stopped() && (portIsClosed() || !sameProcess())) {
      return false;
    }
    Thread.sleep(AFTER_FAILOVER_MILLIS);
    if (!stopped() && System.nanoTime() - laidAt < SECONDS.toNanos(1)) {
      if (!sameProcess()) {
        return false;
      }
      unwatch();
      Thread.sleep(SENT_AWAY_MILLIS);
    }
    return true;
  }

  private boolean portIsClosed() {
    try (Socket probe = new Socket()) {
      Sockets.connect(probe, address);
      return false;
    } catch (IOException e) {
      return e instanceof ConnectException;
    }
  }

  /** A service that gives no status is known by the socket that it listens on. */
  private boolean sameProcess() throws IOException {
    Optional<Boolean> same = sameInstance.get();
    Set<String> now = Sockets.listeners(address.getPort());
    if (Collections.disjoint(listeners, now)) {
      // The kernel may skip a row while sockets come and go.
      now = Sockets.listeners(address.getPort());
    }
    if (!same.orElse(!Collections.disjoint(listeners, now))) {
      return false;
    }
    listeners = now;
    return true;
  }

  private synchronized Socket lay() throws IOException {
    cut();
    Socket socket = new Socket();
    wire = socket;
    if (stopped) {
      socket.close();
    }
    socket.bind(null);
    gate.watch(socket.getLocalPort());
    broken = false;
    return socket;
  }

  private synchronized void unwatch() throws IOException {
    if (!stopped) {
      gate.unwatch();
      broken = false;
    }
  }

  private synchronized boolean stopped() {
    return stopped;
  }

  private void cut() {
    try {
      if (wire != null) {
        wire.close();
      }
    } catch (IOException e) {
      LOG.trace("closing the idle connection to {} failed: {}", address, e.getMessage());
    }
  }
}
