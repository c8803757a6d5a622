package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Member;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** A real Redis. The property {@code redis.server} names another program, such as Valkey's. */
final class Server extends Member {
  static final String PASSWORD = "correct horse";

  /** Lua that does nothing for as many seconds as its argument says. */
  static final String SPIN =
      "local t = redis.call('TIME')[1] + ARGV[1] while redis.call('TIME')[1] + 0 < t do end";

  private static final Executor OWN_THREAD = work -> new Thread(work, "script").start();

  final int port = Ports.free();
  final Path program;
  private String password = PASSWORD;

  Server(Rig rig, String id) throws IOException {
    super(rig, id);
    String other = System.getProperty("redis.server");
    program =
        other == null ? Programs.assumeInstalled("redis-server", "redis-server") : Path.of(other);
  }

  static Jedis connect(int port) {
    return connect(port, PASSWORD);
  }

  private static Jedis connect(int port, String password) {
    return new Jedis(
        Ports.HOST,
        port,
        DefaultJedisClientConfig.builder().password(password).timeoutMillis(30_000).build());
  }

  static void hangUp(Jedis client) {
    try {
      if (client != null) {
        client.close();
      }
    } catch (JedisException expected) {
      // The server closed it first.
    }
  }

  Jedis connect() {
    return connect(port, password);
  }

  String url() {
    return "redis://" + Ports.HOST + ":" + port;
  }

  /** With the sample configuration, as a replica of nowhere. */
  Server start(String... lines) throws IOException, InterruptedException {
    String sample = Files.readString(Command.home().resolve("conf/redis/redis.conf"));
    return startPlain(sample + String.join("\n", lines));
  }

  /** As a master, unless the lines say otherwise. */
  Server startPlain(String... lines) throws IOException, InterruptedException {
    Path config =
        rig()
            .write(
                id() + "/redis.conf",
                """
            bind %s
            port %d
            dir "%s"
            pidfile redis.pid
            requirepass "%s"
            save ""
            repl-diskless-sync-delay 0
            %s
            """
                    .formatted(
                        Ports.HOST,
                        port,
                        rig().dir().resolve(id()),
                        PASSWORD,
                        String.join("\n", lines)));
    startService(Command.of(program, config));
    Await.until("Redis " + id() + " to listen", () -> Ports.isOpen(port));
    return this;
  }

  /** Kills it and deletes its files. */
  void wipe() throws IOException, InterruptedException {
    service().kill();
    Rig.deleteTree(rig().dir().resolve(id()));
  }

  Object call(String... words) {
    try (Jedis client = connect()) {
      return client.sendCommand(
          () -> words[0].getBytes(UTF_8), Arrays.copyOfRange(words, 1, words.length));
    }
  }

  String setting(String name) {
    try (Jedis client = connect()) {
      return client.configGet(name).get(name);
    }
  }

  /** Starts a script or a function, and returns once Redis says BUSY. */
  CompletableFuture<?> spin(String... command) {
    CompletableFuture<?> run =
        new CompletableFuture<>().completeAsync(() -> call(command), OWN_THREAD);
    Await.await("a script to run")
        .untilAsserted(() -> assertThatThrownBy(() -> call("PING")).hasMessageContaining("BUSY"));
    return run;
  }

  /** Has it refuse every new client. The one that is returned is the last to get in. */
  Jedis fill() {
    Jedis last = connect();
    last.configSet("maxclients", "1");
    return last;
  }

  void changePassword(String next) {
    call("CONFIG", "SET", "requirepass", next);
    password = next;
  }

  /** Has it refuse writes because a snapshot has failed. */
  void breakDisk() throws IOException {
    Files.deleteIfExists(snapshot());
    Files.createDirectory(snapshot());
    call("CONFIG", "SET", "save", "3600 1000000");
    save("BGSAVE");
    Await.until("the save to fail", () -> info("rdb_last_bgsave_status").equals("err"));
  }

  void mendDisk() throws IOException {
    call("CONFIG", "SET", "save", "");
    Files.delete(snapshot());
  }

  private Path snapshot() {
    return rig().dir().resolve(id()).resolve("dump.rdb");
  }

  /** Redis refuses either command until it has reaped the child of the last save or full copy. */
  void save(String command) {
    Await.until("the last save to end", () -> info("rdb_bgsave_in_progress").equals("0"));
    call(command);
  }

  /** Starts a snapshot that takes minutes. Its child has a copy of every socket. */
  void beginALongSave() {
    call("EVAL", "for i = 1, 300 do redis.call('SET', i, i) end", "0");
    call("CONFIG", "SET", "rdb-key-save-delay", "500000");
    save("BGSAVE");
    // A child that finds its parent gone when it first reports exits too.
    Await.until("its first report", () -> !info("current_save_keys_processed").equals("0"));
  }

  List<String> list(String key) {
    try (Jedis client = connect()) {
      return client.lrange(key, 0, -1);
    }
  }

  /** A field of INFO; empty if there is none, or no answer. */
  String info(String field) {
    try (Jedis client = connect()) {
      return field(client.info(), field);
    } catch (JedisException e) {
      return "";
    }
  }

  static String field(String info, String name) {
    return info.lines()
        .filter(line -> line.startsWith(name + ":"))
        .map(line -> line.substring(name.length() + 1))
        .findFirst()
        .orElse("");
  }

  boolean isMaster() {
    return info("role").equals("master");
  }

  /** Waits until it has a working link, and all that the master has now. */
  void awaitCopyOf(Server master) {
    long offset = Long.parseLong(master.info("master_repl_offset"));
    Await.until(
        id() + " to be a copy of " + master.id(),
        () ->
            info("master_link_status").equals("up")
                && info("master_replid").equals(master.info("master_replid"))
                && Long.parseLong("0" + info("master_repl_offset")) >= offset);
  }
}
