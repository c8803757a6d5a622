package org.zkfc.elector.zookeeper;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.logging.log4j.LogManager;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;

/** Runs one {@link AclUpdate} to its end, over as many connections as that takes. */
final class AclKeeper {
  private final ZooKeeperSettings settings;
  private final Access access;
  private final boolean expected;
  private final CompletableFuture<Void> done = new CompletableFuture<>();

  AclKeeper(ZooKeeperSettings settings, Access access, boolean expected) {
    this.settings = settings;
    this.access = access;
    this.expected = expected;
    // An ACL with a mistyped hash would shut everybody out for good.
    if (!access.admitsOwnPassword()) {
      done.complete(null);
    }
  }

  CompletableFuture<Void> done() {
    return done;
  }

  /** Does not block. */
  void connected(ZooKeeper handle) {
    if (!done.isDone()) {
      Session.inBackground("zookeeper-acls", () -> attempt(handle));
    }
  }

  private void attempt(ZooKeeper handle) throws InterruptedException {
    try {
      new AclUpdate(handle, settings.layout(), access).run(expected);
      done.complete(null);
    } catch (IOException e) {
      LogManager.getLogger(AclKeeper.class).warn("{}", e.getMessage());
      done.completeExceptionally(e);
    } catch (KeeperException untilTheNextConnection) {
      return;
    }
  }
}
