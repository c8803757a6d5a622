package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.zkfc.config.ConfigFile;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.state.Term;
import org.zkfc.rig.Admin;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Rig;
import org.zkfc.rig.Web;
import org.zkfc.rig.ZooKeeperProcess;

/** ZooKeeper, three Redis servers and their sidecars. */
final class Group implements AutoCloseable {
  /** The port by which one member reaches a port of another, or of ZooKeeper. */
  interface Route {
    int port(String from, String to, int port) throws IOException;
  }

  static final Route DIRECT = (from, to, port) -> port;

  final Rig rig;
  final List<Server> servers = new ArrayList<>();
  final List<Server> neverElected = new ArrayList<>();
  final ZooKeeperProcess zookeeper;
  private final Map<Server, Integer> statusPorts = new HashMap<>();
  private final Map<Server, Path> configs = new HashMap<>();
  private final Map<Server, Child> sidecars = new HashMap<>();
  private final Setup setup;

  /** Starts only ZooKeeper. */
  Group(String name, Route route, String settings) throws IOException, InterruptedException {
    this(name, route, settings, "");
  }

  Group(String name, Route route, String settings, String zooKeeperSettings)
      throws IOException, InterruptedException {
    rig = new Rig(name);
    zookeeper = new ZooKeeperProcess(rig);
    zookeeper.configure(zooKeeperSettings);
    for (String id : List.of("a", "b", "c")) {
      Server server = new Server(rig, id);
      servers.add(server);
      statusPorts.put(server, Ports.free());
      if (settings.contains("member." + id + ".priority = 0")) {
        neverElected.add(server);
      }
    }
    for (Server server : servers) {
      configs.put(server, config(server.id, route, settings));
    }
    setup = ConfigFile.load(config("operator", DIRECT, settings));
    zookeeper.start();
  }

  private Path config(String from, Route route, String settings) throws IOException {
    int zookeeperPort = Integer.parseInt(zookeeper.connectString().replaceFirst(".*:", ""));
    StringBuilder text = new StringBuilder(settings);
    text.append("cluster = cache\nmembers = a, b, c\nservice.password = " + Server.PASSWORD);
    text.append("\nzookeeper.connect = 127.0.0.1:" + route.port(from, "zookeeper", zookeeperPort));
    for (Server to : servers) {
      Route way = to.id.equals(from) ? DIRECT : route;
      text.append(
          "\nmember.%1$s.controller = 127.0.0.1:%2$d\nmember.%1$s.service = redis://127.0.0.1:%3$d"
              .formatted(
                  to.id, way.port(from, to.id, statusPort(to)), way.port(from, to.id, to.port)));
    }
    return rig.write(from + ".properties", text + "\n");
  }

  int statusPort(Server member) {
    return statusPorts.get(member);
  }

  Child sidecar(Server member) {
    return sidecars.get(member);
  }

  void startSidecars() throws IOException, InterruptedException {
    for (Server member : servers) {
      startSidecar(member);
    }
  }

  void startSidecar(Server member) throws IOException, InterruptedException {
    sidecars.put(member, rig.start("sidecar-" + member.id, zkfc(member)));
  }

  /** The property {@code zkfc.build} names another checkout, to see a test fail on that. */
  private Command zkfc(Server member) {
    Path build = Path.of(System.getProperty("zkfc.build", Command.home().toString()));
    return Command.of(
        build.resolve("bin/zkfc"), "--config", configs.get(member), "--id", member.id);
  }

  /** Takes effect when its sidecar next starts. */
  void editConfig(Server member, UnaryOperator<String> edit) throws IOException {
    Files.writeString(configs.get(member), edit.apply(Files.readString(configs.get(member))));
  }

  Rig.Result check(Server member) throws IOException, InterruptedException {
    return rig.run(zkfc(member).plus("-check"));
  }

  void pause() {
    haadmin("-pause").output();
    for (Server member : servers) {
      Await.until("the pause", () -> get(member, "/status").field("paused").equals("true"));
    }
  }

  void restartSidecars() throws IOException, InterruptedException {
    for (Child sidecar : sidecars.values()) {
      sidecar.kill();
    }
    startSidecars();
  }

  Web get(Server member, String path) {
    return Web.get(Ports.HOST, statusPort(member), path);
  }

  void awaitReason(Server member, String words) {
    Await.await("the reason of " + member)
        .untilAsserted(() -> assertThat(get(member, "/status").field("reason")).contains(words));
  }

  List<Server> others(Server one) {
    return servers.stream().filter(server -> !server.equals(one)).toList();
  }

  Server awaitActive(List<Server> among) {
    return Await.await("one of " + among + " to be active; see " + rig.dir())
        .until(
            () -> among.stream().filter(member -> get(member, "/active").code() == 200).toList(),
            active -> active.size() == 1)
        .get(0);
  }

  /** Waits until one is master, and the others have its data and could take over. */
  Server awaitSteady() {
    Server master = awaitActive(servers);
    for (Server replica : others(master)) {
      replica.awaitCopyOf(master);
      Await.until(
          replica + " to be a candidate",
          () -> {
            Web status = get(replica, "/status");
            return (status.field("candidate").equals("true") || neverElected.contains(replica))
                && status.field("active").equals(master.id)
                && status.field("zookeeper").equals("true");
          });
    }
    return master;
  }

  Term term() throws IOException {
    try (ClusterClient client = ClusterClient.open(setup.zookeeper())) {
      return client.view().term();
    }
  }

  Rig.Result haadmin(String... arguments) {
    return Admin.run(setup, arguments);
  }

  @Override
  public void close() {
    rig.close();
  }
}
