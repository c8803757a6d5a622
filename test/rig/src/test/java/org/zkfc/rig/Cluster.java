package org.zkfc.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * ZooKeeper, test services and their sidecars on loopback. Closing it checks that no two services
 * ever acted at once.
 */
public final class Cluster implements AutoCloseable {
  /** The path of the cluster's znodes. */
  public static final String BASE = "/zkfc/orders";

  private final Rig rig;
  private final ZooKeeperProcess zookeeper;
  private final List<Host> hosts = new ArrayList<>();
  private final SidecarConfig settings;
  private final List<String> knobs = new ArrayList<>();

  /** Picks ports and starts nothing. */
  public Cluster(String name, String... members) throws IOException {
    rig = new Rig(name);
    zookeeper = new ZooKeeperProcess(rig);
    settings = new SidecarConfig("orders", zookeeper.connectString());
    for (String id : members) {
      Host host = new Host(this, id);
      hosts.add(host);
      settings.member(id, host.statusAddress(), "http://" + Ports.HOST + ":" + host.servicePort());
    }
  }

  /** Sets a key for the sidecars and commands that start from now on. */
  public Cluster set(String key, String value) {
    settings.set(key, value);
    return this;
  }

  /** Sets a knob of {@link JournalingService} for the services that start from now on. */
  public Cluster knob(String setting) {
    knobs.add(setting);
    return this;
  }

  /** Starts every process, and waits until there is an active. */
  public Cluster start() throws IOException, InterruptedException {
    for (Host host : hosts) {
      host.startService();
    }
    zookeeper.start();
    for (Host host : hosts) {
      host.startSidecar();
    }
    awaitSteady();
    return this;
  }

  public Rig rig() {
    return rig;
  }

  public ZooKeeperProcess zookeeper() {
    return zookeeper;
  }

  public Journal journal() {
    return new Journal(rig.dir().resolve("journal"));
  }

  public List<Host> hosts() {
    return List.copyOf(hosts);
  }

  public Host host(String id) {
    return hosts.stream().filter(host -> host.id().equals(id)).findFirst().orElseThrow();
  }

  /** The first member that is not this one. */
  public Host other(Host one) {
    return hosts.stream().filter(host -> !host.equals(one)).findFirst().orElseThrow();
  }

  public String configText() {
    return settings.text();
  }

  /** A file with the present settings. It is never rewritten, as a sidecar may be reading it. */
  public Path config() throws IOException {
    String text = configText();
    Path file = rig.dir().resolve("zkfc-" + Integer.toHexString(text.hashCode()) + ".properties");
    return Files.exists(file) ? file : Files.writeString(file, text);
  }

  public Rig.Result haadmin(Object... arguments) throws IOException, InterruptedException {
    return rig.run(Command.haadmin("--config", config()).plus(arguments));
  }

  /** Waits until one member serves and every other could take over. Returns the one that serves. */
  public Host awaitSteady() {
    return Steady.await(Await.await("a steady cluster; see " + rig.dir()), hosts, host -> true);
  }

  String[] knobs() {
    return knobs.toArray(String[]::new);
  }

  @Override
  public void close() throws IOException {
    rig.close();
    journal().assertOneAtATime();
  }
}
