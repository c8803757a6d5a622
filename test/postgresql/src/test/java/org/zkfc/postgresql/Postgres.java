package org.zkfc.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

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
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Member;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/** One PostgreSQL and its sidecar, on loopback. {@code PGBIN} picks another build than Debian's. */
public final class Postgres extends Member {
  /** It has all that needs quoting in a password file. */
  public static final String PASSWORD = "p:a\\ss 'word";

  private final int port = Ports.free();
  private final Path data;

  public Postgres(Rig rig, String id) throws IOException {
    super(rig, id);
    data = rig.dir().resolve(id);
  }

  public static Path bin() {
    return Programs.postgresql();
  }

  /** PostgreSQL does not run as root. */
  public static Command asOwner(Command command) {
    return System.getProperty("user.name").equals("root") ? command.as("postgres") : command;
  }

  public int port() {
    return port;
  }

  public Path data() {
    return data;
  }

  /** The sidecar's own folder. */
  public Path beside() {
    return data.resolveSibling(id() + ".zkfc");
  }

  public Command tool(String name, Object... arguments) throws IOException {
    return asOwner(Command.of(bin().resolve(name)).plus(arguments).with("PGPASSWORD", PASSWORD));
  }

  public String conninfo() {
    return "host=%s port=%d user=postgres dbname=postgres".formatted(Ports.HOST, port);
  }

  /** Runs a script as the server's user, with the data directory as {@code $0}. */
  public String sh(String script, Object... arguments) throws Exception {
    return rig().run(asOwner(Command.of("sh", "-ec", script, data).plus(arguments))).output();
  }

  public void init(String settings) throws Exception {
    Path password = rig().write("password", PASSWORD);
    rig()
        .run(
            tool(
                "initdb",
                "-D",
                data,
                "--no-sync",
                "--data-checksums",
                "--locale=C",
                "--wal-segsize=1",
                "--auth=scram-sha-256",
                "-U",
                "postgres",
                "--pwfile",
                password))
        .output();
    configure(
        "listen_addresses = '%s'\nunix_socket_directories = ''\nshared_buffers = 16MB\ndynamic_shared_memory_type = mmap\n%s"
            .formatted(Ports.HOST, settings));
  }

  /** As an operator makes a standby. */
  public void cloneByHand(Postgres primary) throws Exception {
    rig()
        .run(
            tool(
                "pg_basebackup",
                "-D",
                data,
                "-RN",
                "-c",
                "fast",
                "-d",
                primary.conninfo() + " application_name=" + id()))
        .output();
    configure("");
  }

  private void configure(String settings) throws Exception {
    sh(
        "printf '%s\\n' \"$1\" >>$0/postgresql.conf; sed -i '/^port/d' $0/postgresql.auto.conf",
        settings + "\nport = " + port);
  }

  /** As a supervisor would, knowing nothing. Returns once it takes connections. */
  public void start() throws Exception {
    Command start =
        tool("pg_ctl", "start", "-D", data, "-l", rig().dir().resolve("postgres-" + id() + ".log"));
    // pg_ctl also fails if the sidecar stops it for a rewind at once, which no start may disturb.
    Path rewinding = beside().resolve("do-not-start");
    // The lock file of one that was killed counts until that has been reaped.
    Await.until(
        id() + " to start",
        () -> (!Files.exists(rewinding) && rig().run(start).exit() == 0) || answers());
  }

  public void stop() throws Exception {
    rig().run(tool("pg_ctl", "stop", "-D", data)).output();
  }

  public long postmaster() throws IOException {
    return Long.parseLong(Files.readAllLines(data.resolve("postmaster.pid")).get(0));
  }

  public void signal(String name, Object pid) throws Exception {
    rig().run(Command.of("sh", "-c", "kill -s $0 $1", name, pid)).output();
  }

  /** The postmaster first, and then its children. */
  public void signalAll(String name) throws Exception {
    String all =
        "set -- $(cat /proc/$1/task/$1/children) $1; kill -s $0 ${pid}; kill -s $0 \"$@\" || :";
    rig().run(Command.of("sh", "-c", "pid=$1; " + all, name, postmaster())).output();
  }

  public void crash() throws Exception {
    signalAll("KILL");
    Await.until(id() + " to be gone", () -> !Ports.isOpen(port));
  }

  /** The sidecar goes first, so that it sees nothing. */
  public void powerOff() throws Exception {
    sidecar().signal("KILL");
    sidecar().awaitExit();
    crash();
  }

  public long pidOf(String backendType) throws SQLException {
    return Long.parseLong(
        ask("SELECT pid FROM pg_stat_activity WHERE backend_type = '" + backendType + "'"));
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://%s:%d/postgres?loginTimeout=20&socketTimeout=60&sslmode=disable&preferQueryMode=simple"
            .formatted(Ports.HOST, port),
        "postgres",
        PASSWORD);
  }

  /** The first column of what the last statement gives, a row on each line. */
  public String ask(String... statements) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      List<String> rows = new ArrayList<>();
      for (String sql : statements) {
        rows.clear();
        for (ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
            result != null && result.next(); ) {
          rows.add(result.getString(1));
        }
      }
      return String.join("\n", rows);
    }
  }

  public void awaitAnswer(String sql, String expected) {
    Await.await(id() + ": " + sql)
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(ask(sql)).isEqualTo(expected));
  }

  public boolean answers() {
    return !askOrEmpty("SELECT 1").isEmpty();
  }

  public boolean isPrimary() {
    return askOrEmpty("SELECT pg_is_in_recovery()").equals("f");
  }

  public String askOrEmpty(String sql) {
    try {
      return ask(sql);
    } catch (SQLException e) {
      return "";
    }
  }

  /** Differs after a restart. */
  public String startedAt() throws SQLException {
    return ask("SELECT pg_postmaster_start_time()");
  }

  public long timeline() throws SQLException {
    return Long.parseLong(ask("SELECT pg_walfile_name(pg_current_wal_lsn())").substring(0, 8), 16);
  }

  /** The folders beside its data whose names begin so. */
  public List<Path> kept(String prefix) throws IOException {
    return DataDirectory.list(beside()).stream()
        .filter(path -> path.getFileName().toString().startsWith(prefix))
        .toList();
  }

  @Override
  public Command sidecarCommand(Path config) {
    return asOwner(super.sidecarCommand(config));
  }
}
