package org.zkfc.redis;

import static java.time.temporal.ChronoUnit.MICROS;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Lan;

/** {@link SentinelApp} and its twin in Python, on the clients' host, and what they have printed. */
final class Apps {
  static final List<String> CLIENTS = List.of("Jedis", "Lettuce", "MasterReplica", "redis-py");

  /** Debian's, which has its python3-redis. */
  static final String PYTHON = System.getProperty("python", "/usr/bin/python3");

  private record Ack(String value, Instant at) {}

  private final Site site;
  private final Map<String, Child> programs = new LinkedHashMap<>();

  Apps(Site site) throws IOException, InterruptedException {
    this.site = site;
    Object[] hosts = Site.HOSTS.stream().map(Lan::address).toArray();
    Object script = Command.home().resolve("test/redis/src/test/resources/sentinel_app.py");
    Child java = site.start("client", "java", Command.java(SentinelApp.class, "cache").plus(hosts));
    Child python = site.start("client", "python", Command.of(PYTHON, script, "cache").plus(hosts));
    CLIENTS.forEach(client -> programs.put(client, client.equals("redis-py") ? python : java));
    awaitWrites(Instant.now());
  }

  /** Adds those of {@link PlainApp}. */
  void addPlainOnes() throws IOException, InterruptedException {
    site.startHaproxy();
    Command command = Command.java(PlainApp.class);
    Child plain =
        site.start("client", "plain", site.sidecars ? command.plus(site.cluster()) : command);
    programs.put("HAProxy", plain);
    if (site.sidecars) {
      programs.put("SDK", plain);
    }
    awaitWrites(Instant.now());
  }

  Set<String> clients() {
    return programs.keySet();
  }

  private List<Ack> acks(String client) throws IOException {
    String log = programs.get(client).log();
    return log.substring(0, log.lastIndexOf('\n') + 1)
        .lines()
        .filter(line -> line.startsWith("ack " + client + " "))
        .map(line -> line.split(" ", -1))
        .map(words -> new Ack(words[2], Instant.EPOCH.plus(Long.parseLong(words[3]), MICROS)))
        .toList();
  }

  /** Until every client has had some writes acknowledged after this. */
  void awaitWrites(Instant since) {
    for (String client : clients()) {
      Await.await(client + " to write; see " + site.rig.dir())
          .pollInterval(Duration.ofMillis(250))
          .until(() -> acks(client).stream().filter(ack -> ack.at().isAfter(since)).count() >= 5);
    }
  }

  /** The longest time between two acknowledgements that ended after this, in milliseconds. */
  double longestPause(String client, Instant since) throws IOException {
    List<Ack> acks = acks(client);
    long longest = 0;
    for (int i = 1; i < acks.size(); i++) {
      if (acks.get(i).at().isAfter(since)) {
        longest = Math.max(longest, MICROS.between(acks.get(i - 1).at(), acks.get(i).at()));
      }
    }
    return longest / 1e3;
  }

  /** How many writes that were acknowledged after this the host's Redis lacks. */
  long lost(String client, Instant since, String host) throws IOException, InterruptedException {
    List<Ack> acks = acks(client);
    Set<String> stored =
        Set.copyOf(site.redis(host, "lrange " + client + " 0 -1").lines().toList());
    return acks.stream().filter(a -> a.at().isAfter(since) && !stored.contains(a.value())).count();
  }
}
