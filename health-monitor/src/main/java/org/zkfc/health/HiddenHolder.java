package org.zkfc.health;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.zkfc.health.PeerService.TellsItsProcess;
import org.zkfc.health.ProcFs.Holder;
import org.zkfc.health.ProcFs.Listener;
import org.zkfc.health.ProcFs.Stat;

/**
 * Finds the holder of a socket that /proc does not show, or says why it cannot be found. A user
 * namespace, such as that of Debian's redis-server.service, hides a process's descriptors even from
 * its own user.
 */
final class HiddenHolder {
  /** /proc rounds user time and system time down, each to 10 ms. */
  private static final Duration ROUNDING = Duration.ofMillis(20);

  /** Knows the service's process by other signs than its descriptors. */
  interface Witness {
    Witness NONE = (candidates, proc) -> List.of();

    List<Stat> recognize(List<Stat> candidates, ProcFs proc) throws IOException;
  }

  private HiddenHolder() {}

  static Witness witnessOf(PeerService service, Duration timeout) {
    return service
        .ability(TellsItsProcess.class)
        .map(teller -> asking(teller, timeout))
        .orElse(Witness.NONE);
  }

  /** Takes the service's word where /proc agrees with it. */
  static Witness asking(TellsItsProcess teller, Duration timeout) {
    return (candidates, proc) -> {
      ProcessClaim before = teller.process(timeout);
      List<Stat> named = new ArrayList<>();
      for (Stat candidate : candidates) {
        long pid = candidate.task().pid();
        Stat now = proc.innermostPid(pid) == before.pid() ? proc.stat(pid) : null;
        if (now != null && before.commandLine().test(proc.read(pid, "cmdline"))) {
          named.add(now);
        }
      }
      // Containers repeat pids. The true one's CPU time was read between the service's two answers.
      Duration least = before.cpuTime().minus(ROUNDING);
      Duration most = teller.process(timeout).cpuTime();
      named.removeIf(
          stat -> stat.cpuTime().compareTo(least) < 0 || stat.cpuTime().compareTo(most) > 0);
      return named;
    };
  }

  /**
   * For a service that hangs, and so tells nothing: takes an earlier sidecar's word, if the
   * process's own title names the port.
   */
  static Witness recorded(ProcessId process, int port) {
    Pattern title = Pattern.compile("[^\0]* \\S*:" + port + "\\b");
    return (candidates, proc) ->
        candidates.stream()
            .filter(stat -> process.tasks().contains(stat.task()))
            .filter(stat -> title.matcher(proc.read(stat.task().pid(), "cmdline")).lookingAt())
            .toList();
  }

  /**
   * The candidates run as the socket's owner, in its network namespace, and hide their descriptors.
   *
   * @throws IOException with the cause and the remedy, unless the witness knows exactly one
   */
  static Holder of(Listener socket, Witness witness, ProcFs proc) throws IOException {
    List<Stat> candidates = new ArrayList<>();
    for (long pid : proc.processesOf(socket.uid())) {
      Stat stat = proc.stat(pid);
      if (stat != null
          && !stat.dead()
          && proc.hidesDescriptors(pid)
          && proc.inNetworkOf(pid, socket)) {
        candidates.add(stat);
      }
    }
    if (candidates.isEmpty()) {
      throw new IOException(outOfSight(socket, proc));
    }
    List<Stat> known;
    try {
      known = witness.recognize(candidates, proc);
    } catch (IOException e) {
      throw new IOException(
          "/proc hides who holds the port, and the service does not tell: " + e.getMessage(), e);
    }
    if (known.size() != 1) {
      throw new IOException(unrecognized(socket, proc));
    }
    return new Holder(known.get(0), null, socket.socket());
  }

  private static String outOfSight(Listener socket, ProcFs proc) throws IOException {
    if (isAnotherUsers(socket, proc)) {
      return anotherUser(socket, proc)
          + (proc.hidesProcesses() ? "" : ", and in the service's PID namespace");
    }
    return proc.hidesProcesses()
        ? "/proc is mounted with hidepid, which hides it; remove ProtectProc from the sidecar's"
            + " unit, or add the sidecar to the group in the mount's gid option"
        : "it is in another PID namespace; run the sidecar in that one or on the host, as with"
            + " docker --pid or shareProcessNamespace in a pod";
  }

  private static String unrecognized(Listener socket, ProcFs proc) throws IOException {
    return isAnotherUsers(socket, proc)
        ? anotherUser(socket, proc)
        : "its sockets are hidden even from its own user, as by a user namespace or capabilities;"
            + " set PrivateUsers=false in the service's unit, or"
            + " AmbientCapabilities=CAP_SYS_PTRACE in the sidecar's";
  }

  private static boolean isAnotherUsers(Listener socket, ProcFs proc) {
    return proc.ownUid() != 0 && proc.ownUid() != socket.uid();
  }

  private static String anotherUser(Listener socket, ProcFs proc) throws IOException {
    return "it belongs to another user; run the sidecar as user " + proc.userName(socket.uid());
  }
}
