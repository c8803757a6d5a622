package org.zkfc.redis.sentinel;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.util.concurrent.Future;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The connected clients, and the limits that keep them from harming the sidecar. */
final class Clients {
  static final int MAX = 16_000;

  /** Bytes of heap for an idle connection. */
  private static final int PLAIN_COST = 3 * 1024;

  private static final int TLS_COST = 12 * 1024;

  /** One that is under way costs several times as much. */
  private static final int MAX_HANDSHAKES = 1024;

  /** File descriptors that the rest of the sidecar can count on. */
  private static final int RESERVED_FILES = 1024;

  /** Enough to ask and to subscribe. A client is never closed for holding this much. */
  private static final int MODEST = 1024;

  final Subscriptions subscriptions = new Subscriptions();
  private final Set<Session> all = new LinkedHashSet<>();
  private final Set<Session> waiting = new LinkedHashSet<>();
  private final long heap = Runtime.getRuntime().maxMemory();
  private final long files = files();
  private final Runnable onWaiting;
  private long held;
  private volatile int count;
  private int limit;
  private int handshakes;
  private long arrivals;
  private long refusals;

  Clients(Runnable onWaiting) {
    this.onWaiting = onWaiting;
  }

  private static long files() {
    long most =
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
            ? unix.getMaxFileDescriptorCount()
            : 0;
    return most <= 0 ? MAX : Math.max(most / 2, most - RESERVED_FILES);
  }

  /** Connections may have half of the heap. */
  void configure(boolean tls) {
    limit = (int) Math.min(Math.min(MAX, files), heap / 2 / (tls ? TLS_COST : PLAIN_COST));
  }

  /** The id of a new client, or 0 if there is no room for it. */
  long admit() {
    if (all.size() < limit && handshakes < MAX_HANDSHAKES) {
      return ++arrivals;
    }
    refusals++;
    return 0;
  }

  void awaitHandshake(Future<?> end) {
    handshakes++;
    var unused = end.addListener(ended -> handshakes--);
  }

  void arrived(Session session) {
    all.add(session);
    count = all.size();
  }

  void left(Session session) {
    all.remove(session);
    count = all.size();
    waiting(session, false);
    subscriptions.forget(session);
  }

  /**
   * Requests, replies and subscriptions may have a quarter of the heap.
   *
   * @param total what this client holds now
   * @return whether it may stay
   */
  boolean charge(int more, int total) {
    held += more;
    return more <= 0 || total <= MODEST || held <= heap / 4;
  }

  void waiting(Session session, boolean waits) {
    if (waits) {
      waiting.add(session);
      onWaiting.run();
    } else {
      waiting.remove(session);
    }
  }

  void resume() {
    List.copyOf(waiting).forEach(Session::proceed);
  }

  List<Session> all() {
    return List.copyOf(all);
  }

  /** For any thread. */
  int count() {
    return count;
  }

  int limit() {
    return limit;
  }

  long arrivals() {
    return arrivals;
  }

  long refusals() {
    return refusals;
  }
}
