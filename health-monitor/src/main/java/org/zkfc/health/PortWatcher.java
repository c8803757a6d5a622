package org.zkfc.health;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Semaphore;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.Daemons;
import org.zkfc.plumbing.HostNames;

/**
 * Holds an idle connection to the service, which the kernel closes when the process dies, and
 * knocks on the port until a service that is down listens again. Servers close idle connections
 * too, so either is a reason to poll and never a verdict.
 */
final class PortWatcher implements AutoCloseable {
  private static final Logger LOG = LogManager.getLogger(PortWatcher.class);
  private static final long KNOCK_GAP = MILLISECONDS.toNanos(20);
  private static final long RECONNECT_GAP = MILLISECONDS.toNanos(250);
  private static final long LONGEST_GAP = SECONDS.toNanos(4);
  private static final int CONNECT_TIMEOUT_MILLIS = 1000;
  private static final int MAX_GREETING_BYTES = 16 * 1024;

  private final InetSocketAddress address;
  private final Runnable poll;
  private final Thread thread = Daemons.unstarted("health-port-watcher", this::run);
  private final Semaphore renewals = new Semaphore(0);
  private volatile @Nullable SocketChannel held;
  private volatile boolean down;
  private volatile boolean lockedOut;

  PortWatcher(InetSocketAddress address, Runnable poll) {
    this.address = address;
    this.poll = poll;
  }

  void start() {
    thread.start();
  }

  boolean connected() {
    SocketChannel channel = held;
    return channel != null && channel.isOpen();
  }

  void reported(Health health) {
    boolean wasDown = down;
    boolean wasLockedOut = lockedOut;
    down = health == Health.NOT_RESPONDING;
    lockedOut = health == Health.LOCKED_OUT;
    if (lockedOut != wasLockedOut || (down != wasDown && (down || !connected()))) {
      renew();
    }
  }

  /** Drops the connection, which a dead process's child may be keeping open, and starts afresh. */
  void renew() {
    renewals.release();
    SocketChannel channel = held;
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      LOG.trace("closing the idle connection to {} failed: {}", address, e.getMessage());
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void run() {
    ByteBuffer greeting = ByteBuffer.allocate(MAX_GREETING_BYTES);
    long backoff = RECONNECT_GAP;
    boolean refused = false;
    try {
      while (!Thread.interrupted()) {
        long began = System.nanoTime();
        renewals.drainPermits();
        long gap;
        if (lockedOut) {
          // A server that is full needs its next free place for a poll.
          gap = LONGEST_GAP;
        } else if (hold(greeting.clear(), refused || down)) {
          // One that sends us away at once is asked less and less often.
          refused = false;
          gap = System.nanoTime() - began > 2 * RECONNECT_GAP ? RECONNECT_GAP : backoff;
          backoff = Math.min(2 * gap, LONGEST_GAP);
        } else {
          // A standby that is stopped may be healthy, and must cost no more than one that runs.
          refused = true;
          gap = down ? KNOCK_GAP : RECONNECT_GAP;
          backoff = RECONNECT_GAP;
        }
        NANOSECONDS.sleep(began + KNOCK_GAP - System.nanoTime());
        if (renewals.tryAcquire(began + gap - System.nanoTime(), NANOSECONDS)) {
          backoff = RECONNECT_GAP;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns when the connection has ended; false if there was none. */
  private boolean hold(ByteBuffer greeting, boolean awaited) {
    try (SocketChannel channel = SocketChannel.open()) {
      // A reset leaves no TIME_WAIT behind, which could keep the service from binding its port.
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
      // With no listener, TCP can connect a socket to itself, on the service's port.
      channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
      InetSocketAddress resolved =
          new InetSocketAddress(HostNames.addressOf(address.getHostString()), address.getPort());
      channel.socket().connect(resolved, CONNECT_TIMEOUT_MILLIS);
      if (channel.getLocalAddress().equals(channel.getRemoteAddress())) {
        return false;
      }
      if (awaited) {
        poll.run();
      }
      awaitClose(channel, greeting);
      return true;
    } catch (IOException e) {
      LOG.trace("no idle connection to {}: {}", address, e.getMessage());
      return false;
    }
  }

  private void awaitClose(SocketChannel channel, ByteBuffer greeting) {
    held = channel;
    try {
      if (renewals.availablePermits() > 0) {
        return;
      }
      while (greeting.hasRemaining() && channel.read(greeting) >= 0) {
        LOG.trace("{} has sent {} bytes unasked", address, greeting.position());
      }
    } catch (AsynchronousCloseException renewed) {
      return;
    } catch (IOException e) {
      LOG.trace("the idle connection to {} broke: {}", address, e.getMessage());
    } finally {
      held = null;
    }
    poll.run();
  }
}
