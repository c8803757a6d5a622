package org.zkfc.health;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.HiddenHolder.Witness;

/**
 * Knows which process is behind the service's answers, and whether it has exited. Only the polling
 * thread may change which process that is.
 */
final class ProcessTracker {
  private static final Logger LOG = LogManager.getLogger(ProcessTracker.class);
  private static final long FIRST_SCAN_GAP = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long LAST_SCAN_GAP = TimeUnit.SECONDS.toNanos(30);
  private static final long SHORTEST_PAUSE = TimeUnit.MICROSECONDS.toNanos(500);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);
  private static final int REMEMBERED = 16;

  /** The port's owner, just after an answer from {@code instance}. */
  record Sighting(String instance, PortOwner owner, String name) {}

  private final InetSocketAddress address;
  private final ProcFs proc;
  private final Witness witness;
  private final Deque<Sighting> identified = new ConcurrentLinkedDeque<>();
  private volatile @Nullable Sighting current;

  /** The last one that was found stopped while it still held its port. That took a scan. */
  private volatile @Nullable ProcessId stopped;

  private @Nullable ServiceStatus scannedFor;
  private long nextScan;
  private long scanGap;
  private String lastComplaint = "";

  ProcessTracker(InetSocketAddress address, ProcFs proc, Witness witness) {
    this.address = address;
    this.proc = proc;
    this.witness = witness;
  }

  /** Scans /proc if this answer's process is not known and a scan is due. */
  @Nullable Sighting lookFor(ServiceStatus status) {
    // The adapter of a service with a quorum also answers for one that it has stopped.
    boolean mayBeStopped = status.quorum() != null && !status.healthy();
    if (mayBeStopped || known(status) != null || !scanDue(status)) {
      return null;
    }
    try {
      PortOwner owner = PortOwner.find(address, proc, witness);
      return new Sighting(status.instance(), owner, owner.process().toString());
    } catch (IOException e) {
      String complaint = String.valueOf(e.getMessage());
      if (!complaint.equals(lastComplaint)) {
        LOG.info(
            "cannot identify the process on {}:{}, so cannot kill it or see it exit: {}",
            address.getHostString(),
            address.getPort(),
            complaint);
      }
      lastComplaint = complaint;
      return null;
    }
  }

  /** Accepts a sighting if the answer after it came from the same process as the one before. */
  void confirm(Sighting sighting, ServiceStatus after) {
    if (sighting.instance().equals(after.instance())
        && proc.stillHolds(sighting.owner().oldest())
        && runs(sighting.owner())) {
      remember(sighting);
      current = sighting;
      lastComplaint = "";
      scannedFor = null;
    }
  }

  /**
   * A child that was forked just before the scan had not yet closed the port. It is no part of the
   * service, and must not hide its exit. The name stays, since the term may have it.
   */
  void dropChildren() {
    Sighting before = current;
    if (before == null) {
      return;
    }
    PortOwner owner = before.owner().withoutLeavers(proc);
    if (!owner.equals(before.owner())) {
      Sighting after = new Sighting(before.instance(), owner, before.name());
      remember(after);
      identified.remove(before);
      current = after;
    }
  }

  /** Whoever answers next is to be identified anew. */
  void forget() {
    current = null;
    expectRestart();
  }

  /** Cheap, but blind to workers that were forked later. */
  boolean tasksExited(PortOwner owner) {
    try {
      return tasksState(owner.process(), true) == ProcessState.EXITED;
    } catch (IOException unreadable) {
      return false;
    }
  }

  /** Of a process whose tasks have exited: whether the kernel has yet to close its sockets. */
  boolean inTeardown(PortOwner owner) {
    try {
      for (ProcessId.Task task : owner.process().tasks()) {
        if (isThere(task, proc.stat(task.pid()))) {
          return true;
        }
      }
      return false;
    } catch (IOException unreadable) {
      return false;
    }
  }

  boolean exited(PortOwner owner) {
    return state(owner.process(), owner) == ProcessState.EXITED;
  }

  void exercise() {
    Sighting sighting = current;
    if (sighting != null) {
      Teardown.exercise(proc, sighting.owner());
    }
  }

  /** The next answer may come from a new process, so it is worth a scan at once. */
  void expectRestart() {
    scannedFor = null;
  }

  @Nullable String known(ServiceStatus status) {
    Sighting sighting = sightingOf(status);
    return sighting == null ? null : sighting.name();
  }

  @Nullable String running(ServiceStatus status) {
    Sighting sighting = sightingOf(status);
    return sighting != null && runs(sighting.owner()) ? sighting.name() : null;
  }

  ProcessState awaitExit(String process, Duration limit) throws InterruptedException {
    long began = System.nanoTime();
    PortOwner seen = remembered(process);
    ProcessId id = seen == null ? inScope(process) : seen.process();
    if (id == null) {
      return ProcessState.UNKNOWN;
    }
    ProcessState state = state(id, seen);
    while (state == ProcessState.RUNNING && pause(began, limit)) {
      state = state(id, seen);
    }
    return state;
  }

  boolean kill(String process, Duration limit) throws IOException, InterruptedException {
    long began = System.nanoTime();
    PortOwner seen = remembered(process);
    PortOwner owner = seen == null ? requirePortOwner(process) : seen;
    ProcessId id = owner.process();
    boolean ran = state(id, owner) != ProcessState.EXITED;
    for (ProcessId.Task task : id.tasks()) {
      sigkill(task);
    }
    while (state(id, owner) != ProcessState.EXITED) {
      if (tasksState(id, true) == ProcessState.EXITED) {
        for (ProcFs.Holder laterWorker : proc.holders(id.sockets())) {
          PortOwner.requireService(laterWorker.process());
          sigkill(laterWorker.process().task());
        }
      }
      if (!pause(began, limit)) {
        throw new IOException(
            "process %d, or one that shares its port, is still there %d ms after SIGKILL"
                .formatted(id.tasks().get(0).pid(), limit.toMillis()));
      }
    }
    return ran;
  }

  private boolean scanDue(ServiceStatus status) {
    long now = System.nanoTime();
    ServiceStatus last = scannedFor;
    if (last == null
        || !last.instance().equals(status.instance())
        || last.role() != status.role()) {
      scanGap = FIRST_SCAN_GAP;
    } else if (now - nextScan >= 0) {
      scanGap = Math.min(2 * scanGap, LAST_SCAN_GAP);
    } else {
      return false;
    }
    scannedFor = status;
    nextScan = now + scanGap;
    return true;
  }

  @Nullable Sighting sightingOf(ServiceStatus status) {
    Sighting sighting = current;
    if (sighting == null || !sighting.instance().equals(status.instance())) {
      return null;
    }
    // With no instance, only the socket ties an answer to a process: one that has closed its port
    // may still run while its successor answers.
    boolean tied = !status.instance().isEmpty() || proc.stillHolds(sighting.owner().oldest());
    return tied ? sighting : null;
  }

  /** A service that hung before this sidecar started has never answered it, yet holds the port. */
  private PortOwner requirePortOwner(String process) throws IOException {
    String refusal = "this sidecar has not seen that process on the service's port";
    ProcessId id = ProcessId.parse(process);
    PortOwner owner;
    try {
      owner =
          PortOwner.find(
              address,
              proc,
              id == null ? Witness.NONE : HiddenHolder.recorded(id, address.getPort()));
    } catch (IOException e) {
      throw new IOException(refusal + ": " + e.getMessage(), e);
    }
    if (!owner.process().toString().equals(process)) {
      throw new IOException(refusal);
    }
    remember(new Sighting("", owner, process));
    return owner;
  }

  private void remember(Sighting sighting) {
    identified.addFirst(sighting);
    if (identified.size() > REMEMBERED) {
      identified.pollLast();
    }
  }

  private @Nullable PortOwner remembered(String process) {
    for (Sighting sighting : identified) {
      if (sighting.name().equals(process)) {
        return sighting.owner();
      }
    }
    return null;
  }

  private @Nullable ProcessId inScope(String process) {
    ProcessId id = ProcessId.parse(process);
    try {
      return id != null && id.scope().equals(proc.scope()) ? id : null;
    } catch (IOException noProcFs) {
      return null;
    }
  }

  private boolean runs(PortOwner owner) {
    return state(owner.process(), owner) == ProcessState.RUNNING;
  }

  /**
   * @param seen null if another monitor identified the process
   */
  private ProcessState state(ProcessId id, @Nullable PortOwner seen) {
    if (id.equals(stopped)) {
      return ProcessState.EXITED;
    }
    try {
      ProcessState state = tasksState(id, seen != null);
      if (state != ProcessState.EXITED || (seen != null && seen.portRefuses())) {
        return state;
      }
      if (seen != null && inTeardown(seen) && Teardown.holdsPortAlone(proc, seen)) {
        stopped = id;
        return ProcessState.EXITED;
      }
      // A worker that was forked later shows only through the socket that it inherited.
      for (ProcFs.Listener listener : proc.listeners()) {
        if (id.sockets().contains(listener.socket())) {
          return ProcessState.RUNNING;
        }
      }
      return ProcessState.EXITED;
    } catch (IOException unreadable) {
      return ProcessState.UNKNOWN;
    }
  }

  /**
   * @param seen /proc has shown us this process, so it is not among those that /proc hides
   */
  private ProcessState tasksState(ProcessId id, boolean seen) throws IOException {
    boolean missing = false;
    for (ProcessId.Task task : id.tasks()) {
      ProcFs.Stat stat = proc.stat(task.pid());
      if (stat != null
          && isThere(task, stat)
          && !(stat.exiting() && Teardown.threadsStopped(proc, task.pid()))) {
        return ProcessState.RUNNING;
      }
      missing |= stat == null;
    }
    return missing && !seen && proc.hidesProcesses() ? ProcessState.UNKNOWN : ProcessState.EXITED;
  }

  private static boolean isThere(ProcessId.Task task, ProcFs.@Nullable Stat stat) {
    return stat != null && stat.task().start() == task.start() && !stat.dead();
  }

  private void sigkill(ProcessId.Task task) throws IOException {
    // Taken before the check, the handle refuses to signal a later process with the same pid.
    Optional<ProcessHandle> handle = ProcessHandle.of(task.pid());
    if (handle.isPresent()
        && isThere(task, proc.stat(task.pid()))
        && !handle.get().destroyForcibly()
        && isThere(task, proc.stat(task.pid()))) {
      throw new IOException(
          "not permitted to kill process %d; run the sidecar as the service's user"
              .formatted(task.pid()));
    }
  }

  /** Sleeps for longer as the wait goes on. False once the limit has passed. */
  private static boolean pause(long began, Duration limit) throws InterruptedException {
    long waited = System.nanoTime() - began;
    long left = limit.toNanos() - waited;
    if (left <= 0) {
      return false;
    }
    long pause = Math.min(Math.max(SHORTEST_PAUSE, waited / 50), LONGEST_PAUSE);
    LockSupport.parkNanos(Math.min(pause, left));
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return true;
  }
}
