package org.zkfc.faults;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.zkfc.faults.Network.Node;
import org.zkfc.faults.history.Ack;
import org.zkfc.faults.history.Look;
import org.zkfc.faults.history.Look.Role;
import org.zkfc.faults.history.Promises;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.SidecarConfig;
import org.zkfc.rig.Steady;
import org.zkfc.rig.Web;

/** Three members on a site's hosts, and their clients. */
final class Cluster implements AutoCloseable {
  /** The default {@code election.lease}. */
  static final Duration LEASE = Duration.ofSeconds(3);

  static final Duration POLL = Duration.ofMillis(200);
  private static final Duration SETTLED_FOR = Duration.ofMillis(800);
  private static final String SETTLED = "settled";

  final Site site;
  final Setup setup;
  final Service service;
  final List<Member> members = new ArrayList<>();
  final Recorder recorder;
  final Map<String, Long> extendedUntil = new HashMap<>();
  private final Path config;
  private final List<Daemon> sshds = new ArrayList<>();

  /** Starts no server yet. Its name is also that of its folder and its znode. */
  Cluster(Site site, Setup setup, String name) throws IOException, InterruptedException {
    this.site = site;
    this.setup = setup;
    Path folder = Files.createDirectory(site.rig.dir().resolve(name));
    service = setup.factory().create(site, folder);
    config = Files.writeString(folder.resolve("zkfc.properties"), configuration(name));
    for (Node host : site.hosts) {
      String id = host.name();
      Files.copy(config, fileOf(id));
      Path data = Files.createDirectory(dataOf(id));
      members.add(
          new Member(
              host,
              new Daemon(host, name + "/service-" + id, service.install(host, data)),
              data,
              new Daemon(host, name + "/sidecar-" + id, sidecar(site.build, id))));
      if (setup.fencing().contains(Setup.Fence.SSH)) {
        sshds.add(new Daemon(host, name + "/sshd-" + id, site.sshd()));
      }
    }
    recorder = new Recorder(service, members);
  }

  /** Starts the servers alone, to learn their settings before a sidecar can change them. */
  Promises startServers() throws IOException, InterruptedException {
    for (Member member : members) {
      member.service().revive();
    }
    Map<String, Map<String, String>> settings = new TreeMap<>();
    for (Member member : members) {
      settings.put(member.id(), service.firstSettings(member.node()));
    }
    return new Promises(
        members.stream().filter(this::electable).map(Member::id).collect(toSet()),
        service.synchronous(),
        service.quorum(),
        site.slack,
        settings);
  }

  boolean electable(Member member) {
    return !setup.unelectable().contains(member.id());
  }

  List<Member> others(Member one) {
    return members.stream().filter(member -> !member.equals(one)).toList();
  }

  Command sidecar(Path build, String id) {
    return service
        .launch(site.command(build, "zkfc"), dataOf(id))
        .plus("--config", fileOf(id), "--id", id);
  }

  /** Gives a member the cluster's file with this edit, and sends its sidecar SIGHUP. */
  void reload(Member member, UnaryOperator<String> edit) throws IOException, InterruptedException {
    Path next = Files.writeString(fileOf("next"), edit.apply(Files.readString(config)));
    Files.move(next, fileOf(member.id()), StandardCopyOption.ATOMIC_MOVE);
    member.sidecar().hangUp();
  }

  private Path dataOf(String id) {
    return config.resolveSibling("data-" + id);
  }

  private Path fileOf(String id) {
    return config.resolveSibling(id + ".properties");
  }

  Command haadmin(Object... arguments) {
    return service
        .launch(site.command(site.build, "haadmin"), members.get(0).data())
        .plus("--config", config)
        .plus(arguments);
  }

  /** Mends the network, and thaws every process. */
  void release() throws IOException, InterruptedException {
    site.network.heal();
    for (Node node : Stream.concat(site.hosts.stream(), site.ensemble.nodes.stream()).toList()) {
      node.signalAll("CONT");
    }
  }

  /** Starts what is not running, and waits for one active from which the others replicate. */
  Member settle() {
    AtomicLong healedAt = new AtomicLong(System.nanoTime());
    Await.await("the cluster to settle")
        .pollInterval(POLL)
        .during(SETTLED_FOR)
        .until(
            () -> {
              // A fence that began during the fault may strike after it.
              if (revive()) {
                healedAt.set(System.nanoTime());
              }
              return state(healedAt.get());
            },
            SETTLED::equals);
    return serving(healedAt.get()).orElseThrow();
  }

  /** Who gave the latest acknowledgement, if that write was sent after the instant. */
  Optional<Member> serving(long since) {
    Optional<String> id = recorder.ackSince(since).map(Ack::member);
    return members.stream().filter(member -> id.equals(Optional.of(member.id()))).findFirst();
  }

  /** What each sidecar says, for a failure's report. */
  List<String> reasons() {
    return members.stream()
        .map(member -> member.id() + ": " + member.get("/status").body())
        .toList();
  }

  @Override
  public void close() throws IOException, InterruptedException {
    recorder.close();
    for (Member member : members) {
      member.sidecar().kill();
    }
    for (Member member : members) {
      member.service().kill();
      member.node().shell("nft flush ruleset; ip address flush to " + Network.FLOATING);
    }
    for (Daemon sshd : sshds) {
      sshd.kill();
    }
  }

  private boolean revive() throws IOException, InterruptedException {
    boolean started = site.ensemble.revive();
    for (Member member : members) {
      started |= member.service().revive();
      started |= member.sidecar().revive();
    }
    for (Daemon sshd : sshds) {
      started |= sshd.revive();
    }
    return started;
  }

  private String state(long healedAt) {
    Member active = serving(healedAt).orElse(null);
    if (active == null) {
      return "no member takes writes";
    }
    List<Ack> recent = recorder.acksSince(Math.max(healedAt, System.nanoTime() - LEASE.toNanos()));
    for (Member member : members) {
      boolean isActive = member.equals(active);
      Look.State server = recorder.lastLookAt(member).orElseThrow().state();
      if (server.role() != (isActive ? Role.ACTIVE : Role.STANDBY)
          || !server.upstream().equals(isActive ? "" : active.id())
          || recent.stream().noneMatch(ack -> server.holds().get(ack.value()))) {
        return "%s takes writes, but %s lacks them or is %s"
            .formatted(active.id(), member.id(), server);
      }
      Web status = member.get("/status");
      if (!recorder.heardSidecarSince(member, healedAt)
          || !Steady.says(status, active.id(), electable(member))
          || member.get(isActive ? "/active" : "/standby?reads").code() != 200) {
        return active.id() + " takes writes, but " + member.id() + " says " + status.body();
      }
    }
    return site.ensemble.whole() ? SETTLED : "a ZooKeeper server does not serve";
  }

  private String configuration(String name) throws IOException {
    SidecarConfig config =
        new SidecarConfig(name, site.ensemble.connectString())
            .set("zookeeper.auth", "digest:zkfc:faults");
    for (Node host : site.hosts) {
      config.member(host.name(), host.address() + ":" + Member.STATUS_PORT, service.url(host));
    }
    setup.unelectable().forEach(id -> config.set("member." + id + ".priority", "0"));
    int number = 0;
    for (Setup.Fence fence : setup.fencing()) {
      config.setAll("fencing.%d = %s".formatted(++number, site.fenceMethod(fence)));
    }
    return config.text() + service.configuration();
  }
}
