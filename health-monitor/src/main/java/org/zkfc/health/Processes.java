package org.zkfc.health;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;

/** Questions about a service's processes that need no {@link HealthMonitor}. */
public final class Processes {
  private Processes() {}

  /**
   * The pids that a monitor would watch and kill, oldest first.
   *
   * @throws IOException saying why no process can be taken for the service
   */
  public static List<Long> listeningAt(InetSocketAddress address) throws IOException {
    return PortOwner.find(address, ProcFs.SYSTEM).process().tasks().stream()
        .map(ProcessId.Task::pid)
        .toList();
  }

  /** Whether both name one run of a service, whose workers and sockets may come and go. */
  public static boolean same(String one, String other) {
    if (one.equals(other)) {
      return true;
    }
    ProcessId first = ProcessId.parse(one);
    ProcessId second = ProcessId.parse(other);
    return first != null
        && second != null
        && first.scope().equals(second.scope())
        && !(Collections.disjoint(first.tasks(), second.tasks())
            && Collections.disjoint(first.sockets(), second.sockets()));
  }
}
