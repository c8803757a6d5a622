package org.zkfc.sim;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.zkfc.elector.zookeeper.Znodes;

/** A client of the simulated ZooKeeper. A contract test holds it to what the real one does. */
final class SimZnodes implements Znodes {
  private static final long HEARTBEATS_PER_SESSION = 10;

  private final World world;
  private final SimZooKeeper zookeeper;
  private final ZooKeeperRoute route;
  private final SimThread io;
  private final SimThread callbacks;
  private final Deque<Runnable> unanswered = new ArrayDeque<>();
  private Listener listener;
  private ZooKeeperConnection connection;
  private long session;
  private long heardAt;
  private int untoldBreaks;
  private boolean closed;

  SimZnodes(
      World world,
      SimZooKeeper zookeeper,
      ZooKeeperRoute route,
      SimThread io,
      SimThread callbacks) {
    this.world = world;
    this.zookeeper = zookeeper;
    this.route = route;
    this.io = io;
    this.callbacks = callbacks;
  }

  @Override
  public void start(Listener newListener) {
    listener = newListener;
    io.after(World.MILLISECOND, this::heartbeat);
  }

  long session() {
    return session;
  }

  @Override
  public void read(String path, Consumer<Read<Node>> answer) {
    call(answer, new Read<>(Code.UNKNOWN, null), reply -> connection.read(path, reply));
  }

  @Override
  public void children(String path, Consumer<Read<List<String>>> answer) {
    call(answer, new Read<>(Code.UNKNOWN, null), reply -> connection.children(path, reply));
  }

  @Override
  public void multi(List<Op> ops, Consumer<Code> answer) {
    if (untoldBreaks > 0) {
      callbacks.after(0, () -> answer.accept(Code.UNKNOWN));
    } else {
      call(answer, Code.UNKNOWN, reply -> connection.multi(ops, reply));
    }
  }

  private <T> void call(Consumer<T> answer, T unknown, Consumer<Consumer<T>> send) {
    ZooKeeperConnection used = connection;
    if (used == null) {
      callbacks.after(0, () -> answer.accept(unknown));
      return;
    }
    unanswered.add(() -> answer.accept(unknown));
    send.accept(
        reply -> {
          if (connection == used) {
            unanswered.remove();
            callbacks.run(() -> answer.accept(reply));
          }
        });
  }

  private void heartbeat() {
    if (closed) {
      return;
    }
    boolean reachable = route.open() && zookeeper.serving();
    if (connection != null
        && !reachable
        && world.now() - heardAt > zookeeper.sessionTimeout * 2 / 3) {
      disconnect();
    }
    if (reachable && connection == null) {
      connect();
    }
    if (reachable) {
      zookeeper.heardFrom(session);
      heardAt = world.now();
    }
    io.after(zookeeper.sessionTimeout / HEARTBEATS_PER_SESSION, this::heartbeat);
  }

  private void connect() {
    if (!zookeeper.alive(session) || world.now() - heardAt > zookeeper.sessionTimeout) {
      session = zookeeper.openSession();
    }
    ZooKeeperConnection[] opened = new ZooKeeperConnection[1];
    opened[0] =
        new ZooKeeperConnection(
            world,
            zookeeper,
            route,
            session,
            watch -> {
              if (connection == opened[0]) {
                callbacks.run(() -> watch.accept(listener));
              }
            },
            dropped ->
                io.after(
                    0,
                    () -> {
                      if (connection == dropped) {
                        disconnect();
                      }
                    }));
    connection = opened[0];
    long id = session;
    callbacks.run(() -> listener.connected(id));
  }

  /** Gives the connection up. Calls in flight end unknown, and may still be applied. */
  void disconnect() {
    if (connection == null) {
      return;
    }
    connection.abandon();
    connection = null;
    List<Runnable> lost = List.copyOf(unanswered);
    unanswered.clear();
    untoldBreaks++;
    lost.forEach(callbacks::run);
    callbacks.run(
        () -> {
          untoldBreaks--;
          listener.disconnected("no connection to ZooKeeper");
        });
  }

  /** The process has died. */
  void abandon() {
    closed = true;
    if (connection != null) {
      connection.abandon();
      connection = null;
    }
  }

  @Override
  public void close() {
    boolean heard = connection != null && route.open() && zookeeper.serving();
    abandon();
    if (heard) {
      zookeeper.expire(session);
    }
  }
}
