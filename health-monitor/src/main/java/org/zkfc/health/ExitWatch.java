package org.zkfc.health;

import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.ProcessTracker.Sighting;

/**
 * Watches the process that gave the last answer. Its sockets may not tell of its exit: they close
 * after its {@link Teardown}, and a child, such as one that writes a snapshot, keeps them open. For
 * the monitor's thread only.
 */
final class ExitWatch implements AutoCloseable {
  private static final Logger LOG = LogManager.getLogger(ExitWatch.class);

  /** How long whoever listens now has to answer, before the exit is taken for the verdict. */
  private static final long SUCCESSOR_GRACE = TimeUnit.MILLISECONDS.toNanos(250);

  private static final long CHILD_LOOK_GAP = TimeUnit.MILLISECONDS.toNanos(20);

  /** The other threads follow the first within milliseconds, unless it has ended by itself. */
  private static final long CLOSE_LOOK_GAP = TimeUnit.MICROSECONDS.toNanos(500);

  private static final int MAX_CLOSE_LOOKS = 40;

  /** {@code portDead} if it is closed, or only the process that has stopped holds it. */
  private record Exit(PortOwner owner, long seenAt, boolean portDead) {}

  private final ProcessTracker processes;
  private final ProcFs proc;
  private final Runnable onExit;
  private @Nullable Sighting watched;
  private @Nullable ExitFlag flag;
  private int raisedLooks;
  private boolean acting;
  private @Nullable Exit exit;

  ExitWatch(ProcessTracker processes, ProcFs proc, Runnable onExit) {
    this.processes = processes;
    this.proc = proc;
    this.onExit = onExit;
  }

  void answered(ServiceStatus status) {
    acting = status.role().mayAct();
    watch(processes.sightingOf(status));
  }

  private void watch(@Nullable Sighting next) {
    if (Objects.equals(next, watched)) {
      return;
    }
    ExitFlag before = flag;
    watched = next;
    flag = null;
    raisedLooks = 0;
    try (before) {
      flag = next == null ? null : proc.exitFlag(pid(next.owner()));
    } catch (IOException e) {
      LOG.trace("the process has exited already: {}", e.getMessage());
    }
  }

  /**
   * How often to {@link #look} between polls; 0 for never.
   *
   * @param connected an idle connection would tell of a small process's exit, sooner and for
   *     nothing
   */
  long lookGap(boolean connected) {
    if (watched == null) {
      return 0;
    }
    long pid = pid(watched.owner());
    long gap = acting ? Teardown.lookGap(proc.size(pid)) : 0;
    // A process that has just exited shows no children, so its flag is read after them.
    return gap == 0 && (!connected || proc.mayHaveChild(pid) || mayHaveExited())
        ? CHILD_LOOK_GAP
        : gap;
  }

  private boolean mayHaveExited() {
    return flag == null || flag.raised();
  }

  /** The time until the next {@link #look}, given the usual one. */
  long nextLookIn(long gap) {
    return raisedLooks > 0 && raisedLooks < MAX_CLOSE_LOOKS ? CLOSE_LOOK_GAP : gap;
  }

  /** True the first time that the process is found gone. */
  boolean look() {
    if (watched == null || !mayHaveExited()) {
      return false;
    }
    if (!processes.tasksExited(watched.owner())) {
      raisedLooks = Math.min(raisedLooks + 1, MAX_CLOSE_LOOKS);
      return false;
    }
    PortOwner owner = watched.owner();
    watch(null);
    processes.forget();
    boolean portDead = processes.inTeardown(owner) ? processes.exited(owner) : owner.portRefuses();
    exit = new Exit(owner, System.nanoTime(), portDead);
    onExit.run();
    return true;
  }

  /** The process is gone, and no poll has ended since: kept connections may lead nowhere. */
  boolean unsettled() {
    return exit != null;
  }

  void settled() {
    exit = null;
  }

  /** The port still accepts, but only for a process that will never serve again. */
  boolean onlyTheDeadListens() throws IOException {
    return exit != null
        && exit.portDead()
        && processes.inTeardown(exit.owner())
        && exit.owner().listensAlone(proc);
  }

  /** Why no answer is to be expected; null while a later worker or a restart may give one. */
  @Nullable String verdict(boolean down) {
    // Once it has been reported, a call would still hang for as long as the teardown lasts.
    if (exit == null || (down && !processes.inTeardown(exit.owner()))) {
      return null;
    }
    boolean certain =
        exit.portDead()
            || (System.nanoTime() - exit.seenAt() > SUCCESSOR_GRACE
                && processes.exited(exit.owner()));
    return certain ? "process %d has exited".formatted(pid(exit.owner())) : null;
  }

  private static long pid(PortOwner owner) {
    return owner.oldest().process().task().pid();
  }

  @Override
  public void close() {
    watch(null);
  }
}
