package org.zkfc.postgresql;

import com.google.gson.Gson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.zkfc.rig.Command;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/** One member's Patroni, in synchronous mode, with a loop of one second. */
public record Patroni(String name, String host, int port, int restPort, Path data) {
  /** As fast as it goes: ZooKeeper grants no session below two of its usual ticks. */
  public static final Times TUNED = new Times(4, 1);

  /** Its defaults, which hold on a busy machine. */
  static final Times PATIENT = new Times(30, 10);

  /** In seconds. */
  public record Times(int ttl, int retryTimeout) {}

  public Path file(Rig rig) {
    return rig.dir().resolve("patroni-" + name + ".yml");
  }

  /** Writes its file, in JSON, which is YAML too. It joins a server that runs already. */
  public Command command(Rig rig, String zookeeper, Times times) throws IOException {
    Map<String, String> login = Map.of("username", "postgres", "password", Postgres.PASSWORD);
    String rest = host + ":" + restPort;
    Map<String, Object> server =
        Map.of(
            "listen", host + ":" + port,
            "connect_address", host + ":" + port,
            "data_dir", data.toString(),
            "bin_dir", Postgres.bin().toString(),
            "basebackup", Map.of("checkpoint", "fast"),
            "pgpass", file(rig) + ".pgpass",
            "authentication", Map.of("superuser", login, "replication", login));
    Map<String, Object> parameters =
        Map.of("wal_retrieve_retry_interval", 100, "wal_keep_size", "256MB");
    Map<String, Object> shared =
        Map.of(
            "ttl",
            times.ttl(),
            "retry_timeout",
            times.retryTimeout(),
            "loop_wait",
            1,
            "master_start_timeout",
            0,
            "synchronous_mode",
            true,
            "postgresql",
            Map.of("use_pg_rewind", true, "parameters", parameters));
    Map<String, Object> settings =
        Map.of(
            "scope", "orders",
            "name", name,
            "zookeeper", Map.of("hosts", new String[] {zookeeper}),
            "restapi", Map.of("listen", rest, "connect_address", rest),
            "watchdog", Map.of("mode", "off"),
            "bootstrap", Map.of("dcs", shared),
            "postgresql", server);
    Path file = rig.write(file(rig).getFileName().toString(), new Gson().toJson(settings));
    return Postgres.asOwner(Command.of(Programs.assumeInstalled("patroni", "patroni"), file));
  }
}
