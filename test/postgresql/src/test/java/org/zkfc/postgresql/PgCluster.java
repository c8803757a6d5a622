package org.zkfc.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.zkfc.config.ConfigFile;
import org.zkfc.plumbing.Daemons;
import org.zkfc.rig.Admin;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Rig;
import org.zkfc.rig.SidecarConfig;
import org.zkfc.rig.Steady;
import org.zkfc.rig.ZooKeeperProcess;

/**
 * ZooKeeper, PostgreSQL servers and their sidecars on loopback, with a table of acknowledged rows.
 */
public final class PgCluster implements AutoCloseable {
  private final Rig rig;
  private final ZooKeeperProcess zookeeper;
  private final List<Postgres> all = new ArrayList<>();
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final Thread cleanUp = new Thread(this::killServers);
  private final AtomicLong lastRow = new AtomicLong();
  private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
  private List<Postgres> members = all;

  /** Picks ports and starts nothing. */
  public PgCluster(String name, String... ids) throws Exception {
    settings.put("postgresql.bin", Postgres.bin().toString());
    settings.put("service.password", "@password");
    rig = new Rig(name);
    if (System.getProperty("user.name").equals("root")) {
      rig.run(Command.of("chown", "postgres", rig.dir())).output();
    }
    zookeeper = new ZooKeeperProcess(rig);
    for (String id : ids) {
      all.add(new Postgres(rig, id));
    }
    Runtime.getRuntime().addShutdownHook(cleanUp);
  }

  public Rig rig() {
    return rig;
  }

  public ZooKeeperProcess zookeeper() {
    return zookeeper;
  }

  public Postgres member(String id) {
    return all.stream().filter(member -> member.id().equals(id)).findFirst().orElseThrow();
  }

  public List<Postgres> members() {
    return List.copyOf(members);
  }

  public List<Postgres> others(Postgres one) {
    return members.stream().filter(member -> !member.equals(one)).toList();
  }

  /** For the files that are written from now on. A null value removes the key. */
  public PgCluster set(String key, String value) {
    settings.compute(key, (same, before) -> value);
    return this;
  }

  public PgCluster setMembers(List<Postgres> next) {
    members = next;
    return this;
  }

  /** Starts ZooKeeper, and the first member as a primary with these settings. */
  public Postgres startPrimary(String serverSettings) throws Exception {
    zookeeper.start();
    Postgres first = all.get(0);
    first.init(serverSettings);
    first.start();
    first.ask("CREATE TABLE rows (n bigint PRIMARY KEY)");
    return first;
  }

  /** Starts each sidecar that does not run. A member with no data is cloned. */
  public void startSidecars() throws Exception {
    for (Postgres member : members) {
      if (member.sidecar() == null || !member.sidecar().isAlive()) {
        startSidecar(member);
      }
    }
  }

  public void startSidecar(Postgres member) throws Exception {
    member.startSidecar(member.sidecarCommand(config(member)));
  }

  public void powerOn(Postgres member) throws Exception {
    member.start();
    startSidecar(member);
  }

  /** Writes this member's file with the present settings. */
  public Path config(Postgres own) throws IOException {
    SidecarConfig config = new SidecarConfig("orders", zookeeper.connectString());
    for (Postgres member : members) {
      config.member(
          member.id(), member.statusAddress(), "postgresql://" + Ports.HOST + ":" + member.port());
    }
    settings.forEach(config::set);
    config.set("postgresql.data", own.data().toString());
    Path draft = rig.write("draft.properties", config.text());
    return Files.move(
        draft, rig.dir().resolve(own.id() + ".properties"), StandardCopyOption.ATOMIC_MOVE);
  }

  public void reload() throws IOException {
    for (Postgres member : members) {
      config(member);
    }
    haadmin("-reload").output();
  }

  public Rig.Result haadmin(String... arguments) throws IOException {
    return Admin.run(ConfigFile.load(config(members.get(0))), arguments);
  }

  /** Waits until one member serves, and all others stream from it and could take over. */
  public Postgres awaitSteady() {
    String counted =
        "SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'quorum' AND state = 'streaming'";
    return Await.await("every standby to stream; see " + rig.dir())
        .until(
            () ->
                Steady.await(
                    Await.await("a steady cluster; see " + rig.dir()), members, member -> true),
            primary -> primary.askOrEmpty(counted).equals(Integer.toString(members.size() - 1)));
  }

  /** Waits until one of these is a primary whose sidecar sends clients there. */
  public Postgres awaitPrimary(List<Postgres> among) {
    return Await.await("a primary among " + among + "; see " + rig.dir())
        .until(
            () ->
                among.stream()
                    .filter(member -> member.get("/primary").code() == 200 && member.isPrimary())
                    .findAny(),
            Optional::isPresent)
        .orElseThrow();
  }

  /** Commits one row, and remembers that it was acknowledged. */
  public long write(Connection connection) throws SQLException {
    long row = lastRow.incrementAndGet();
    try (Statement statement = connection.createStatement()) {
      statement.execute("INSERT INTO rows VALUES (" + row + ")");
    }
    acknowledged.add(row);
    return row;
  }

  public long write(Postgres primary) throws SQLException {
    try (Connection connection = primary.connect()) {
      return write(connection);
    }
  }

  /**
   * Starts a commit, and returns once it waits for a standby. It ends with whether it succeeded.
   */
  public CompletableFuture<Boolean> writeThatWaits(Postgres primary) throws SQLException {
    Connection connection = primary.connect();
    CompletableFuture<Boolean> outcome = new CompletableFuture<>();
    Daemons.start(
        "waiting-commit",
        () -> {
          try (connection) {
            write(connection);
            outcome.complete(true);
          } catch (SQLException e) {
            outcome.complete(false);
          }
        });
    String waiting = "SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    Await.until("the commit to wait", () -> outcome.isDone() || primary.ask(waiting).equals("t"));
    assertThat(outcome).as("a commit that no standby can confirm").isNotDone();
    return outcome;
  }

  public int acknowledged() {
    return acknowledged.size();
  }

  public void assertNothingLost(Postgres primary) throws SQLException {
    Set<Long> lost = new TreeSet<>(acknowledged);
    assertThat(lost).as("the acknowledged rows").isNotEmpty();
    primary.ask("SELECT n FROM rows").lines().map(Long::valueOf).forEach(lost::remove);
    assertThat(lost).as("acknowledged rows that %s lacks", primary).isEmpty();
  }

  /** For a test that has accepted a loss. */
  public void forget(long row) {
    acknowledged.remove(row);
  }

  /** A server is no child of the rig, but it works in its data directory. */
  private void killServers() {
    ProcessHandle.allProcesses()
        .filter(
            process -> {
              try {
                return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd"))
                    .startsWith(rig.dir());
              } catch (IOException gone) {
                return false;
              }
            })
        .forEach(ProcessHandle::destroyForcibly);
  }

  @Override
  public void close() {
    rig.close();
    // Twice, for a child that was forked meanwhile.
    killServers();
    killServers();
    Runtime.getRuntime().removeShutdownHook(cleanUp);
  }
}
