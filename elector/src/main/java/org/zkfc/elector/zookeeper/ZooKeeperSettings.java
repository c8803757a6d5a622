package org.zkfc.elector.zookeeper;

import java.time.Duration;
import java.util.Map;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.NodeNames;

/**
 * How to reach a cluster's znodes.
 *
 * @param auth the content of {@code zookeeper.auth}, with any {@code @file} read; may be empty
 * @param acl the content of {@code zookeeper.acl}, likewise; empty picks the default
 * @param clientProperties for ZooKeeper's client, such as its TLS and SASL settings
 */
public record ZooKeeperSettings(
    String connect,
    Layout layout,
    Duration sessionTimeout,
    String auth,
    String acl,
    Map<String, String> clientProperties,
    NodeNames names) {

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return connect + layout.base();
  }
}
