package org.zkfc.redis.sentinel;

import java.net.InetSocketAddress;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.HostAndPort;

/** Turns changes of the topology into Sentinel's events. */
final class News {
  private final Topology topology;
  private final BiConsumer<String, String> publish;

  /** The last master that clients were told of, and its address then. */
  private @Nullable Node master;

  private @Nullable InetSocketAddress address;
  private boolean down;

  News(Topology topology, BiConsumer<String, String> publish) {
    this.topology = topology;
    this.publish = publish;
  }

  /**
   * The server to flag as down while there is no master. Some clients read no flags, so those that
   * get a stand-in must be told of the first real one.
   */
  Node lastMaster(Node standIn) {
    Node confirmed = topology.master();
    if (confirmed != null) {
      return confirmed;
    }
    if (master == null) {
      master = standIn;
      address = standIn.announced;
    }
    return master;
  }

  /** Returns whether the master has changed. */
  boolean tell(String name, long now) {
    Node current = topology.master();
    if (current == null) {
      // A sidecar that is lost knows nothing about the master.
      if (!down && address != null && topology.bearing().lost() == null) {
        down = true;
        publish.accept("+sdown", "master " + name + " " + words(address));
      }
      return false;
    }
    InetSocketAddress former = address;
    master = current;
    address = current.announced;
    String group = name + " " + words(address);
    boolean switched = former != null && !former.equals(address);
    if (former != null && switched) {
      publish.accept("+switch-master", name + " " + words(former) + " " + words(address));
    } else if (down) {
      publish.accept("-sdown", "master " + group);
    }
    down = false;
    for (Node replica : topology.replicasOf(current)) {
      boolean good = replica.replicates(current, now);
      String event = null;
      if (switched || (!replica.known && former != null)) {
        event = "+slave";
      } else if (good != replica.offered && replica.known) {
        event = good ? "-sdown" : "+sdown";
      }
      replica.known = true;
      replica.offered = good;
      if (event != null) {
        String id = HostAndPort.text(replica.host(), replica.port());
        publish.accept(event, "slave " + id + " " + words(replica.announced) + " @ " + group);
      }
    }
    return switched;
  }

  private static String words(InetSocketAddress server) {
    return server.getHostString() + " " + server.getPort();
  }
}
