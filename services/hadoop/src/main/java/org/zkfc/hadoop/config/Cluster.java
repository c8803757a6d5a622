package org.zkfc.hadoop.config;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.zkfc.config.ConfigException;
import org.zkfc.elector.state.NodeNames;

/** The daemons of which one is active: a nameservice's NameNodes, or YARN's ResourceManagers. */
public sealed interface Cluster permits Nameservice, ResourceManagers {
  /**
   * The keys that say how to reach ZooKeeper, which HDFS and YARN name differently.
   *
   * @param tls counts only while {@code hadoop.zk.ssl.enabled} is unset
   */
  record ZooKeeperKeys(
      String quorum, String parent, String session, String acl, String auth, String tls) {}

  /** The nameservice id or the cluster id. */
  String name();

  List<Node> nodes();

  /** The node on this host. */
  Node local();

  /** Whether the daemons refuse transitions that an operator asks for. */
  boolean automatic();

  /** Why the daemons would not obey a sidecar, and what to set; empty if they would. */
  Optional<String> whyUncontrollable();

  /** Whether the shared store rejects a former active once a new one has started. */
  boolean storageFences();

  /** How long a daemon may take to answer, if not as long as its ZooKeeper session. */
  Optional<Duration> healthTimeout();

  /** Looks up the nodes' host names. */
  NodeNames names();

  ZooKeeperKeys zooKeeperKeys();

  default Node node(String id) {
    for (Node node : nodes()) {
      if (node.id().equals(id)) {
        return node;
      }
    }
    throw new ConfigException(
        "%s has no %s '%s'. Use one of: %s."
            .formatted(
                name(),
                nodes().get(0).daemon(),
                id,
                nodes().stream().map(Node::id).collect(joining(", "))));
  }
}
