package org.zkfc.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.zkfc.faults.Network.Node;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Rig;

/** Three ZooKeeper servers. A silent leader stalls them for longer than the sidecars' lease. */
final class Ensemble {
  private static final int PORT = 2181;

  record Server(Node node, Daemon process) {
    /** Empty unless it serves. */
    String mode() {
      try (Socket socket = new Socket()) {
        socket.connect(new InetSocketAddress(node.address(), PORT), 1000);
        socket.setSoTimeout(1000);
        socket.getOutputStream().write("srvr".getBytes(UTF_8));
        return new String(socket.getInputStream().readAllBytes(), UTF_8)
            .lines()
            .filter(line -> line.startsWith("Mode: "))
            .collect(joining());
      } catch (IOException down) {
        return "";
      }
    }
  }

  final List<Node> nodes = new ArrayList<>();
  final List<Server> servers = new ArrayList<>();

  Ensemble(Rig rig, Network network) throws IOException, InterruptedException {
    StringBuilder quorum = new StringBuilder();
    for (int id = 1; id <= 3; id++) {
      Node node = network.add("zk" + id);
      nodes.add(node);
      quorum.append("server.%d=%s:2888:3888\n".formatted(id, node.address()));
    }
    for (Node node : nodes) {
      Path id = rig.write(node.name() + "/myid", Integer.toString(servers.size() + 1));
      Path config =
          rig.write(
              node.name() + "/zoo.cfg",
              """
              tickTime=1000
              initLimit=10
              syncLimit=5
              dataDir=%s
              clientPort=%d
              admin.enableServer=false
              forceSync=no
              preAllocSize=1024
              %s"""
                  .formatted(id.getParent(), PORT, quorum));
      Command command = Command.java(QuorumPeerMain.class, config);
      servers.add(new Server(node, new Daemon(node, node.name(), command)));
    }
    revive();
  }

  /** Returns whether a server had to be started. */
  boolean revive() throws IOException, InterruptedException {
    boolean started = false;
    for (Server server : servers) {
      started |= server.process().revive();
    }
    return started;
  }

  String connectString() {
    return nodes.stream().map(node -> node.address() + ":" + PORT).collect(joining(","));
  }

  Server leader() {
    return leaderAmong(servers);
  }

  void awaitSuccessorOf(Server leader) {
    leaderAmong(servers.stream().filter(server -> !server.equals(leader)).toList());
  }

  boolean whole() {
    return servers.stream().noneMatch(server -> server.mode().isEmpty());
  }

  private static Server leaderAmong(List<Server> servers) {
    return Await.await("a ZooKeeper leader")
        .pollInterval(Cluster.POLL)
        .until(
            () -> servers.stream().filter(server -> server.mode().endsWith("leader")).findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }
}
