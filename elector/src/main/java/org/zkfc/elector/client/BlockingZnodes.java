package org.zkfc.elector.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.zookeeper.Access;
import org.zkfc.elector.zookeeper.NoZooKeeperException;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.elector.zookeeper.Znodes.Code;
import org.zkfc.elector.zookeeper.Znodes.Node;
import org.zkfc.elector.zookeeper.Znodes.Op;
import org.zkfc.elector.zookeeper.Znodes.Read;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;
import org.zkfc.elector.zookeeper.ZooKeeperZnodes;

/** {@link ZooKeeperZnodes} for one thread that waits, and runs the callbacks while it does. */
public final class BlockingZnodes implements Znodes.Listener {
  private final BlockingQueue<Runnable> callbacks = new LinkedBlockingQueue<>();
  private final ZooKeeperSettings settings;
  private final ZooKeeperZnodes znodes;
  private final Duration timeout;
  private final boolean waitsForReconnect;

  private boolean connected;
  private @Nullable String complaint;
  private boolean changed;
  private long deadline;
  private long session;

  public BlockingZnodes(ZooKeeperSettings settings, Duration timeout, boolean waitsForReconnect) {
    this.settings = settings;
    this.timeout = timeout;
    this.waitsForReconnect = waitsForReconnect;
    znodes = new ZooKeeperZnodes(settings, callbacks::add);
    znodes.start(this);
  }

  @Override
  public void connected(long newSession) {
    session = newSession;
    connected = true;
    complaint = null;
    changed = true;
  }

  @Override
  public void disconnected(String why) {
    connected = false;
    complaint = why;
    changed = true;
  }

  @Override
  public void changed(String path) {
    changed = true;
  }

  long session() {
    return session;
  }

  /** Starts the deadline that the calls from now on share. */
  public void begin() {
    deadline = System.nanoTime() + timeout.toNanos();
  }

  /** Null if the znode is missing. */
  public @Nullable Node read(String path) throws IOException {
    return this.<Node>fetch(path, answer -> znodes.read(path, answer)).value();
  }

  /** Empty if the znode is missing. */
  public List<String> children(String path) throws IOException {
    Read<List<String>> read = fetch(path, answer -> znodes.children(path, answer));
    return read.value() == null ? List.of() : read.value();
  }

  /** Whether the steps are known to be applied. If not, the caller reads again and retries. */
  public boolean commit(List<Op> ops) throws IOException {
    Code code = call(answer -> znodes.multi(ops, answer));
    if (code == Code.DENIED) {
      throw denied("write under " + settings.layout().base());
    }
    return code == Code.OK;
  }

  /** Creates the base and its ancestors where they are missing. */
  public void createBase() throws IOException {
    for (String path : settings.layout().lineage()) {
      while (isMissing(path)) {
        List<Op> create = List.of(new Znodes.Create(path, new byte[0], false));
        Code code = call(answer -> znodes.multi(create, answer));
        if (code == Code.DENIED) {
          throw denied("create " + path);
        }
        if (code == Code.NO_NODE) {
          throw new IOException(
              "the parent of %s is missing in ZooKeeper at %s: create the chroot path first"
                  .formatted(path, settings.connect()));
        }
      }
    }
  }

  /** Returns once anything read, or the connection, has changed since the last such return. */
  void awaitChange(Duration limit) throws InterruptedIOException {
    runUntil(() -> changed, System.nanoTime() + limit.toNanos());
    changed = false;
  }

  public void close(Duration patience) {
    znodes.close(patience);
  }

  /** An ancestor that we may not read is there all the same. */
  private boolean isMissing(String path) throws IOException {
    return this.<Node>known(answer -> znodes.read(path, answer)).code() == Code.NO_NODE;
  }

  private <T> Read<T> fetch(String path, Consumer<Consumer<Read<T>>> request) throws IOException {
    Read<T> read = known(request);
    if (read.code() == Code.DENIED) {
      throw denied("read " + path);
    }
    return read;
  }

  private <T> Read<T> known(Consumer<Consumer<Read<T>>> request) throws IOException {
    Read<T> read;
    do {
      read = call(request);
    } while (read.code() == Code.UNKNOWN);
    return read;
  }

  private <T> T call(Consumer<Consumer<T>> request) throws IOException {
    runUntil(
        () -> callbacks.isEmpty() && (connected || (complaint != null && !waitsForReconnect)),
        deadline);
    List<T> answers = new ArrayList<>(1);
    if (connected && deadline - System.nanoTime() > 0) {
      request.accept(answers::add);
      runUntil(() -> !answers.isEmpty(), deadline);
    }
    if (answers.isEmpty()) {
      throw new NoZooKeeperException(
          complaint != null
              ? complaint
              : "no answer from ZooKeeper at %s within %d ms"
                  .formatted(settings.connect(), timeout.toMillis()));
    }
    return answers.get(0);
  }

  private void runUntil(BooleanSupplier done, long end) throws InterruptedIOException {
    try {
      while (!done.getAsBoolean()) {
        Runnable callback = callbacks.poll(end - System.nanoTime(), NANOSECONDS);
        if (callback == null) {
          return;
        }
        callback.run();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for ZooKeeper");
    }
  }

  private IOException denied(String action) {
    return new IOException(
        ("ZooKeeper at %s does not let this client %s: use the zookeeper.auth and zookeeper.acl"
                + " of the controllers%s")
            .formatted(settings.connect(), action, Access.adviceIfDenied(settings)));
  }
}
