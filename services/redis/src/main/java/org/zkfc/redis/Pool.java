package org.zkfc.redis;

import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Connections that stay open between calls. They are used in turn, so each is known to work. */
final class Pool implements AutoCloseable {
  /** One for polls, one for any other call, and one that an activation takes away. */
  static final int CAPACITY = 3;

  private final Set<Connection> held = new HashSet<>();
  private final Deque<Connection> idle = new ArrayDeque<>();
  private boolean closed;

  /** Counts those that are lent out too. */
  synchronized int size() {
    return held.size();
  }

  /** The borrower must put it back, discard it or have it forgotten. */
  synchronized @Nullable Connection borrow() {
    return idle.pollFirst();
  }

  /** Waits for one that another call is using. Null if there is none. */
  synchronized @Nullable Connection awaitAny(Deadline deadline) throws InterruptedIOException {
    try {
      while (idle.isEmpty() && !held.isEmpty()) {
        wait(deadline.millisLeft());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the wait for a connection was interrupted");
    }
    return idle.pollFirst();
  }

  /** Closes it if there is no room. */
  synchronized void put(Connection connection) {
    if (closed || (held.size() >= CAPACITY && !held.contains(connection))) {
      discard(connection);
      return;
    }
    held.add(connection);
    idle.addLast(connection);
    notifyAll();
  }

  synchronized void forget(Connection borrowed) {
    held.remove(borrowed);
    notifyAll();
  }

  void discard(Connection borrowed) {
    forget(borrowed);
    borrowed.close();
  }

  synchronized void closeIdle() {
    for (Connection next = idle.poll(); next != null; next = idle.poll()) {
      discard(next);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    closeIdle();
  }
}
