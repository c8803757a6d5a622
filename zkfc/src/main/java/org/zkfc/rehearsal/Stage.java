package org.zkfc.rehearsal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.zkfc.elector.zookeeper.ZnodeTree;
import org.zkfc.elector.zookeeper.Znodes;

/** The rehearsal's clock, its queue of work, and a ZooKeeper that is a map. */
final class Stage {
  private static final long STEP = TimeUnit.MICROSECONDS.toNanos(100);

  private final Queue<Runnable> work = new ArrayDeque<>();
  private final List<Znodes.Listener> listeners = new ArrayList<>();
  private ZnodeTree tree = new ZnodeTree();
  private long sessions;
  private long now;

  long now() {
    return now;
  }

  void later(Runnable task) {
    work.add(task);
  }

  /** Runs one task. False if there is none. */
  boolean step() {
    Runnable task = work.poll();
    if (task != null) {
      now += STEP;
      task.run();
    }
    return task != null;
  }

  void skipTo(long instant) {
    now = Math.max(now, instant);
  }

  Znodes.Code write(List<Znodes.Op> ops, long session) {
    ZnodeTree.Result result = tree.apply(ops, session);
    tree = result.tree();
    for (Znodes.Listener listener : listeners) {
      result.changed().forEach(path -> later(() -> listener.changed(path)));
      result.childrenChanged().forEach(path -> later(() -> listener.childrenChanged(path)));
    }
    return result.code();
  }

  Znodes connect() {
    return new Client(++sessions);
  }

  private final class Client implements Znodes {
    private final long session;

    Client(long session) {
      this.session = session;
    }

    @Override
    public void start(Listener listener) {
      listeners.add(listener);
      later(() -> listener.connected(session));
    }

    @Override
    public void read(String path, Consumer<Read<Node>> answer) {
      Node node = tree.node(path);
      later(() -> answer.accept(new Read<>(node == null ? Code.NO_NODE : Code.OK, node)));
    }

    @Override
    public void children(String path, Consumer<Read<List<String>>> answer) {
      List<String> names = tree.children(path);
      later(() -> answer.accept(new Read<>(Code.OK, names)));
    }

    @Override
    public void multi(List<Op> ops, Consumer<Code> answer) {
      Code code = write(ops, session);
      later(() -> answer.accept(code));
    }

    @Override
    public void close() {}
  }
}
