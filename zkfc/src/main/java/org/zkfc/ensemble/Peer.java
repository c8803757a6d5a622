package org.zkfc.ensemble;

import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import javax.security.sasl.SaslException;
import org.apache.zookeeper.server.DatadirCleanupManager;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.admin.AdminServer.AdminServerException;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.EnsembleConfig;
import org.zkfc.plumbing.HostAndPort;

/** ZooKeeper's server, with our settings and our guards. */
final class Peer extends QuorumPeer {
  /** What {@code zoo.cfg} would say. */
  private static final List<Map.Entry<String, Object>> SETTINGS =
      List.of(
          // The leader may die with the active's host, and the failover then waits for another.
          // So it is missed after 2 s, not the usual 10 s.
          Map.entry("tickTime", 500),
          Map.entry("syncLimit", 4),
          Map.entry("initLimit", 20),
          Map.entry("maxSessionTimeout", 120_000),
          Map.entry("cnxTimeout", 2000),
          Map.entry("fastleader.maxNotificationInterval", 2000),
          Map.entry("tcpKeepAlive", true),
          // So that one server is an ensemble too, and can be given a second.
          Map.entry("standaloneEnabled", false),
          Map.entry("reconfigEnabled", false),
          Map.entry("admin.enableServer", false),
          Map.entry("jmx.log4j.disable", true),
          Map.entry("enforce.auth.enabled", true),
          Map.entry("enforce.auth.schemes", ClientGuard.PASS_SCHEME),
          Map.entry("authProvider.digest", ClientGuard.class.getName()),
          Map.entry("authProvider.pass", ClientGuard.Pass.class.getName()),
          Map.entry("autopurge.purgeInterval", 1),
          Map.entry("autopurge.snapRetainCount", 3),
          Map.entry("snapCount", 10_000),
          Map.entry("preAllocSize", 1024),
          // With so few clients, pools of workers only add threads for each request to wait for.
          Map.entry("nio.numSelectorThreads", 1),
          Map.entry("nio.numWorkerThreads", 0),
          Map.entry("commitProcessor.numWorkerThreads", 0));

  private final PeerGuard guard;
  private volatile @Nullable ServerCnxnFactory clients;

  Peer(PeerGuard guard) throws SaslException {
    this.guard = guard;
  }

  /**
   * Runs until the server fails.
   *
   * @param listen may be the wildcard address
   */
  void serve(EnsembleConfig config, InetSocketAddress listen) throws IOException {
    Properties settings = new Properties();
    SETTINGS.forEach(entry -> settings.put(entry.getKey(), entry.getValue()));
    settings.put("dataDir", config.data());
    settings.put("clientPort", listen.getPort());
    settings.put("clientPortAddress", listen.getAddress().getHostAddress());
    settings.put("quorumListenOnAllIPs", listen.getAddress().isAnyLocalAddress());
    for (int i = 0; i < config.servers().size(); i++) {
      settings.put("server." + (i + 1), ports(config.servers().get(i)));
    }
    try {
      QuorumPeerConfig parsed = new QuorumPeerConfig();
      parsed.parseProperties(settings);
      new DatadirCleanupManager(
              parsed.getDataDir(),
              parsed.getDataLogDir(),
              parsed.getSnapRetainCount(),
              parsed.getPurgeInterval())
          .start();
      new QuorumPeerMain() {
        @Override
        protected QuorumPeer getQuorumPeer() {
          return Peer.this;
        }
      }.runFromConfig(parsed);
    } catch (QuorumPeerConfig.ConfigException | AdminServerException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static String ports(InetSocketAddress server) {
    int port = server.getPort();
    return HostAndPort.text(server.getHostString(), port + EnsembleConfig.QUORUM_OFFSET)
        + ":"
        + (port + EnsembleConfig.ELECTION_OFFSET);
  }

  /** ZooKeeper has interfaces for a guard of its peers, but no setting that names one. */
  @Override
  public void initialize() throws SaslException {
    try {
      for (String name : List.of("authServer", "authLearner")) {
        Field field = QuorumPeer.class.getDeclaredField(name);
        field.setAccessible(true);
        field.set(this, guard);
      }
    } catch (ReflectiveOperationException e) {
      throw new SaslException("this release of ZooKeeper cannot be guarded", e);
    }
    // With this, each caller of the election port gets a thread, and a silent one holds up nobody.
    quorumSaslEnableAuth = true;
  }

  @Override
  public void setCnxnFactory(ServerCnxnFactory factory) {
    super.setCnxnFactory(factory);
    clients = factory;
  }

  Iterable<ServerCnxn> clients() {
    ServerCnxnFactory factory = clients;
    return factory == null ? List.of() : factory.getConnections();
  }

  /** The id of the leader, or 0 while this server answers no client. */
  int servingUnder() {
    var vote = getZabState() == ZabState.BROADCAST ? getCurrentVote() : null;
    return vote == null ? 0 : (int) vote.getId();
  }

  /** Changes an address in place, as ZooKeeper does itself when a name resolves anew. */
  void move(int id, InetSocketAddress to) throws IOException {
    try {
      QuorumServer moved = new QuorumServer(id, ports(to));
      QuorumServer known = Objects.requireNonNull(getView().get((long) id));
      known.hostname = moved.hostname;
      known.addr = moved.addr;
      known.electionAddr = moved.electionAddr;
    } catch (QuorumPeerConfig.ConfigException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
