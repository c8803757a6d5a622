package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.zkfc.config.ConfigFile;
import org.zkfc.config.Setup;
import org.zkfc.rig.Admin;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;
import org.zkfc.rig.SidecarConfig;
import org.zkfc.rig.ZooKeeperProcess;

/**
 * Redis servers that come and go, with every secret: an ACL user, TLS with client certificates to
 * Redis and between the sidecars, and passwords for ZooKeeper and the Sentinel port. Each host has
 * its own file.
 */
final class Estate implements AutoCloseable {
  final Rig rig;

  /** The members that the next file will list. */
  final List<Server> members = new ArrayList<>();

  /** Further lines of the next file. */
  String settings = "";

  private final ZooKeeperProcess zookeeper;
  private final Map<Server, Integer> tlsPorts = new HashMap<>();
  private final Map<Server, Integer> sentinelPorts = new HashMap<>();

  Estate(String name) throws IOException, InterruptedException {
    rig = new Rig(name);
    zookeeper = new ZooKeeperProcess(rig).start();
  }

  int sentinelPort(Server server) {
    return sentinelPorts.get(server);
  }

  /** Picks its ports. */
  Server server(String id) throws IOException {
    Server server = new Server(rig, id);
    tlsPorts.put(server, Ports.free());
    sentinelPorts.put(server, Ports.free());
    return server;
  }

  String read(String file) throws IOException {
    return Files.readString(rig.dir().resolve(file));
  }

  /**
   * Makes {@code NAME-ca.pem}, and {@code NAME.pem} with a key and a certificate that it signed.
   */
  void makeAuthority(String name) throws IOException, InterruptedException {
    Programs.assumeInstalled("openssl", "openssl");
    String script =
        """
        new="openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        $new -subj /CN=$0 -keyout $0-ca.key -out $0-ca.pem
        $new -subj /CN=host -CA $0-ca.pem -CAkey $0-ca.key -addext subjectAltName=IP:127.0.0.1 \
          -addext basicConstraints=CA:FALSE -keyout $0.key -out $0.crt
        cat $0.key $0.crt >$0.pem
        """;
    rig.run(Command.of("sh", "-ec", script, name)).output();
  }

  String file() {
    SidecarConfig config =
        new SidecarConfig("cache", zookeeper.connectString())
            .setAll(
                """
                zookeeper.auth = @zookeeper.auth
                service.user = zkfc
                service.password = @redis.password
                service.tls.ca = @ca.pem
                service.tls.cert = @host.pem
                service.tls.key = @host.pem
                status.tls.ca = ca.pem
                status.tls.keystore = host.pem
                fencing.1 = kill
                """);
    for (Server member : members) {
      config.set("member." + member.id() + ".sentinel", Ports.HOST + ":" + sentinelPort(member));
      config.member(
          member.id(),
          member.statusAddress(),
          "rediss://" + Ports.HOST + ":" + tlsPorts.get(member));
    }
    return config.setAll(settings).text();
  }

  /** Puts the present file on these hosts. */
  void edit(List<Server> hosts) throws IOException {
    for (Server host : hosts) {
      rig.write(host.id() + ".properties", file());
    }
  }

  void start(Server server) throws IOException, InterruptedException {
    server.start(
        "tls-port " + tlsPorts.get(server),
        "tls-cert-file ../host.pem\ntls-key-file ../host.pem\ntls-ca-cert-file ../ca.pem",
        "user zkfc on +@all ~* >" + read("redis.password"));
    server.startSidecar(server.sidecarCommand(rig.dir().resolve(server.id() + ".properties")));
  }

  void stop(Server server) throws InterruptedException {
    assertThat(server.sidecar().terminate()).isZero();
    server.service().terminate();
  }

  Setup setup(String file) throws IOException {
    return ConfigFile.load(rig.write("operator.properties", file));
  }

  Rig.Result haadmin(String... arguments) throws IOException {
    return Admin.run(setup(file()), arguments);
  }

  /** Waits until one is master, and the others have its data and could take over. */
  Server awaitSteady() {
    Await.await("every standby to be able to take over; see " + rig.dir())
        .pollInterval(Duration.ofMillis(200))
        .until(
            () -> haadmin("-status").out(),
            status ->
                status.contains("(OK)")
                    && status
                            .lines()
                            .filter(row -> row.matches("\\w+ +standby +healthy +yes .*"))
                            .count()
                        == members.size() - 1);
    List<Server> masters = members.stream().filter(Server::isMaster).toList();
    assertThat(masters).hasSize(1);
    others(masters.get(0)).forEach(replica -> replica.awaitCopyOf(masters.get(0)));
    return masters.get(0);
  }

  List<Server> others(Server one) {
    return members.stream().filter(member -> !member.equals(one)).toList();
  }

  @Override
  public void close() {
    rig.close();
  }
}
