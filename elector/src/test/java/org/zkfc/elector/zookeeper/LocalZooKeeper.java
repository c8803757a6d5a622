package org.zkfc.elector.zookeeper;

import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.NodeNames;

/** A real ZooKeeper server in this process, on loopback. */
public final class LocalZooKeeper implements AutoCloseable {
  public static final Layout LAYOUT = new Layout("/zkfc/orders");

  static {
    System.setProperty("zookeeper.forceSync", "no");
    System.setProperty("zookeeper.preAllocSize", "64");
    System.setProperty("zookeeper.nio.numWorkerThreads", "1");
  }

  private final Path folder;
  private File data;
  private int port;
  private ZooKeeperServer server;
  private ServerCnxnFactory connections;

  public LocalZooKeeper(Path folder) throws IOException, InterruptedException {
    this.folder = folder;
    wipe();
    start();
  }

  public void start() throws IOException, InterruptedException {
    server = new ZooKeeperServer(data, data, 100);
    server.setMaxSessionTimeout(60_000);
    connections =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    connections.startup(server);
    port = connections.getLocalPort();
  }

  public void stop() throws IOException {
    if (connections != null) {
      connections.shutdown();
      server.getTxnLogFactory().close();
      connections = null;
    }
  }

  /** The next start finds no data. */
  public void wipe() throws IOException {
    data = Files.createTempDirectory(folder, "zookeeper").toFile();
  }

  public int port() {
    return port;
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  public ZooKeeperSettings settings() {
    return settings(address(), "", "");
  }

  public static ZooKeeperSettings settings(String connect, String auth, String acl) {
    return new ZooKeeperSettings(
        connect, LAYOUT, Duration.ofSeconds(30), auth, acl, Map.of(), NodeNames.PLAIN);
  }

  boolean hasClient(long session) {
    return StreamSupport.stream(server.getServerCnxnFactory().getConnections().spliterator(), false)
        .anyMatch(client -> client.getSessionId() == session);
  }

  public void expire(long session) {
    server.expire(session);
    await()
        .pollInterval(Duration.ofMillis(5))
        .until(() -> !server.getZKDatabase().getSessionWithTimeOuts().containsKey(session));
  }

  public boolean has(String path) {
    return server.getZKDatabase().getNode(path) != null;
  }

  public List<ACL> acl(String path) throws KeeperException {
    return server.getZKDatabase().getACL(path, new Stat());
  }

  @Override
  public void close() throws IOException {
    stop();
  }
}
