package org.zkfc.postgresql.bench;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.zkfc.plumbing.Daemons;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Lan;

/** libpq and pgjdbc, which list every host as the guide has them do, and commit every 10 ms. */
final class Drivers {
  static final List<String> NAMES = List.of("libpq", "pgjdbc");

  private static final String HOSTS = Servers.ALL.stream().map(Lan::address).collect(joining(","));
  private static final String LIBPQ =
      "user=postgres target_session_attrs=read-write connect_timeout=2 tcp_user_timeout=5000"
          + " keepalives_idle=2 keepalives_interval=1 host="
          + HOSTS;
  private static final String PGJDBC =
      "jdbc:postgresql://"
          + HOSTS
          + "/postgres?user=postgres&targetServerType=primary&connectTimeout=2&hostRecheckSeconds=1&socketTimeout=60";
  private static final Duration PAUSE = Duration.ofMillis(10);
  private static final Duration RECONNECT = Duration.ofMillis(20);

  private final Child libpq;
  private final Queue<Long> pgjdbcAcks = new ConcurrentLinkedQueue<>();
  private volatile boolean stopped;

  /** Returns once both have committed. */
  Drivers(Servers servers) throws Exception {
    String script = Drivers.class.getResource("/libpq_writer.py").getPath();
    libpq = servers.launch("libpq", "client", Command.of("/usr/bin/python3", script, LIBPQ));
    Daemons.start("pgjdbc", this::commitByPgjdbc);
    for (String name : NAMES) {
      Await.until("a commit by " + name, () -> !acks(name).isEmpty());
    }
  }

  private void commitByPgjdbc() {
    while (!stopped) {
      try (Connection connection = DriverManager.getConnection(PGJDBC);
          Statement statement = connection.createStatement()) {
        while (!stopped) {
          statement.execute("INSERT INTO probes VALUES (0)");
          pgjdbcAcks.add(System.nanoTime());
          LockSupport.parkNanos(PAUSE.toNanos());
        }
      } catch (SQLException failover) {
        LockSupport.parkNanos(RECONNECT.toNanos());
      }
    }
  }

  private List<Long> acks(String name) throws Exception {
    if (name.equals("pgjdbc")) {
      return List.copyOf(pgjdbcAcks);
    }
    String log = libpq.log();
    return log.substring(0, log.lastIndexOf('\n') + 1).lines().map(Long::valueOf).toList();
  }

  /** The milliseconds of its longest pause, from the fault until it has committed once more. */
  double pause(String name, long fault) throws Exception {
    long now = System.nanoTime();
    Await.until("a commit by " + name, () -> acks(name).stream().anyMatch(at -> at > now));
    return Probes.longestGap(acks(name), fault) / 1e6;
  }

  void stop() throws InterruptedException {
    stopped = true;
    libpq.kill();
  }
}
