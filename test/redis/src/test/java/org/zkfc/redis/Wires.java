package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.zkfc.rig.Relay;

/** A relay for each way from one member to another. Predicates pick ways by those two names. */
final class Wires implements Group.Route, AutoCloseable {
  static final BiPredicate<String, String> NONE = (from, to) -> false;

  private record Wire(String from, String to, Relay relay) {}

  private final List<Wire> wires = new ArrayList<>();
  private BiPredicate<String, String> lagging = NONE;

  @Override
  public int port(String from, String to, int port) throws IOException {
    Relay relay = Relay.to(port, () -> replicationTap(from, to));
    wires.add(new Wire(from, to, relay));
    return relay.port();
  }

  /** Cuts these, and mends the rest. */
  void cut(BiPredicate<String, String> which) {
    wires.forEach(wire -> wire.relay().setCut(which.test(wire.from(), wire.to())));
  }

  /** On these alone, holds back what a master sends to a replica. All other traffic passes. */
  synchronized void lag(BiPredicate<String, String> which) {
    lagging = which;
    notifyAll();
  }

  private synchronized void awaitNoLag(String from, String to) throws InterruptedException {
    while (lagging.test(from, to)) {
      wait();
    }
  }

  private Relay.Tap replicationTap(String from, String to) {
    return new Relay.Tap() {
      private volatile boolean replication;

      @Override
      public void request(byte[] piece) {
        if (new String(piece, ISO_8859_1).contains("\nPSYNC\r")) {
          replication = true;
        }
      }

      @Override
      public void reply(byte[] piece) throws InterruptedException {
        if (replication) {
          awaitNoLag(from, to);
        }
      }
    };
  }

  /** Leaves it as new. */
  @Override
  public void close() throws IOException {
    for (Wire wire : wires) {
      wire.relay().close();
    }
    wires.clear();
    lag(NONE);
  }
}
