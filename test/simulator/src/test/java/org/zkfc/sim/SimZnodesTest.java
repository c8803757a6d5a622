package org.zkfc.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.BooleanSupplier;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.elector.zookeeper.ZnodesContract;

/** The simulated ZooKeeper keeps the contract that the real one is tested against. */
final class SimZnodesTest extends ZnodesContract {
  private final World world = new World(1, false);
  private final SimZooKeeper zookeeper = new SimZooKeeper(world, 10 * World.SECOND);

  @Override
  protected Znodes newZnodes() {
    return new SimZnodes(
        world, zookeeper, new ZooKeeperRoute(world, 0), new SimThread(world), new SimThread(world));
  }

  @Override
  protected void runUntil(BooleanSupplier condition) {
    assertThat(world.runUntil(60 * World.SECOND, condition)).isTrue();
  }

  @Override
  protected void expire(long session) {
    zookeeper.expire(session);
  }
}
