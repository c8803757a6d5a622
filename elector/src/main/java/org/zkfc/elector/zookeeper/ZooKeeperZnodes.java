package org.zkfc.elector.zookeeper;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * {@link Znodes} on a real ZooKeeper. All state belongs to the thread behind {@code callbacks},
 * which must queue its tasks and run them in order. Only {@link #start} and {@link #close} may be
 * called from another.
 */
public final class ZooKeeperZnodes implements Znodes {
  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(2);

  private final boolean sidecar;
  private final Executor callbacks;
  private final Runnable beforeWatch;
  private final Answers answers = new Answers();
  private final Session.Observer observer = new SessionObserver();

  /** Znodes that were last known to exist. Reading one takes a single request. */
  private final Set<String> present = ConcurrentHashMap.newKeySet();

  /** Of the connection, on their way to the caller. The handle may have reconnected by itself. */
  private final AtomicInteger untoldBreaks = new AtomicInteger();

  private volatile ZooKeeperSettings settings;
  private volatile Access access;
  private volatile @Nullable AclKeeper acls;
  private volatile @Nullable Listener listener;
  private volatile Session session;
  private volatile boolean closed;

  /** Null unless connected and synced. */
  private @Nullable ZooKeeper handle;

  /** What the listener was last told of having no connection. */
  private @Nullable String complaint;

  private long connections;
  private Duration grantedSession = Duration.ZERO;

  public ZooKeeperZnodes(ZooKeeperSettings settings, Executor callbacks) {
    this(settings, callbacks, false, () -> {});
  }

  /**
   * It prefers the server on its own host, and once connected, brings the ACLs up to date.
   *
   * @param beforeWatch runs on ZooKeeper's event thread, and may hold that up for a moment
   */
  public static ZooKeeperZnodes forSidecar(
      ZooKeeperSettings settings, Executor callbacks, Runnable beforeWatch) {
    return new ZooKeeperZnodes(settings, callbacks, true, beforeWatch);
  }

  private ZooKeeperZnodes(
      ZooKeeperSettings settings, Executor callbacks, boolean sidecar, Runnable beforeWatch) {
    this.beforeWatch = beforeWatch;
    this.sidecar = sidecar;
    this.settings = settings;
    this.access = new Access(settings);
    this.callbacks = callbacks;
    this.session = new Session(settings, access, sidecar, observer);
    this.acls = sidecar ? new AclKeeper(settings, access, false) : null;
  }

  @Override
  public void start(Listener listener) {
    this.listener = listener;
    session.open(Duration.ZERO);
  }

  /**
   * Takes other servers, credentials or ACLs, and keeps the session. If anything has changed, the
   * connection breaks for a moment.
   *
   * @return ends once the znodes admit the passwords of {@code next} and no others; at once, if
   *     those are the same as before and ZooKeeper is away
   */
  public CompletableFuture<Void> reconfigure(ZooKeeperSettings next) {
    ZooKeeperSettings old = settings;
    settings = next;
    access = new Access(next);
    boolean otherPasswords = !old.auth().equals(next.auth()) || !old.acl().equals(next.acl());
    AclKeeper keeper = new AclKeeper(next, access, otherPasswords);
    acls = keeper;
    boolean worthWaiting = otherPasswords || handle != null;
    if (otherPasswords
        || !old.connect().equals(next.connect())
        || !old.clientProperties().equals(next.clientProperties())) {
      synchronized (this) {
        if (!closed) {
          session = session.movedTo(next, access);
          session.open(Duration.ZERO);
        }
      }
      lose("connecting to ZooKeeper with the new settings");
    } else if (handle != null) {
      keeper.connected(handle);
    }
    return worthWaiting ? keeper.done() : CompletableFuture.completedFuture(null);
  }

  @Override
  public String adviceIfDenied() {
    return Access.adviceIfDenied(settings);
  }

  @Override
  public void read(String path, Consumer<Read<Node>> answer) {
    Read<Node> unknown = new Read<>(Code.UNKNOWN, null);
    Answers.Call<Read<Node>> call = answers.expect(answer, unknown);
    if (handle == null) {
      settle(call, unknown);
      return;
    }
    Session asked = session;
    boolean expected = present.contains(path);
    AtomicBoolean missing = new AtomicBoolean();
    handle.getData(
        path,
        true,
        (result, unusedPath, context, data, stat) -> {
          Code code = code(result);
          missing.set(code == Code.NO_NODE);
          if (code == Code.OK) {
            present.add(path);
          } else if (expected && missing.get()) {
            // This has left no watch, so the caller must read again.
            observer.changed(asked, path, EventType.NodeDeleted);
          }
          settle(call, new Read<>(code, code == Code.OK ? node(data, stat) : null));
        },
        null);
    if (expected) {
      return;
    }
    // Only this call watches a missing znode. Sent on demand, it would fall behind later calls,
    // whose answers could then show a creation that no watch has reported.
    handle.exists(
        path,
        true,
        (result, unusedPath, context, stat) -> {
          if (missing.get() && (code(result) == Code.OK || code(result) == Code.DENIED)) {
            observer.changed(asked, path, EventType.NodeCreated);
          }
        },
        null);
  }

  @Override
  public void children(String path, Consumer<Read<List<String>>> answer) {
    Read<List<String>> unknown = new Read<>(Code.UNKNOWN, null);
    Answers.Call<Read<List<String>>> call = answers.expect(answer, unknown);
    if (handle == null) {
      settle(call, unknown);
      return;
    }
    handle.getChildren(
        path,
        true,
        (result, unusedPath, context, names) -> {
          Code code = code(result);
          settle(call, new Read<>(code, code == Code.OK ? names.stream().sorted().toList() : null));
        },
        null);
  }

  @Override
  public void multi(List<Op> ops, Consumer<Code> answer) {
    Answers.Call<Code> call = answers.expect(answer, Code.UNKNOWN);
    if (handle == null || untoldBreaks.get() > 0) {
      settle(call, Code.UNKNOWN);
      return;
    }
    List<org.apache.zookeeper.Op> steps = new ArrayList<>(ops.size());
    for (Op op : ops) {
      steps.add(step(op));
    }
    handle.multi(steps, (result, path, context, results) -> settle(call, code(result)), null);
  }

  @Override
  public void close() {
    close(CLOSE_PATIENCE);
  }

  public void close(Duration patience) {
    synchronized (this) {
      closed = true;
    }
    session.close(patience);
    post(
        () -> {
          handle = null;
          answers.giveUpAll();
        });
  }

  private org.apache.zookeeper.Op step(Op op) {
    if (op instanceof Create create) {
      CreateMode mode = create.ephemeral() ? CreateMode.EPHEMERAL : CreateMode.PERSISTENT;
      return org.apache.zookeeper.Op.create(
          op.path(), create.data(), access.aclFor(op.path()), mode);
    }
    if (op instanceof Update update) {
      return org.apache.zookeeper.Op.setData(op.path(), update.data(), update.version());
    }
    if (op instanceof Delete delete) {
      return org.apache.zookeeper.Op.delete(op.path(), delete.version());
    }
    return org.apache.zookeeper.Op.check(op.path(), ((Check) op).version());
  }

  private static Node node(byte @Nullable [] data, Stat stat) {
    return new Node(data == null ? new byte[0] : data, stat.getVersion(), stat.getEphemeralOwner());
  }

  private static Code code(int result) {
    return switch (KeeperException.Code.get(result)) {
      case OK -> Code.OK;
      case NONODE -> Code.NO_NODE;
      case NODEEXISTS -> Code.NODE_EXISTS;
      case BADVERSION -> Code.BAD_VERSION;
      case NOTEMPTY -> Code.NOT_EMPTY;
      case NOAUTH, INVALIDACL, NOCHILDRENFOREPHEMERALS, QUOTAEXCEEDED -> Code.DENIED;
      default -> Code.UNKNOWN;
    };
  }

  private <T> void settle(Answers.Call<T> call, T result) {
    post(() -> call.settle(result));
  }

  private void post(Runnable task) {
    try {
      callbacks.execute(task);
    } catch (RejectedExecutionException e) {
      if (!closed) {
        throw e;
      }
    }
  }

  private void lose(String why) {
    handle = null;
    answers.giveUpAll();
    if (!why.equals(complaint)) {
      complaint = why;
      requireNonNull(listener).disconnected(why);
    }
  }

  private void replace(String why, Duration pause) {
    Session old = session;
    synchronized (this) {
      if (closed) {
        return;
      }
      session = new Session(settings, access, sidecar, observer);
    }
    old.close(Duration.ZERO);
    session.open(pause);
    lose(why);
  }

  /** The session timeout that the server chose, once there has been a connection. */
  public Duration grantedSession() {
    return grantedSession;
  }

  /** Moves events to the callers' thread, and drops those of a session that has been replaced. */
  private final class SessionObserver implements Session.Observer {
    @Override
    public void synced(Session from, ZooKeeper connected) {
      ifCurrent(
          from,
          () -> {
            handle = connected;
            complaint = null;
            connections++;
            grantedSession = Duration.ofMillis(connected.getSessionTimeout());
            requireNonNull(listener).connected(connected.getSessionId());
            if (acls != null) {
              acls.connected(connected);
            }
          });
    }

    @Override
    public void interrupted(Session from, String why, Duration timeout) {
      untoldBreaks.incrementAndGet();
      ifCurrent(
          from,
          () -> {
            replaceUnlessBackWithin(timeout, from);
            lose(why);
          });
      post(untoldBreaks::decrementAndGet);
    }

    @Override
    public void unreachable(Session from, String why) {
      ifCurrent(from, () -> lose(why));
    }

    @Override
    public void ended(Session from, String why, Duration pause) {
      ifCurrent(from, () -> replace(why, pause));
    }

    @Override
    public void changed(Session from, String path, EventType how) {
      beforeWatch.run();
      if (how == EventType.NodeChildrenChanged) {
        ifCurrent(from, () -> requireNonNull(listener).childrenChanged(path));
        return;
      }
      if (how == EventType.NodeDeleted) {
        present.remove(path);
      } else {
        present.add(path);
      }
      ifCurrent(from, () -> requireNonNull(listener).changed(path));
    }

    /** A server that has lost its data turns the handle away for ever, and never says why. */
    private void replaceUnlessBackWithin(Duration timeout, Session from) {
      long before = connections;
      Runnable check =
          () -> {
            if (connections == before) {
              replace(
                  complaint == null ? Session.noConnection(settings) : complaint, Duration.ZERO);
            }
          };
      CompletableFuture.delayedExecutor(
              timeout.toMillis(), MILLISECONDS, task -> ifCurrent(from, task))
          .execute(check);
    }

    private void ifCurrent(Session from, Runnable task) {
      post(
          () -> {
            if (from == session && !closed) {
              task.run();
            }
          });
    }
  }
}
