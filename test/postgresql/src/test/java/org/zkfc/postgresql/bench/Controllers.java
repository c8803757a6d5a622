package org.zkfc.postgresql.bench;

import static org.zkfc.postgresql.bench.Servers.ALL;
import static org.zkfc.postgresql.bench.Servers.PORT;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.zkfc.postgresql.Patroni;
import org.zkfc.postgresql.Postgres;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Lan;
import org.zkfc.rig.Rig;
import org.zkfc.rig.SidecarConfig;
import org.zkfc.rig.Steady;
import org.zkfc.rig.Web;

/** The controllers of the three servers: zkfc's sidecars, or Patroni. */
abstract class Controllers {
  private static final int HTTP = 8019;

  final String name;
  final Rig rig;
  final Servers servers;
  private final Map<String, Child> running = new HashMap<>();

  private Controllers(String name, Rig rig, Servers servers) {
    this.name = name;
    this.rig = rig;
    this.servers = servers;
  }

  abstract Command command(String host) throws IOException;

  abstract Command switchover(String from, String to) throws IOException;

  /** Does what the host's supervisor would for a server that is dead. */
  abstract void supervise(String host) throws Exception;

  /** A standby that confirms commits, if the controllers are ready to promote it. */
  abstract Optional<String> successor(String primary);

  void start(String host) throws Exception {
    running.put(host, servers.launch(name, host, command(host)));
  }

  void kill(String host) throws InterruptedException {
    running.get(host).kill();
  }

  /** A server that its controller has started is not below it, and so runs on. */
  void killAll() throws InterruptedException {
    for (String host : ALL) {
      kill(host);
    }
  }

  String awaitSuccessor(String primary) {
    return Await.await("a standby that could take over; see " + rig.dir())
        .until(() -> successor(primary), Optional::isPresent)
        .orElseThrow();
  }

  static Web get(String host, String path) {
    return Web.get(Lan.address(host), HTTP, path);
  }

  /** With its default settings. */
  static final class Sidecars extends Controllers {
    Sidecars(Rig rig, Servers servers) {
      super("zkfc", rig, servers);
    }

    private Path config(String own) throws IOException {
      SidecarConfig config =
          new SidecarConfig("orders", Lan.ZOOKEEPER)
              .set("zookeeper.auth", "digest:zkfc:bench")
              .set("postgresql.bin", Postgres.bin().toString())
              .set("postgresql.data", servers.data(own).toString());
      for (String host : ALL) {
        config.member(host, Lan.address(host) + ":" + HTTP, "postgresql://" + Lan.address(host));
      }
      return rig.write(own + ".properties", config.text());
    }

    @Override
    Command command(String host) throws IOException {
      return Postgres.asOwner(Command.zkfc("--config", config(host), "--id", host));
    }

    @Override
    Command switchover(String from, String to) throws IOException {
      return Command.haadmin("--config", config(from), "-failover", to);
    }

    @Override
    void supervise(String host) throws Exception {
      servers.restart(host);
    }

    @Override
    Optional<String> successor(String primary) {
      return Optional.of(Servers.others(primary).get(0))
          .filter(
              any ->
                  ALL.stream().allMatch(host -> Steady.says(get(host, "/status"), primary, true)));
    }
  }

  static final class Patronis extends Controllers {
    Patronis(Rig rig, Servers servers) {
      super("Patroni", rig, servers);
    }

    @Override
    Command command(String host) throws IOException {
      return new Patroni(host, Lan.address(host), PORT, HTTP, servers.data(host))
          .command(rig, Lan.ZOOKEEPER, Patroni.TUNED);
    }

    @Override
    Command switchover(String from, String to) {
      return Command.of("curl", "-sS", "--noproxy", "*", "-m", 60, "-d")
          .plus("{\"leader\": \"%s\", \"candidate\": \"%s\"}".formatted(from, to))
          .plus("http://%s:%d/switchover".formatted(Lan.address(from), HTTP));
    }

    /** Patroni starts its own. */
    @Override
    void supervise(String host) {}

    @Override
    Optional<String> successor(String primary) {
      return Servers.others(primary).stream()
          .filter(host -> get(primary, "/primary").code() == 200)
          .filter(host -> get(host, "/sync").code() == 200)
          .findAny();
    }
  }
}
