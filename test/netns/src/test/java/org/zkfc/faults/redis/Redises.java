package org.zkfc.faults.redis;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.zkfc.faults.ChangeFaults;
import org.zkfc.faults.Fault;
import org.zkfc.faults.GateFaults;
import org.zkfc.faults.HostFaults;
import org.zkfc.faults.Member;
import org.zkfc.faults.Network.Node;
import org.zkfc.faults.ReplicaFaults;
import org.zkfc.faults.Scene;
import org.zkfc.faults.Service;
import org.zkfc.faults.Setup;
import org.zkfc.faults.Site;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Programs;

/** Three Redis servers, set up as docs/redis.md says, with a password and zkfc's default times. */
public final class Redises implements Service {
  static final int PORT = 6379;

  private static final List<Fault> FAULTS =
      Stream.of(
              HostFaults.ALL,
              ChangeFaults.ALL,
              ReplicaFaults.ALL,
              ClientFaults.ALL,
              DiskFaults.ALL,
              OperatorFaults.ALL)
          .flatMap(List::stream)
          .toList();

  /** Redis's own defaults. */
  public static final Setup SNAPSHOTS = setup("redis-rdb", Set.of(), "");

  /** One member has priority 0, and a master with no replica takes no writes. */
  public static final Setup APPEND_ONLY =
      setup("redis-aof", Set.of("c"), "appendonly yes\nmin-replicas-to-write 1\n");

  /** As the shipped sample: no fence device. */
  public static final Setup GATED =
      new Setup(
          "gate",
          "redis-netfence",
          List.of(Setup.Fence.NETFENCE, Setup.Fence.KILL),
          Set.of(),
          Stream.concat(FAULTS.stream(), GateFaults.ALL.stream())
              .map(ClientFaults::behindAGate)
              .toList(),
          (site, folder) -> new Redises(site, folder, ""));

  private final Site site;
  private final Path folder;
  private final String settings;
  private String password;

  private Redises(Site site, Path folder, String settings) throws IOException {
    this.site = site;
    this.folder = folder;
    this.settings = settings;
    savePassword("first");
  }

  private static Setup setup(String name, Set<String> unelectable, String settings) {
    return new Setup(
        "redis",
        name,
        List.of(Setup.Fence.KILL, Setup.Fence.POWER_OFF),
        unelectable,
        FAULTS,
        (site, folder) -> new Redises(site, folder, settings));
  }

  @Override
  public Command install(Node host, Path data) throws IOException {
    Path conf =
        Files.writeString(
            folder.resolve("redis-" + host.name() + ".conf"),
            """
            bind %s 127.0.0.1
            dir "%s"
            include "%s"
            user %s on >%s ~* &* +@all
            maxmemory 200mb
            # Otherwise a replica that cannot save aborts at its master's next write.
            %s
            include "%s"
            """
                .formatted(
                    host.address(),
                    data,
                    folder.resolve("password.conf"),
                    Session.USER,
                    Session.PASSWORD,
                    settings,
                    site.build.resolve("conf/redis/redis.conf")));
    return Command.of(Programs.assumeInstalled("redis-server", "redis-server"), conf);
  }

  @Override
  public String url(Node host) {
    return "redis://" + host.address() + ":" + PORT;
  }

  @Override
  public String configuration() {
    return "service.password = @redis.password\n";
  }

  @Override
  public Client client(Node host) {
    return new RedisClient(host, site.hosts);
  }

  @Override
  public boolean synchronous() {
    return false;
  }

  String password() {
    return password;
  }

  /** For the servers and sidecars that start from now on. */
  void savePassword(String next) throws IOException {
    password = next;
    Files.writeString(folder.resolve("password.conf"), "requirepass " + next + "\n");
    Files.writeString(folder.resolve("redis.password"), next + "\n");
  }

  static Session connect(Member member) {
    return new Session(member.node().address(), Duration.ofSeconds(20));
  }

  /** Runs commands as an operator would, and returns the last one's reply. */
  static Object tell(Member member, String... commands) throws IOException {
    try (Session session = connect(member)) {
      return session.call(commands).get(commands.length - 1);
    }
  }

  static void tellAll(Scene scene, String command) throws IOException {
    for (Member member : scene.members()) {
      tell(member, command);
    }
  }

  /** Sets back what a fault set, unless the server is down, whose restart does that. */
  static void restore(Member member, String command) {
    Await.await(command + " on " + member.id())
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> !member.service().isAlive() || tell(member, command) != null);
  }

  static Map<String, String> info(Member member) throws IOException {
    return Session.fields(tell(member, "INFO"));
  }
}
