package org.zkfc.elector;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.History;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.ReloadOrder;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.elector.zookeeper.Znodes.Code;

/**
 * One member's side of the election. It reports what ZooKeeper holds and carries out writes; what
 * to write is the controller's decision. Holding the lock proves nothing about the other members.
 *
 * <p>It has no thread, clock or blocking call. Use it on the thread that {@link Znodes} answers on.
 */
public final class ActiveStandbyElector {
  /** Hears how a write ended, after the snapshot that follows it. */
  public interface WriteListener {
    void applied();

    /**
     * The write was not acknowledged.
     *
     * @param refused it was not applied; otherwise only a later snapshot can tell
     */
    void failed(String why, boolean refused);
  }

  private final Znodes znodes;
  private Candidacy candidacy;
  private final Layout layout;
  private final Consumer<Snapshot> observer;
  private final ZnodeCache cache;
  private final SnapshotReader reader;
  private final Registration registration;
  private final HistoryWriter history;
  private final List<Runnable> endedWrites = new ArrayList<>();
  private @Nullable Snapshot reported;
  private Znodes.@Nullable Node lastHistory;
  private @Nullable ReloadAnswers reloads;
  private boolean connected;
  private long session;

  public ActiveStandbyElector(Znodes znodes, Candidacy candidacy, Consumer<Snapshot> observer) {
    this.znodes = znodes;
    this.candidacy = candidacy;
    this.layout = candidacy.layout();
    this.observer = observer;
    List<String> paths =
        new ArrayList<>(
            List.of(
                layout.term(),
                layout.lock(),
                layout.breadcrumb(),
                layout.control(),
                layout.order(),
                layout.history()));
    candidacy.members().forEach(id -> paths.add(layout.member(id)));
    cache = new ZnodeCache(znodes, paths, layout.term(), this::settled);
    reader = new SnapshotReader(candidacy, cache, znodes.adviceIfDenied());
    registration = new Registration(znodes, cache, candidacy);
    history = new HistoryWriter(znodes, cache, layout.history());
  }

  public void start() {
    znodes.start(
        new Znodes.Listener() {
          @Override
          public void connected(long newSession) {
            connected = true;
            session = newSession;
            registration.connected(newSession);
            history.retry();
            cache.readAll();
          }

          @Override
          public void disconnected(String why) {
            connected = false;
            report(Snapshot.unreachable(why));
          }

          @Override
          public void changed(String path) {
            cache.changed(path);
          }

          @Override
          public void childrenChanged(String path) {
            cache.childrenChanged(path);
          }
        });
  }

  /** Takes other members. The layout, this member and its place must be the same. */
  public void reconfigure(Candidacy next) {
    for (String id : candidacy.members()) {
      if (!next.members().contains(id)) {
        cache.remove(layout.member(id));
      }
    }
    candidacy = next;
    reader.reconfigure(next);
    next.members().forEach(id -> watch(layout.member(id)));
    if (cache.settled()) {
      settled();
    }
  }

  /** The listener gets the id of each order to reload once, and calls {@link #answerReload}. */
  public void onReloadOrder(Consumer<String> listener) {
    reloads = new ReloadAnswers(znodes, cache, candidacy, listener);
    watch(layout.reload());
  }

  public void answerReload(String order, ReloadOrder.Answer answer) {
    if (reloads != null) {
      reloads.answer(order, answer);
      reconcile();
    }
  }

  private void watch(String path) {
    if (cache.add(path) && connected) {
      cache.changed(path);
    }
  }

  public void write(TermWrite write, WriteListener listener) {
    List<Znodes.Op> ops = TermTransaction.of(candidacy, write);
    znodes.multi(
        ops,
        code -> {
          endedWrites.add(() -> tell(listener, code));
          if (!connected) {
            endWrites();
          } else if (code != Code.OK) {
            cache.readAll();
          } else {
            cache.written(layout.term());
            if (!write.seen().lockIsMine() && candidacy.names().sharedWithStock()) {
              // A stock controller may have come and gone just before we won.
              cache.written(layout.breadcrumb());
            } else if (write.founding() == null && write.term().holder() != null) {
              // The transaction has checked or written all that its holder goes on with.
              cache.applied(ops, session);
              report(reader.read(session, registration));
            }
          }
        });
  }

  public void publish(MemberRecord member) {
    registration.publish(member);
    reconcile();
  }

  public void remember(HistoryEntry entry) {
    history.add(entry);
    reconcile();
  }

  /** Tries again whatever ZooKeeper refused. Call it about once a second. */
  public void retry() {
    if (connected) {
      registration.retry();
      history.retry();
      if (reloads != null) {
        reloads.retry();
      }
      cache.retryFailed();
      reconcile();
    }
  }

  /** A transaction with every kind of step, which leaves nothing, and the watch that it fires. */
  public void exercise() {
    if (connected) {
      String scratch = layout.scratch(candidacy.self());
      watch(scratch);
      znodes.multi(
          List.of(
              new Znodes.Create(scratch, new byte[0], true),
              new Znodes.Check(scratch, 0),
              new Znodes.Update(scratch, new byte[0], 0),
              new Znodes.Delete(scratch, 1)),
          code -> cache.written(layout.term()));
    }
  }

  /** The history as last read. The supplier does the decoding, and may run on any thread. */
  public Supplier<History> history() {
    // A read that fails, as when ZooKeeper is frozen, does not mean that the history is gone.
    if (cache.failure(layout.history()) == null) {
      lastHistory = cache.node(layout.history());
    }
    Znodes.Node node = lastHistory;
    return () -> {
      try {
        return node == null ? History.EMPTY : ZnodeCodec.decode(node.data(), History.class);
      } catch (ZnodeCodec.UnreadableException e) {
        return History.EMPTY;
      }
    };
  }

  private void tell(WriteListener listener, Code code) {
    if (code == Code.OK) {
      listener.applied();
    } else {
      listener.failed(reader.explain(code, layout.term()), code != Code.UNKNOWN);
    }
  }

  private void settled() {
    if (connected) {
      report(reader.read(session, registration));
      reconcile();
    }
  }

  private void reconcile() {
    if (connected && cache.settled()) {
      registration.reconcile();
      if (registration.registered()) {
        history.reconcile();
        if (reloads != null) {
          reloads.reconcile();
        }
      }
    }
  }

  private void report(Snapshot snapshot) {
    if (!snapshot.equals(reported)) {
      reported = snapshot;
      observer.accept(snapshot);
    }
    endWrites();
  }

  private void endWrites() {
    List<Runnable> ended = List.copyOf(endedWrites);
    endedWrites.clear();
    ended.forEach(Runnable::run);
  }
}
