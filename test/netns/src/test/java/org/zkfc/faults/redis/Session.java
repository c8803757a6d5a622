package org.zkfc.faults.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * An application's or an operator's connection. It has a user of its own, so that it outlives a
 * change of the sidecars' password. A command is its words, between single blanks.
 */
final class Session implements AutoCloseable {
  /** The server answered with an error. */
  static final class RefusedException extends IOException {
    private static final long serialVersionUID = 1;

    RefusedException(String command, Exception reply) {
      super(command + ": " + reply.getMessage());
    }
  }

  static final String USER = "application";
  static final String PASSWORD = "faults";

  private final String host;
  private final Duration timeout;
  private Connection connection;

  Session(String host, Duration timeout) {
    this.host = host;
    this.timeout = timeout;
  }

  /** Returns the replies, of which none is an error. */
  List<Object> call(String... commands) throws IOException {
    try {
      connect();
      for (String command : commands) {
        queue(command.split(" ", -1));
      }
      List<Object> replies = connection.getMany(commands.length);
      for (int i = 0; i < commands.length; i++) {
        if (replies.get(i) instanceof Exception error) {
          throw new RefusedException(commands[i], error);
        }
      }
      return replies;
    } catch (JedisConnectionException e) {
      close();
      throw new IOException(host + ": " + commands[0], e);
    }
  }

  /** The same, with no other client's command in between. */
  List<?> atomically(String... commands) throws IOException {
    List<String> all = new ArrayList<>(List.of(commands));
    all.add(0, "MULTI");
    all.add("EXEC");
    List<?> replies = (List<?>) call(all.toArray(String[]::new)).get(all.size() - 1);
    for (int i = 0; i < commands.length; i++) {
      if (replies.get(i) instanceof Exception error) {
        throw new RefusedException(commands[i], error);
      }
    }
    return replies;
  }

  /** Sends a command whose reply will never be read. */
  void start(String... words) throws IOException {
    connect();
    queue(words);
    connection.getMany(0);
  }

  static String text(Object reply) {
    return new String((byte[]) reply, UTF_8);
  }

  /** The fields of a reply to {@code INFO}. */
  static Map<String, String> fields(Object reply) {
    return text(reply)
        .lines()
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  @Override
  public void close() {
    Connection open = connection;
    connection = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (JedisConnectionException expected) {
      // It could not flush to a server that is gone, and has closed the socket all the same.
    }
  }

  private void connect() throws IOException {
    if (connection == null) {
      var times =
          DefaultJedisClientConfig.builder().timeoutMillis((int) timeout.toMillis()).build();
      connection =
          new Connection(new DefaultJedisSocketFactory(new HostAndPort(host, Redises.PORT), times));
      try {
        call("AUTH " + USER + " " + PASSWORD);
      } catch (RefusedException full) {
        close();
        throw full;
      }
    }
  }

  private void queue(String[] words) {
    connection.sendCommand(
        () -> words[0].getBytes(UTF_8), Arrays.copyOfRange(words, 1, words.length));
  }
}
