package org.zkfc.health;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;

/** Looks once for the processes that a {@link HealthMonitor} would watch and kill. */
public final class Listeners {
  private Listeners() {}

  /**
   * Their pids, oldest first.
   *
   * @throws IOException saying why no process can be taken for the service
   */
  public static List<Long> at(InetSocketAddress address) throws IOException {
    return PortOwner.find(address, ProcFs.SYSTEM).process().tasks().stream()
        .map(ProcessId.Task::pid)
        .toList();
  }
}
