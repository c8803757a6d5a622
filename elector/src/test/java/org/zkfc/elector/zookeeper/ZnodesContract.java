package org.zkfc.elector.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.zkfc.elector.zookeeper.Znodes.Check;
import org.zkfc.elector.zookeeper.Znodes.Code;
import org.zkfc.elector.zookeeper.Znodes.Create;
import org.zkfc.elector.zookeeper.Znodes.Delete;
import org.zkfc.elector.zookeeper.Znodes.Node;
import org.zkfc.elector.zookeeper.Znodes.Op;
import org.zkfc.elector.zookeeper.Znodes.Read;
import org.zkfc.elector.zookeeper.Znodes.Update;

/** What every {@link Znodes} does, real or simulated. Each test starts with no znode {@code /n}. */
public abstract class ZnodesContract {
  private final List<Client> clients = new ArrayList<>();

  /** A new client, not yet started, whose callbacks run only inside {@link #runUntil}. */
  protected abstract Znodes newZnodes();

  /** Runs callbacks on this thread until the condition holds, and fails if it never does. */
  protected abstract void runUntil(BooleanSupplier condition);

  /** Ends a session from the server's side, as its timeout would. */
  protected abstract void expire(long session);

  /** A client with blocking calls and a record of what it has heard. */
  protected final class Client implements Znodes.Listener {
    final Znodes znodes;
    final List<String> heard = new ArrayList<>();
    long session;
    boolean connected;

    Client(Znodes znodes) {
      this.znodes = znodes;
      clients.add(this);
      znodes.start(this);
    }

    @Override
    public void connected(long id) {
      session = id;
      connected = true;
    }

    @Override
    public void disconnected(String why) {
      connected = false;
      heard.add("disconnected: " + why);
    }

    @Override
    public void changed(String path) {
      heard.add("changed " + path);
    }

    @Override
    public void childrenChanged(String path) {
      heard.add("children of " + path);
    }

    Client awaitConnection() {
      runUntil(() -> connected);
      return this;
    }

    Read<Node> read(String path) {
      return await(answer -> znodes.read(path, answer));
    }

    Read<List<String>> children(String path) {
      return await(answer -> znodes.children(path, answer));
    }

    Code multi(Op... ops) {
      return await(answer -> znodes.multi(List.of(ops), answer));
    }

    void write(Op... ops) {
      assertThat(multi(ops)).isEqualTo(Code.OK);
    }

    /** What it has heard, once every write that has ended has reached it. */
    List<String> heardByNow() {
      write(new Check("/", -1));
      return heard;
    }

    private <T> T await(Consumer<Consumer<T>> call) {
      List<T> answers = new ArrayList<>();
      call.accept(answers::add);
      assertThat(answers).as("no answer from inside a call").isEmpty();
      runUntil(() -> !answers.isEmpty());
      return answers.get(0);
    }
  }

  @AfterEach
  protected void closeClients() {
    clients.forEach(client -> client.znodes.close());
  }

  @Test
  protected void versionsCountUpdatesAndStartAgainWithANewZnode() {
    Client client = connect();
    client.write(create("/n", "one"));
    Node created = client.read("/n").value();
    client.write(update("/n", "two", 0));
    client.write(update("/n", "two", -1));
    Node updated = client.read("/n").value();
    client.write(new Delete("/n", 2), create("/n", ""));
    Node again = client.read("/n").value();

    assertThat(List.of(created, updated, again)).extracting(Node::version).containsExactly(0, 2, 0);
    assertThat(created.data()).asString(UTF_8).isEqualTo("one");
    assertThat(updated.data()).asString(UTF_8).isEqualTo("two");
    assertThat(again.data()).isEmpty();
  }

  @Test
  protected void childrenLeaveTheirParentsVersionAlone() {
    Client client = connect();
    client.write(create("/n", ""));
    client.write(create("/n/b", ""), create("/n/a", ""), create("/n/a/deep", ""));

    assertThat(client.children("/n").value()).containsExactlyInAnyOrder("a", "b");
    assertThat(client.read("/n").value().version()).isZero();
  }

  @Test
  protected void createThenUpdateInOneTransactionGivesVersionOne() {
    Client client = connect();
    client.write(ephemeral("/n"), update("/n", "mine", 0), create("/n2", ""));

    Node node = client.read("/n").value();
    assertThat(node.version()).isEqualTo(1);
    assertThat(node.owner()).isEqualTo(client.session).isNotZero();
    assertThat(client.read("/n2").value().owner()).isZero();
  }

  @Test
  protected void eachFailureHasItsCode() {
    Client client = connect();
    client.write(create("/n", ""), create("/n/child", ""));

    assertThat(client.read("/none")).isEqualTo(new Read<>(Code.NO_NODE, null));
    assertThat(client.children("/none")).isEqualTo(new Read<>(Code.NO_NODE, null));
    assertThat(client.multi(create("/n", ""))).isEqualTo(Code.NODE_EXISTS);
    assertThat(client.multi(create("/none/child", ""))).isEqualTo(Code.NO_NODE);
    assertThat(client.multi(update("/none", "", -1))).isEqualTo(Code.NO_NODE);
    assertThat(client.multi(update("/n", "", 1))).isEqualTo(Code.BAD_VERSION);
    assertThat(client.multi(new Check("/none", -1))).isEqualTo(Code.NO_NODE);
    assertThat(client.multi(new Check("/n", 1))).isEqualTo(Code.BAD_VERSION);
    assertThat(client.multi(new Delete("/none", -1))).isEqualTo(Code.NO_NODE);
    assertThat(client.multi(new Delete("/n", 1))).isEqualTo(Code.BAD_VERSION);
    assertThat(client.multi(new Delete("/n", 0))).isEqualTo(Code.NOT_EMPTY);
  }

