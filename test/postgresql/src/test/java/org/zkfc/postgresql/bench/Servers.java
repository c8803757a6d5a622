package org.zkfc.postgresql.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.zkfc.postgresql.Postgres;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Lan;
import org.zkfc.rig.Rig;

/** PostgreSQL on three hosts, with pgbench's tables. Each controller in turn gets the same data. */
final class Servers {
  static final List<String> ALL = List.of("a", "b", "c");
  static final int PORT = 5432;

  private static final String SETTINGS =
      """
      listen_addresses = '*'
      unix_socket_directories = ''
      dynamic_shared_memory_type = sysv
      wal_log_hints = on
      wal_keep_size = 256MB
      """;

  private final Rig rig;
  private final Lan lan;

  Servers(Rig rig, int scale) throws Exception {
    this.rig = rig;
    lan = Lan.here(rig);
    lan.shell("lan", "chown postgres .");
    // It takes a while to fill, so later runs copy it.
    String version = rig.run(tool("pg_config", "--version")).output().split(" ", -1)[1];
    Path filled = Path.of("target", "pgbench-" + version + "-" + scale).toAbsolutePath();
    if (!Files.exists(filled)) {
      fill(scale);
      Files.move(data("a"), filled);
    }
    lan.shell("lan", "for host in a b c; do cp -a '" + filled + "' $host; done; sync -f .");
  }

  private void fill(int scale) throws Exception {
    run("a", tool("initdb", "-D", data("a"), "-N", "--auth=trust", "--locale=C"));
    rig.write("a/pg_hba.conf", "host all,replication all 10.78.0.0/24 trust\n");
    rig.write(
        "a/postgresql.conf", SETTINGS + "fsync = off\nmax_wal_size = 64MB\nwal_keep_size = 0");
    start("a");
    run("client", tool("pgbench", "-iq", "-I", "dtGvp", "-s", scale, conninfo("a")));
    ask("a", "CREATE TABLE probes (n bigint)");
    stop("a");
  }

  /** A primary and two standbys as an operator would make them, with no trace of a controller. */
  void startAfresh(String primary) throws Exception {
    for (String host : ALL) {
      String standby =
          "primary_conninfo = '%s application_name=%s'".formatted(conninfo(primary), host);
      String script =
          """
          cd $0
          rm -rf standby.signal postgresql.base.conf patroni.dynamic.json pg_replslot/*
          echo "$1" >postgresql.conf
          echo "$2" >postgresql.auto.conf
          [ -z "$2" ] || touch standby.signal
          """;
      Command reset = Command.of("sh", "-ec", script, data(host), SETTINGS);
      run(host, Postgres.asOwner(reset.plus(host.equals(primary) ? "" : standby)));
    }
    start(primary);
    for (String host : others(primary)) {
      start(host);
    }
  }

  void stopAll(String primary) throws Exception {
    stop(primary);
    for (String host : others(primary)) {
      stop(host);
    }
  }

  static List<String> others(String one) {
    return ALL.stream().filter(host -> !host.equals(one)).toList();
  }

  Path data(String host) {
    return rig.dir().resolve(host);
  }

  private static String conninfo(String host) {
    return "host=" + Lan.address(host) + " user=postgres dbname=postgres";
  }

  private static Command tool(String name, Object... arguments) throws IOException {
    return Postgres.asOwner(Command.of(Postgres.bin().resolve(name)).plus(arguments));
  }

  private void run(String host, Command command) throws Exception {
    rig.run(lan.in(host, command)).output();
  }

  /** Linux shares the CPU out by session, so in its own a program that starts starves no other. */
  Child launch(String name, String host, Command command) throws Exception {
    return rig.start(name + "-" + host, lan.in(host, command.under("setsid")));
  }

  private Command startCommand(String host) throws IOException {
    return lan.in(host, tool("pg_ctl", "start", "-D", data(host), "-l", data(host) + ".log"));
  }

  private void start(String host) throws Exception {
    rig.run(startCommand(host)).output();
  }

  /** As the shipped drop-in has systemd do it: 100 ms after the end of its processes. */
  void restart(String host) throws Exception {
    Await.until("the postmaster to be reaped", () -> postmaster(host).isEmpty());
    Thread.sleep(100);
    rig.run(startCommand(host).plus("--no-wait")).output();
  }

  private void stop(String host) throws Exception {
    run(host, tool("pg_ctl", "stop", "-D", data(host)));
  }

  private Optional<ProcessHandle> postmaster(String host) throws IOException {
    String pid = Files.readAllLines(data(host).resolve("postmaster.pid")).get(0);
    return ProcessHandle.of(Long.parseLong(pid));
  }

  /** Kills every process of the server, and returns when it began to. */
  long crash(String host) throws IOException {
    ProcessHandle postmaster = postmaster(host).orElseThrow();
    List<ProcessHandle> children = postmaster.children().toList();
    long fault = System.nanoTime();
    postmaster.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
    return fault;
  }

  void cable(String host, boolean plugged) throws Exception {
    lan.shell("lan", "ip link set to-" + host + (plugged ? " up" : " down"));
    if (plugged) {
      lan.shell("lan", "ip neighbour flush dev lan");
    }
  }

  /** Its usual transaction, as fast as it goes. It ends when the primary does. */
  Child pgbench(String primary, int clients) throws Exception {
    return launch(
        "pgbench",
        "client",
        tool("pgbench", "-n", "-c", clients, "-T", 120, "-P", 1, conninfo(primary)));
  }

  /** Waits for a server whose two standbys stream, and have replayed all that it has sent. */
  String awaitPrimary() {
    String followed =
        """
        SELECT count(DISTINCT client_addr) FROM pg_stat_replication WHERE NOT pg_is_in_recovery()
          AND state = 'streaming' AND sent_lsn - replay_lsn < 65536""";
    return Await.await("a primary with two standbys; see " + rig.dir())
        .ignoreExceptions()
        .until(
            () -> {
              for (String host : ALL) {
                if (ask(host, followed).equals(List.of("2"))) {
                  return host;
                }
              }
              return "";
            },
            primary -> !primary.isEmpty());
  }

  static Connection connect(String host) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://"
            + Lan.address(host)
            + "/postgres?user=postgres&sslmode=disable&connectTimeout=1&socketTimeout=60"
            + "&preferQueryMode=simple&options=-c%20log_min_messages=fatal");
  }

  static List<String> ask(String host, String sql) throws SQLException {
    try (Connection connection = connect(host);
        Statement statement = connection.createStatement()) {
      List<String> rows = new ArrayList<>();
      for (ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
          result != null && result.next(); ) {
        rows.add(result.getString(1));
      }
      return rows;
    }
  }
}
