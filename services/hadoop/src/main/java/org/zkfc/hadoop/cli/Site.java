package org.zkfc.hadoop.cli;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.HAServiceStatus;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Addresses;
import org.zkfc.config.ConfigException;
import org.zkfc.config.Fingerprint;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.config.StatusTls;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;
import org.zkfc.fencing.FenceSettings;
import org.zkfc.fencing.NodeFencer;
import org.zkfc.hadoop.config.Cluster;
import org.zkfc.hadoop.config.HadoopFolder;
import org.zkfc.hadoop.config.Node;
import org.zkfc.hadoop.config.OwnKeys;
import org.zkfc.hadoop.config.Quorum;
import org.zkfc.hadoop.config.Timeouts;
import org.zkfc.hadoop.fencing.Fencers;
import org.zkfc.hadoop.rpc.Connection;
import org.zkfc.hadoop.rpc.Dialer;
import org.zkfc.hadoop.rpc.HadoopService;
import org.zkfc.hadoop.rpc.Kerberos;

/**
 * A Hadoop configuration in the terms of the controller and its commands.
 *
 * @param conf as the node sees it whose suffixed keys count
 */
record Site(Cluster cluster, Configuration conf, OwnKeys own, Timeouts timeouts, Fencers fencers) {
  private static final int DEFAULT_PRIORITY = 100;
  private static final int MAX_PRIORITY = 1_000_000;

  /** The keys that a reload names when they change. Most others are the daemons' alone. */
  private static final Pattern OURS =
      Pattern.compile(
          "(zkfc|ha|dfs\\.ha|hadoop\\.zk)\\..*|dfs\\.namenode\\..*rpc-address\\..*"
              + "|yarn\\.resourcemanager\\.(ha|zk|hostname|admin\\.address).*");

  static Site of(HadoopFolder folder, Node viewpoint) {
    OwnKeys own = new OwnKeys(folder.cluster());
    Timeouts timeouts = new Timeouts(folder.cluster(), own, viewpoint.conf());
    Fencers fencers = new Fencers(folder, own, timeouts.sshConnect());
    return new Site(folder.cluster(), viewpoint.conf(), own, timeouts, fencers);
  }

  /** Asks the daemon itself. */
  HAServiceStatus status(Node node) throws IOException {
    return new Dialer(node).status(timeouts.check());
  }

  void transition(Node node, Connection.Command<HAServiceProtocol> call) throws IOException {
    new Dialer(node).tell(call, timeouts.timing().transition());
  }

  private ZooKeeperSettings zooKeeper() {
    ZooKeeperSettings settings = Quorum.read(cluster, own, conf, timeouts.timing().session());
    Kerberos.shareWithZooKeeper(settings.acl());
    return settings;
  }

  /** For a sidecar. */
  Setup setup() {
    return build(zooKeeper(), node -> fencers.of(node, null));
  }

  /** For a command, which may run where what fencing needs is not installed. */
  Setup setupWithoutFencing() {
    return build(zooKeeper(), node -> noFencer());
  }

  /** For a command that speaks to daemons alone, as on a cluster that has no ZooKeeper. */
  Setup setupWithoutZooKeeper() {
    return build(
        Quorum.withoutCredentials(cluster, conf, timeouts.timing().session()), node -> noFencer());
  }

  private NodeFencer noFencer() {
    return NodeFencer.parse(
        List.of(), new FenceSettings(List.of(), timeouts.sshConnect(), Map.of()));
  }

  private Setup build(ZooKeeperSettings zooKeeper, Function<Node, NodeFencer> fencer) {
    List<Member> members = new ArrayList<>();
    StatusTls tls = own.statusTls();
    for (Node node : cluster.nodes()) {
      members.add(member(node, fencer.apply(node), tls));
    }
    if (members.stream().allMatch(member -> member.priority() == 0)) {
      throw new ConfigException(
          "Every zkfc.member.ID.priority is 0, so none could be elected. Raise one.");
    }
    return new Setup(
        cluster.name(),
        zooKeeper,
        List.copyOf(members),
        timeouts.timing(),
        timeouts::timingFor,
        timeouts.healthInterval(),
        own.hook().orElse(null),
        fingerprint(zooKeeper));
  }

  private Fingerprint fingerprint(ZooKeeperSettings zooKeeper) {
    Map<String, String> values = new HashMap<>();
    conf.forEach(
        setting -> {
          String key = setting.getKey();
          if (OURS.matcher(key).matches()) {
            values.put(key, Fingerprint.withTlsFile(key, setting.getValue(), Path::of));
          }
        });
    values.put("the credentials for ZooKeeper", zooKeeper.auth() + "\n" + zooKeeper.acl());
    return new Fingerprint(values, key -> false);
  }

  private Member member(Node node, NodeFencer fencer, @Nullable StatusTls tls) {
    String prefix = "member." + node.id() + ".";
    InetSocketAddress controller =
        own.address(prefix + "controller", -1)
            .orElse(
                InetSocketAddress.createUnresolved(
                    node.address().getHostString(), node.statusPort()));
    int port = controller.getPort();
    return new Member(
        cluster.name(),
        node.id(),
        controller,
        own.address(prefix + "bind", port)
            .orElse(
                node.bindHost().equals(node.address().getHostString())
                    ? controller
                    : InetSocketAddress.createUnresolved(node.bindHost(), port)),
        URI.create("hadoop://" + Addresses.text(node.address())),
        own.number(prefix + "priority", MAX_PRIORITY).orElse(DEFAULT_PRIORITY),
        new HadoopService(node, cluster.storageFences()),
        fencer,
        tls);
  }
}
