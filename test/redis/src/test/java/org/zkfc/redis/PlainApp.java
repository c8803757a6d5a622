package org.zkfc.redis;

import static org.zkfc.redis.SentinelApp.TIMEOUT;

import java.io.IOException;
import org.zkfc.rig.Lan;
import org.zkfc.sdk.client.FailoverClient;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Applications that know nothing of Sentinel, and print what {@link SentinelApp} does. One goes
 * through HAProxy. Given the cluster's name, another goes where the SDK's client sends it.
 */
final class PlainApp {
  private final String host;
  private final int port;
  private Jedis connection;

  private PlainApp(String host, int port) {
    this.host = host;
    this.port = port;
  }

  public static void main(String[] arguments) {
    PlainApp proxied = new PlainApp("127.0.0.1", 6380);
    SentinelApp.write("HAProxy", value -> proxied.append("HAProxy", value));
    if (arguments.length > 0) {
      FailoverClient.Builder<PlainApp> members = FailoverClient.builder(arguments[0]);
      for (String id : Site.HOSTS) {
        members.member(id, Lan.address(id) + ":8019", new PlainApp(Lan.address(id), 6379));
      }
      FailoverClient<PlainApp> cluster = members.start();
      SentinelApp.write("SDK", value -> appendToActive(cluster, value));
    }
  }

  private static void appendToActive(FailoverClient<PlainApp> cluster, String value) {
    try {
      cluster.callIdempotent(
          TIMEOUT,
          (active, timeLeft) -> {
            try {
              return active.target().append("SDK", value);
            } catch (JedisException e) {
              throw new IOException(e);
            }
          });
    } catch (IOException | InterruptedException e) {
      throw new JedisException(e);
    }
  }

  /** Any failure ends the connection. */
  private synchronized long append(String list, String value) {
    try {
      connection =
          connection == null ? new Jedis(host, port, (int) TIMEOUT.toMillis()) : connection;
      return connection.rpush(list, value);
    } catch (JedisException e) {
      Server.hangUp(connection);
      connection = null;
      throw e;
    }
  }
}
