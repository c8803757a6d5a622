package org.zkfc.redis;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.zkfc.health.ServiceRefusedException;

/** What INFO says of a server. */
final class Info {
  static final List<String> COMMAND =
      List.of("INFO", "server", "clients", "persistence", "replication", "keyspace");

  private static final Pattern KEYS = Pattern.compile(":keys=(\\d{1,18})");
  private static final Pattern REPLICA = Pattern.compile("ip=([^,]+),port=(\\d{1,5}),.*");

  private final Map<String, String> fields = new HashMap<>();
  private long keys;

  Info(Reply reply) throws IOException {
    for (String line : reply.admitted().text().split("\n", -1)) {
      int colon = line.indexOf(':');
      if (colon > 0) {
        fields.put(line.substring(0, colon), line.substring(colon + 1).strip());
        if (line.startsWith("keys=", colon + 1)) {
          Matcher count = KEYS.matcher(line);
          keys += count.find() ? Long.parseLong(count.group(1)) : 0;
        }
      }
    }
    String mode = fields.getOrDefault("redis_mode", text("server_mode"));
    if (!mode.equals("standalone")) {
      throw new ServiceRefusedException(
          "it runs in mode '%s'; name a standalone Redis, not a Sentinel or a node of Redis Cluster"
              .formatted(mode));
    }
  }

  String runId() {
    return text("run_id");
  }

  boolean master() {
    return text("role").equals("master");
  }

  /** Whether it would turn the next client away. Replicas take up places too. */
  boolean full() throws ServiceRefusedException {
    return number("connected_clients") + number("connected_slaves") >= number("maxclients");
  }

  boolean loading() {
    return text("loading").equals("1") || text("async_loading").equals("1");
  }

  boolean appendOnly() {
    return text("aof_enabled").equals("1");
  }

  long keys() {
    return keys;
  }

  /** Empty if it was started with none. */
  String configFile() {
    return text("config_file");
  }

  long pid() throws ServiceRefusedException {
    return number("process_id");
  }

  long port() throws ServiceRefusedException {
    return number("tcp_port");
  }

  /** From the section "cpu". */
  Duration cpuTime() throws ServiceRefusedException {
    try {
      BigDecimal seconds =
          new BigDecimal(text("used_cpu_sys")).add(new BigDecimal(text("used_cpu_user")));
      return Duration.ofNanos(seconds.movePointRight(9).longValue());
    } catch (NumberFormatException e) {
      throw new ServiceRefusedException("its INFO has no CPU time", e);
    }
  }

  /** Without a backlog, writes do not move the offset. */
  boolean countsWrites() {
    return text("repl_backlog_active").equals("1");
  }

  boolean writableReplica() {
    return text("slave_read_only").equals("0");
  }

  boolean neverToBePromoted() {
    return text("slave_priority").equals("0");
  }

  /** A master does not tell, and has Redis's default here. */
  long priority() throws ServiceRefusedException {
    return master() ? 100 : number("slave_priority");
  }

  boolean announced() {
    return !text("replica_announced").equals("0");
  }

  /** Where its replicas say that they listen. */
  List<Address> replicas() {
    List<Address> replicas = new ArrayList<>();
    for (int i = 0; fields.containsKey("slave" + i); i++) {
      Matcher replica = REPLICA.matcher(text("slave" + i));
      if (replica.matches()) {
        replicas.add(new Address(replica.group(1), Integer.parseInt(replica.group(2)), false));
      }
    }
    return replicas;
  }

  /** The replication id, which names the history that {@link #offset} counts in. */
  String history() {
    return text("master_replid");
  }

  long offset() throws ServiceRefusedException {
    return number("master_repl_offset");
  }

  /** The history that the present one branched from. */
  String formerHistory() {
    return text("master_replid2");
  }

  /** How much of {@link #formerHistory} it has. */
  long formerOffset() throws ServiceRefusedException {
    return number("second_repl_offset") - 1;
  }

  /** Whether all its data came from a master, which admits replicas only once it is activated. */
  boolean copied() {
    return !master() && (linkUp() || !text("master_link_down_since_seconds").equals("-1"));
  }

  boolean linkUp() {
    return text("master_link_status").equals("up");
  }

  boolean copyingInFull() {
    return text("master_sync_in_progress").equals("1");
  }

  /** For a link that is up. */
  long silentSeconds() throws ServiceRefusedException {
    return number("master_last_io_seconds_ago");
  }

  /** For a replica. */
  Address upstream() throws ServiceRefusedException {
    return new Address(text("master_host"), (int) number("master_port"), false);
  }

  /** Under any name, as Sentinel points replicas at numbers. */
  boolean follows(Address wanted) throws ServiceRefusedException {
    if (master()) {
      return false;
    }
    Address actual = upstream();
    // A name that has led nowhere may take long to look up.
    boolean resolvable = actual.numeric() || linkUp() || copyingInFull();
    return actual.port() == wanted.port()
        && (actual.host().equalsIgnoreCase(wanted.host())
            || (resolvable && wanted.resolvesLike(actual.host())));
  }

  private String text(String field) {
    return fields.getOrDefault(field, "");
  }

  private long number(String field) throws ServiceRefusedException {
    try {
      return Long.parseLong(text(field));
    } catch (NumberFormatException e) {
      throw new ServiceRefusedException("its INFO has no number for " + field, e);
    }
  }
}
