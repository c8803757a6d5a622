package org.zkfc.elector.zookeeper;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/** One ZooKeeper handle, from its making to its closing, each on a thread of its own. */
final class Session implements Watcher {
  /** Called on ZooKeeper's threads. */
  interface Observer {
    /** Connected, and caught up with the ensemble's leader. */
    void synced(Session session, ZooKeeper handle);

    /** The connection broke. The session may outlive that by {@code timeout}. */
    void interrupted(Session session, String why, Duration timeout);

    /** Every server has been tried once more. */
    void unreachable(Session session, String why);

    /** The handle is of no more use. The next should be made after {@code pause}. */
    void ended(Session session, String why, Duration pause);

    void changed(Session session, String path, Event.EventType how);
  }

  private static final Duration PAUSE_AFTER_REFUSAL = Duration.ofSeconds(1);

  private final ZooKeeperSettings settings;
  private final Access access;
  private final boolean ownFirst;
  private final Observer observer;
  private volatile boolean closed;
  private @Nullable Handle handle;

  /** Has the ZooKeeper session that this one is to carry on, until it has done so. */
  private volatile @Nullable Session predecessor;

  /** Only a new handle forgets a password, and the old one must not end the session. */
  private static final class Handle extends ZooKeeper {
    private final ServerRotation servers;

    Handle(
        ZooKeeperSettings settings, Watcher watcher, ServerRotation servers, @Nullable Handle old)
        throws IOException {
      super(
          settings.connect(),
          Math.toIntExact(settings.sessionTimeout().toMillis()),
          watcher,
          old == null ? 0 : old.getSessionId(),
          old == null ? new byte[16] : old.getSessionPasswd(),
          false,
          servers,
          Access.clientConfig(settings));
      this.servers = servers;
    }

    void disconnect() {
      cnxn.disconnect();
    }
  }

  Session(ZooKeeperSettings settings, Access access, boolean ownFirst, Observer observer) {
    this.ownFirst = ownFirst;
    this.settings = settings;
    this.access = access;
    this.observer = observer;
  }

  /** The same ZooKeeper session, with its ephemeral znodes, under other settings. Not yet open. */
  Session movedTo(ZooKeeperSettings nextSettings, Access nextAccess) {
    closed = true;
    Session next = new Session(nextSettings, nextAccess, ownFirst, observer);
    next.predecessor = this;
    return next;
  }

  void open(Duration pause) {
    inBackground(
        "zookeeper-open",
        () -> {
          Thread.sleep(pause.toMillis());
          connect();
        });
  }

  /** Starts to end the session, and waits at most {@code patience} for that. */
  void close(Duration patience) {
    closed = true;
    AtomicReference<@Nullable ZooKeeper> closing = new AtomicReference<>();
    Thread closer =
        inBackground(
            "zookeeper-close",
            () -> {
              ZooKeeper made = lastHandle();
              closing.set(made);
              if (made != null) {
                made.close();
              }
            });
    long endsAt = System.nanoTime() + patience.toNanos();
    try {
      // The client tidies up for 100 ms after the session has ended.
      while (closer.isAlive() && mayLive(closing.get()) && System.nanoTime() - endsAt < 0) {
        closer.join(1);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static boolean mayLive(@Nullable ZooKeeper made) {
    return made == null || made.getState() != ZooKeeper.States.CLOSED;
  }

  static String noConnection(ZooKeeperSettings settings) {
    // The client reports a refused certificate as it does a closed port.
    boolean tls = settings.clientProperties().containsKey("zookeeper.client.secure");
    return "no connection to ZooKeeper at "
        + settings.connect()
        + (tls ? " (over TLS: if it is up, check the port and both sides' certificates)" : "");
  }

  @Override
  public void process(WatchedEvent event) {
    ZooKeeper made = handle();
    if (made == null || closed) {
      return;
    }
    if (event.getType() != Event.EventType.None) {
      observer.changed(this, event.getPath(), event.getType());
      return;
    }
    switch (event.getState()) {
      case SyncConnected -> made.sync("/", (code, path, context) -> afterSync(made, code), null);
      case Disconnected ->
          observer.interrupted(
              this, noConnection(settings), Duration.ofMillis(made.getSessionTimeout()));
      case Expired -> observer.ended(this, noConnection(settings), Duration.ZERO);
      case AuthFailed -> refused();
      default -> {}
    }
  }

  /** Holds the lock, so that no event is handled before the credentials are on their way. */
  private synchronized void connect() {
    if (closed) {
      return;
    }
    try {
      Handle old = lastHandle();
      if (old != null) {
        old.disconnect();
      }
      ServerRotation servers =
          new ServerRotation(Access.servers(settings.connect()), ownFirst, this::roundFailed);
      if (old != null) {
        servers.carryOnFrom(old.servers);
      }
      handle = new Handle(settings, this, servers, old);
      predecessor = null;
      access.authenticate(handle);
    } catch (IOException | RuntimeException e) {
      observer.ended(this, noConnection(settings) + ": " + e.getMessage(), PAUSE_AFTER_REFUSAL);
    }
  }

  private synchronized @Nullable ZooKeeper handle() {
    return handle;
  }

  private synchronized @Nullable Handle lastHandle() {
    Session before = predecessor;
    return handle != null || before == null ? handle : before.lastHandle();
  }

  private void afterSync(ZooKeeper made, int code) {
    switch (KeeperException.Code.get(code)) {
      case OK -> observer.synced(this, made);
      case CONNECTIONLOSS, SESSIONEXPIRED -> {} // an event follows
      case AUTHFAILED, SESSIONCLOSEDREQUIRESASLAUTH -> refused();
      default -> observer.ended(this, noConnection(settings), PAUSE_AFTER_REFUSAL);
    }
  }

  private void roundFailed(List<String> unresolved) {
    String names = unresolved.isEmpty() ? "" : ": cannot resolve " + String.join(", ", unresolved);
    observer.unreachable(this, noConnection(settings) + names);
  }

  private void refused() {
    observer.ended(
        this,
        "authentication to ZooKeeper at "
            + settings.connect()
            + " failed: check zookeeper.auth and the SASL login"
            + (Access.passwords(settings).isEmpty() ? "" : Access.adviceIfDenied(settings)),
        PAUSE_AFTER_REFUSAL);
  }

  interface Chore {
    void run() throws InterruptedException;
  }

  static Thread inBackground(String name, Chore chore) {
    Thread thread =
        new Thread(
            () -> {
              try {
                chore.run();
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            },
            name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
