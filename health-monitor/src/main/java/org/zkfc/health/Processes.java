package org.zkfc.health;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Questions about a service's processes that need no {@link HealthMonitor}. */
public final class Processes {
  private Processes() {}

  /**
   * The pids that a monitor would watch and kill, oldest first.
   *
   * @throws IOException saying why no process can be taken for the service
   */
  public static List<Long> of(PeerService service, Duration timeout) throws IOException {
    PortOwner owner =
        PortOwner.find(service.address(), ProcFs.SYSTEM, HiddenHolder.witnessOf(service, timeout));
    return owner.process().tasks().stream().map(ProcessId.Task::pid).toList();
  }

  /**
   * The user who listens at an address; null if nobody does.
   *
   * @throws IOException if it is not an address of this host
   */
  public static @Nullable String userAt(InetSocketAddress address) throws IOException {
    List<ProcFs.Listener> sockets =
        PortOwner.listeners(PortOwner.resolveLocal(address), ProcFs.SYSTEM);
    return sockets.isEmpty() ? null : ProcFs.SYSTEM.userName(sockets.get(0).uid());
  }

  /** As {@link #userAt} would name it, even if it has only a number. */
  public static String ownUser() {
    try {
      return ProcFs.SYSTEM.userName(ProcFs.SYSTEM.ownUid());
    } catch (IOException noProcFs) {
      return System.getProperty("user.name");
    }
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
