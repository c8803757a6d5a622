package org.zkfc.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.zkfc.rig.Child;
import org.zkfc.rig.ZooKeeperProcess;

/** What ZooKeeper itself can do, with no controller. */
public final class ZooKeeperLimits {
  private static final String PATH = "/limits";
  private static final int ELECTIONS = 300;
  private static final int WRITES = 50_000;
  private static final int WRITES_IN_FLIGHT = 100;

  private ZooKeeperLimits() {}

  /** Gets the server's code compiled, as it is in one that has been in use for a while. */
  public static void warmUp(ZooKeeperProcess server) throws Exception {
    byte[] data = new byte[0];
    try (ZooKeeper client = server.connect()) {
      for (int i = 0; i < ELECTIONS; i++) {
        client.exists(PATH, true);
        client.multi(
            List.of(
                Op.create(PATH, data, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL),
                Op.setData(PATH, data, 0)));
        client.getData(PATH, true, null);
        client.multi(List.of(Op.check(PATH, 1), Op.delete(PATH, 1)));
      }
    }
  }

  /** One client deletes a lock, and another hears of it and creates its own. */
  public static Samples bareElection(ZooKeeperProcess server) throws Exception {
    Samples millis = new Samples();
    try (ZooKeeper holder = server.connect();
        ZooKeeper rival = server.connect()) {
      for (int i = 0; i < ELECTIONS; i++) {
        millis.add(elect(holder, rival, Instant::now));
      }
    }
    return millis;
  }

  /**
   * The least that any controller does: the same, once, after a quiet second, when the kernel has
   * closed the sockets of a service that was killed. It proves nothing, and activates nothing.
   */
  public static double bareFailover(ZooKeeperProcess server, Child victim, int port)
      throws Exception {
    try (ZooKeeper holder = server.connect();
        ZooKeeper rival = server.connect()) {
      return elect(
          holder,
          rival,
          () -> {
            Pace.randomMoment(Duration.ofMillis(250));
            return Pace.killUntilClosed(victim, port);
          });
    }
  }

  private static double elect(ZooKeeper holder, ZooKeeper rival, Callable<Instant> fault)
      throws Exception {
    create(holder);
    CountDownLatch deleted = new CountDownLatch(1);
    rival.exists(PATH, event -> deleted.countDown());
    Instant start = fault.call();
    holder.delete(PATH, -1);
    assertThat(deleted.await(1, TimeUnit.MINUTES)).as("the watch fires").isTrue();
    create(rival);
    double millis = Samples.millis(start, Instant.now());
    rival.delete(PATH, -1);
    return millis;
  }

  /** Of writes the size of a term, with many in flight, as from many clusters. */
  static double writesPerSecond(ZooKeeperProcess server) throws Exception {
    try (ZooKeeper client = server.connect()) {
      create(client);
      Semaphore room = new Semaphore(WRITES_IN_FLIGHT);
      Instant start = Instant.now();
      for (int i = 0; i < WRITES; i++) {
        assertThat(room.tryAcquire(1, TimeUnit.MINUTES)).as("an answer").isTrue();
        client.setData(
            PATH, new byte[600], -1, (code, path, context, stat) -> room.release(), null);
      }
      assertThat(client.exists(PATH, false).getVersion()).isEqualTo(WRITES);
      return WRITES * 1000 / Samples.millis(start, Instant.now());
    }
  }

  private static void create(ZooKeeper client) throws KeeperException, InterruptedException {
    client.create(PATH, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL);
  }
}
