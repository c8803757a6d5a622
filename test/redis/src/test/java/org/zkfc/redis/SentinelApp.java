package org.zkfc.redis;

import static java.time.temporal.ChronoUnit.MICROS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.ReadFrom;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.masterreplica.MasterReplica;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Applications on Jedis and on Lettuce, set up for Sentinel, with timeouts of 500 ms. Each appends
 * to a list of its name, and prints {@code ack NAME VALUE MICROSECONDS} for a write that succeeds.
 * Each library reads from replicas with a command of its own. The arguments are the master's name
 * and the hosts.
 */
final class SentinelApp {
  static final Duration TIMEOUT = Duration.ofMillis(500);
  private static final int PORT = 26379;

  private final String name;
  private final List<String> hosts;
  private final RedisClient lettuce = RedisClient.create();
  private StatefulRedisConnection<String, String> connection;

  private SentinelApp(String name, List<String> hosts) {
    this.name = name;
    this.hosts = hosts;
    SocketOptions socket = SocketOptions.builder().connectTimeout(TIMEOUT).build();
    lettuce.setOptions(ClientOptions.builder().socketOptions(socket).build());
  }

  public static void main(String[] arguments) {
    SentinelApp app =
        new SentinelApp(arguments[0], List.of(arguments).subList(1, arguments.length));
    app.jedis();
    write("Lettuce", app::writeWithLettuce);
    app.lettuceWithReplicas();
  }

  private RedisURI.Builder uri() {
    RedisURI.Builder builder = RedisURI.builder().withSentinelMasterId(name);
    hosts.forEach(host -> builder.withSentinel(host, PORT));
    return builder;
  }

  private void jedis() {
    JedisClientConfig config =
        DefaultJedisClientConfig.builder().timeoutMillis((int) TIMEOUT.toMillis()).build();
    RedisSentinelClient[] master = {null};
    write(
        "Jedis",
        value -> {
          if (master[0] == null) {
            master[0] =
                RedisSentinelClient.builder()
                    .masterName(name)
                    .sentinels(
                        hosts.stream()
                            .map(host -> new HostAndPort(host, PORT))
                            .collect(Collectors.toSet()))
                    .clientConfig(config)
                    .sentinelClientConfig(config)
                    .build();
          }
          master[0].rpush("Jedis", value);
        });
    // Jedis leaves the choice of a replica to its user.
    repeat(
        200,
        () -> {
          try (Jedis sentinel = new Jedis(any(hosts), PORT, config)) {
            for (Map<String, String> replica : sentinel.sentinelReplicas(name)) {
              if (replica.get("flags").equals("slave")) {
                try (Jedis reader =
                    new Jedis(replica.get("ip"), Integer.parseInt(replica.get("port")), config)) {
                  reader.llen("Jedis");
                }
              }
            }
          }
        });
  }

  private static String any(List<String> hosts) {
    return hosts.get(ThreadLocalRandom.current().nextInt(hosts.size()));
  }

  /** A plain connection subscribes to nothing, so only a timeout tells it of a dead host. */
  private void writeWithLettuce(String value) {
    connection =
        connection == null ? lettuce.connect(uri().withTimeout(TIMEOUT).build()) : connection;
    try {
      connection.sync().rpush("Lettuce", value);
    } catch (RedisCommandTimeoutException e) {
      connection.close();
      connection = null;
      throw e;
    }
  }

  private void lettuceWithReplicas() {
    while (true) {
      try {
        // As the guide says, the timeout is the connection's, and the URI keeps its default.
        var both = MasterReplica.connect(lettuce, StringCodec.UTF8, uri().build());
        both.setTimeout(TIMEOUT);
        both.setReadFrom(ReadFrom.REPLICA);
        write("MasterReplica", value -> both.sync().rpush("MasterReplica", value));
        repeat(200, () -> both.sync().lindex("MasterReplica", 0));
        return;
      } catch (RedisException e) {
        LockSupport.parkNanos(MILLISECONDS.toNanos(100));
      }
    }
  }

  static void write(String client, Consumer<String> append) {
    long[] sent = {0};
    repeat(
        5,
        () -> {
          String value = Long.toString(sent[0]++);
          append.accept(value);
          long now = MICROS.between(Instant.EPOCH, Instant.now());
          System.out.println("ack " + client + " " + value + " " + now);
        });
  }

  private static void repeat(int restMillis, Runnable call) {
    Runnable loop =
        () -> {
          while (true) {
            try {
              call.run();
            } catch (JedisException | RedisException | CancellationException expected) {
              // The next one may succeed.
            }
            LockSupport.parkNanos(MILLISECONDS.toNanos(restMillis));
          }
        };
    new Thread(loop).start();
  }
}
