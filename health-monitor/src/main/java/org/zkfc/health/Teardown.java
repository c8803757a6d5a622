package org.zkfc.health;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.ProcFs.Stat;

/**
 * A process that has stopped for good, while the kernel frees its memory. That takes seconds for a
 * large one, and only then do its sockets close.
 */
final class Teardown {
  private static final long NANOS_PER_MEBIBYTE = MICROSECONDS.toNanos(120);
  private static final long NANOS_PER_DESCRIPTOR = MICROSECONDS.toNanos(10);

  /** To read more would take longer than most teardowns. */
  private static final int MAX_DESCRIPTORS = 20_000;

  private static final int MAX_LISTINGS = 4;

  private Teardown() {}

  /** How often to look for it, if it would take long enough to be worth that; else 0. */
  static long lookGap(ProcFs.Size size) {
    long takes = size.mebibytes() * NANOS_PER_MEBIBYTE + size.descriptors() * NANOS_PER_DESCRIPTOR;
    if (takes < MILLISECONDS.toNanos(20)) {
      return 0;
    }
    return MILLISECONDS.toNanos(takes < MILLISECONDS.toNanos(100) ? 10 : 6);
  }

  /** Whether every thread is exiting. Such a thread never runs its program again. */
  static boolean threadsStopped(ProcFs proc, long pid) throws IOException {
    List<Long> threads = proc.threads(pid);
    for (long thread : threads) {
      if (proc.threadRuns(pid, thread)) {
        return false;
      }
    }
    // One may have started another meanwhile, or have taken the first one's id by an exec.
    return new HashSet<>(threads).containsAll(proc.threads(pid)) && !proc.threadRuns(pid, pid);
  }

  /** Whether no other process, such as a worker that was forked later, can have its sockets. */
  static boolean holdsPortAlone(ProcFs proc, PortOwner owner) {
    try {
      return !proc.hidesProcesses() && scan(proc, owner);
    } catch (IOException unreadable) {
      return false;
    }
  }

  /** The reads of the two checks above, on a process that runs. */
  static void exercise(ProcFs proc, PortOwner owner) {
    long pid = owner.oldest().process().task().pid();
    try {
      proc.threads(pid).forEach(thread -> proc.threadRuns(pid, thread));
    } catch (IOException gone) {
      return;
    }
    holdsPortAlone(proc, owner);
  }

  private static boolean scan(ProcFs proc, PortOwner owner) throws IOException {
    Set<Long> done = new HashSet<>(proc.kernelTasks());
    owner.process().tasks().forEach(task -> done.add(task.pid()));
    int descriptors = 0;
    // A worker could pass the socket on to a child, and exit before its turn.
    for (int listing = 0; listing < MAX_LISTINGS; listing++) {
      int before = done.size();
      for (long pid : proc.pids()) {
        if (!done.add(pid)) {
          continue;
        }
        List<String> open = proc.descriptors(pid);
        descriptors += open == null ? 0 : open.size();
        if (descriptors > MAX_DESCRIPTORS || mayHold(proc, owner, pid, open)) {
          return false;
        }
      }
      if (done.size() == before) {
        return true;
      }
    }
    return false;
  }

  private static boolean mayHold(
      ProcFs proc, PortOwner owner, long pid, @Nullable List<String> open) throws IOException {
    // An empty list is a kernel thread's, or that of a process whose first thread has ended.
    if (open != null && !open.isEmpty()) {
      Set<String> targets = proc.targets(pid, open);
      if (targets != null) {
        return owner.process().sockets().stream().map(ProcFs::link).anyMatch(targets::contains);
      }
    }
    // It hides what it holds.
    Stat stat = proc.stat(pid);
    if (stat == null || stat.dead() || stat.kernelThread()) {
      return false;
    }
    Stat oldest = owner.oldest().process();
    boolean mayBeMaster = pid == oldest.parent() && pid != 1 && !stat.name().equals("systemd");
    // Only root can start a worker as another user.
    boolean mayBeWorker =
        stat.start() >= oldest.start() && (owner.uid() == 0 || proc.uid(pid) == owner.uid());
    return mayBeMaster || mayBeWorker;
  }
}
