package org.zkfc.redis.sentinel;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.ServiceBusyException;
import org.zkfc.plumbing.HostNames;
import org.zkfc.redis.sentinel.Probe.Sight;

/** One Redis, and what it last said. */
final class Node {
  static final Duration TIMEOUT = Duration.ofSeconds(1);

  /** A server that takes longer than this counts as silent until it answers. */
  private static final long PATIENCE = MILLISECONDS.toNanos(200);

  enum State {
    ANSWERS,
    /** It runs, but is busy with a script or turns the sidecar away. */
    REFUSES,
    SILENT,
    /** Its port is closed. */
    DOWN
  }

  /** As configured, or as the master lists it. */
  final InetSocketAddress address;

  Probe probe;

  /** As clients are given it. */
  InetSocketAddress announced;

  /** Its last answer, however old. */
  @Nullable Sight sight;

  /** When the last finished look began, and the last one that was answered. */
  long lookedAt = Topology.LONG_AGO;

  long answeredAt = Topology.LONG_AGO;

  /** Whether clients have been told of it, and whether they were last told that it is good. */
  boolean known;

  boolean offered;

  private State state = State.DOWN;
  private boolean looking;
  private long askedAt;
  private long markedOffset = -1;
  private long masterOffsetThen;
  private boolean stalled;

  Node(InetSocketAddress address, Probe probe) {
    this.address = address;
    this.announced = address;
    this.probe = probe;
  }

  /** Starts a look, unless one is under way. {@code done} runs on {@code loop}. */
  void look(boolean byName, Executor workers, Executor loop, Runnable done) {
    if (looking) {
      return;
    }
    looking = true;
    askedAt = System.nanoTime();
    Probe way = probe;
    workers.execute(
        () -> {
          Runnable note = ask(way);
          InetSocketAddress shown = announce(address, byName);
          loop.execute(
              () -> {
                note.run();
                announced = shown;
                lookedAt = askedAt;
                looking = false;
                done.run();
              });
        });
  }

  private Runnable ask(Probe way) {
    try {
      Sight seen = way.look(TIMEOUT);
      return () -> {
        state = State.ANSWERS;
        sight = seen;
        answeredAt = askedAt;
        stalled &= seen.offset() == markedOffset;
      };
    } catch (LockedOutException | ServiceBusyException e) {
      return () -> state = State.REFUSES;
    } catch (ConnectException e) {
      return () -> state = State.DOWN;
    } catch (IOException | RuntimeException e) {
      return () -> state = State.SILENT;
    }
  }

  /** A host may know its own name as a loopback address, which is of no use to a client. */
  static InetSocketAddress announce(InetSocketAddress address, boolean byName) {
    String host = address.getHostString();
    if (byName || HostNames.isNumeric(host)) {
      return address;
    }
    try {
      InetAddress number = HostNames.addressOf(host);
      return number.isLoopbackAddress() && !host.equals("localhost")
          ? address
          : InetSocketAddress.createUnresolved(number.getHostAddress(), address.getPort());
    } catch (UnknownHostException e) {
      return address;
    }
  }

  State state(long now) {
    return looking && now - askedAt > PATIENCE ? State.SILENT : state;
  }

  /** Whether an answer from after {@code since} is worth waiting for. */
  boolean awaited(long since, long now) {
    return lookedAt < since && state(now) != State.SILENT;
  }

  /**
   * Called once a second. A link that was cut stays up for a minute, so it is judged by whether the
   * replica gets what the master had a second ago.
   */
  void mark(String history, long masterOffset) {
    if (sight != null) {
      stalled = sight.offset() == markedOffset && markedOffset < masterOffsetThen;
      markedOffset = sight.offset();
      masterOffsetThen = sight.history().equals(history) ? masterOffset : 0;
    }
  }

  boolean replicates(Node master, long now) {
    return state(now) == State.ANSWERS
        && sight != null
        && sight.copying()
        && !stalled
        && master.sight != null
        && sight.history().equals(master.sight.history());
  }

  String host() {
    return announced.getHostString();
  }

  int port() {
    return announced.getPort();
  }
}