  @Test
  protected void aFailedTransactionChangesNothingAndNamesItsFirstFailure() {
    Client client = connect();
    client.write(create("/n", "old"));
    client.read("/n");
    client.children("/n");

    Code code =
        client.multi(
            update("/n", "new", 0), create("/n/a", ""), new Check("/n", 0), create("/n", ""));

    assertThat(code).isEqualTo(Code.BAD_VERSION);
    assertThat(client.read("/n").value().data()).asString(UTF_8).isEqualTo("old");
    assertThat(client.children("/n").value()).isEmpty();
    assertThat(client.heard).isEmpty();
  }

  @Test
  protected void answersComeInTheOrderOfTheCalls() {
    Client client = connect();
    List<String> answers = new ArrayList<>();
    client.znodes.read("/n", read -> answers.add("read " + read.code()));
    client.znodes.multi(List.of(create("/n", "")), code -> answers.add("create " + code));
    client.znodes.children("/n", read -> answers.add("children " + read.code()));
    client.znodes.multi(List.of(create("/n", "")), code -> answers.add("create " + code));
    client.znodes.read("/n", read -> answers.add("read " + read.code()));
    runUntil(() -> answers.size() == 5);

    assertThat(answers)
        .containsExactly(
            "read NO_NODE", "create OK", "children OK", "create NODE_EXISTS", "read OK");
  }

  @Test
  protected void aReadWatchesOnceForCreationChangeOrDeletion() {
    Client watcher = connect();
    Client writer = connect();
    for (Op change : List.of(create("/n", ""), update("/n", "x", -1), new Delete("/n", -1))) {
      watcher.heardByNow().clear();
      watcher.read("/n");
      watcher.read("/n");
      watcher.heardByNow();
      writer.write(change);
      assertThat(watcher.heardByNow()).containsExactly("changed /n");
    }
    writer.write(create("/n", ""));
    assertThat(watcher.heardByNow()).containsExactly("changed /n");
  }

  @Test
  protected void aZnodeThatWentWhileUnwatchedIsStillHeardOfWhenItComesBack() {
    Client watcher = connect();
    Client writer = connect();
    writer.write(create("/n", ""));
    watcher.read("/n");
    writer.write(update("/n", "x", -1));
    writer.write(new Delete("/n", -1));
    watcher.heardByNow().clear();

    assertThat(watcher.read("/n").code()).isEqualTo(Code.NO_NODE);
    // A caller reads again whenever it hears of a change.
    if (!watcher.heardByNow().isEmpty()) {
      watcher.heard.clear();
      watcher.read("/n");
    }
    assertThat(watcher.heardByNow()).isEmpty();
    writer.write(create("/n", ""));
    assertThat(watcher.heardByNow()).containsExactly("changed /n");
  }

  @Test
  protected void aListingWatchesOnceForChildrenAndOnlyIfTheZnodeExists() {
    Client watcher = connect();
    Client writer = connect();
    watcher.children("/n");
    writer.write(create("/n", ""), create("/n/a", ""));
    assertThat(watcher.heardByNow()).isEmpty();

    watcher.children("/n");
    writer.write(update("/n", "x", -1), update("/n/a", "x", -1));
    assertThat(watcher.heardByNow()).isEmpty();

    writer.write(create("/n/b", ""));
    writer.write(new Delete("/n/a", -1));
    assertThat(watcher.heardByNow()).containsExactly("children of /n");
  }

  @Test
  protected void aWatchIsReportedBeforeAnAnswerThatShowsTheChange() {
    Client client = connect();
    client.write(create("/n", ""));
    client.read("/n");
    client.znodes.multi(List.of(update("/n", "x", 0)), code -> client.heard.add("written"));

    assertThat(client.heardByNow()).containsExactly("changed /n", "written");
  }

  @Test
  protected void closingDeletesOnlyTheSessionsEphemerals() {
    Client owner = connect();
    Client watcher = connect();
    owner.write(create("/n", ""), ephemeral("/n/mine"), ephemeral("/n/taken"));
    watcher.write(new Delete("/n/taken", -1), ephemeral("/n/taken"));
    watcher.read("/n/mine");

    owner.znodes.close();

    runUntil(() -> watcher.heard.contains("changed /n/mine"));
    assertThat(watcher.children("/n").value()).containsExactly("taken");
  }

  @Test
  protected void anExpiredSessionIsReplacedAndLeavesNoEphemerals() {
    Client client = connect();
    client.write(ephemeral("/n"));
    long first = client.session;

    expire(first);

    runUntil(() -> client.connected && client.session != first);
    assertThat(client.heard).anyMatch(line -> line.startsWith("disconnected"));
    assertThat(client.read("/n").code()).isEqualTo(Code.NO_NODE);
  }

  @Test
  protected void callsBeforeTheConnectionAreUnknown() {
    Client client = new Client(newZnodes());
    List<Code> codes = new ArrayList<>();
    client.znodes.read("/n", read -> codes.add(read.code()));
    client.znodes.children("/n", read -> codes.add(read.code()));
    client.znodes.multi(List.of(create("/n", "")), codes::add);
    assertThat(codes).isEmpty();

    runUntil(() -> client.connected && codes.size() >= 3);
    assertThat(codes).containsExactly(Code.UNKNOWN, Code.UNKNOWN, Code.UNKNOWN);
  }

  Client connect() {
    return new Client(newZnodes()).awaitConnection();
  }

  static Op create(String path, String data) {
    return new Create(path, data.getBytes(UTF_8), false);
  }

  static Op ephemeral(String path) {
    return new Create(path, new byte[0], true);
  }

  static Op update(String path, String data, int version) {
    return new Update(path, data.getBytes(UTF_8), version);
  }
}
