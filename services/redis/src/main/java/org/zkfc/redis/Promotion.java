package org.zkfc.redis;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import org.zkfc.health.Activation;
import org.zkfc.health.ServiceStatus;

/** An activation over one connection, which ends with the process and with any step-down. */
final class Promotion implements Activation {
  private final Connection connection;
  private final Endpoint endpoint;
  private final ServiceStatus identified;
  private final Upkeep upkeep;
  private final AtomicBoolean owned = new AtomicBoolean(true);

  /**
   * @param connection the activator's, over which the server said {@code identified}
   */
  Promotion(Connection connection, Endpoint endpoint, ServiceStatus identified, Upkeep upkeep) {
    this.connection = connection;
    this.endpoint = endpoint;
    this.identified = identified;
    this.upkeep = upkeep;
  }

  @Override
  public ServiceStatus identified() {
    return identified;
  }

  @Override
  public void transitionToActive(long epoch, OptionalLong until, Duration timeout)
      throws IOException {
    Deadline deadline = new Deadline(timeout);
    Batch promote =
        endOtherActivators()
            // A master with no backlog stops counting its offset, so stale replicas would look
            // fresh.
            .add("CONFIG", "SET", "repl-backlog-ttl", "0")
            .add("REPLICAOF", "NO", "ONE")
            .add(Info.COMMAND);
    List<Reply> replies = connection.send(promote, deadline);
    Reply.requireAll(replies);
    // Another activator may be about to refresh the marker of the epoch before.
    Batch first = endOtherActivators().add(endpoint.accounts().admitReplicas(epoch));
    Info master = new Info(replies.get(replies.size() - 1));
    Marker.of(epoch, master, endpoint.member()).write(connection, first, deadline);
    if (owned.getAndSet(false)) {
      // A server at maxclients would give it no other.
      upkeep.inherit(connection);
    }
  }

  private static Batch endOtherActivators() {
    return new Batch().add("CLIENT", "KILL", "USER", Accounts.ACTIVATOR);
  }

  @Override
  public void close() {
    if (owned.getAndSet(false)) {
      connection.close();
    }
  }
}
