package org.zkfc.faults.redis;

import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.zkfc.faults.Network.Node;
import org.zkfc.faults.Service;
import org.zkfc.faults.history.Look;

/** Writes each value as a bit of one key, so that one short reply shows all that a server holds. */
final class RedisClient implements Service.Client {
  /** What docs/redis.md says that a sidecar sets, and then what faults set. */
  private static final Set<String> MAY_CHANGE =
      Set.of(
          "replicaof",
          "slaveof",
          "masteruser",
          "masterauth",
          "repl-backlog-ttl",
          "requirepass",
          "maxclients",
          "rdb-key-save-delay");

  /** These are read at every look, since they could be lifted for a moment. */
  private static final String LIMITS = "maxmemory min-replicas-to-write replica-read-only";

  private static final Duration READ_ALL_EVERY = Duration.ofMillis(350);
  private static final String INFO = "INFO server persistence replication";

  private final Session session;
  private final List<Node> hosts;
  private long readAllAt = System.nanoTime();

  RedisClient(Node host, List<Node> hosts) {
    session = new Session(host.address(), Duration.ofSeconds(1));
    this.hosts = hosts;
  }

  @Override
  public Optional<String> write(int value) throws IOException {
    try {
      // Redis counts a byte's bits from the other end than BitSet does.
      List<?> replies = session.atomically("SETBIT written " + (value ^ 7) + " 1", INFO);
      return Optional.of(term(Session.fields(replies.get(1))));
    } catch (Session.RefusedException refused) {
      return Optional.empty();
    }
  }

  @Override
  public Look.State look() throws IOException {
    boolean all = System.nanoTime() >= readAllAt;
    List<?> replies = session.atomically(INFO, "GET written", "CONFIG GET " + (all ? "*" : LIMITS));
    if (all) {
      readAllAt = System.nanoTime() + READ_ALL_EVERY.toNanos();
    }
    Map<String, String> info = Session.fields(replies.get(0));
    return new Look.State(
        info.get("role").equals("master") ? Look.Role.ACTIVE : Look.Role.STANDBY,
        term(info),
        upstream(info),
        info.get("rdb_last_bgsave_status").equals("ok"),
        replies.get(1) instanceof byte[] bits ? BitSet.valueOf(bits) : new BitSet(),
        settings((List<?>) replies.get(2)));
  }

  @Override
  public void close() {
    session.close();
  }

  /**
   * A promotion makes a new replication id. So does the first replica of a master that has no
   * backlog, which also clears the second offset: such a term goes by the process's id throughout.
   */
  private static String term(Map<String, String> info) {
    boolean first =
        info.get("repl_backlog_active").equals("0") || info.get("second_repl_offset").equals("-1");
    return info.get(first ? "run_id" : "master_replid");
  }

  private String upstream(Map<String, String> info) {
    return hosts.stream()
        .filter(host -> host.address().equals(info.get("master_host")))
        .filter(host -> "up".equals(info.get("master_link_status")))
        .map(Node::name)
        .findFirst()
        .orElse("");
  }

  private static Map<String, String> settings(List<?> pairs) {
    Map<String, String> settings = new HashMap<>();
    for (int i = 0; i < pairs.size(); i += 2) {
      settings.put(Session.text(pairs.get(i)), Session.text(pairs.get(i + 1)));
    }
    settings.keySet().removeAll(MAY_CHANGE);
    if (!settings.containsKey("maxmemory")) {
      throw new IllegalStateException("CONFIG GET gave " + settings);
    }
    return settings;
  }
}
