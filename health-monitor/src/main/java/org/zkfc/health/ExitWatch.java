package org.zkfc.health;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.ProcessTracker.Sighting;

/**
 * Watches the process that gave the last answer. Its sockets may not tell of its exit: a child,
 * such as one that writes a snapshot, keeps them open. For the monitor's thread only.
 */
final class ExitWatch {
  /** How long whoever listens now has to answer, before the exit is taken for the verdict. */
  private static final long SUCCESSOR_GRACE = TimeUnit.MILLISECONDS.toNanos(250);

  private record Exit(PortOwner owner, long seenAt, boolean portClosed) {}

  private final ProcessTracker processes;
  private final ProcFs proc;
  private final Runnable onExit;
  private @Nullable Sighting watched;
  private @Nullable Exit exit;

  ExitWatch(ProcessTracker processes, ProcFs proc, Runnable onExit) {
    this.processes = processes;
    this.proc = proc;
    this.onExit = onExit;
  }

  void answered(ServiceStatus status) {
    watched = processes.sightingOf(status);
  }

  boolean watching() {
    return watched != null;
  }

  boolean hasChild() {
    return watched != null && proc.mayHaveChild(watched.owner().oldest().process().task().pid());
  }

  /** Reads /proc once. True the first time that the process is found gone. */
  boolean look() {
    Sighting sighting = watched;
    if (sighting == null || !processes.tasksExited(sighting.owner())) {
      return false;
    }
    watched = null;
    processes.forget();
    exit = new Exit(sighting.owner(), System.nanoTime(), sighting.owner().portRefuses());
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

  /** Why no answer is to be expected; null while a later worker or a restart may give one. */
  @Nullable String verdict() {
    if (exit == null) {
      return null;
    }
    boolean certain =
        exit.portClosed()
            || (System.nanoTime() - exit.seenAt() > SUCCESSOR_GRACE
                && processes.exited(exit.owner()));
    return certain
        ? "process %d has exited".formatted(exit.owner().oldest().process().task().pid())
        : null;
  }
}
