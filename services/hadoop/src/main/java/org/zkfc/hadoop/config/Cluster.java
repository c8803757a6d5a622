package org.zkfc.hadoop.config;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.zkfc.config.ConfigException;

/** The daemons of which one is active: a nameservice's NameNodes, or YARN's ResourceManagers. */
public abstract sealed class Cluster permits Nameservice, ResourceManagers {
  /**
   * The keys that say how to reach ZooKeeper, which HDFS and YARN name differently.
   *
   * @param tls counts only while {@code hadoop.zk.ssl.enabled} is unset
   */
  record ZooKeeperKeys(
      String quorum, String parent, String session, String acl, String auth, String tls) {}

  final Configuration conf;
  private final String name;
  private final List<Node> nodes;
  private final String ownIdKey;

  Cluster(Configuration conf, String name, List<Node> nodes, String ownIdKey) {
    this.conf = conf;
    this.name = name;
    this.nodes = nodes;
    this.ownIdKey = ownIdKey;
  }

  /** Whether the daemons refuse transitions that an operator asks for. */
  public abstract boolean automatic();

  /** Why the daemons would not obey a sidecar, and what to set; empty if they would. */
  public abstract Optional<String> whyUncontrollable();

  /** Whether the shared store rejects a former active once a new one has started. */
  public abstract boolean storageFences();

  abstract ZooKeeperKeys zooKeeperKeys();

  /** The one node that has its address on this host. */
  abstract Node findLocal();

  /** The nameservice id or the cluster id. */
  public String name() {
    return name;
  }

  public List<Node> nodes() {
    return nodes;
  }

  /** The node on this host. */
  public Node local() {
    return Keys.text(conf, ownIdKey).map(this::node).orElseGet(this::findLocal);
  }

  /** How long a daemon may take to answer, if not as long as its ZooKeeper session. */
  Optional<Duration> healthTimeout() {
    return Optional.empty();
  }

  public Node node(String id) {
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
