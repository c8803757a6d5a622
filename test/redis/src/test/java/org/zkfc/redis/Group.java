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
import org.zkfc.rig.SidecarConfig;
import org.zkfc.rig.Steady;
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
  private final Map<Server, Path> configs = new HashMap<>();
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
      if (settings.contains("member." + id + ".priority = 0")) {
        neverElected.add(server);
      }
    }
    for (Server server : servers) {
      configs.put(server, config(server.id(), route, settings));
    }
    setup = ConfigFile.load(config("operator", DIRECT, settings));
    zookeeper.start();
  }

  private Path config(String from, Route route, String settings) throws IOException {
    SidecarConfig config =
        new SidecarConfig("cache", address(route, from, "zookeeper", zookeeper.port()))
            .set("service.password", Server.PASSWORD);
    for (Server to : servers) {
      Route way = to.id().equals(from) ? DIRECT : route;
      config.member(
          to.id(),
          address(way, from, to.id(), to.statusPort()),
          "redis://" + address(way, from, to.id(), to.port));
    }
    return rig.write(from + ".properties", config.setAll(settings).text());
  }

  private static String address(Route route, String from, String to, int port) throws IOException {
    return Ports.HOST + ":" + route.port(from, to, port);
  }

  void startSidecars() throws IOException, InterruptedException {
    for (Server member : servers) {
      startSidecar(member);
    }
  }

  void startSidecar(Server member) throws IOException, InterruptedException {
    member.startSidecar(member.sidecarCommand(configs.get(member)));
  }

  /** Takes effect when its sidecar next starts. */
  void editConfig(Server member, UnaryOperator<String> edit) throws IOException {
    Files.writeString(configs.get(member), edit.apply(Files.readString(configs.get(member))));
  }

  Rig.Result check(Server member) throws IOException, InterruptedException {
    return rig.run(member.sidecarCommand(configs.get(member)).plus("-check"));
  }

  /**
   * Runs a sample configuration of HAProxy on this group's ports, with clients at {@code front}.
   */
  Child startHaproxy(Path program, String sample, int front)
      throws IOException, InterruptedException {
    String config = sample.replace("127.0.0.1:6380", Ports.HOST + ":" + front);
    for (Server member : servers) {
      config =
          config.replace(
              "host-" + member.id() + ":6379 port 8019",
              Ports.HOST + ":" + member.port + " port " + member.statusPort());
    }
    Path file = rig.write("haproxy-" + front + ".cfg", config);
    return rig.start("haproxy-" + front, Command.of(program, "-db", "-n", 100, "-f", file));
  }

  void pause() {
    haadmin("-pause").output();
    for (Server member : servers) {
      member.awaitStatus("paused", "true");
    }
  }

  void restartSidecars() throws IOException, InterruptedException {
    for (Server member : servers) {
      member.sidecar().kill();
    }
    startSidecars();
  }

  List<Server> others(Server one) {
    return servers.stream().filter(server -> !server.equals(one)).toList();
  }

  Server awaitActive(List<Server> among) {
    return Await.await("one of " + among + " to be active; see " + rig.dir())
        .until(
            () -> among.stream().filter(member -> member.get("/active").code() == 200).toList(),
            active -> active.size() == 1)
        .get(0);
  }

  /** Waits until one is master, and the others have its data and could take over. */
  Server awaitSteady() {
    Server master = awaitActive(servers);
    others(master).forEach(replica -> replica.awaitCopyOf(master));
    Server named =
        Steady.await(
            Await.await("a steady group; see " + rig.dir()),
            servers,
            member -> !neverElected.contains(member));
    assertThat(named).as("the active, once all is steady").isEqualTo(master);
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
