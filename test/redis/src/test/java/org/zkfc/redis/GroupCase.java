package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.zkfc.rig.Await;
import redis.clients.jedis.Jedis;

/** One group for all the cases of a class. A case that fails leaves a new one to the next. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class GroupCase {
  private final Wires wires = new Wires();
  private final String settings;
  private int starts;
  Group group;
  Server master;

  /** The standbys. The first can be elected. */
  List<Server> replicas;

  @RegisterExtension
  final AfterTestExecutionCallback dropSpoiltGroup =
      test -> {
        if (test.getExecutionException().isPresent()) {
          close();
        }
      };

  GroupCase(String settings) {
    this.settings = "fencing.1 = kill\n" + settings;
  }

  @BeforeEach
  void startOrSettle() throws Exception {
    if (group == null) {
      group = new Group(getClass().getSimpleName() + "/" + ++starts, this::wire, settings);
      for (Server server : group.servers) {
        start(server);
      }
      group.startSidecars();
    }
    settle();
  }

  static void start(Server server) throws IOException, InterruptedException {
    server.start("busy-reply-threshold 100");
  }

  private int wire(String from, String to, int port) throws IOException {
    return to.equals("zookeeper") ? port : wires.port(from, to, port);
  }

  void settle() {
    endLag();
    master = group.awaitSteady();
    replicas = group.others(master);
  }

  /** From now on these get nothing that the master writes. */
  void lag(List<Server> behind) {
    String source = master.id();
    List<String> ids = behind.stream().map(Server::id).toList();
    wires.lag((from, to) -> to.equals(source) && ids.contains(from));
  }

  void endLag() {
    wires.lag(Wires.NONE);
  }

  /** Returns the key of a write that the master has acknowledged, and so many replicas too. */
  String write(int copies) {
    String key = UUID.randomUUID().toString();
    try (Jedis client = master.connect()) {
      client.rpush(key, "paid");
      assertThat(client.waitReplicas(copies, 20_000)).isGreaterThanOrEqualTo(copies);
    }
    return key;
  }

  /** Waits until the group is whole again, and then expects the write on every member. */
  void assertKept(String key) {
    settle();
    for (Server member : group.servers) {
      assertThat(member.list(key)).as("the write on %s", member).containsExactly("paid");
    }
  }

  /** Waits until the sidecar gives one of these codes as its reason, or a replica is promoted. */
  void awaitDecision(Server member, String... codes) {
    Await.until(
        member + " to say " + List.of(codes),
        () ->
            List.of(codes).contains(member.status("code"))
                || replicas.stream().anyMatch(Server::isMaster));
  }

  @AfterAll
  void close() throws IOException {
    if (group != null) {
      group.close();
      group = null;
    }
    wires.close();
  }
}
