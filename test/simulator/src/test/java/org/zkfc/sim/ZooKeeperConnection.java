package org.zkfc.sim;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.zkfc.elector.zookeeper.ZnodeTree;
import org.zkfc.elector.zookeeper.Znodes.Code;
import org.zkfc.elector.zookeeper.Znodes.Listener;
import org.zkfc.elector.zookeeper.Znodes.Node;
import org.zkfc.elector.zookeeper.Znodes.Op;
import org.zkfc.elector.zookeeper.Znodes.Read;

/**
 * One connection to a server, which may trail the leader. Both directions keep their order. What
 * the client sent can still be applied after it has given the connection up.
 */
final class ZooKeeperConnection {
  private static final long RETRANSMIT = 200 * World.MILLISECOND;

  /** Messages in order, held up while the way is blocked. */
  private final class Pipe {
    private final Deque<Runnable> messages = new ArrayDeque<>();
    private final Link link;

    Pipe(Link link) {
      this.link = link;
    }

    void send(Runnable message) {
      messages.add(message);
      if (messages.size() == 1) {
        world.after(link.latency(), this::deliver);
      }
    }

    private void deliver() {
      if (dropped || !zookeeper.alive(session)) {
        messages.clear();
      } else if (!link.open() || !zookeeper.serving()) {
        world.after(RETRANSMIT, this::deliver);
      } else {
        messages.element().run();
        messages.poll();
        if (!messages.isEmpty()) {
          world.after(0, this::deliver);
        }
      }
    }
  }

  final long session;
  private final World world;
  private final SimZooKeeper zookeeper;
  private final ZooKeeperRoute route;
  private final Consumer<Consumer<Listener>> watcher;
  private final Consumer<ZooKeeperConnection> onDrop;
  private final Pipe requests;
  private final Pipe replies;
  private final Deque<ZnodeTree.Result> unapplied = new ArrayDeque<>();
  private final Set<String> dataWatches = new HashSet<>();
  private final Set<String> childWatches = new HashSet<>();
  private ZnodeTree view;
  private boolean dropped;

  ZooKeeperConnection(
      World world,
      SimZooKeeper zookeeper,
      ZooKeeperRoute route,
      long session,
      Consumer<Consumer<Listener>> watcher,
      Consumer<ZooKeeperConnection> onDrop) {
    this.world = world;
    this.zookeeper = zookeeper;
    this.route = route;
    this.session = session;
    this.watcher = watcher;
    this.onDrop = onDrop;
    requests = new Pipe(route.up);
    replies = new Pipe(route.down);
    view = zookeeper.tree();
    zookeeper.attach(this);
  }

  void read(String path, Consumer<Read<Node>> answer) {
    requests.send(
        () -> {
          Node node = view.node(path);
          dataWatches.add(path);
          replies.send(
              () -> answer.accept(new Read<>(node == null ? Code.NO_NODE : Code.OK, node)));
        });
  }

  void children(String path, Consumer<Read<List<String>>> answer) {
    requests.send(
        () -> {
          List<String> names = view.node(path) == null ? null : view.children(path);
          if (names != null) {
            childWatches.add(path);
          }
          replies.send(
              () -> answer.accept(new Read<>(names == null ? Code.NO_NODE : Code.OK, names)));
        });
  }

  void multi(List<Op> ops, Consumer<Code> answer) {
    requests.send(
        () -> {
          Code code = zookeeper.apply(ops, session);
          while (!unapplied.isEmpty()) {
            show(unapplied.remove());
          }
          replies.send(() -> answer.accept(code));
        });
  }

  void committed(ZnodeTree.Result result) {
    if (route.lag == 0 && unapplied.isEmpty()) {
      show(result);
      return;
    }
    unapplied.add(result);
    world.after(
        route.lag,
        () -> {
          while (unapplied.contains(result)) {
            show(unapplied.remove());
          }
        });
  }

  private void show(ZnodeTree.Result result) {
    view = result.tree();
    fire(result.changed(), dataWatches, Listener::changed);
    fire(result.childrenChanged(), childWatches, Listener::childrenChanged);
  }

  private void fire(List<String> paths, Set<String> watches, BiConsumer<Listener, String> tell) {
    for (String path : paths) {
      if (watches.remove(path)) {
        replies.send(() -> watcher.accept(listener -> tell.accept(listener, path)));
      }
    }
  }

  /** The client has gone, without the server knowing. */
  void abandon() {
    zookeeper.detach(this);
  }

  /** The server closes it. */
  void drop() {
    dropped = true;
    zookeeper.detach(this);
    onDrop.accept(this);
  }
}
