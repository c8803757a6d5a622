package org.zkfc.elector.zookeeper;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.zkfc.elector.state.Layout;

/**
 * Finds out whether a sidecar could use its znodes, and changes none. ZooKeeper checks a step's ACL
 * before its version, so each write is tried in a transaction that is bound to fail on a version.
 */
public final class AccessTrial implements AutoCloseable {
  private static final int NO_SUCH_VERSION = -2;
  private static final Duration VET_PATIENCE = Duration.ofSeconds(5);
  private static final byte[] EMPTY = new byte[0];

  private final ZooKeeperSettings settings;
  private final Layout layout;
  private final Access access;
  private final Session session;
  private final ZooKeeper handle;

  /**
   * What the ACLs allow.
   *
   * @param exist whether the cluster's znode is there
   * @param open those of its znodes that anyone may change
   * @param createsOpen the settings make new znodes that anyone may change
   */
  public record Result(boolean exist, List<String> open, boolean createsOpen) {}

  /** Connects. */
  public AccessTrial(ZooKeeperSettings settings, Duration timeout)
      throws IOException, InterruptedException {
    this.settings = settings;
    layout = settings.layout();
    access = new Access(settings);
    CompletableFuture<ZooKeeper> connected = new CompletableFuture<>();
    session = new Session(settings, access, false, new FirstConnection(connected));
    session.open(Duration.ZERO);
    try {
      handle = connected.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException | TimeoutException e) {
      session.close(Duration.ZERO);
      throw e.getCause() instanceof IOException why
          ? why
          : new NoZooKeeperException(Session.noConnection(settings));
    }
  }

  /**
   * Refuses a change of settings that would cut a running sidecar off from its znodes. One that has
   * no access as it is has nothing to lose.
   *
   * @throws IOException with the cause and the fix
   */
  public static void vet(ZooKeeperSettings running, ZooKeeperSettings next)
      throws IOException, InterruptedException {
    if (running.auth().equals(next.auth())
        && running.acl().equals(next.acl())
        && running.connect().equals(next.connect())
        && running.clientProperties().equals(next.clientProperties())) {
      return;
    }
    long before;
    try {
      before = birthOfBase(running);
    } catch (IOException nothingToLose) {
      if (Collections.disjoint(Access.servers(running.connect()), Access.servers(next.connect()))) {
        throw new IOException(
            "zookeeper.connect = %s shares no server with %s, which does not answer, so it may be another ensemble. Keep one of the old servers in the list, or restart the sidecar."
                .formatted(next.connect(), running.connect()),
            nothingToLose);
      }
      return;
    }
    long after;
    try {
      after = birthOfBase(next);
    } catch (IOException e) {
      throw new IOException("the new zookeeper keys do not work: " + e.getMessage(), e);
    }
    if (before != 0 && after != before) {
      throw new IOException(
          ("zookeeper.connect = %s is another ensemble, which lacks this cluster's znodes. To move"
                  + " there, stop every sidecar first.")
              .formatted(next.connect()));
    }
  }

  /** Runs a trial. The time at which the cluster's znode was made, or 0, tells ensembles apart. */
  private static long birthOfBase(ZooKeeperSettings settings)
      throws IOException, InterruptedException {
    try (AccessTrial trial = new AccessTrial(settings, VET_PATIENCE)) {
      trial.run();
      Stat base = trial.handle.exists(settings.layout().base(), false);
      return base == null ? 0 : base.getCtime();
    } catch (KeeperException e) {
      throw new NoZooKeeperException(Session.noConnection(settings));
    }
  }

  /** The session timeout that the server agreed to. */
  public Duration sessionTimeout() {
    return Duration.ofMillis(handle.getSessionTimeout());
  }

  /**
   * Tries to read, create, change and delete.
   *
   * @throws IOException with the cause and the fix
   */
  public Result run() throws IOException, InterruptedException {
    try {
      List<String> open = new ArrayList<>();
      boolean exist = false;
      for (String path :
          List.of(
              layout.base(), layout.term(), layout.members(), layout.control(), layout.history())) {
        try {
          if (isOpen(handle.getACL(path, new Stat()))) {
            open.add(path);
          }
        } catch (KeeperException.NoNodeException notYetMade) {
          continue;
        } catch (KeeperException.NoAuthException e) {
          throw denied("read " + path, e);
        }
        exist = true;
        attempt("write to " + path, withChild(path, new ArrayList<>()));
      }
      if (!exist) {
        attempt("create and use " + layout.base(), withChild(layout.base(), missingLineage()));
      }
      return new Result(exist, open, isOpen(access.aclFor(layout.base())));
    } catch (KeeperException e) {
      throw new IOException(
          "ZooKeeper at %s failed a request (%s). Try again."
              .formatted(settings.connect(), e.code()),
          e);
    }
  }

  @Override
  public void close() {
    session.close(Duration.ofSeconds(2));
  }

  private List<Op> missingLineage() throws KeeperException, InterruptedException {
    List<Op> steps = new ArrayList<>();
    for (String path : layout.lineage()) {
      try {
        if (handle.exists(path, false) == null) {
          steps.add(Op.create(path, EMPTY, access.aclFor(path), CreateMode.PERSISTENT));
        }
      } catch (KeeperException.NoAuthException e) {
        // An ancestor that we may not read is there all the same.
      }
    }
    return steps;
  }

  /** Adds the life of a child, and then the write to its parent that fails them all. */
  private List<Op> withChild(String parent, List<Op> steps) {
    String child = parent + "/check-" + UUID.randomUUID();
    steps.add(Op.create(child, EMPTY, access.aclFor(child), CreateMode.EPHEMERAL));
    steps.add(Op.setData(child, EMPTY, -1));
    steps.add(Op.check(child, -1));
    steps.add(Op.delete(child, -1));
    steps.add(Op.setData(parent, EMPTY, NO_SUCH_VERSION));
    return steps;
  }

  private void attempt(String action, List<Op> doomed)
      throws IOException, KeeperException, InterruptedException {
    try {
      handle.multi(doomed);
    } catch (KeeperException.BadVersionException asPlanned) {
      return;
    } catch (KeeperException.NoAuthException | KeeperException.InvalidACLException e) {
      throw denied(action, e);
    } catch (KeeperException.NoNodeException e) {
      throw new IOException(
          "cannot %s, as its parent is missing. If zookeeper.connect has a chroot path, create it."
              .formatted(action),
          e);
    }
  }

  private IOException denied(String action, KeeperException cause) {
    return new IOException(
        "this client may not %s. Give every member the same zookeeper.auth or SASL login, and a zookeeper.acl that grants it rwcd%s."
            .formatted(action, Access.adviceIfDenied(settings)),
        cause);
  }

  private static boolean isOpen(List<ACL> acl) {
    return acl.stream()
        .anyMatch(
            rule ->
                rule.getId().equals(Ids.ANYONE_ID_UNSAFE) && (rule.getPerms() & ~Perms.READ) != 0);
  }

  private record FirstConnection(CompletableFuture<ZooKeeper> result) implements Session.Observer {
    @Override
    public void synced(Session session, ZooKeeper handle) {
      result.complete(handle);
    }

    @Override
    public void interrupted(Session session, String why, Duration timeout) {}

    @Override
    public void unreachable(Session session, String why) {
      result.completeExceptionally(new NoZooKeeperException(why));
    }

    @Override
    public void ended(Session session, String why, Duration pause) {
      result.completeExceptionally(new NoZooKeeperException(why));
    }

    @Override
    public void changed(Session session, String path, EventType how) {}
  }
}
