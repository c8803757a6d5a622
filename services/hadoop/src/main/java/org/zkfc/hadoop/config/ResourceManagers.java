package org.zkfc.hadoop.config;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.zkfc.config.ConfigException;

/** The ResourceManagers of a YARN cluster. */
public final class ResourceManagers extends Cluster {
  private static final String PREFIX = "yarn.resourcemanager.";
  private static final String ENABLED = PREFIX + "ha.enabled";
  static final String IDS = PREFIX + "ha.rm-ids";
  static final String CLUSTER_ID = PREFIX + "cluster-id";
  static final String OWN_ID = PREFIX + "ha.id";
  private static final String AUTOMATIC = PREFIX + "ha.automatic-failover.enabled";
  private static final String EMBEDDED = PREFIX + "ha.automatic-failover.embedded";
  private static final String CURATOR = PREFIX + "ha.curator-leader-elector.enabled";
  private static final String FENCING_STORE =
      "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore";
  private static final String PRINCIPAL = PREFIX + "principal";

  private ResourceManagers(Configuration conf, String name, List<String> ids) {
    super(conf, name, ids.stream().map(id -> readNode(conf, id)).toList(), OWN_ID);
  }

  static ResourceManagers read(Configuration conf) {
    List<String> ids = List.copyOf(conf.getTrimmedStringCollection(IDS));
    if (!conf.getBoolean(ENABLED, false) || ids.size() < 2) {
      throw new ConfigException(
          "YARN has no high availability here. In yarn-site.xml, set %s to true and list two or more ids in %s."
              .formatted(ENABLED, IDS));
    }
    Optional<String> name = Keys.text(conf, CLUSTER_ID);
    if (name.isEmpty()) {
      throw new ConfigException(CLUSTER_ID + " is not set. Give the cluster a name there.");
    }
    return new ResourceManagers(conf, name.get(), ids);
  }

  /** Whether high availability is meant, though one of its keys may be wrong. */
  static boolean isIntended(Configuration conf) {
    return conf.getBoolean(ENABLED, false) || Keys.text(conf, IDS).isPresent();
  }

  private static Node readNode(Configuration conf, String id) {
    InetSocketAddress address =
        addressOf(conf, id, "admin.address", 8033)
            .orElseThrow(
                () ->
                    new ConfigException(
                        "%s lists %s, but it has no address. Set %shostname.%s."
                            .formatted(IDS, id, PREFIX, id)));
    Configuration own = new Configuration(conf);
    own.set(OWN_ID, id);
    own.set(CommonConfigurationKeys.HADOOP_SECURITY_SERVICE_USER_NAME_KEY, own.get(PRINCIPAL, ""));
    String host = address.getHostString();
    boolean https = own.getTrimmed("yarn.http.policy", "").equalsIgnoreCase("HTTPS_ONLY");
    int webPort = https ? 8090 : 8088;
    InetSocketAddress web =
        addressOf(conf, id, https ? "webapp.https.address" : "webapp.address", webPort)
            .orElse(InetSocketAddress.createUnresolved(host, webPort));
    InetSocketAddress clients = addressOf(conf, id, "address", 8032).orElse(address);
    return new Node(
        "ResourceManager",
        id,
        address,
        address,
        clients,
        null,
        Node.statusPortBeside(address.getPort()),
        Keys.text(own, PREFIX + "bind-host." + id)
            .or(() -> Keys.text(own, PREFIX + "bind-host"))
            .orElse(host),
        Node.stacksAt(https, web, host),
        Map.of(),
        new Node.Login(PREFIX + "keytab", PRINCIPAL, clients),
        own);
  }

  private static Optional<InetSocketAddress> addressOf(
      Configuration conf, String id, String key, int defaultPort) {
    return Keys.address(conf, PREFIX + key + "." + id, defaultPort)
        .or(() -> Keys.address(conf, PREFIX + "hostname." + id, defaultPort));
  }

  @Override
  Node findLocal() {
    List<Node> local = nodes().stream().filter(node -> Node.isLocal(node.address())).toList();
    if (local.size() != 1) {
      throw new ConfigException(
          "%s ResourceManager has its address on this host. Say which this is with --id, or set %s."
              .formatted(local.isEmpty() ? "No" : "More than one", OWN_ID));
    }
    return local.get(0);
  }

  @Override
  public boolean automatic() {
    return conf.getBoolean(AUTOMATIC, true);
  }

  @Override
  public Optional<String> whyUncontrollable() {
    if (automatic() && !conf.getBoolean(EMBEDDED, true) && conf.getBoolean(CURATOR, false)) {
      return Optional.empty();
    }
    return Optional.of(
        "A ResourceManager obeys a sidecar only with %s=true, %s=false and %s=true. Set these in yarn-site.xml, and restart it."
            .formatted(AUTOMATIC, EMBEDDED, CURATOR));
  }

  /** A new active takes the ZooKeeper store's write permission away from the old one. */
  @Override
  public boolean storageFences() {
    return conf.getBoolean(PREFIX + "recovery.enabled", false)
        && conf.getTrimmed(PREFIX + "store.class", "").equals(FENCING_STORE);
  }

  @Override
  ZooKeeperKeys zooKeeperKeys() {
    return new ZooKeeperKeys(
        Keys.isExplicit(conf, PREFIX + "zk-address") ? PREFIX + "zk-address" : "hadoop.zk.address",
        PREFIX + "ha.automatic-failover.zk-base-path",
        "hadoop.zk.timeout-ms",
        "hadoop.zk.acl",
        "hadoop.zk.auth",
        PREFIX + "zk-client-ssl.enabled");
  }
}
