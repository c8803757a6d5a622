package org.zkfc.elector.zookeeper;

import java.io.IOException;

/** ZooKeeper did not answer in time. A write may or may not have been applied. */
public final class NoZooKeeperException extends IOException {
  private static final long serialVersionUID = 1;

  public NoZooKeeperException(String message) {
    super(message);
  }
}
