package org.zkfc.gate;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.logging.log4j.LogManager;
import org.zkfc.plumbing.Daemons;

/**
 * Lets the sidecar's own connections through a gate that is shut. It knows them by who holds the
 * socket, which no client can share, and which needs nothing of a script or a library. A connection
 * that was held goes on at TCP's next try, after 0.2 s, unless the service names it first.
 */
final class Usher implements AutoCloseable {
  private static final long LOOK_EVERY_MILLIS = 50;

  interface Call<T> {
    T call() throws IOException;
  }

  private final PortGate gate;
  private final boolean scripted;
  private final BooleanSupplier needed;
  private final AtomicInteger calls = new AtomicInteger();
  private final Semaphore begun = new Semaphore(0);
  private final Thread thread = Daemons.unstarted("netfence-usher", this::run);
  private Set<Sockets.Row> admitted = Set.of();
  private boolean closed;

  /**
   * @param scripted the calls are made by the sidecar's children
   * @param needed whether the gate may be holding connections
   */
  Usher(PortGate gate, boolean scripted, BooleanSupplier needed) {
    this.gate = gate;
    this.scripted = scripted;
    this.needed = needed;
  }

  void start() {
    thread.start();
  }

  <T> T during(Call<T> call) throws IOException {
    if (calls.getAndIncrement() == 0 && begun.availablePermits() == 0) {
      begun.release();
    }
    try {
      return call.call();
    } finally {
      calls.decrementAndGet();
    }
  }

  /** Done before a call, this saves connections that were open when the gate shut. */
  synchronized void admit() {
    List<ProcessHandle> ours = new ArrayList<>(List.of(ProcessHandle.current()));
    if (scripted) {
      ProcessHandle.current().descendants().forEach(ours::add);
    }
    try {
      Set<Sockets.Row> open = Sockets.clients(gate.ports, ours);
      if (!closed && !admitted.containsAll(open)) {
        List<Flow> flows = new ArrayList<>();
        for (Sockets.Row row : open) {
          InetAddress server = row.remote().getAddress();
          // The others go to peers, and would only fill the set.
          if (server.isLoopbackAddress() || NetworkInterface.getByInetAddress(server) != null) {
            flows.add(new Flow(row.local(), row.remote()));
          }
        }
        gate.admit(flows);
      }
      admitted = open;
    } catch (IOException e) {
      LogManager.getLogger(Usher.class)
          .warn("netfence cannot let the sidecar reach its service: {}", e.getMessage());
    }
  }

  /** Opens the gate, which then knows no connection as ours. */
  synchronized void open() throws IOException {
    admitted = Set.of();
    gate.open();
  }

  /** For a connection that has just been made, and has sent nothing. */
  synchronized void admitAtOnce(Socket own) {
    try {
      if (!closed) {
        gate.admit(
            List.of(
                new Flow(
                    new InetSocketAddress(own.getLocalAddress(), own.getLocalPort()),
                    new InetSocketAddress(own.getInetAddress(), own.getPort()))));
      }
    } catch (IOException e) {
      LogManager.getLogger(Usher.class).debug("left for the next look: {}", e.getMessage());
    }
  }

  private void run() {
    try {
      while (true) {
        begun.acquire();
        while (calls.get() > 0) {
          Thread.sleep(LOOK_EVERY_MILLIS);
          if (calls.get() > 0 && needed.getAsBoolean()) {
            admit();
          }
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    thread.interrupt();
  }
}
