package org.zkfc.fencing;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.ProcFs;

/**
 * Ends all that a command started. A child may lose its parent, leave the session or clear its
 * environment, so any one of the three ties is enough.
 */
public final class ProcessTree {
  /** Set, for a command, to a value unique to that run. */
  static final String VARIABLE = "ZKFC_RUN";

  private static final Logger LOG = LogManager.getLogger(ProcessTree.class);
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(2);

  private final ProcessHandle leader;
  private final String id;
  private final long since;
  private final Set<ProcessHandle> members = new LinkedHashSet<>();

  /**
   * @param leader the command, which leads a session
   */
  ProcessTree(ProcessHandle leader, String id) {
    this.leader = leader;
    this.id = id;
    ProcFs.Stat stat = stat(leader);
    since = stat == null ? 0 : stat.start();
    members.add(leader);
  }

  /** The {@link Command#named named} commands that still run, whichever JVM started them. */
  public static List<ProcessTree> named(String name) {
    List<ProcessTree> trees = new ArrayList<>();
    for (ProcessHandle process : ProcessHandle.allProcesses().toList()) {
      if (ProcFs.SYSTEM
          .read(process.pid(), "cmdline")
          .endsWith('\0' + Command.SUPERVISE + '\0' + name + '\0')) {
        for (String variable : ProcFs.SYSTEM.read(process.pid(), "environ").split("\0", -1)) {
          if (variable.startsWith(VARIABLE + "=")) {
            trees.add(new ProcessTree(process, variable.substring(VARIABLE.length() + 1)));
          }
        }
      }
    }
    return trees;
  }

  /** Sends SIGKILL to all of it. False if some of it is still there, such as another user's. */
  public synchronized boolean kill() {
    long deadline = System.nanoTime() + PATIENCE;
    leader.descendants().forEach(members::add);
    // Each round finds the children that were forked during the one before.
    for (boolean wasEmpty = false; ; wasEmpty = members.isEmpty()) {
      members.forEach(ProcessHandle::destroyForcibly);
      ProcessHandle.allProcesses().filter(this::belongs).forEach(members::add);
      members.removeIf(process -> !process.isAlive() || stat(process) == null);
      // One round can miss a process in the middle of an exec, whose environment reads as empty.
      if (members.isEmpty() && wasEmpty) {
        return true;
      }
      if (!members.isEmpty() && System.nanoTime() - deadline >= 0) {
        LOG.warn("cannot end these processes of a command that was cut short: {}", members);
        return false;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
    }
  }

  private boolean belongs(ProcessHandle process) {
    ProcFs.Stat stat = stat(process);
    return stat != null
        && stat.start() >= since
        && (stat.session() == leader.pid()
            || ProcFs.SYSTEM.read(process.pid(), "environ").contains(VARIABLE + "=" + id));
  }

  /** Null if the process is dead, or hidden. */
  private static ProcFs.@Nullable Stat stat(ProcessHandle process) {
    try {
      ProcFs.Stat stat = ProcFs.SYSTEM.stat(process.pid());
      return stat == null || stat.dead() ? null : stat;
    } catch (IOException goneOrAnotherUsers) {
      return null;
    }
  }
}
