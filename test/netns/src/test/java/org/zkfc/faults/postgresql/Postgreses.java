package org.zkfc.faults.postgresql;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.zkfc.faults.ChangeFaults;
import org.zkfc.faults.HostFaults;
import org.zkfc.faults.Member;
import org.zkfc.faults.Network.Node;
import org.zkfc.faults.QuorumFaults;
import org.zkfc.faults.Service;
import org.zkfc.faults.Setup;
import org.zkfc.faults.Site;
import org.zkfc.faults.history.Look;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Programs;

/**
 * Three PostgreSQL servers, set up as docs/postgresql.md says: the first is a primary already, and
 * the others are cloned. Their configuration is outside the data, as Debian's.
 */
public final class Postgreses implements Service {
  public static final Setup SETUP =
      new Setup(
          "postgresql",
          "postgresql",
          List.of(),
          Set.of(),
          Stream.of(
                  HostFaults.ALL,
                  ChangeFaults.ALL,
                  QuorumFaults.ALL,
                  ServerFaults.ALL,
                  MidwayFaults.ALL,
                  OperatorFaults.ALL)
              .flatMap(List::stream)
              .toList(),
          Postgreses::new);

  private static final String OWNER = "postgres";

  /**
   * Does what systemd does with conf/postgresql/restart.conf. SIGTERM is {@code systemctl stop}.
   */
  private static final String SUPERVISOR =
      """
      trap 'while kill -s INT $! 2>/dev/null; do sleep 0.05; done; exit' TERM
      while :; do
        setpriv --pdeathsig KILL sh -c '"$0" "$1" && exec "$2" -D "$1" -c config_file="$3"' "$0" "$@" &
        wait $!
        sleep 0.1
      done
      """;

  private static final String SCHEMA =
      """
      CREATE ROLE zkfc LOGIN SUPERUSER PASSWORD 'first'
      CREATE ROLE operator LOGIN SUPERUSER PASSWORD 'operator'
      CREATE ROLE client LOGIN PASSWORD 'client' IN ROLE pg_monitor
      ALTER ROLE client SET log_min_messages = fatal
      CREATE TABLE written (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, value int NOT NULL)
      GRANT SELECT, INSERT ON written TO client
      CREATE TABLE ballast (n int)
      """;

  private final Site site;
  private final Path folder;
  private final Path bin = Programs.postgresql();

  private Postgreses(Site site, Path folder) throws IOException {
    this.site = site;
    this.folder = folder;
    giveToOwner(folder);
    savePassword("first");
  }

  @Override
  public Command install(Node host, Path data) throws IOException, InterruptedException {
    Path hba =
        Files.writeString(
            folder.resolve("pg_hba.conf"),
            site.hosts.stream()
                .map(
                    peer ->
                        """
                        host all,replication zkfc %s/32 scram-sha-256
                        host all client,operator %s/32 scram-sha-256
                        """
                            .formatted(peer.address(), peer.gateway()))
                .collect(joining()));
    // The hosts share a /run, so they can have no Unix sockets.
    Path conf =
        Files.writeString(
            folder.resolve("postgresql.conf"),
            """
            listen_addresses = '*'
            wal_log_hints = on
            hba_file = '%s'
            ident_file = '/dev/null'
            unix_socket_directories = ''
            """
                .formatted(hba));
    giveToOwner(data);
    if (host.equals(site.hosts.get(0))) {
      host.rig().run(tool("initdb", "--no-sync", "--locale=C", "-D", data)).output();
      String single = "echo \"$2\" | \"$0\" --single -F -c exit_on_error=on -D \"$1\" postgres";
      host.rig()
          .run(Command.of("sh", "-c", single, bin.resolve("postgres"), data, SCHEMA).as(OWNER))
          .output();
      for (String file : List.of("postgresql.conf", "pg_hba.conf", "pg_ident.conf")) {
        Files.delete(data.resolve(file));
      }
    }
    Path guard = site.build.resolve("conf/postgresql/start-guard");
    return Command.of("sh", "-c", SUPERVISOR, guard, data, bin.resolve("postgres"), conf).as(OWNER);
  }

  /** The others have no server until they are cloned, and read the same file. */
  @Override
  public Map<String, String> firstSettings(Node host) {
    return awaitRole(site.hosts.get(0), Look.Role.ACTIVE).settings();
  }

  @Override
  public Command launch(Command program, Path data) {
    return program.with("DATA", data).as(OWNER);
  }

  @Override
  public String url(Node host) {
    return "postgresql://" + host.address() + ":5432";
  }

  @Override
  public String configuration() {
    return """
        postgresql.user = zkfc
        service.password = @postgresql.password
        postgresql.data = ${env:DATA}
        postgresql.bin = %s
        postgresql.start = supervisor
        """
        .formatted(bin);
  }

  @Override
  public Client client(Node host) {
    return new PostgresClient(host, site.hosts);
  }

  @Override
  public boolean synchronous() {
    return true;
  }

  @Override
  public boolean quorum() {
    return true;
  }

  /** For the sidecars that start or reload from now on. */
  void savePassword(String next) throws IOException {
    Files.writeString(folder.resolve("postgresql.password"), next + "\n");
  }

  void pgCtl(Member member, Object... arguments) throws IOException, InterruptedException {
    member.node().rig().run(tool("pg_ctl", "-D", member.data()).plus(arguments)).output();
  }

  static Session connect(Member member) {
    return new Session(member.node(), "operator", Duration.ofSeconds(30));
  }

  /** Runs statements as an operator would, and returns the first value of the last one's. */
  static String tell(Member member, String statements) throws IOException {
    try (Session session = connect(member)) {
      List<List<String>> rows = session.rows(statements);
      return rows.isEmpty() ? "" : rows.get(0).get(0);
    }
  }

  /** For a mend, which must wait for a server that is starting. One that is down needs none. */
  static void restore(Member member, String statements) {
    Await.await(statements + " on " + member.id())
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> !member.service().isAlive() || tell(member, statements) != null);
  }

  private Command tool(String name, Object... arguments) {
    return Command.of(bin.resolve(name)).plus(arguments).as(OWNER);
  }

  private static void giveToOwner(Path path) throws IOException {
    Files.setOwner(
        path, path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(OWNER));
  }
}
